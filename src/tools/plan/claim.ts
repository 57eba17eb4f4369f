import type { Step } from '../../plan/model.ts';
import { oneLine } from '../../text/sanitise.ts';
import { runCommandRow } from '../command.ts';
import { perSession, type Place, type Session } from '../context.ts';
import { planOf } from './session-plan.ts';

const TRIES = 3;

/** The model's claims are counted, and its misses are for it to mend. Anybody else's miss fails the step. */
export type Claimant = 'model' | 'user' | 'run';

export interface Claim {
  id: string;
  /** `unchecked` is a check that gave no verdict: declined, not allowed or interrupted. */
  result: 'completed' | 'verified' | 'missed' | 'failed' | 'unchecked';
  /** How the check's command ended, such as `exit 1`. */
  cause?: string;
  /** Which of the model's tries this miss was. */
  attempt?: number;
  /** For the model, with the check's output. */
  report: string;
}

const missesOf = perSession(() => new Map<string, number>());

function missKey({ state }: Session, { id, check }: Step): string {
  return JSON.stringify([state.turn?.node.id, id, check]);
}

export function triesLeft(session: Session, step: Step): number {
  return TRIES - (missesOf(session).get(missKey(session, step)) ?? 0);
}

function miss(session: Session, step: Step, claimant: Claimant): Pick<Claim, 'result' | 'attempt' | 'report'> {
  if (claimant !== 'model') return { result: 'failed', report: 'The step is FAILED.' };
  const left = triesLeft(session, step) - 1;
  const attempt = TRIES - left;
  missesOf(session).set(missKey(session, step), attempt);
  return left > 0
    ? { result: 'missed', attempt, report: `Mend the cause, then claim it again (${left} of ${TRIES} tries left).` }
    : {
        result: 'failed',
        attempt,
        report: 'That was the last try, so the step is FAILED. Tell the user what is wrong.',
      };
}

/** Claims a step. If it has a check, that runs in a row at `place`, and only its exit code 0 completes the step. */
export async function claimStep(place: Place, step: Step, claimant: Claimant): Promise<Claim> {
  const { session } = place;
  const { id, check } = step;
  const plan = planOf(session);
  plan.move(id, 'CLAIM');
  if (check === null) return { id, result: 'completed', report: `Step ${id} is completed.` };

  const isFromFile = plan.current.source !== undefined && (plan.isRunning || claimant !== 'model');
  const note = `The check of step ${id}: ${oneLine(step.description)}`;
  const outcome = await runCommandRow(
    { ...place, stepId: id },
    { command: check, origin: isFromFile ? 'plan' : 'model', note },
  );
  const unchecked = (cause: string, why: string): Claim => ({
    id,
    result: 'unchecked',
    cause,
    report: `Step ${id} stays open, since its check gave no verdict. ${why}`,
  });
  const now = plan.step(id);
  if (now?.state !== 'checking' || now.check !== check)
    return unchecked('Changed meanwhile', 'The step was changed meanwhile.');
  if (outcome.status === 'skipped' || outcome.status === 'interrupted') {
    plan.move(id, 'ABANDON');
    plan.moveTo(id, step.status);
    return unchecked(outcome.summary, outcome.result);
  }

  const ran = outcome.command ?? check;
  const editedCheck = ran === check ? undefined : ran;
  if (outcome.status === 'completed' && outcome.exitCode === 0) {
    plan.change({ type: 'move_step', id, moves: ['PASS'], editedCheck });
    return { id, result: 'verified', report: `Step ${id} is verified: \`${ran}\` passed.` };
  }
  const { result, attempt, report } = miss(session, { ...step, check: ran }, claimant);
  plan.change({ type: 'move_step', id, moves: [result === 'missed' ? 'MISS' : 'LAST_MISS'], editedCheck });
  return {
    id,
    result,
    attempt,
    cause: outcome.summary,
    report: `Step ${id} is not done: its check failed.\n$ ${ran}\n${outcome.result}\n${report}`,
  };
}

/** Claims those of these steps that are still waiting for it, in order. */
export async function claimSteps(place: Place, ids: readonly string[], claimant: Claimant): Promise<Claim[]> {
  const claims: Claim[] = [];
  for (const id of ids) {
    place.signal.throwIfAborted();
    const step = planOf(place.session).step(id);
    const isClaimable = step && ['todo', 'doing', 'mending', 'failed'].includes(step.state);
    const hasTries = step && (claimant !== 'model' || triesLeft(place.session, step) > 0);
    if (isClaimable && hasTries) claims.push(await claimStep(place, step, claimant));
  }
  return claims;
}

export function isDone({ result }: Claim): boolean {
  return result === 'completed' || result === 'verified';
}

/** For a row that names the step already. */
export function summaryOf({ result, attempt }: Claim): string {
  if (result === 'missed' || result === 'failed')
    return `check failed${attempt ? ` (try ${attempt} of ${TRIES})` : ''}`;
  return { completed: 'done', verified: 'verified', unchecked: 'not checked' }[result];
}
