import type * as z from 'zod';
import type { NodeFacts } from '../protocol/nodes.ts';
import type { Call, Verdict } from './context.ts';

export interface Outcome extends NodeFacts {
  /** `completed` unless given. */
  status?: 'completed' | 'failed' | 'skipped' | 'interrupted';
  summary: string;
  result: string;
}

export interface ToolCallContext extends Call {
  /** Runs a named agent as this row, and gives its findings. */
  delegate(agent: string, prompt: string): Promise<Outcome>;
}

export interface Tool<Args = unknown> {
  name: string;
  /** Every word is paid for in every request. */
  description: string;
  schema: z.ZodType<Args>;
  /** The JSON Schema that the model sees, where that is not `schema`'s own. */
  parameters?: Record<string, unknown>;
  /** Its row's kind, unless that is `tool_use`. */
  kind?: 'agent';
  /** Such calls, when they follow each other in one reply, run together. */
  concurrent?: boolean;
  /** The tool calls `start` itself, once it has its approval or its turn. */
  asksFirst?: boolean;
  /** The row's name, such as `Read(src/date.ts)`. */
  label(args: Args): string;
  /** An error that is thrown fails the call, and its message is what the model is told. */
  run(args: Args, call: ToolCallContext): Promise<Outcome>;
}

export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  return tool;
}

/** The outcome of a call that did not get its approval. */
export function notApproved({ status, reason }: Exclude<Verdict, { status: 'approved' }>): Outcome {
  const because = reason ? `: ${reason}` : '';
  const told = {
    declined: [
      `Declined${because}`,
      `The user declined, so this was not done.${reason ? ` Their reason: ${reason}` : ''}`,
    ],
    unanswered: ['Nobody to approve it', 'Nobody was there to approve this, so it was not done.'],
    denied: ['Denied by a rule', "The user's rules forbid this, so it was not done. Don't try to get around them."],
    withdrawn: ['No longer needed', 'This was not done.'],
  } as const;
  return { status: 'skipped', summary: told[status][0], result: told[status][1] };
}
