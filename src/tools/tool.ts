import type * as z from 'zod';
import type { NodeContext } from '../runtime/context.ts';
import type { Outcome } from '../runtime/outcome.ts';

export interface ToolCallContext extends NodeContext {
  /** Runs a named agent as this node, and gives its findings. */
  delegate(agent: string, prompt: string): Promise<Outcome>;
}

export interface Tool<Args = unknown> {
  name: string;
  /** Every word is paid for in every request. */
  description: string;
  schema: z.ZodType<Args>;
  /** The JSON Schema that the model sees, where that is not `schema`'s own. */
  parameters?: Record<string, unknown>;
  /** A paragraph for the system prompt of whoever has the tool. Tools may share one. */
  guidance?: string;
  /** For a tool whose node is an agent: that agent's name. */
  agentOf?(args: Args): string;
  /** Such calls, when they follow each other in one reply, run together. */
  concurrent?: boolean;
  /** The tool calls `start` itself, once it has its approval or its turn. */
  asksFirst?: boolean;
  /** The node's name, such as `Read(src/date.ts)`. */
  label(args: Args): string;
  /** An error that is thrown fails the call, and its message is what the model is told. */
  run(args: Args, context: ToolCallContext): Promise<Outcome>;
}

export function defineTool<Args>(tool: Tool<Args>): Tool<Args> {
  return tool;
}
