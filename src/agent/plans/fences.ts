import type { Agent } from '../agent.ts';

/** SEAM: applies a reply's `plan` fence. True if it left the model a note that needs a further request. */
export async function applyPlanFences(_agent: Agent, _text: string): Promise<boolean> {
  return false;
}
