// The checks of finished steps are run again after later work, so that a double tick stays true.
import { negated, proofOf } from '../../plan/checks.ts';
import { factsOf, findItem, stepsOf } from '../../plan/items.ts';
import type { Plan, Step } from '../../plan/model.ts';
import { withCheckpoint } from '../../runtime/checkpoints.ts';
import type { NodeContext, Session, WorkContext } from '../../runtime/context.ts';
import { runNode } from '../../runtime/nodes.ts';
import { inform, tellModel, warn, warnOnce } from '../../runtime/notices.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { recordDone } from '../reopen.ts';
import { findStep, planOf, recordMoves } from '../session-plan.ts';
import { baselineOf } from './baseline.ts';
import { tryEarlierTests, type Rerun } from './earlier.ts';
import { hasTimeFor, isDue, lastRunsOf, noteRun, spentOnRounds, suspectsFor } from './last-runs.ts';
import { approvedOf, checkIn, repeatOf, timeLimitOf, type CheckRun } from './run-check.ts';

const OUTPUT_BYTES_TOLD = 4000;

/** Each standing command, with the steps that it proves. */
type StandingChecks = Map<string, Step[]>;

/** A standing check that fails. */
export interface Break {
  command: string;
  steps: Step[];
  /** The steps that have changed files since it last ran. Null stands for other work. */
  suspects: (string | null)[];
  output: string;
}

export function standingChecksOf(plan: Plan): StandingChecks {
  const checks: StandingChecks = new Map();
  for (const step of plan.tasks.flatMap(stepsOf)) {
    for (const command of step.standingChecks ?? []) {
      if (!checks.has(command)) checks.set(command, []);
      checks.get(command)?.push(step);
    }
  }
  return checks;
}

/** Between a task's failing test and the step that makes it pass, the tests are red on purpose. */
export function isRedOnPurpose(plan: Plan, id: string): boolean {
  const item = findItem(plan, id);
  const steps = item ? stepsOf(item.task) : [];
  const soFar = steps.slice(0, steps.findIndex((step) => step.id === id) + 1);
  const lastChecked = soFar.findLast(({ check }) => check !== null);
  const opposite = negated(lastChecked?.check ?? null);
  return opposite !== undefined && (lastChecked?.isCheckOnce || steps.some(({ check }) => check === opposite));
}

/** Runs one standing check on the files as they are, and then with the tests as they stood. */
export async function tryStanding(
  node: NodeContext,
  command: string,
  owners: readonly Step[],
  after?: Step,
): Promise<CheckRun> {
  const { session, workspace } = node;
  const last = lastRunsOf(session).get(command);
  const run = await checkIn(node, {
    command,
    origin: 'plan',
    // On a branch, a check that an earlier session proved has not been approved in this one.
    isApproved: last !== undefined || approvedOf(session).has(command) || workspace === session.project,
    checkpoint: false,
    timeoutSeconds: timeLimitOf(session),
    note: 'The check of an earlier step',
  });
  if (run.verdict !== 'passed') return { ...run, command };

  const startedAt = performance.now();
  // What its own steps were allowed to change is in the baseline already.
  const steps = [...owners.map((step) => ({ ...step, changes: [] })), ...(after ? [after] : [])];
  const rerun: Rerun = (again, files) => checkIn(node, { ...repeatOf(again, run.ms), checkpoint: false }, files);
  const weakened = await tryEarlierTests(node, steps, command, rerun, last?.moment);
  const ms = run.ms + performance.now() - startedAt;
  if (!weakened) return { ...run, command, ms };
  const files = weakened.files.map(({ path }) => path).join(', ');
  if (!weakened.run) {
    warnOnce(session, `The standing checks were not tried with ${files} as they stood: ${weakened.cause}.`);
    return { ...run, command, ms };
  }
  const result = `It passes only with ${files} changed. As they stood:\n${weakened.run.result}`;
  return { ...weakened.run, command, ms, result };
}

/** Runs `work` in one node, with one checkpoint around all its commands. */
export function inRound(
  context: WorkContext,
  name: string,
  work: (node: NodeContext) => Promise<Outcome>,
): Promise<Outcome> {
  return runNode(context, { kind: 'operation', name }, (node) => {
    node.start();
    return withCheckpoint(node, () => work(node));
  });
}

