import { agentsAtHand, findAcpAgent } from '../../config/acp-agents.ts';
import { otherAgent } from '../../config/settings.ts';
import type { Invocation } from '../../protocol/intents.ts';
import { messageOf } from '../../text/errors.ts';
import { fault, fine, warning, type Diagnosis, type Finding } from './finding.ts';

/** Opens a session and sends no prompt, so it costs nothing. Some agents miss a login only at the first prompt. */
async function tryAgent({ settings, env }: Invocation, name: string): Promise<Diagnosis> {
  const cwd = process.cwd();
  const agent = findAcpAgent({ settings, env }, name, cwd);
  const { tryStart } = await import('../../acp/trial.ts');
  await tryStart(agent, { settings, env }, cwd);
  return fine(`${name} starts${settings['commands.sandbox'] ? ' in the sandbox' : ''}, and opens a session`);
}

function offer(invocation: Invocation, name: string): Diagnosis {
  try {
    findAcpAgent(invocation, name, process.cwd());
    return fine(`${name} is installed. "wilk --with ${name}" uses it, and needs no model server.`);
  } catch (error) {
    return warning(messageOf(error));
  }
}

/** Only the agent that is chosen is started. */
export async function* checkAgents(invocation: Invocation): AsyncGenerator<Finding> {
  const chosen = otherAgent(invocation.settings.with);
  if (chosen) yield { topic: 'agent', ...(await tryAgent(invocation, chosen).catch(fault)) };
  for (const { name } of agentsAtHand(invocation, process.cwd()))
    if (name !== chosen) yield { topic: 'agent', ...offer(invocation, name) };
}
