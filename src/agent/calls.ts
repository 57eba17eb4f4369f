import * as z from 'zod';
import { isLead } from '../protocol/conversations.ts';
import type { ToolCall } from '../protocol/messages.ts';
import type { NodeSpec } from '../protocol/nodes.ts';
import { messageOf } from '../text/errors.ts';
import { isObject } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { didYouMean } from '../text/suggest.ts';
import { withCurrentMcpTools } from '../tools/catalogue.ts';
import { MCP_PREFIX } from '../tools/names.ts';
import { runNode } from '../runtime/nodes.ts';
import type { Tool } from '../tools/tool.ts';
import type { Outcome } from '../runtime/outcome.ts';
import { contextFor, type Agent } from './agent.ts';
import { asMeant, withPatchAsMeant } from './arguments.ts';
import { callableTools, specOf, throughGateway } from './offered-tools.ts';
import { signatureOf, type WrittenCall } from './use-lines.ts';

/** Something that the model asked for, and how it went. */
export interface CallResult {
  /** The same for the same request, so that repeats can be detected. */
  request: string;
  outcome: Outcome;
}

type ParsedCall = { args?: unknown } & ({ tool: Tool; fault?: undefined } | { tool?: undefined; fault: string });

/** Other agents' tools take an explanation for the user, so models add one from habit. It is ignored. */
const EXPLANATION_KEY =
  /^_?(?:description|explanation|reason(?:ing)?|rationale|justification|purpose|intent|thoughts?|comment|notes?|summary|title)$/i;

/** Many models write null for an argument that they mean to leave out. */
function withoutNulls(_key: string, value: unknown): unknown {
  return value ?? undefined;
}

/** Silently dropping an argument, such as a `cwd`, would change what the call does. */
function unknownArguments({ schema, parameters }: Tool, args: unknown): string[] {
  if (parameters || !(schema instanceof z.ZodObject) || !isObject(args)) return [];
  return Object.keys(args).filter((key) => !Object.hasOwn(schema.shape, key) && !EXPLANATION_KEY.test(key));
}

function parseCall({ name, arguments: json }: WrittenCall, tools: Tool[]): ParsedCall {
  const tool = tools.find((candidate) => candidate.name === name);
  if (!tool) {
    const names = tools.map((candidate) => candidate.name).filter((known) => known !== 'apply_patch');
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
  args = asMeant(args, specOf(tool).parameters, !tool.parameters);
  const validated = tool.schema.safeParse(args);
  const unknown = unknownArguments(tool, args);
  if (validated.success && !unknown.length) return { tool, args: validated.data };
  const faults = [
    ...unknown.map((key) => `${oneLine(key, 60)}: no such argument`),
    ...(validated.error?.issues ?? []).map(({ path, message }) =>
      [z.core.toDotPath(path), message].filter(Boolean).join(': '),
    ),
  ];
  return {
    args,
    fault: `Wrong arguments for ${name}, so nothing ran. ${faults.join('; ')}. It takes: ${signatureOf(tool)}`,
  };
}

function runCall(agent: Agent, toolName: string, parsed: ParsedCall, answers?: NodeSpec['answers']): Promise<Outcome> {
  const { tool, args, fault } = parsed;
  const name = tool ? tool.label(args) : `${oneLine(toolName, 60)}(…)`;
  const kind = tool?.agentOf ? 'agent' : 'tool_use';
  const spec = { kind, name, agent: tool?.agentOf?.(args), toolName, toolArgs: args, answers } as const;
  return runNode(contextFor(agent, { toolName, args }), spec, (context) => {
    if (!tool) throw new Error(fault);
    if (agent.hooks?.isFinished(agent)) throw new Error('Not run: it came after the end of your step.');
    if (!tool.asksFirst) context.start();
    return tool.run(args, { ...context, delegate: (delegate, prompt) => agent.delegate(context, delegate, prompt) });
  });
}

/** For a call without an id, whose result the caller must pass to the model itself. */
export function useTool(agent: Agent, call: WrittenCall): Promise<Outcome> {
  return runCall(agent, call.name, parseCall(call, agent.tools));
}

/** Runs a reply's calls in order, neighbouring reads together. Each gets a result, even after an interrupt. */
export async function runCalls(agent: Agent, calls: readonly ToolCall[]): Promise<CallResult[]> {
  const started: Promise<CallResult>[] = [];
  let previous: Tool | undefined;
  const tools = callableTools(agent);
  for (const { id, ...written } of calls) {
    const call = withPatchAsMeant(throughGateway(written));
    const parsed = parseCall(call, tools);
    const { tool } = parsed;
    // An agent may write, so agents run beside each other, but not beside the reads around them.
    if (!(tool?.concurrent && previous?.concurrent && !tool.agentOf === !previous.agentOf)) await Promise.all(started);
    const running = runCall(agent, call.name, parsed, { agent: agent.conversation, call: id });
    const request = `${call.name} ${tool ? JSON.stringify(parsed.args) : call.arguments}`;
    started.push(running.then((outcome) => ({ request, outcome })));
    previous = tool;
  }
  const results = await Promise.all(started);
  // A delegated agent keeps the tools that its file allowed it.
  if (calls.length && isLead(agent.conversation)) agent.tools = await withCurrentMcpTools(agent, agent.tools);
  return results;
}
