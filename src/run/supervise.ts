// What surrounds every turn but a run's. A session with no plan and no branch loads none of it.
import { leadAgent } from '../agent/lead-agent.ts';
import { runLoop } from '../agent/loop.ts';
import { respond } from '../agent/respond.ts';
import type { UserMessage } from '../agent/user-messages.ts';
import { otherAgent } from '../config/settings.ts';
import { stepsLeft } from '../plan/checks.ts';
import type { Ending, Session, Turn } from '../runtime/context.ts';
import { tellModel } from '../runtime/notices.ts';
import { listOf } from '../text/format.ts';
import { converseWith } from './other-agent.ts';
import type { Planner } from './planner.ts';

export type TurnWork = (turn: Turn) => Promise<Ending>;

export function branchNameOf({ invocation, state }: Session): string | undefined {
  return invocation.branch ?? state.record.branch;
}

async function withPlan(planner: Planner, turn: Turn, work: TurnWork): Promise<Ending> {
  const { session } = turn;
  const planTurns = (): Promise<typeof import('./plan-turn.ts')> => import('./plan-turn.ts');
  const leave = session.state.plan && (await (await planTurns()).beginPlanTurn(planner, turn));
  try {
    return await work(turn);
  } finally {
    leave?.();
    if (session.state.plan) await (await planTurns()).endPlanTurn(planner, turn);
  }
}

/** Runs a turn's work in the session's workspace, and leaves its plan and its branch right. */
export async function superviseTurn(planner: Planner, turn: Turn, work: TurnWork): Promise<Ending> {
  if (branchNameOf(turn.session) === undefined) return withPlan(planner, turn, work);
  return (await import('./branch/prompt-turn.ts')).turnOnBranch(planner, turn, (inside) =>
    withPlan(planner, inside, work),
  );
}

/** Answers a message. With nobody there, a model that stops with steps of its own plan open is reminded once. */
export async function converse(planner: Planner, turn: Turn, prompt?: UserMessage): Promise<Ending> {
  const { state, invocation } = turn.session;
  const agent = otherAgent(invocation.settings.with);
  if (agent) return converseWith(turn, agent, prompt);
  const ending = await respond(turn, planner.hooks, prompt);
  const left = (): ReturnType<typeof stepsLeft> =>
    state.plan && !state.plan.source && state.turn?.touchedPlan ? stepsLeft(state.plan) : [];
  const ids = (...statuses: string[]): string[] =>
    left().flatMap(({ id, status }) => (statuses.includes(status) ? id : []));
  if (ending.status !== 'completed' || !invocation.unattended) return ending;
  if (ids('TODO', 'IN_PROGRESS').length) {
    tellModel(
      turn,
      `Your plan has open steps (${listOf(ids('TODO', 'IN_PROGRESS'), 12)}), and nobody is there to answer you. Finish them, or mark them BLOCKED with the reason.`,
    );
    const reminded = await runLoop(await leadAgent(turn, planner.hooks));
    if (reminded.status !== 'completed') return reminded;
  }
  const open = ids('TODO', 'IN_PROGRESS', 'BLOCKED');
  return open.length && !ids('FAILED').length
    ? { status: 'stopped', reason: `Not done: ${listOf(open, 12)}.` }
    : ending;
}
