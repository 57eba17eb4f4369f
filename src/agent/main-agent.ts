import { MAIN } from '../protocol/main-agent.ts';
import { toolsFor } from '../tools/catalogue.ts';
import { warnOnce } from '../tools/notices.ts';
import type { Agent, Turn } from './agent.ts';
import { delegateFrom } from './delegation.ts';
import { readProjectRules } from './project-rules.ts';
import { loadRoster } from './roster/roster.ts';

/** Agent files and AGENTS.md are read for each turn, so that an edit counts from the next message. */
export async function mainAgent(turn: Turn): Promise<Agent> {
  const { session, parent, signal } = turn;
  const [roster, rules] = await Promise.all([loadRoster(session.cwd), readProjectRules(session.cwd)]);
  for (const fault of [...roster.faults.values(), ...rules.faults]) warnOnce(session, fault);
  const tools = await toolsFor(turn, roster.agents);
  const projectRules = rules.text;
  const delegate = delegateFrom({ turn, roster, tools, projectRules }, 0);
  return { session, parent, signal, turn, id: MAIN, depth: 0, tools, projectRules, delegate };
}
