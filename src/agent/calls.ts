import * as z from 'zod';
import type { ToolCall } from '../protocol/messages.ts';
import { messageOf } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { didYouMean } from '../text/suggest.ts';
import { runRow } from '../tools/row.ts';
import type { Outcome, Tool } from '../tools/tool.ts';
import type { Agent } from './agent.ts';
import { placeOf } from './subtasks.ts';

/** Something that the model asked for, and how it went. */
export interface Done {
  /** The same for the same request, so that repeats can be told. */
  request: string;
  outcome: Outcome;
}

type Checked = { call: ToolCall; args?: unknown } & (
  | { tool: Tool; fault?: undefined }
  | { tool?: undefined; fault: string }
);

function check(call: ToolCall, tools: Tool[]): Checked {
  const tool = tools.find(({ name }) => name === call.name);
  if (!tool) {
    const names = tools.map(({ name }) => name);
    return {
      call,
      fault: `There is no tool "${call.name}".${didYouMean(call.name, names)} You have: ${names.join(', ')}.`,
    };
  }
  let args: unknown;
  try {
    args = JSON.parse(call.arguments);
  } catch (error) {
    return {
      call,
      fault: `The arguments are cut off or not JSON (${messageOf(error)}), so nothing ran. Send the call again.`,
    };
  }
  // Many models write null for an argument that they mean to leave out.
  const given = tool.parameters ? args : withoutNulls(args);
  const parsed = tool.schema.safeParse(given);
  if (parsed.success) return { call, tool, args: parsed.data };
  return { call, args, fault: `Wrong arguments for ${tool.name}, so nothing ran.\n${z.prettifyError(parsed.error)}` };
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, item]) => (item === null ? [] : [[key, withoutNulls(item)]])),
  );
}

async function runCall(agent: Agent, { call, tool, args, fault }: Checked): Promise<Done> {
  const name = tool ? tool.label(args) : `${oneLine(call.name, 60)}(…)`;
  const spec = {
    kind: 'tool_use',
    name,
    toolName: call.name,
    toolArgs: args,
    answers: { agent: agent.id, call: call.id },
  } as const;
  const outcome = await runRow(placeOf(agent), spec, (row) => {
    if (!tool) throw new Error(fault);
    if (!tool.asksFirst) row.start();
    return tool.run(args, { ...row, delegate: (delegate, prompt) => agent.delegate(row, delegate, prompt) });
  });
  return { request: `${call.name} ${call.arguments}`, outcome };
}

/** Runs a reply's calls in order, neighbouring reads together. Each gets a result, even after an interrupt. */
export async function runCalls(agent: Agent, calls: readonly ToolCall[]): Promise<Done[]> {
  const batches: Checked[][] = [];
  for (const checked of calls.map((call) => check(call, agent.tools))) {
    const last = batches.at(-1);
    if (checked.tool?.concurrent && last?.[0]?.tool?.concurrent) last.push(checked);
    else batches.push([checked]);
  }
  const done: Done[] = [];
  for (const batch of batches) done.push(...(await Promise.all(batch.map((checked) => runCall(agent, checked)))));
  return done;
}
