import { gauge } from '../../../widgets/gauge.ts';
import { blank, clip, muted, span, spread, widthOf, type Line } from '../../../widgets/text/line.ts';
import { PLAIN, THEME, bold } from '../../../widgets/text/style.ts';
import { indent, wrap } from '../../../widgets/text/wrap.ts';
import type { Step, Task } from '../../plan/model.ts';
import { tally } from '../../plan/queries.ts';
import { displayTitle } from '../../plan/title.ts';
import { markSpan, noteStyle } from '../../report/mark-styles.ts';
import { describeMark, type StepMark } from '../../session/step-marks.ts';
import { oneLine } from '../../text/sanitise.ts';

const PHASE_STYLES = { PLAN: THEME.muted, DO: THEME.active, CHECK: THEME.accent, ACT: THEME.attention };
const MAX_STEP_LINES = 3;
const MAX_TEXT_LENGTH = 1000;
/** The marks whose symbol doesn't say it all. */
const WORDED: StepMark[] = ['turned', 'tests_changed', 'broken', 'skipped'];

const titleOf = (item: Task | Step): string => oneLine(displayTitle(item), MAX_TEXT_LENGTH);
const wordsOf = (mark: StepMark, item: Task | Step): Line => [span(describeMark(mark, item), noteStyle(mark))];

function phaseOf(task: Task, mark: StepMark): Line {
  const { status, phase, steps } = task;
  if (status === 'COMPLETED')
    return WORDED.includes(mark) && (mark !== 'turned' || !steps.length) ? wordsOf(mark, task) : [];
  const hasStopped = mark === 'blocked' || mark === 'skipped' || (status === 'FAILED' && phase === 'DO');
  const shown = mark === 'working' && phase === 'PLAN' ? 'DO' : phase;
  return hasStopped ? wordsOf(mark, task) : [span(shown, PHASE_STYLES[shown])];
}

/** If the title doesn't fit, the gauge is dropped, and then the phase of a task that has not begun. */
export function taskRows(task: Task, mark: StepMark, width: number, showsGauge: boolean): Line[] {
  const { id, status, steps } = task;
  const { done, total } = tally([task]);
  const start = [markSpan(mark), muted(`${id} `)];
  const name = [span(titleOf(task), status === 'COMPLETED' ? PLAIN : bold())];
  const count = steps.length ? [muted(` (${done}/${total})`)] : [];
  const word = phaseOf(task, mark);
  const hasGauge = showsGauge && steps.length > 1 && status !== 'COMPLETED';
  const right = [...(hasGauge ? [...gauge(done / total, 5, THEME.good), blank(1)] : []), ...word];
  const room = Math.max(8, width - widthOf(start));
  const fitting = [right, word, ...(mark === 'todo' ? [[]] : [])].find(
    (end) => widthOf([...name, ...count, ...end]) + (end.length && 2) <= room,
  );
  if (fitting) return indent([spread([...name, ...count], fitting, room)], start);
  if (widthOf([...name, ...count]) <= room) return indent([[...name, ...count], spread([], right, room)], start);
  const [first = [], ...rest] = wrap(name, room);
  const tail = [...count, ...(word.length ? [blank(2), ...word] : [])];
  return indent([first, [...clip(rest.flat(), room - widthOf(tail)), ...tail]], start);
}

/** Puts `tail` after the last line, or on a line of its own. */
function withTail(lines: Line[], tail: Line, width: number): Line[] {
  const last = [...(lines.at(-1) ?? []), blank(2), ...tail];
  return widthOf(last) <= width ? [...lines.slice(0, -1), last] : [...lines, clip(tail, width)];
}

/** `isWhole` shows all of a step, for when it is selected. */
export function stepRows(step: Step, mark: StepMark, width: number, isWhole: boolean): Line[] {
  const { id, status, run, check, notes, reason } = step;
  const room = Math.max(8, width - 5);
  const isPast = status === 'COMPLETED' || status === 'BLOCKED' || mark === 'skipped';
  const style = mark === 'failed' ? THEME.bad : isPast ? THEME.muted : PLAIN;
  const lines = wrap([muted(`${id} `), span(titleOf(step), style)], room);
  const shown = isWhole
    ? lines
    : [...lines.slice(0, MAX_STEP_LINES - 1), clip(lines.slice(MAX_STEP_LINES - 1).flat(), room)];
  const title = shown.filter((line, index) => !index || line.length);
  const commands = isPast && !isWhole ? [] : [run && `run: ${run}`, check && `check: ${check}`];
  const extras = [...commands, ...(isWhole ? [reason, ...notes.map((note) => `• ${note}`)] : [])].flatMap((extra) => {
    if (!extra) return [];
    return isWhole ? wrap([muted(oneLine(extra, MAX_TEXT_LENGTH))], room) : [clip([muted(oneLine(extra))], room)];
  });
  const head = WORDED.includes(mark) ? withTail(title, wordsOf(mark, step), room) : title;
  return indent([...head, ...extras], [blank(2), markSpan(mark)]);
}
