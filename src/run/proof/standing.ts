// The checks of finished steps are run again after later work, so that a double tick stays true.
import { resolve } from 'node:path';
import { negated, proofOf } from '../../plan/checks.ts';
import { factsOf, findItem, stepsOf } from '../../plan/items.ts';
import type { Plan, Step } from '../../plan/model.ts';
import { withCheckpoint } from '../../runtime/checkpoints.ts';
import { perSession, type NodeContext, type Session, type WorkContext } from '../../runtime/context.ts';
import { runNode } from '../../runtime/nodes.ts';
import { inform, tellModel, warn } from '../../runtime/notices.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { statsOf } from '../../workspace/checkpoints/store.ts';
import { recordDone } from '../reopen.ts';
import { planOf, recordMoves } from '../session-plan.ts';
import { baselineOf } from './baseline.ts';
import { tryEarlierTests } from './earlier.ts';
import { approvedOf, checkIn, repeatOf, timeLimitOf, type CheckRun } from './run-check.ts';

/** Rounds are free until they have taken this long in a turn, and then add this share to the rest of its time. */
const FREE_MS = 10_000;
const SHARE = 0.25;
const OUTPUT_BYTES_TOLD = 4000;

/** A standing check that fails. */
export interface Break {
  command: string;
  steps: Step[];
  /** The steps that have changed files since it last ran. Null stands for other work. */
  suspects: (string | null)[];
  output: string;
}

interface LastRun {
  /** How many changes the baseline had seen. */
  changes: number;
  stamp: string;
  ms: number;
  hasPassed: boolean;
}

const lastRunsOf = perSession(() => new Map<string, LastRun>());
const spentOf = perSession((): { turn?: string; ms: number } => ({ ms: 0 }));

