// Who reviews, and their one conversation.
import { projectGuidance } from '../../agent/instructions.ts';
import { runLoop } from '../../agent/loop.ts';
import { requirePrice } from '../../agent/model.ts';
import { agentNames } from '../../config/acp-agents.ts';
import { OWN_AGENT, otherAgent } from '../../config/settings.ts';
import { modeOf } from '../../protocol/mode.ts';
import type { Ending, NodeContext, Session, Turn } from '../../runtime/context.ts';
import { tellModel } from '../../runtime/notices.ts';
import { UsageError } from '../../text/errors.ts';
import { oneLine } from '../../text/sanitise.ts';
import { didYouMean } from '../../text/suggest.ts';
import { FILE_TOOLS } from '../../tools/catalogue.ts';
import { COMMAND_TOOLS } from '../../tools/command.ts';
import { stopJobsIn } from '../../tools/commands/jobs.ts';
import { checkAgent } from '../choices.ts';
import { runOtherAgent } from '../other-agent.ts';
import { ROLE } from './briefing.ts';

/** A review has a budget apart from the worker's. `--max-steps` can only lower it. */
const MOST_REQUESTS = 100;
const MOST_MINUTES = 20;

export interface Reviewer {
  /** For the user. */
  name: string;
  /** Undefined for Wilk's own. */
  agent?: string;
  profile?: string;
}

/** With no name given, it is whoever does the work. */
export function reviewerOf({ invocation: { settings } }: Session): Reviewer {
  const { review, profiles, model } = settings;
  if (typeof review === 'string' && Object.hasOwn(profiles, review)) return { name: review, profile: review };
  const agent = otherAgent(typeof review === 'string' ? review : settings.with);
  return { name: agent ?? model ?? OWN_AGENT, agent };
}

/** Throws a `UsageError` for a reviewer that can't work, so that no night is spent on finding that out. */
export async function requireReviewer(session: Session, unattended: boolean): Promise<void> {
  const { invocation } = session;
  const { agent, profile } = reviewerOf(session);
  const names = [...agentNames(invocation.settings), ...Object.keys(invocation.settings.profiles)];
  if (agent && !names.includes(agent)) {
    const hint = didYouMean(agent, names) || ` There are ${names.join(', ')}. Put any other word before --review.`;
    throw new UsageError(`There is no agent or profile "${oneLine(agent, 60)}" to review with.${hint}`);
  }
  if (agent) return checkAgent(session, agent, unattended);
  if (!profile && !modeOf(invocation).connected)
    throw new UsageError('A review needs a model, and none is set. Name an agent or a profile, as in: --review claude');
  await requirePrice(session, profile);
}

/** Gives the warnings about a run's review, or throws a `UsageError`. In place there is no commit to check out. */
export async function checkReview(session: Session, isOnBranch: boolean, unattended: boolean): Promise<string[]> {
  const { settings, flags } = session.invocation;
  const remedy = 'Add --branch <name>, --jobs or --unattended.';
  if (!settings.review) return [];
  if (isOnBranch) return requireReviewer(session, unattended).then(() => []);
  if (flags?.includes('--review'))
    throw new UsageError(`A review is of a commit, so --review needs a run on a branch. ${remedy}`);
  return [`"review" is set, but only a run on a branch is reviewed, so this one is not. ${remedy}`];
}

/** It has no plan tool, and nobody to ask or delegate to. */
async function askOwnAgent(turn: Turn, model?: string): ReturnType<typeof runLoop> {
  return runLoop({
    ...turn,
    model,
    instructions: ROLE,
    tools: [...FILE_TOOLS, ...COMMAND_TOOLS],
    projectRules: await projectGuidance(turn),
    delegate: () => Promise.reject(new Error('A reviewer has nobody to delegate to.')),
  });
}

async function askOtherAgent(turn: Turn, name: string): Promise<Ending & { text: string }> {
  const { endConversation } = await import('../../acp/conversation.ts');
  return runOtherAgent(turn, name).finally(() => endConversation(turn));
}

/** Gives the last reply of a fresh conversation in this node. Throws, with a sentence, if that doesn't run to its end. */
export async function askReviewer(
  node: NodeContext,
  { name, agent, profile }: Reviewer,
  briefing: string,
): Promise<string> {
  const { session, workspace, parent, stepId } = node;
  const timeUp = AbortSignal.timeout(MOST_MINUTES * 60_000);
  const requests = Math.min(MOST_REQUESTS, session.invocation.maxSteps ?? Infinity);
  const stepBudget = { left: requests };
  const turn: Turn = {
    session,
    workspace,
    parent,
    stepId,
    conversation: node.node,
    asker: `The review of step ${stepId}`,
    signal: AbortSignal.any([node.signal, timeUp]),
    spent: { requests: 0 },
    stepBudget,
    isImpatient: true,
  };
  tellModel(turn, briefing);
  try {
    const { status, reason, text } = await (agent ? askOtherAgent(turn, agent) : askOwnAgent(turn, profile));
    if (status !== 'completed') throw new Error(stepBudget.left ? reason : `${name} used up its ${requests} requests.`);
    if (!text.trim()) throw new Error(`${name} gave no answer.`);
    return text;
  } catch (error) {
    throw timeUp.aborted ? new Error(`${name} had not finished after ${MOST_MINUTES} minutes.`) : error;
  } finally {
    await stopJobsIn(turn);
  }
}
