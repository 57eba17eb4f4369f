// The report of a run. Every figure comes from the journal, and none from a model's words.
import { isSkipped } from '../plan/checks.ts';
import { stepsOf } from '../plan/items.ts';
import { stepsNeedingYou } from '../session/step-marks.ts';
import type { Doubt, PlanStatus, Proof, Step, TestCounts } from '../plan/model.ts';
import { stepWorkedMs } from '../session/run-record.ts';
import type { TurnStatus } from '../protocol/events.ts';
import type { SessionState } from '../session/state.ts';
import { workedMs } from '../session/waiting.ts';

export interface ReportedStep {
  id: string;
  description: string;
  status: PlanStatus;
  proof: Proof | null;
  brokenBy: string | null;
  reason: string | null;
  commit: string | null;
  keptAt: string | null;
  files: string[];
  added: number | null;
  removed: number | null;
  testsChanged: string[];
  doubts: Doubt[];
  tests: TestCounts | null;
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
  cost: number | null;
  seconds: number;
  needsYou: string[];
  steps: ReportedStep[];
}

/** Over every launch on the branch. Nothing for a session with no plan. */
export function reportOf(state: SessionState, now = state.updatedAt): RunReport | undefined {
  const { plan, record, turn } = state;
  if (!plan) return undefined;
  const steps = plan.tasks.flatMap(stepsOf);
  const reported = (step: Step): ReportedStep => {
    const { id, description, status } = step;
    const work = record.steps.get(id);
    return {
      id,
      description,
      status,
      proof: step.proof ?? null,
      brokenBy: step.brokenBy ?? null,
      reason: step.reason ?? null,
      commit: work?.commit ?? null,
      keptAt: work?.keptAt ?? null,
      files: work?.files ?? [],
      added: work?.added ?? null,
      removed: work?.removed ?? null,
      testsChanged: step.testsChanged ?? [],
      doubts: step.doubts ?? [],
      tests: step.tests ?? null,
      leftOut: work?.leftOut ?? [],
      leftOutIn: work?.leftOutIn ?? null,
      tries: work?.tries ?? 0,
      seconds: work ? stepWorkedMs(work, now) / 1000 : 0,
      cost: work?.cost ?? null,
      skipped: status !== 'COMPLETED' && isSkipped(plan, step),
    };
  };
  return {
    status: state.status,
    branch: record.branch ?? null,
    cost: record.cost ?? null,
    seconds: (record.ms + (turn && state.isWorking ? workedMs(turn.node, now) : 0)) / 1000,
    needsYou: stepsNeedingYou(plan),
    steps: steps.map(reported),
  };
}
