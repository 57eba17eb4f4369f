import type { Image } from '../protocol/messages.ts';
import type { NodeContext, Turn, WorkContext } from '../runtime/context.ts';
import type { Outcome } from '../runtime/outcome.ts';
import type { Tool } from '../tools/tool.ts';

/** What the layer above adds to an agent that speaks to the user. This is how plans reach it. */
export interface AgentHooks {
  tools: Tool[];
  /** A paragraph of the system prompt. */
  guidance(hasTools: boolean): string;
  /** Where the node of a call goes in the tree. */
  contextFor(context: WorkContext, call?: { toolName: string; args: unknown }): WorkContext;
  /** Sees each reply before its calls run. True if it left the model a note that needs a further request. */
  afterReply(agent: Agent, text: string): Promise<boolean>;
  /** True once the agent has done what it was given, so that no further call or request is made. */
  isFinished(agent: Agent): boolean;
  /** What a compaction must carry over as it stands. */
  progress(agent: Agent): string | Promise<string>;
}

/** One conversation with the model. As a `WorkContext`, it is where that agent's calls go. */
export interface Agent extends Turn {
  /** An agent file's own instructions. A lead agent has none. */
  instructions?: string;
  /** The rules and the list of skills, from the user's and the project's files. */
  projectRules?: string;
  /** A profile or a model's name, in place of the session's. */
  model?: string;
  tools: Tool[];
  hooks?: AgentHooks;
  /** Runs a named agent in the node of `context`. Injected to avoid an import cycle with the agent loop. */
  delegate(context: NodeContext, agent: string, prompt: string, images?: Image[]): Promise<Outcome>;
}

export function contextFor(agent: Agent, call?: { toolName: string; args: unknown }): WorkContext {
  return agent.hooks?.contextFor(agent, call) ?? agent;
}
