// The checks of finished steps are run again after later work, so that a double tick stays true.
import { isMomentary, isVerifiedBy, negated } from '../../plan/checks.ts';
import { factsOf, findItem, stepsOf } from '../../plan/items.ts';
import type { Plan } from '../../plan/model.ts';
import type { History } from '../../proof/history.ts';
import { isFailure } from '../../proof/trees.ts';
import type { Session, WorkContext } from '../../runtime/context.ts';
import { inform, tellModel, warn } from '../../runtime/notices.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Break, Candidate, Checkable, Claim, Gate, Round } from '../candidate.ts';
import { asFileCommand } from '../check-runner.ts';
import type { Planner } from '../planner.ts';
import { recordDone } from '../reopen.ts';
import { findStep, planOf, recordMoves } from '../session-plan.ts';
import { inRound, runRound, tryStanding, type StandingChecks } from './round.ts';

const OUTPUT_BYTES_TOLD = 4000;
/** Rounds are free until they have taken this long in a turn, and then add this share to the rest of its time. */
const FREE_MS = 10_000;
const SHARE = 0.25;

/** When each check last ran, which decides whether it is due again, and whether there is time for that now. */
export interface StandingLog {
  /** `moment` is how many pieces of work the history had then. */
  lastRuns: Map<string, { moment: number; ms: number; hasPassed: boolean }>;
  /** The time that rounds have taken in `turn`. */
  spentMs: number;
  turn?: string;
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
  const at = steps.findIndex((step) => step.id === id);
  const lastChecked = steps.slice(0, at + 1).findLast(({ check }) => check !== null);
  // A step with no check writes the test that the next one sees fail.
  const nextChecked = steps.slice(at).find(({ check }) => check !== null);
  return [lastChecked, nextChecked].some((step) => {
    const opposite = negated(step?.check ?? null);
    return opposite !== undefined && (step?.isCheckOnce || steps.some(({ check }) => check === opposite));
  });
}

/** Whether a round that would take `expected` fits, after rounds that took `spent` of the turn's `elapsed`, all in ms. */
export function isAffordable(expected: number, spent: number, elapsed: number): boolean {
  return spent < FREE_MS || spent + expected <= FREE_MS + (elapsed - spent) * SHARE;
}

function hasTimeFor({ session: { state }, standing: log }: Planner, commands: readonly string[]): boolean {
  if (log.turn !== state.turn?.node.id) Object.assign(log, { turn: state.turn?.node.id, spentMs: 0 });
  const expected = commands.reduce((sum, command) => sum + (log.lastRuns.get(command)?.ms ?? 0), 0);
  return isAffordable(expected, log.spentMs, Date.now() - (state.turn?.node.startTime ?? 0));
}

/** Runs those of these checks that files have changed under. `own` is the step whose work `files` adds, if it has any. */
async function runDue(
  planner: Planner,
  context: WorkContext,
  files: Checkable,
  checks: StandingChecks,
  own: string[] = [],
): Promise<Round & { left: number }> {
  const { standing: log } = planner;
  const suspectsFor = (command: string): Break['suspects'] => [
    ...new Set([...files.works.slice(log.lastRuns.get(command)?.moment).map(({ by }) => by), ...own]),
  ];
  const due = [...checks.keys()].filter((command) => !log.lastRuns.has(command) || suspectsFor(command).length);
  const startedAt = performance.now();
  const runs = await runRound(planner, context, files, due);
  log.spentMs += performance.now() - startedAt;
  const breaks = runs.filter(isFailure).map(({ command, output }) => {
    const steps = checks.get(command)?.filter(({ proof }) => proof !== 'broken') ?? [];
    return { command, steps, suspects: suspectsFor(command), output };
  });
  return { passed: runs.filter((run) => !isFailure(run)), breaks, left: due.length - runs.length };
}

/** The last round of a run or a turn, which always runs. */
export async function runLastRound(planner: Planner, context: WorkContext, files: Checkable): Promise<Round> {
  const round = await runDue(planner, context, files, standingChecksOf(planOf(context.session)));
  if (round.left)
    warn(context.session, `${plural(round.left, 'standing check')} did not run, so a double tick may be out of date.`);
  return round;
}

function describeBreak({ command, steps, output }: Break): string {
  return `The check of step ${steps.map(({ id }) => id).join(', ')} passed before, and fails now.\n$ ${command}\n${withoutMiddle(output, OUTPUT_BYTES_TOLD)}`;
}

