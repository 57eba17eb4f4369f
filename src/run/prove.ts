import { Refusal } from '../../machines/refusal.ts';
import type { Step } from '../plan/model.ts';
import { moved } from '../plan/moves.ts';
import type { Session, WorkContext } from '../runtime/context.ts';
import { oneLine } from '../text/sanitise.ts';
import { runCommandNode } from '../tools/command.ts';
import { TRIES, type CheckResult, type Claimant } from './check-result.ts';
import { mark } from './mark.ts';
import { findStep, planOf, recordMoves, recordRun, recordStatus } from './session-plan.ts';

/** A step that may land. */
export interface Proved {
  id: string;
  /** The command that passed, which the user may have edited at its prompt. Null for a step with no check. */
  check: string | null;
}

export function triesLeft({ state }: Session, { id, check }: Pick<Step, 'id' | 'check'>): number {
  const { misses } = state.run.attempts[id] ?? {};
  return TRIES - (misses?.check === check ? misses.count : 0);
}

export function canClaim(session: Session, id: string, claimant: Claimant): boolean {
  const step = findStep(session, id);
  if (!step || !['todo', 'doing', 'mending', 'failed'].includes(step.state)) return false;
  return claimant !== 'model' || triesLeft(session, step) > 0;
}

function miss(session: Session, id: string, check: string, claimant: Claimant): Omit<CheckResult, 'id'> {
  recordRun(session, claimant === 'model' ? { type: 'MISS', id, check } : { type: 'ABANDON', id });
  const left = claimant === 'model' ? triesLeft(session, { id, check }) : 0;
  recordMoves(session, id, [left > 0 ? 'MISS' : 'LAST_MISS'], check);
  if (claimant !== 'model') return { outcome: 'failed', report: 'The step is FAILED.' };
  const attempt = TRIES - left;
  return left > 0
    ? { outcome: 'missed', attempt, report: `Fix the cause, then claim it again (${left} of ${TRIES} tries left).` }
    : {
        outcome: 'failed',
        attempt,
        report: 'That was the last try, so the step is FAILED. Tell the user what is wrong.',
      };
}

function unchecked(session: Session, id: string, cause: string, why: string): CheckResult {
  recordRun(session, { type: 'ABANDON', id });
  return { id, outcome: 'unchecked', cause, report: `Step ${id} stays open, since its check gave no verdict. ${why}` };
}

/** Runs the step's check, if it has one, in a node under `context`. Only exit code 0 proves it. */
export async function prove(context: WorkContext, id: string, claimant: Claimant): Promise<Proved | CheckResult> {
  const { session } = context;
  const step = findStep(session, id);
  if (!step) throw new Refusal(`There is no step ${id}.`);
  const { check } = step;
  // Throws for a step that can't be claimed, before anything is recorded.
  moved(step, ['CLAIM'], { time: Date.now() });
  recordRun(session, { type: 'CLAIM', id, hasCheck: check !== null });
  if (check === null) return { id, check };
  recordMoves(session, id, ['CLAIM']);
  mark(session);

  const isFromFile = planOf(session).source && (session.state.run.status === 'running' || claimant !== 'model');
  const note = `The check of step ${id}: ${oneLine(step.description)}`;
  const request = { command: check, origin: isFromFile ? 'plan' : 'model', note } as const;
  const {
    status,
    summary,
    result,
    exitCode,
    command: ran = check,
  } = await runCommandNode({ ...context, stepId: id }, request);
  const now = findStep(session, id);
  if (now?.state !== 'checking' || now.check !== check)
    return unchecked(session, id, 'Changed meanwhile', 'The step was changed meanwhile.');
  if (status === 'skipped' || status === 'interrupted') {
    recordMoves(session, id, ['ABANDON']);
    recordStatus(session, id, step.status);
    return unchecked(session, id, summary, result);
  }
  if (status === 'completed' && exitCode === 0) {
    recordRun(session, { type: 'PASS', id });
    return { id, check: ran };
  }
  const missed = miss(session, id, ran, claimant);
  const report = `Step ${id} is not done: its check failed.\n$ ${ran}\n${result}\n${missed.report}`;
  return { ...missed, id, cause: summary, report };
}
