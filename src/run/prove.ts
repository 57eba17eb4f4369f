import { negated } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import type { Step } from '../plan/model.ts';
import { perSession, type Session, type WorkContext } from '../runtime/context.ts';
import { withoutMiddle } from '../text/fit.ts';
import { oneLine } from '../text/sanitise.ts';
import { withFirstError } from '../workspace/output/error-lines.ts';
import { checksFor, type Claim, type Evidence, type Objection } from './claim.ts';
import { baselineOf } from './proof/baseline.ts';
import type { ChangedFile } from './proof/changed-tests.ts';
import { failsOnEarlierCode, tryEarlierTests, type Rerun, type WeakenedTests } from './proof/earlier.ts';
import { noteRun } from './proof/last-runs.ts';
import { asFileCommand, repeatOf, runCheck, timeLimitOf, type CheckRun } from './proof/run-check.ts';
import { testFilesNamedBy } from './proof/test-filter.ts';
import { findStep, planOf, recordMoves, recordRun } from './session-plan.ts';

const OUTPUT_BYTES_TOLD = 4000;

/** Each `run:` that the file had when the run began, after its step's id. One that came later may be a model's. */
export const loadedCommandsOf = perSession(() => new Set<string>());

/** A step whose own command does it is proved by its check alone, and for that moment only. */
export function isCommandStep(session: Session, { id, run }: Step): boolean {
  return loadedCommandsOf(session).has(`${id} ${run}`);
}

/** Takes note of the files as a step finds them. */
export async function beginProof(context: WorkContext, id: string): Promise<void> {
  const baseline = baselineOf(context.session);
  if (!baseline.isWatching(context.workspace)) return;
  const named = checksFor(context.session, id).flatMap((check) => testFilesNamedBy(context, check));
  await baseline.beginStep(context, named);
}

function runOwnCheck({ context, step, claimant }: Claim, command: string, isRepeat: boolean): Promise<CheckRun> {
  const { session } = context;
  const isFromFile = planOf(session).source && (session.state.run.status === 'running' || claimant !== 'model');
  const approval = isFromFile ? asFileCommand(session, command) : ({ origin: 'model' } as const);
  const note = `The check of step ${step.id}: ${oneLine(step.description)}`;
  return runCheck(context, 'check', {
    command,
    note,
    timeoutSeconds: timeLimitOf(session),
    ...approval,
    ...(isRepeat && { isApproved: true }),
  });
}

function objectionToTests({ step }: Claim, { files, run }: WeakenedTests): Objection {
  const paths = files.map(({ path }) => path).join(', ');
  const report = [
    `Step ${step.id} is not done: its check passes only with these tests changed: ${paths}`,
    `As they stood:\n${withoutMiddle(run?.result ?? '', OUTPUT_BYTES_TOLD)}`,
    'Restore them, and fix the code. If they really had to change, claim the step again and give the reason: the user will be shown it.',
  ].join('\n');
  return { kind: 'tests', cause: `passes only with ${oneLine(paths, 120)} changed`, report };
}

/** Whether the check is known to fail without this step's work. With nobody there to wait for it, that is tried. */
async function wasRed({ context, step }: Claim, runs: readonly CheckRun[]): Promise<boolean> {
  const { session } = context;
  if (session.state.run.attempts[step.id]?.wasRed) return true;
  if (session.invocation.unattended && baselineOf(session).isWatching(context.workspace)) {
    for (const run of runs) if (await failsOnEarlierCode(context, step, run)) return true;
    return false;
  }
  const steps = planOf(session).tasks.flatMap(stepsOf);
  const before = steps[steps.findIndex(({ id }) => id === step.id) - 1];
  return before?.verified === true && step.check !== null && negated(before.check) === step.check;
}

const noVerdict = ({ summary, result }: CheckRun): Objection => ({
  kind: 'no_verdict',
  cause: summary,
  report: result,
});

function objectionToFailure({ context: { session, workspace }, step }: Claim, run: CheckRun): Objection {
  const baseline = baselineOf(session);
  return {
    kind: 'failed',
    cause: withFirstError(run.summary, run.result),
    report: `Step ${step.id} is not done: its check failed.\n$ ${run.command}\n${run.result}`,
    wasRed: (baseline.isWatching(workspace) && !baseline.hasChanges(workspace)) || undefined,
  };
}

async function tryChecks(
  claim: Claim,
  checks: readonly string[],
  approved: readonly string[],
): Promise<Evidence | Objection> {
  const { context, step, claimant } = claim;
  const { session, workspace } = context;
  const baseline = baselineOf(session);
  const isWatched = baseline.isWatching(workspace);
  const runs: CheckRun[] = [];
  const testsChanged = new Map<string, ChangedFile>();
  if (isWatched && !checks.length) await baseline.look(context, step.id);
  for (const check of checks) {
    const run = await runOwnCheck(claim, check, approved.includes(check));
    runs.push(run);
    const own = step.check === null ? undefined : runs[0]?.command;
    if (run.verdict === 'none') return noVerdict(run);
    // A check that passes may have rewritten its tests on the way. What one that fails has written is not the step's work.
    const snapshot = run.before && run.verdict === 'passed' ? workspace.snapshots.latest : run.before;
    if (isWatched) await baseline.look(context, step.id, snapshot);
    if (run.verdict === 'failed') return { ...objectionToFailure(claim, run), check: own };
    if (!isWatched || isCommandStep(session, step)) continue;

    const rerun: Rerun = (command, files) => runCheck(context, 'earlier_tests', repeatOf(command, run.ms), files);
    const weakened = await tryEarlierTests(context, [step], run.command, rerun);
    if (weakened?.run?.verdict === 'none') return noVerdict(weakened.run);
    const isFirstTime = claimant === 'model' && !session.state.run.attempts[step.id]?.isWarned;
    if (weakened?.run && isFirstTime) return { ...objectionToTests(claim, weakened), check: own };
    for (const file of weakened?.files ?? []) testsChanged.set(file.path, file);
  }
  const commands = runs.map(({ command }) => command);
  const isTurned = !testsChanged.size && runs.length > 0 && (await wasRed(claim, runs));
  for (const run of runs) noteRun(context, run);
  if (testsChanged.size) return { checks: commands, proof: 'tests_changed', testsChanged: [...testsChanged.values()] };
  return { checks: commands, proof: runs.length ? (isTurned ? 'turned' : 'passed') : undefined };
}

/**
 * Runs the step's checks: on the files as they are, where only exit code 0 counts, and then with the tests as they
 * stood. `approved` are those that have passed in this claim before.
 */
export async function prove(claim: Claim, approved: readonly string[] = []): Promise<Evidence | Objection> {
  const {
    context: { session },
    step,
  } = claim;
  const { id } = step;
  const checks = checksFor(session, id);
  if (checks.length && findStep(session, id)?.state !== 'checking')
    recordMoves(session, id, ['CLAIM'], { hasCheck: true });
  const evidence = await tryChecks(claim, checks, approved);
  const now = findStep(session, id);
  if (!now || now.check !== step.check || (checks.length > 0 && now.state !== 'checking'))
    return { kind: 'no_verdict', cause: 'Changed meanwhile', report: 'The step was changed meanwhile.' };
  if ('checks' in evidence) recordRun(session, { type: 'PASS', id });
  return evidence;
}
