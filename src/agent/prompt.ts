import type { Agent } from './agent.ts';

/** The same for every request of an agent, so that servers can cache it. `hasTools` is false for a model without. */
export function systemPrompt(agent: Agent, _hasTools: boolean): string {
  return `You are Wilk, a coding agent working in ${agent.session.cwd}.`;
}
