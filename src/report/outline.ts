// What the report of a run says, in the order in which it is read. The terminal and the exports only lay it out.
import { basename } from 'node:path';
import { stepsOf } from '../plan/items.ts';
import type { Plan } from '../plan/model.ts';
import type { SessionState } from '../session/state.ts';
import { countMarks, describeDone } from '../session/step-marks.ts';
import { describeNeeds } from '../session/wording.ts';
import { formatCost, formatDuration } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { nextOf, type NextCommands } from './next.ts';
import { planAsInGit, reportOf, stuckOf, type Reading, type RunReport } from './report.ts';
import { rowOf, withWaitingJoined, type ReportRow } from './rows.ts';
import { standingOf, type Standing } from './standing.ts';

export interface ReportSection {
  title: string;
  needsYou: boolean;
  rows: ReportRow[];
}

export interface ReportOutline {
  /** The parts of the first line, in order. One that doesn't apply is empty. */
  headline: Record<'plan' | 'progress' | 'proofs' | 'needsYou' | 'status' | 'time' | 'cost', string>;
  /** Why the run ended early, where no row says so. */
  ending: string;
  /** It is read after the steps that need a person, and before the others. */
  standing: Standing[];
  sections: ReportSection[];
  next: NextCommands;
}

/** Whether the user has since dealt with what ended the last turn, by merging or by accepting. */
function isSettled({ turn }: SessionState, { merge, needsYou }: RunReport): boolean {
  const wasForALook = turn?.status === 'stopped' && !turn.openSteps && (turn.doubtedSteps ?? turn.testsChangedSteps);
  return merge === 'merged' || Boolean(wasForALook && !needsYou.length);
}

function headlineOf(state: SessionState, plan: Plan, report: RunReport): ReportOutline['headline'] {
  const { branch, steps, needsYou, seconds, cost, status } = report;
  const counted = steps.filter(({ skipped }) => !skipped);
  const done = counted.filter((step) => step.status === 'COMPLETED').length;
  const hasEnded = status === 'completed' || status === 'failed' || (status === 'stopped' && needsYou.length > 0);
  return {
    plan: plan.source ? basename(plan.source.path) : (plan.range ?? 'The plan'),
    progress: `${done} of ${counted.length} ${branch ? `landed on ${branch}` : plan.range ? 'pass' : 'done'}`,
    proofs: describeDone(countMarks(plan)),
    needsYou: describeNeeds(needsYou.length),
    status: hasEnded || isSettled(state, report) ? '' : status,
    time: formatDuration(seconds * 1000),
    cost: cost === null ? '' : formatCost(cost),
  };
}

function read(state: SessionState, reading: Reading): { plan: Plan; report: RunReport; rows: ReportRow[] } | undefined {
  const report = reportOf(state, reading);
  if (!state.plan || !report) return undefined;
  const plan = planAsInGit(state.plan, reading.facts);
  const stuck = stuckOf(state, reading.facts);
  const rows = plan.tasks.flatMap(stepsOf).flatMap((step, index) => {
    const [reported, correction] = [report.steps[index], reading.facts?.steps[step.id]];
    if (!reported) return [];
    const row = rowOf(plan, step, reported, { isRunning: state.isWorking, correction });
    if (stuck?.id !== step.id) return row;
    const note = `doesn't hold on top of ${report.base ?? 'its base'}: ${oneLine(stuck.reason, Infinity)}`;
    return { ...row, mark: 'failed' as const, note };
  });
  return { plan, report, rows };
}

/** Nothing for a session with no plan. */
export function reportOutlineOf(state: SessionState, reading: Reading = {}): ReportOutline | undefined {
  const { plan, report, rows = [] } = read(state, reading) ?? {};
  if (!plan || !report) return undefined;
  const needsYou = new Set(report.needsYou);
  const [needing, done, open]: [ReportRow[], ReportRow[], ReportRow[]] = [[], [], []];
  for (const [index, row] of rows.entries())
    (needsYou.has(row.id) ? needing : report.steps[index]?.status === 'COMPLETED' ? done : open).push(row);
  const sections = [
    { title: 'Needs you', needsYou: true, rows: needing },
    { title: report.branch ? 'Landed' : plan.range ? 'Holds' : 'Done', needsYou: false, rows: done },
    { title: 'Not done', needsYou: false, rows: withWaitingJoined(open) },
  ];
  const isExplained = needing.length > 0 && open.every(({ mark, waits }) => mark === 'skipped' || waits);
  return {
    headline: headlineOf(state, plan, report),
    ending: isExplained || isSettled(state, report) ? '' : oneLine(state.turn?.reason ?? '', 2000),
    standing: standingOf(plan, report.branch, reading.facts),
    sections: sections.filter((section) => section.rows.length),
    next: nextOf(state, report, needing, reading.facts),
  };
}

export function rowOfStep(state: SessionState, id: string, reading: Reading = {}): ReportRow | undefined {
  return read(state, reading)?.rows.find((row) => row.id === id);
}

export function firstLineOf({ headline }: ReportOutline): string {
  return Object.values(headline).filter(Boolean).join(' · ');
}

/** What lies between the first line and the last ones, in order. */
export function inReadingOrder<Part>(
  { sections, standing }: ReportOutline,
  ofSection: (section: ReportSection) => Part,
  ofStanding: (standing: Standing[]) => Part,
): Part[] {
  const parts = sections.map(ofSection);
  if (standing.length) parts.splice(sections[0]?.needsYou ? 1 : 0, 0, ofStanding(standing));
  return parts;
}
