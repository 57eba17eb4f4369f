import type { Call, Place } from '../tools/context.ts';
import type { Outcome, Tool } from '../tools/tool.ts';

/** One turn, as the work inside it sees it. As a `Place`, it is the turn's own row. */
export interface Turn extends Place {
  /** Model requests so far, by all agents. */
  requests: number;
}

/** Who is talking to the model. As a `Place`, it is where that agent's calls go. */
export interface Agent extends Place {
  turn: Turn;
  /** Its conversation: `MAIN`, or the id of its row. */
  id: string;
  /** An agent file's own instructions. The main agent has none. */
  instructions?: string;
  /** From AGENTS.md. */
  projectRules?: string;
  /** In place of the session's. */
  model?: string;
  tools: Tool[];
  /** 0 for the main agent. */
  depth: number;
  /** Runs a named agent as `row`. Given from above, since that runs the loop that runs this. */
  delegate(row: Call, agent: string, prompt: string): Promise<Outcome>;
}

/** How some work ended, short of an error or an interrupt. `stopped` is a limit, or a question nobody answered. */
export interface Ending {
  status: 'completed' | 'failed' | 'stopped';
  reason?: string;
}
