// The report of a run. Every figure comes from the journal or from git, and none from a model's words.
import { isSkipped, isVerifiedBy } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import { stepsNeedingYou } from '../session/step-marks.ts';
import type { Doubt, Plan, PlanStatus, Proof, Step, Task, TestCounts } from '../plan/model.ts';
import { stepWorkedMs } from '../session/run-record.ts';
import type { BranchFacts, Merge, StepCorrection } from '../protocol/branch-facts.ts';
import type { TurnStatus } from '../protocol/events.ts';
import type { SessionState } from '../session/state.ts';
import { workedMs } from '../session/waiting.ts';
import { reportedReview, type ReportedReview } from './review.ts';

export interface ReportedStep {
  id: string;
  description: string;
  status: PlanStatus;
  proof: Proof | null;
  brokenBy: string | null;
  reason: string | null;
  /** Its worker's own words. */
  note: string | null;
  commit: string | null;
  keptAt: string | null;
  files: string[];
  added: number | null;
  removed: number | null;
  testsChanged: string[];
  doubts: Doubt[];
  tests: TestCounts | null;
  /** Null for a step that was given to no reviewer. */
  review: ReportedReview | null;
  /** A reviewer's opinions, and what it did not prove. */
  remarks: string[];
  /** What its worker made that no commit holds, and the folder that has a copy. */
  leftOut: string[];
  leftOutIn: string | null;
  tries: number;
  seconds: number;
  cost: number | null;
  /** Whether `--only` or `--skip` left it out. */
  skipped: boolean;
}

export interface RunReport {
  status: TurnStatus;
  branch: string | null;
  /** The branch that it is to be merged into, how that would go, and the paths in conflict. */
  base: string | null;
  merge: Merge | null;
  conflicts: string[];
  cost: number | null;
  seconds: number;
  needsYou: string[];
  steps: ReportedStep[];
}

export interface Reading {
  /** For the times of work that is under way. */
  now?: number;
  /** Without them, the report is the journal's alone. */
  facts?: BranchFacts;
}

const NO_FACTS = {
  proof: undefined,
  brokenBy: undefined,
  testsChanged: undefined,
  doubts: undefined,
  tests: undefined,
  reason: undefined,
  standingChecks: undefined,
};

function corrected<Item extends Step | Task>(item: Item, correction?: StepCorrection): Item {
  if (!correction) return item;
  if (correction.is === 'moved') return correction.isAccepted ? { ...item, isAccepted: true } : item;
  if (correction.is !== 'landed') return { ...item, ...NO_FACTS, status: 'TODO', state: 'todo' };
  const state = isVerifiedBy(correction.facts.proof) ? 'verified' : 'completed';
  return { ...item, ...NO_FACTS, ...correction.facts, status: 'COMPLETED', state };
}

/** The plan with each step as git has it. */
export function planAsInGit(plan: Plan, facts?: BranchFacts): Plan {
  if (!facts) return plan;
  const tasks = plan.tasks.map((task) =>
    task.steps.length
      ? { ...task, steps: task.steps.map((step) => corrected(step, facts.steps[step.id])) }
      : corrected(task, facts.steps[task.id]),
  );
  return { ...plan, tasks };
}

/** The step that the last landing could not put on the base, unless the user has changed the branch since. */
export function stuckOf({ record }: SessionState, facts?: BranchFacts): { id: string; reason: string } | undefined {
  return (!facts?.hasMoved && facts?.merge !== 'merged' && record.onBranch.stuck) || undefined;
}

/** Over every launch on the branch. Nothing for a session with no plan. */
export function reportOf(state: SessionState, { now = state.updatedAt, facts }: Reading = {}): RunReport | undefined {
  const { record, turn } = state;
  if (!state.plan) return undefined;
  const plan = planAsInGit(state.plan, facts);
  const steps = plan.tasks.flatMap(stepsOf);
  const reported = (step: Step): ReportedStep => {
    const { id, description, status } = step;
    const work = record.steps.get(id);
    const correction = facts?.steps[id];
    return {
      id,
      description,
      status,
      proof: step.proof ?? null,
      brokenBy: step.brokenBy ?? null,
      reason: step.reason ?? null,
      note: (correction?.is === 'landed' ? correction.note : work?.note) ?? null,
      commit: (correction ? 'commit' in correction && correction.commit : work?.commit) || null,
      keptAt: work?.keptAt && !facts?.deleted.includes(work.keptAt) ? work.keptAt : null,
      files: work?.files ?? [],
      added: work?.added ?? null,
      removed: work?.removed ?? null,
      testsChanged: step.testsChanged ?? [],
      doubts: step.doubts ?? [],
      tests: step.tests ?? null,
      review: work?.review ? reportedReview(work.review) : null,
      remarks: work?.review?.remarks ?? [],
      leftOut: work?.leftOut ?? [],
      leftOutIn: work?.leftOutIn ?? null,
      tries: work?.tries ?? 0,
      seconds: work ? stepWorkedMs(work, now) / 1000 : 0,
      cost: work?.cost ?? null,
      skipped: status !== 'COMPLETED' && isSkipped(plan, step),
    };
  };
  const stuck = stuckOf(state, facts);
  // Whoever merged a step has settled its doubts.
  const merged = new Set(
    steps.flatMap(({ id, status }) => (facts?.merge === 'merged' && status === 'COMPLETED' ? id : [])),
  );
  return {
    status: state.status,
    branch: record.branch ?? null,
    base: facts?.base ?? null,
    merge: facts?.merge ?? null,
    conflicts: facts?.conflicts ?? [],
    cost: record.cost ?? null,
    seconds: (record.ms + (turn && state.isWorking ? workedMs(turn.node, now) : 0)) / 1000,
    needsYou: [...new Set([...stepsNeedingYou(plan), ...(stuck ? [stuck.id] : [])])].filter((id) => !merged.has(id)),
    steps: steps.map(reported),
  };
}