/** Whether the check holds without the candidate. */
async function isOwnBreak(candidate: Candidate, { command, suspects }: Break): Promise<boolean> {
  const { claim, context, base } = candidate;
  let isOwn = suspects.length === 1 && suspects[0] === claim.step.id && claim.planner.standing.lastRuns.has(command);
  if (isOwn) return true;
  await inRound(context, `Without step ${claim.step.id}(${oneLine(command, 200)})`, async (node) => {
    isOwn = (await tryStanding(claim.planner, node, { ...candidate, head: base }, command)).verdict === 'passed';
    const summary = isOwn ? 'It holds' : 'It fails there too';
    return { summary, result: summary };
  });
  return isOwn;
}

/** After a step, the round is left out if it would take too much of the time. */
export const standing: Gate = async (candidate, evidence) => {
  const { claim, context, base, head, except, uncopied = [] } = candidate;
  const { planner, step } = claim;
  const plan = planOf(context.session);
  const checks = standingChecksOf(plan);
  for (const other of candidate.ahead)
    if (other.run === null && other.check !== null && !isMomentary(plan, other))
      checks.set(other.check, [...(checks.get(other.check) ?? []), other]);
  for (const { command } of claim.isCommand ? [] : evidence.runs) checks.delete(command);
  const passed = claim.isCommand ? [] : evidence.runs;
  if (!checks.size || isRedOnPurpose(plan, step.id) || !hasTimeFor(planner, [...checks.keys()]))
    return { ...evidence, standing: { passed, breaks: [] } };

  const { objects } = candidate.treesFor({ context, asking: (command) => asFileCommand(planner, command) });
  const hasWork = !head || uncopied.length > 0 || (await objects.diff(base, head)).some(({ path }) => path !== except);
  // What the user is told of for this step is not held against the others too.
  const reported = (evidence.changedTests?.paths ?? []).map((path) => path.replace(/[^\w/.-]/g, '\\$&'));
  const files = { ...candidate, mayChange: [...(candidate.mayChange ?? []), ...reported] };
  const round = await runDue(planner, context, files, checks, hasWork ? [step.id] : []);
  for (const found of candidate.isGuarded ? round.breaks.filter(({ steps }) => steps.length) : []) {
    if (!(await isOwnBreak(candidate, found))) continue;
    const cause = `broke the check of ${found.steps.map(({ id }) => id).join(', ')}`;
    return {
      kind: 'failed',
      cause,
      report: `Step ${step.id} is not done: it breaks an earlier step. ${describeBreak(found)}`,
    };
  }
  return { ...evidence, standing: { passed: [...passed, ...round.passed], breaks: round.breaks } };
};

/** Takes the steps' proof away, and says so. */
function recordBreak(context: WorkContext, found: Break): void {
  const { session } = context;
  const { command, steps, suspects } = found;
  const brokenBy = (suspects.length === 1 && suspects[0]) || undefined;
  for (const { id } of steps) {
    const step = findStep(session, id);
    if (!step?.standingChecks || step.proof === 'broken') continue;
    const facts = { ...factsOf(step), proof: 'broken', lastProof: step.proof, brokenBy } as const;
    recordMoves(session, id, isVerifiedBy(step.proof) ? ['DOUBT'] : [], { facts });
    warn(session, `Step ${id} is broken${brokenBy ? ` by step ${brokenBy}` : ''}: ${oneLine(command, 120)} fails now.`);
  }
  if (steps.length) tellModel(context, describeBreak(found));
}

/** Gives a broken step its proof back once all its checks pass again. */
function restoreFixed(session: Session, { lastRuns }: StandingLog): void {
  for (const step of planOf(session).tasks.flatMap(stepsOf)) {
    if (step.proof !== 'broken' || !step.standingChecks?.every((command) => lastRuns.get(command)?.hasPassed)) continue;
    recordDone(session, step.id, {
      ...factsOf(step),
      proof: step.lastProof,
      lastProof: undefined,
      brokenBy: undefined,
    });
    inform(session, `The check of step ${step.id} passes again.`);
  }
}

/** Records a round whose files are now the target's. */
export function settleStanding(
  { planner, context }: Pick<Claim, 'planner' | 'context'>,
  { passed, breaks }: Round,
  { works }: History,
): void {
  const { lastRuns } = planner.standing;
  const moment = works.length;
  for (const { command, ms } of passed) lastRuns.set(command, { moment, ms, hasPassed: true });
  for (const found of breaks) {
    lastRuns.set(found.command, { moment, ms: lastRuns.get(found.command)?.ms ?? 0, hasPassed: false });
    recordBreak(context, found);
  }
  restoreFixed(context.session, planner.standing);
}