function outcomeOf(runs: readonly CheckRun[], total: number): Outcome {
  const outcome = (status: Outcome['status'], summary: string, lines: string[]): Outcome => ({
    status,
    summary,
    result: withoutMiddle(lines.join('\n'), OUTPUT_BYTES_TOLD * 2),
    view: 'output',
  });
  const failures = runs.flatMap(({ verdict, command, result }) =>
    verdict === 'failed' ? `$ ${command}\n${result}` : [],
  );
  const commands = runs.map(({ command }) => `$ ${command}`);
  if (failures.length) return outcome('failed', `${failures.length} of ${total} fail`, failures);
  if (runs.length < total) return outcome('interrupted', `${runs.length} of ${total} run`, commands);
  return outcome('completed', `${plural(total, 'check')} ${total === 1 ? 'holds' : 'hold'}`, commands);
}

/** Runs these checks in turn, until one gives no verdict. */
async function runRound(context: WorkContext, due: StandingChecks, after?: Step): Promise<CheckRun[]> {
  const runs: CheckRun[] = [];
  await inRound(context, 'Standing checks', async (node) => {
    const showProgress = (): void => node.progress({ current: runs.length, total: due.size, unit: 'checks' });
    showProgress();
    for (const [command, steps] of due) {
      const run = await tryStanding(node, command, steps, after);
      if (run.verdict === 'none') break;
      runs.push(run);
      showProgress();
    }
    return outcomeOf(runs, due.size);
  });
  return runs;
}

/** Runs the checks that are due, and gives those that have newly failed. */
async function findBreaks(context: WorkContext, due: StandingChecks, after?: Step): Promise<Break[]> {
  const { session, workspace, signal } = context;
  const runs = signal.aborted ? [] : await runRound(context, due, after);
  const breaks = runs.flatMap(({ command, verdict, result: output }) => {
    const steps = verdict === 'failed' ? due.get(command)?.filter((step) => proofOf(step) !== 'broken') : [];
    return steps?.length ? { command, steps, suspects: suspectsFor(session, command), output } : [];
  });
  // What the checks themselves wrote is no reason to run them again.
  if (!signal.aborted) await baselineOf(session).look(context, after?.id ?? null, workspace.snapshots.latest);
  // A break stays due until it is recorded, since on a branch the step may yet be handed back.
  for (const run of runs) if (!breaks.some(({ command }) => command === run.command)) noteRun(context, run);
  const left = due.size - runs.length;
  if (left && !after)
    warn(session, `${plural(left, 'standing check')} did not run, so a double tick may be out of date.`);
  return breaks;
}

/** Gives a broken step its proof back once all its checks pass again. */
function restoreFixed(session: Session): void {
  const hasPassed = (command: string): boolean => lastRunsOf(session).get(command)?.hasPassed === true;
  for (const step of planOf(session).tasks.flatMap(stepsOf)) {
    if (step.proof !== 'broken' || !step.standingChecks?.every(hasPassed)) continue;
    recordDone(session, step.id, {
      ...factsOf(step),
      proof: step.lastProof,
      lastProof: undefined,
      brokenBy: undefined,
    });
    inform(session, `The check of step ${step.id} passes again.`);
  }
}

/**
 * Runs the standing checks that files have changed under, and gives those that have newly failed. After a step, the
 * round is left out if it would take too much of the time. With no step it is the last, and always runs.
 */
export async function runStandingChecks(context: WorkContext, after?: Step): Promise<Break[]> {
  const { session } = context;
  const standing = standingChecksOf(planOf(session));
  if (after && (isRedOnPurpose(planOf(session), after.id) || !hasTimeFor(session, [...standing.keys()]))) return [];
  const startedAt = performance.now();
  const due = new Map([...standing].filter(([command]) => isDue(context, command)));
  const breaks = due.size ? await findBreaks(context, due, after) : [];
  spentOnRounds(session).ms += performance.now() - startedAt;
  restoreFixed(session);
  return breaks;
}

export function describeBreak({ command, steps, output }: Break): string {
  return `The check of step ${steps.map(({ id }) => id).join(', ')} passed before, and fails now.\n$ ${command}\n${withoutMiddle(output, OUTPUT_BYTES_TOLD)}`;
}

/** Takes the steps' proof away, and says so. */
export function recordBreak(context: WorkContext, found: Break): void {
  const { session } = context;
  const { command, steps, suspects } = found;
  const brokenBy = (suspects.length === 1 && suspects[0]) || undefined;
  noteRun(context, { command, ms: lastRunsOf(session).get(command)?.ms ?? 0, verdict: 'failed' });
  for (const { id } of steps) {
    const step = findStep(session, id);
    if (!step?.proof || step.proof === 'broken') continue;
    const facts = { ...factsOf(step), proof: 'broken', lastProof: step.proof, brokenBy } as const;
    recordMoves(session, id, step.verified ? ['DOUBT'] : [], { facts });
    warn(session, `Step ${id} is broken${brokenBy ? ` by step ${brokenBy}` : ''}: ${oneLine(command, 120)} fails now.`);
  }
  tellModel(context, describeBreak(found));
}
