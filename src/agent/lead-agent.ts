import type { Turn } from '../runtime/context.ts';
import { warnOnce } from '../runtime/notices.ts';
import { toolsFor } from '../tools/catalogue.ts';
import type { Agent, AgentHooks } from './agent.ts';
import { delegateFrom } from './delegation.ts';
import { projectGuidance } from './instructions.ts';
import { projectPicture } from './picture.ts';
import { loadRoster } from './roster/roster.ts';

/** The agent of `turn.conversation`. Agent files, skills and rules are read afresh, so an edit counts from the next message. */
export async function leadAgent(turn: Turn, hooks: AgentHooks, model?: string): Promise<Agent> {
  const { session, spent, stepBudget } = turn;
  const roster = await loadRoster(session.project.root);
  for (const fault of roster.faults.values()) warnOnce(session, fault);
  const paragraphs = await Promise.all([projectPicture(turn), projectGuidance(turn)]);
  const projectRules = paragraphs.filter(Boolean).join('\n\n');
  const tools = await toolsFor(turn, roster.agents, hooks.tools);
  const shared = tools.filter((tool) => !hooks.tools.includes(tool));
  const delegate = delegateFrom({ spent, stepBudget, roster, tools: shared, model, projectRules }, 0);
  return { ...turn, model, tools, hooks, projectRules, delegate };
}
