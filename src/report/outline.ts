// What the report of a run says, in the order in which it is read. The terminal and the exports only lay it out.
import { basename, relative } from 'node:path';
import { findItem, stepsOf } from '../plan/items.ts';
import type { Plan, Step } from '../plan/model.ts';
import { displayTitle } from '../plan/title.ts';
import { formatAge, formatCost, formatDuration, formatSpan, listOf, plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { reportOf, type ReportedStep, type RunReport } from './report.ts';
import type { SessionState } from '../session/state.ts';
import {
  countMarks,
  describeDone,
  describeMark,
  describeTests,
  markOfStep,
  type StepMark,
} from '../session/step-marks.ts';
import { describeNeeds } from '../session/wording.ts';
import { quoteWord } from '../text/shell.ts';

/** More steps than this that wait for the same one share a row. */
const MOST_WAITING = 3;
const FILES_NAMED = 2;
const PATHS_NAMED = 8;

export interface ReportRow {
  id: string;
  mark: StepMark;
  title: string;
  /** How it was proved, or what went wrong. */
  note: string;
  keptAt: string;
  /** What no commit holds, and where a copy is. */
  leftOut: string;
  /** How many steps it stands for, if more than one. */
  count?: number;
  /** Each is empty where it is not known. */
  figures: Record<'lines' | 'files' | 'time' | 'cost' | 'commit', string>;
}

export interface ReportSection {
  title: string;
  needsYou: boolean;
  rows: ReportRow[];
}

export interface NextCommand {
  command: string;
  about: string;
}

export interface ReportOutline {
  /** The parts of the first line, in order. One that doesn't apply is empty. */
  headline: Record<'plan' | 'progress' | 'proofs' | 'needsYou' | 'status' | 'time' | 'cost', string>;
  /** Why the run ended early, where no row says so. */
  ending: string;
  sections: ReportSection[];
  next: Partial<Record<'attach' | 'merge' | 'again', NextCommand>>;
}

/** As `--max-time` takes it, in one unit. */
function asAge(ms: number): string {
  const span = formatSpan(ms);
  return /^\d+[smh]$/.test(span) ? span : `${Math.ceil(ms / 1000)}s`;
}

function noteOf(step: Step, mark: StepMark, { tries, testsChanged, seconds }: ReportedStep): string {
  // How much a command printed says nothing about why it failed.
  const reason = oneLine(step.reason ?? '', 500).replace(/ · \d+ lines?$/, '');
  switch (mark) {
    case 'failed':
      return `failed${tries > 1 ? ` after ${tries} tries` : ''}${reason && `: ${reason}`}`;
    case 'blocked':
      return step.state === 'held' && reason ? reason : `blocked${reason && `: "${reason}"`}`;
    case 'tests_changed':
      return `passes only with ${listOf(testsChanged, FILES_NAMED) || 'its tests'} changed${step.failingTest ? ` (as it stood, "${oneLine(step.failingTest, 100)}" fails)` : ''}${reason && `: "${reason}"`}`;
    case 'turned':
    case 'ran':
    case 'passed':
      return `${describeMark(mark, step)}${step.tests ? ` · ${describeTests(step.tests)}` : ''}`;
    case 'doubted':
      return `${step.doubts?.[0]?.detail ?? 'doubted'}${reason && ` Its worker: "${reason}"`}`;
    case 'broken':
      return `${describeMark(mark, step)}: its check fails now`;
    case 'unchecked':
      return step.isUnread ? 'no check: it never reads this work' : step.check === null ? 'no check' : 'not checked';
    case 'todo':
      return reason ? `not done: ${reason}` : seconds ? 'begun' : 'to do';
    default:
      return describeMark(mark, step);
  }
}

function rowOf(plan: Plan, step: Step, reported: ReportedStep, isRunning: boolean): ReportRow {
  const { id, added, removed, files, seconds, cost, commit, keptAt, leftOut, leftOutIn } = reported;
  const recorded = markOfStep(plan, step);
  // A killed run leaves its steps in progress.
  const mark = recorded === 'working' && !isRunning ? 'todo' : recorded;
  return {
    id,
    mark,
    title: oneLine(displayTitle(step), 200),
    note: mark === recorded ? noteOf(step, mark, reported) : 'interrupted',
    keptAt: step.status !== 'COMPLETED' && keptAt ? `kept as ${keptAt}` : '',
    leftOut: leftOut.length ? `Left out: ${oneLine(listOf(leftOut, PATHS_NAMED), 500)}. A copy is in ${leftOutIn}` : '',
    figures: {
      lines: [added && `+${added}`, removed && `−${removed}`].filter(Boolean).join(' '),
      files: files.length ? plural(files.length, 'file') : '',
      time: seconds ? (seconds < 1 ? '<1s' : formatAge(seconds * 1000)) : '',
      cost: cost === null ? '' : formatCost(cost),
      commit: commit?.slice(0, 7) ?? '',
    },
  };
}

/** One failure can hold back hundreds of steps, which would bury the other failures. */
function withWaitingJoined(rows: ReportRow[]): ReportRow[] {
  const waiting = new Map<string, ReportRow[]>();
  for (const row of rows)
    if (row.note.startsWith('waits for ') && !waiting.get(row.note)?.push(row)) waiting.set(row.note, [row]);
  return rows.flatMap((row) => {
    const group = waiting.get(row.note) ?? [];
    if (group.length <= MOST_WAITING) return row;
    const title = `and ${group.length - 1} more, up to ${group.at(-1)?.id}`;
    return row === group[0] ? { ...row, title, count: group.length, note: row.note.replace('waits', 'wait') } : [];
  });
}

function headlineOf({ plan, turn }: SessionState, report: RunReport): ReportOutline['headline'] {
  const { branch, steps, needsYou, seconds, cost, status } = report;
  const counted = steps.filter(({ skipped }) => !skipped);
  const done = counted.filter((step) => step.status === 'COMPLETED').length;
  const hasEnded = status === 'completed' || status === 'failed' || (turn?.status === 'stopped' && needsYou.length > 0);
  return {
    plan: plan?.source ? basename(plan.source.path) : (plan?.range ?? 'The plan'),
    progress: `${done} of ${counted.length} ${branch ? `landed on ${branch}` : plan?.range ? 'pass' : 'done'}`,
    proofs: describeDone(plan ? countMarks(plan) : {}),
    needsYou: describeNeeds(needsYou.length),
    status: hasEnded ? '' : (turn?.status ?? ''),
    time: formatDuration(seconds * 1000),
    cost: cost === null ? '' : formatCost(cost),
  };
}

function nextOf({ id, cwd, plan, record, isWorking }: SessionState, report: RunReport): ReportOutline['next'] {
  const { branch, steps, needsYou } = report;
  if (plan?.range) return {};
  const attach = `wilk attach ${id}`;
  if (isWorking) return { attach: { command: attach, about: 'watch it' } };
  const landed = steps.filter(({ commit, status }) => commit && status === 'COMPLETED').length;
  const left = steps.filter(({ status, skipped }) => status !== 'COMPLETED' && !skipped).length;
  const { path, save, checks = [], only, skip } = plan?.source ?? {};
  const { unattended, sandbox, confirm, maxCost, maxTime, flags = [] } = record.launch?.mode ?? {};
  const jobs = record.launch?.jobs ?? 1;
  const again = [
    'wilk',
    'run',
    relative(cwd, path ?? cwd),
    ...(branch ? ['--branch', branch] : [!save && '--no-save']),
    unattended && '--unattended',
    ...(jobs > 1 ? ['--jobs', `${jobs}`] : []),
    sandbox ? !unattended && '--sandbox' : confirm === false && '--no-confirm',
    ...flags,
    ...(maxCost === undefined ? [] : ['--max-cost', `${maxCost}`]),
    ...(maxTime === undefined ? [] : ['--max-time', asAge(maxTime)]),
    ...checks.flatMap((check) => ['--check', check]),
    ...(only ? ['--only', only.join()] : []),
    ...(skip ? ['--skip', skip.join()] : []),
  ].flatMap((word) => (word ? quoteWord(word) : []));
  return {
    ...(needsYou.length && { attach: { command: attach, about: 'see the diffs and the output' } }),
    ...(branch &&
      landed && { merge: { command: `git merge ${quoteWord(branch)}`, about: `take ${plural(landed, 'step')}` } }),
    ...(path && left && { again: { command: again.join(' '), about: `do the ${left} left` } }),
  };
}

/** Nothing for a session with no plan. */
export function reportOutlineOf(state: SessionState, now?: number): ReportOutline | undefined {
  const { plan, turn, isWorking } = state;
  const report = reportOf(state, now);
  if (!plan || !report) return undefined;
  const needsYou = new Set(report.needsYou);
  const [needing, done, open]: [ReportRow[], ReportRow[], ReportRow[]] = [[], [], []];
  for (const [index, step] of plan.tasks.flatMap(stepsOf).entries()) {
    const reported = report.steps[index];
    const rows = needsYou.has(step.id) ? needing : step.status === 'COMPLETED' ? done : open;
    if (reported) rows.push(rowOf(plan, step, reported, isWorking));
  }
  const sections = [
    { title: 'Needs you', needsYou: true, rows: withWaitingJoined(needing) },
    { title: report.branch ? 'Landed' : plan.range ? 'Holds' : 'Done', needsYou: false, rows: done },
    { title: 'Not done', needsYou: false, rows: open },
  ];
  const isExplained = needing.length > 0 && open.every(({ mark }) => mark === 'skipped');
  return {
    headline: headlineOf(state, report),
    ending: isExplained ? '' : oneLine(turn?.reason ?? '', 500),
    sections: sections.filter(({ rows }) => rows.length),
    next: nextOf(state, report),
  };
}

export function rowOfStep(state: SessionState, id: string): ReportRow | undefined {
  const { plan, isWorking } = state;
  const [item, reported] = [findItem(plan, id), reportOf(state)?.steps.find((step) => step.id === id)];
  return plan && item && reported && rowOf(plan, item.step, reported, isWorking);
}

export function firstLineOf({ headline }: ReportOutline): string {
  return Object.values(headline).filter(Boolean).join(' · ');
}