/** Snapshots leave out ignored files, so those that a check names, such as `dist/main.js`, are looked at too. */
function stampOf({ workspace }: WorkContext, command: string): string {
  const { ignored = new Set<string>() } = workspace.snapshots.latest ?? {};
  const named = command.split(/[\s'"=<>;|&()]+/).filter((word) => ignored.has(word) || word.includes('/'));
  const stats = named.map((word) => statsOf(resolve(workspace.root, word)));
  return stats.map((each) => (each?.isFile() ? each.size : Boolean(each))).join();
}

/** Says that a command has just run on the files as they are, so that the next round can pass over it. */
export function noteRun(context: WorkContext, { command, ms, verdict }: CheckRun): void {
  const changes = baselineOf(context.session).changedBy.length;
  lastRunsOf(context.session).set(command, {
    changes,
    stamp: stampOf(context, command),
    ms,
    hasPassed: verdict === 'passed',
  });
}

export function standingChecksOf(plan: Plan): Map<string, Step[]> {
  const byCommand = new Map<string, Step[]>();
  for (const step of plan.tasks.flatMap(stepsOf)) {
    for (const command of step.standingChecks ?? [])
      if (!byCommand.get(command)?.push(step)) byCommand.set(command, [step]);
  }
  return byCommand;
}

/** Between a task's failing test and the step that makes it pass, the tests are red on purpose. */
export function isRedOnPurpose(plan: Plan, id: string): boolean {
  const item = findItem(plan, id);
  const steps = item ? stepsOf(item.task) : [];
  const red = steps.findLastIndex(
    (step) => negated(step.check) && (step.isCheckOnce || steps.some(({ check }) => check === negated(step.check))),
  );
  const green = steps.findIndex(({ check }, index) => index > red && check !== null);
  return red >= 0 && steps.findIndex((step) => step.id === id) < (green < 0 ? steps.length : green);
}

function isAffordable(session: Session, commands: readonly string[]): boolean {
  const spent = spentOf(session);
  const turn = session.state.turn?.node;
  if (spent.turn !== turn?.id) Object.assign(spent, { turn: turn?.id, ms: 0 });
  const expected = commands.reduce((sum, command) => sum + (lastRunsOf(session).get(command)?.ms ?? 0), 0);
  const otherMs = Date.now() - (turn?.startTime ?? 0) - spent.ms;
  return spent.ms < FREE_MS || spent.ms + expected <= FREE_MS + otherMs * SHARE;
}

/** Runs one standing check on the files as they are, and then with the tests as they stood. */
export async function tryStanding(
  node: NodeContext,
  command: string,
  owners: readonly Step[],
  after?: Step,
): Promise<CheckRun> {
  // What its own steps were allowed to change is in the baseline already.
  const steps = [...owners.map((step) => ({ ...step, changes: [] })), ...(after ? [after] : [])];
  // A check that an earlier session proved has not been approved in this one.
  const isApproved =
    lastRunsOf(node.session).has(command) ||
    approvedOf(node.session).has(command) ||
    node.workspace === node.session.project;
  const run = await checkIn(node, {
    command,
    origin: 'plan',
    isApproved,
    checkpoint: false,
    timeoutSeconds: timeLimitOf(node.session),
    note: 'The check of an earlier step',
  });
  if (run.verdict !== 'passed') return { ...run, command };
  const startedAt = performance.now();
  const rerun: Parameters<typeof tryEarlierTests>[3] = (again, files) =>
    checkIn(node, { ...repeatOf(again, run.ms), checkpoint: false }, files);
  const weakened = await tryEarlierTests(node, steps, command, rerun);
  const ms = run.ms + performance.now() - startedAt;
  if (!weakened?.run) return { ...run, command, ms };
  const files = weakened.files.map(({ path }) => path).join(', ');
  return {
    ...weakened.run,
    command,
    ms,
    result: `It passes only with ${files} changed. As they stood:\n${weakened.run.result}`,
  };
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
  const failed = runs.filter(({ verdict }) => verdict === 'failed');
  const result = (failed.length ? failed : runs)
    .map(({ command, result: output }) => `$ ${command}${failed.length ? `\n${output}` : ''}`)
    .join('\n');
  const passed = runs.filter(({ verdict }) => verdict === 'passed').length;
  const summary = failed.length
    ? `${failed.length} of ${total} fail`
    : passed < total
      ? `${passed} of ${total} run`
      : `${plural(total, 'check')} ${total === 1 ? 'holds' : 'hold'}`;
  return {
    status: failed.length ? 'failed' : passed < total ? 'interrupted' : 'completed',
    summary,
    result: withoutMiddle(result, OUTPUT_BYTES_TOLD * 2),
    view: 'output',
  };
}

/** Gives a broken step its proof back once all its checks pass again. */
function restoreFixed(session: Session): void {
  for (const step of planOf(session).tasks.flatMap(stepsOf)) {
    if (
      step.proof !== 'broken' ||
      !step.standingChecks?.every((command) => lastRunsOf(session).get(command)?.hasPassed)
    )
      continue;
    const facts = { ...factsOf(step), proof: step.lastProof, lastProof: undefined, brokenBy: undefined };
    recordDone(session, step.id, facts);
    inform(session, `The check of step ${step.id} passes again.`);
  }
}

/**
 * Runs the standing checks that files have changed under, and gives those that have newly failed. After a step, the
 * round is left out if it would take too much of the time. With no step it is the last, and always runs.
 */
export async function runStandingChecks(context: WorkContext, after?: Step): Promise<Break[]> {
  const { session } = context;
  const [plan, baseline, lastRuns] = [planOf(session), baselineOf(session), lastRunsOf(session)];
  const standing = standingChecksOf(plan);
  if (after && (isRedOnPurpose(plan, after.id) || !isAffordable(session, [...standing.keys()]))) return [];
  const due = [...standing].filter(([command]) => {
    const last = lastRuns.get(command);
    return last?.changes !== baseline.changedBy.length || last.stamp !== stampOf(context, command);
  });
  const [breaks, runs]: [Break[], CheckRun[]] = [[], []];
  const startedAt = performance.now();
  if (due.length) {
    await inRound(context, 'Standing checks', async (node) => {
      for (const [command, steps] of due) {
        node.progress({ current: runs.length, total: due.length, unit: 'checks' });
        const run = await tryStanding(node, command, steps, after);
        if (run.verdict === 'none') break;
        runs.push(run);
        const holding = steps.filter((step) => proofOf(step) !== 'broken');
        const suspects = [...new Set(baseline.changedBy.slice(lastRuns.get(command)?.changes ?? 0))];
        if (run.verdict === 'failed' && holding.length)
          breaks.push({ command, steps: holding, suspects, output: run.result });
      }
      node.progress({ current: runs.length, total: due.length, unit: 'checks' });
      return outcomeOf(runs, due.length);
    });
    // What the checks themselves wrote is no reason to run them again.
    if (!context.signal.aborted) await baseline.look(context, after?.id ?? null, context.workspace.snapshots.latest);
    for (const run of runs) if (!breaks.some(({ command }) => command === run.command)) noteRun(context, run);
    spentOf(session).ms += performance.now() - startedAt;
  }
  if (runs.length < due.length && !after)
    warn(
      session,
      `${plural(due.length - runs.length, 'standing check')} did not run, so a double tick may be out of date.`,
    );
  restoreFixed(session);
  return breaks;
}

export function describeBreak({ command, steps, output }: Break): string {
  return `The check of step ${steps.map(({ id }) => id).join(', ')} passed before, and fails now.\n$ ${command}\n${withoutMiddle(output, OUTPUT_BYTES_TOLD)}`;
}

/** Takes the steps' proof away, and says so. */
export function recordBreak(context: WorkContext, found: Break): void {
  const { session } = context;
  const { command, steps, suspects, output } = found;
  const brokenBy = (suspects.length === 1 && suspects[0]) || undefined;
  noteRun(context, {
    command,
    ms: lastRunsOf(session).get(command)?.ms ?? 0,
    verdict: 'failed',
    summary: '',
    result: output,
  });
  for (const { id } of steps) {
    const step = findItem(planOf(session), id)?.step;
    if (!step?.proof || step.proof === 'broken') continue;
    const facts = { ...factsOf(step), proof: 'broken', lastProof: step.proof, brokenBy } as const;
    recordMoves(session, id, step.verified ? ['DOUBT'] : [], { facts });
    warn(session, `Step ${id} is broken${brokenBy ? ` by step ${brokenBy}` : ''}: ${oneLine(command, 120)} fails now.`);
  }
  tellModel(context, describeBreak(found));
}
