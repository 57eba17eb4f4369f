// What the report says of one step.
import type { Plan, Step } from '../plan/model.ts';
import { displayTitle } from '../plan/title.ts';
import type { StepCorrection } from '../protocol/branch-facts.ts';
import { describeMark, describeTests, isQuestioned, markOfStep, type StepMark } from '../session/step-marks.ts';
import { formatAge, formatCost, listOf, plural } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import type { ReportedStep } from './report.ts';
import { reviewDetails } from './review.ts';

/** More steps than this that wait for the same one share a row. */
const MOST_WAITING = 3;
const FILES_NAMED = 2;
const PATHS_NAMED = 8;

/** A line under a step. */
export interface Detail {
  label: string;
  text: string;
  /** Where the thing is on this machine, which nobody else needs to know. */
  where?: string;
}

export interface ReportRow {
  id: string;
  mark: StepMark;
  title: string;
  /** How it was proved, or what went wrong. */
  note: string;
  /** The same for a narrow column. */
  briefNote: string;
  details: Detail[];
  keptAt: string;
  /** The step that holds it back, in words. */
  waits?: string;
  /** It is for a person, so no reply can move it. */
  isManual?: boolean;
  /** How many steps it stands for, if more than one. */
  count?: number;
  /** Each is empty where it is not known. */
  figures: Record<'lines' | 'files' | 'time' | 'cost' | 'commit', string>;
}

const whole = (text: string): string => oneLine(text, Infinity);

export const detailText = ({ label, text, where }: Detail): string => `${label}: ${text}${where ? `. ${where}` : ''}`;

function noteOf(step: Step, mark: StepMark, { tries, testsChanged, seconds }: ReportedStep): string {
  // How much a command printed says nothing about why it failed.
  const reason = whole(step.reason ?? '').replace(/ · \d+ lines?$/, '');
  const accepted = step.isAccepted ? 'you accepted: ' : '';
  switch (mark) {
    case 'failed':
      return `failed${tries > 1 ? ` after ${tries} tries` : ''}${reason && `: ${reason}`}`;
    case 'blocked':
      return step.state === 'held' && reason ? reason : `blocked${reason && `: "${reason}"`}`;
    case 'tests_changed': {
      const failing = step.failingTest ? ` (as it stood, "${oneLine(step.failingTest, 100)}" fails)` : '';
      return `${accepted}passes only with ${whole(listOf(testsChanged, FILES_NAMED)) || 'its tests'} changed${failing}`;
    }
    case 'doubted':
      return accepted + whole(step.doubts?.[0]?.detail ?? 'doubted');
    case 'broken':
      return `${describeMark(mark, step)}: its check fails now`;
    case 'unchecked':
      return step.isUnread ? 'no check: it never reads this work' : step.check === null ? 'no check' : 'not checked';
    case 'todo':
      return reason ? `not done: ${reason}` : seconds ? 'begun' : 'to do';
    case 'turned':
    case 'ran':
    case 'passed':
      return `${describeMark(mark, step)}${step.tests ? ` · ${describeTests(step.tests)}` : ''}`;
    default:
      return describeMark(mark, step);
  }
}

function briefNoteOf({ tests, isAccepted }: Step, mark: StepMark, note: string): string {
  if (isAccepted) return 'you accepted it';
  if (mark === 'turned' && tests?.turned.length) return `${plural(tests.turned.length, 'test')} turned green`;
  return note.split(/ · |: /)[0] ?? '';
}

function detailsOf(step: Step, mark: StepMark, { note, leftOut, leftOutIn, review, remarks }: ReportedStep): Detail[] {
  const said = new Set(
    [isQuestioned(mark) && step.reason, step.status === 'COMPLETED' && note].map((text) => whole(text || '')),
  );
  const doubts = step.status === 'COMPLETED' ? (step.doubts ?? []).slice(Number(mark === 'doubted')) : [];
  // A review's doubt has both sides' words already.
  const isQuoted = (text: string): boolean =>
    step.doubts?.some(({ kind, detail }) => kind === 'review' && detail.includes(text)) === true;
  return [
    ...doubts.map(({ detail }) => ({ label: 'Doubt', text: whole(detail) })),
    ...[...said].filter((text) => text && !isQuoted(text)).map((text) => ({ label: 'Its worker', text: `"${text}"` })),
    ...(review ? reviewDetails(review, remarks, step.status === 'COMPLETED') : []),
    ...(leftOut.length
      ? [{ label: 'Left out', text: whole(listOf(leftOut, PATHS_NAMED)), where: `A copy is in ${leftOutIn}` }]
      : []),
  ];
}

function figuresOf({ added, removed, files, seconds, cost, commit }: ReportedStep): ReportRow['figures'] {
  return {
    lines: [added && `+${added}`, removed && `−${removed}`].filter(Boolean).join(' '),
    files: files.length ? plural(files.length, 'file') : '',
    time: seconds ? (seconds < 1 ? '<1s' : formatAge(seconds * 1000)) : '',
    cost: cost === null ? '' : formatCost(cost),
    commit: commit?.slice(0, 7) ?? '',
  };
}

const UNDONE: Partial<Record<StepCorrection['is'], string>> = {
  reverted: 'reverted',
  removed: 'no longer on the branch',
};

export function rowOf(
  plan: Plan,
  step: Step,
  reported: ReportedStep,
  { isRunning, correction }: { isRunning: boolean; correction?: StepCorrection },
): ReportRow {
  const recorded = markOfStep(plan, step);
  // A killed run leaves its steps in progress.
  const mark = recorded === 'working' && !isRunning ? 'todo' : recorded;
  const note =
    (correction && UNDONE[correction.is]) ?? (mark === recorded ? noteOf(step, mark, reported) : 'interrupted');
  return {
    id: step.id,
    mark,
    title: oneLine(displayTitle(step), 200),
    note,
    briefNote: briefNoteOf(step, mark, note),
    details: detailsOf(step, mark, reported),
    keptAt: step.status !== 'COMPLETED' && reported.keptAt ? `kept as ${reported.keptAt}` : '',
    isManual: step.isManual,
    waits: step.state === 'held' ? note : undefined,
    figures: figuresOf(reported),
  };
}

/** One failure can hold back hundreds of steps, which would bury the others. */
export function withWaitingJoined(rows: ReportRow[]): ReportRow[] {
  const waiting = new Map<string | undefined, ReportRow[]>();
  for (const row of rows) if (row.waits && !waiting.get(row.waits)?.push(row)) waiting.set(row.waits, [row]);
  return rows.flatMap((row) => {
    const group = waiting.get(row.waits) ?? [];
    if (group.length <= MOST_WAITING) return row;
    const [title, note] = [
      `and ${group.length - 1} more, up to ${group.at(-1)?.id}`,
      row.note.replace('waits', 'wait'),
    ];
    return row === group[0] ? { ...row, title, count: group.length, note, briefNote: note } : [];
  });
}
