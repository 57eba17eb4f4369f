import type { Image } from '../protocol/messages.ts';
import { messageOf } from '../text/errors.ts';
import { plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { perSession, type Ending, type NodeContext, type Turn } from '../runtime/context.ts';
import type { Tool } from '../tools/tool.ts';
import type { Outcome } from '../runtime/outcome.ts';
import { Semaphore } from '../exec/semaphore.ts';
import type { Agent } from './agent.ts';
import { runLoop } from './loop.ts';
import type { AgentDefinition } from './roster/agent-file.ts';
import { findAgent, type Roster } from './roster/roster.ts';

/** What all the agents of a turn share. */
export interface SharedByAgents extends Pick<Turn, 'spent' | 'stepBudget'> {
  roster: Roster;
  tools: Tool[];
  /** The lead agent's, for those that name none. */
  model?: string;
  projectRules?: string;
}

const MAX_DEPTH = 2;
const MAX_CONCURRENT = 8;

// One semaphore per depth: with a shared one, agents that wait for their delegates could deadlock.
const semaphoresOf = perSession(() => Array.from({ length: MAX_DEPTH }, () => new Semaphore(MAX_CONCURRENT)));

function mayUse({ tools, withheldTools }: AgentDefinition, depth: number, tool: string): boolean {
  if (tool === 'delegate' && depth >= MAX_DEPTH) return false;
  const namesIt = (name: string): boolean => (name.endsWith('*') ? tool.startsWith(name.slice(0, -1)) : tool === name);
  return (tools?.some(namesIt) ?? true) && !withheldTools?.some(namesIt);
}

function lastReply({ session, conversation }: Agent): string {
  const said = session.conversations
    .messagesOf(conversation)
    .findLast(({ role, text }) => role === 'assistant' && text.trim());
  return said?.text.trim() ?? '';
}

/** An agent that stopped early shows as interrupted, as a turn does. */
function outcomeOf(agent: Agent, { status, reason = 'It gave no reason.', text }: Ending & { text?: string }): Outcome {
  const said = text?.trim() || lastReply(agent);
  if (status === 'completed') {
    const uses = agent.session.state.tree.nodes.get(agent.conversation)?.toolUses;
    const summary = uses ? `Done after ${plural(uses, 'tool use')}` : 'Done';
    return { summary, result: said || 'The agent ended without a report.', view: 'markdown' };
  }
  const unfinished = said && `\n\nIt had got this far:\n\n${said}`;
  return {
    status: status === 'failed' ? 'failed' : 'interrupted',
    summary: oneLine(reason),
    result: `The agent ${status === 'failed' ? 'failed' : 'did not finish'}. ${reason}${unfinished}`,
    view: 'markdown',
  };
}

async function work(agent: Agent, context: NodeContext, prompt: string, images?: Image[]): Promise<Ending> {
  context.start();
  agent.session.commit({
    type: 'message',
    agent: agent.conversation,
    role: 'user',
    text: prompt,
    ...(images?.length && { images }),
  });
  return runLoop(agent);
}

/** Gives the `delegate` of an agent at `depth`. An agent's failure becomes its outcome, and ends no other agent. */
export function delegateFrom(shared: SharedByAgents, depth: number): Agent['delegate'] {
  return async (context, name, prompt, images) => {
    const { session, workspace, signal, node, stepId } = context;
    const definition = findAgent(shared.roster, name);
    const semaphore = semaphoresOf(session)[depth];
    if (!semaphore) throw new Error(`Agents go only ${MAX_DEPTH} deep. Do this yourself.`);
    const agent: Agent = {
      session,
      workspace,
      signal,
      stepId,
      parent: node,
      conversation: node,
      asker: definition.name,
      spent: shared.spent,
      stepBudget: shared.stepBudget,
      instructions: definition.instructions,
      projectRules: shared.projectRules,
      model: definition.model ?? shared.model,
      tools: shared.tools.filter((tool) => mayUse(definition, depth + 1, tool.name)),
      delegate: delegateFrom(shared, depth + 1),
    };
    const ending = await semaphore
      .run(() => work(agent, context, prompt, images), signal)
      .catch((error: unknown): Ending =>
        signal.aborted
          ? { status: 'stopped', reason: 'The user interrupted it.' }
          : { status: 'failed', reason: messageOf(error) },
      );
    return outcomeOf(agent, ending);
  };
}
