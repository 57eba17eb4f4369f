import * as z from 'zod';
import type { ToolCall } from '../protocol/messages.ts';
import type { NodeSpec } from '../protocol/nodes.ts';
import { messageOf } from '../text/errors.ts';
import { isObject } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { didYouMean } from '../text/suggest.ts';
import { MCP_PREFIX } from '../tools/names.ts';
import { runNode } from '../runtime/nodes.ts';
import type { Tool } from '../tools/tool.ts';
import type { Outcome } from '../runtime/outcome.ts';
import { contextFor, type Agent } from './agent.ts';
import { signatureOf, type WrittenCall } from './use-lines.ts';

/** Something that the model asked for, and how it went. */
export interface Done {
  /** The same for the same request, so that repeats can be told. */
  request: string;
  outcome: Outcome;
}

type Checked = { args?: unknown } & ({ tool: Tool; fault?: undefined } | { tool?: undefined; fault: string });

/** Other agents' tools ask for such a word to the user, so models add one from habit. It changes nothing in a call. */
const REMARK =
  /^_?(?:description|explanation|reason(?:ing)?|rationale|justification|purpose|intent|thoughts?|comment|notes?|summary|title)$/i;

/** Many models write null for an argument that they mean to leave out. */
function withoutNulls(_key: string, value: unknown): unknown {
  return value ?? undefined;
}

/** An argument that was dropped in silence, such as a `cwd`, would make the call another than the model meant. */
function unknownArguments({ schema, parameters }: Tool, args: unknown): string[] {
  if (parameters || !(schema instanceof z.ZodObject) || !isObject(args)) return [];
  return Object.keys(args).filter((key) => !Object.hasOwn(schema.shape, key) && !REMARK.test(key));
}

function check({ name, arguments: json }: WrittenCall, tools: Tool[]): Checked {
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) {
    const names = tools.map((candidate) => candidate.name);
    return { fault: `There is no tool "${name}".${didYouMean(name, names)} You have: ${names.join(', ') || 'none'}.` };
  }
  let args: unknown;
  try {
    // An MCP server's schema may give null a meaning.
    args = JSON.parse(json, name.startsWith(MCP_PREFIX) ? undefined : withoutNulls);
  } catch (error) {
    return {
      fault: `The arguments are cut off or not JSON (${messageOf(error)}), so nothing ran. Send the call again.`,
    };
  }
  const parsed = tool.schema.safeParse(args);
  const unknown = unknownArguments(tool, args);
  if (parsed.success && !unknown.length) return { tool, args: parsed.data };
  const faults = [
    ...unknown.map((key) => `${oneLine(key, 60)}: no such argument`),
    ...(parsed.error?.issues ?? []).map(({ path, message }) =>
      [z.core.toDotPath(path), message].filter(Boolean).join(': '),
    ),
  ];
  return {
    args,
    fault: `Wrong arguments for ${name}, so nothing ran. ${faults.join('; ')}. It takes: ${signatureOf(tool)}`,
  };
}

function runCall(agent: Agent, toolName: string, checked: Checked, answers?: NodeSpec['answers']): Promise<Outcome> {
  const { tool, args, fault } = checked;
  const name = tool ? tool.label(args) : `${oneLine(toolName, 60)}(…)`;
  return runNode(
    contextFor(agent, { toolName, args }),
    {
      kind: tool?.agentOf ? 'agent' : 'tool_use',
      name,
      agent: tool?.agentOf?.(args),
      toolName,
      toolArgs: args,
      answers,
    },
    (context) => {
      if (!tool) throw new Error(fault);
      if (!tool.asksFirst) context.start();
      return tool.run(args, { ...context, delegate: (delegate, prompt) => agent.delegate(context, delegate, prompt) });
    },
  );
}

/** Has a node like any call, but no id to answer: whoever uses it passes the result on. */
export function useTool(agent: Agent, call: WrittenCall): Promise<Outcome> {
  return runCall(agent, call.name, check(call, agent.tools));
}

/** Runs a reply's calls in order, neighbouring reads together. Each gets a result, even after an interrupt. */
export async function runCalls(agent: Agent, calls: readonly ToolCall[]): Promise<Done[]> {
  const started: Promise<Done>[] = [];
  let previous: Tool | undefined;
  for (const call of calls) {
    const checked = check(call, agent.tools);
    const { tool } = checked;
    // An agent may write, so agents run beside each other, but not beside the reads around them.
    if (!(tool?.concurrent && previous?.concurrent && !tool.agentOf === !previous.agentOf)) await Promise.all(started);
    const running = runCall(agent, call.name, checked, { agent: agent.conversation, call: call.id });
    const request = `${call.name} ${tool ? JSON.stringify(checked.args) : call.arguments}`;
    started.push(running.then((outcome) => ({ request, outcome })));
    previous = tool;
  }
  return Promise.all(started);
}
