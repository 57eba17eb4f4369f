// The lines of a task and of a step in the plan checklist.
import { oneLine } from '../../src/text/sanitise.ts';
import { gauge } from '../gauge.ts';
import { blank, clip, muted, span, spread, widthOf, type Line, type Span } from '../text/line.ts';
import { PLAIN, THEME, bold, type Style } from '../text/style.ts';
import { indent, wrap } from '../text/wrap.ts';

interface Row {
  id: string;
  mark: Span;
  title: string;
  /** A task's phase, or words for a mark whose symbol doesn't say it all. */
  words: Line;
  hasBegun: boolean;
}

export interface TaskRow extends Row {
  kind: 'task';
  isDone: boolean;
  /** Absent for a task without steps. */
  steps?: { done: number; total: number };
}

export interface StepRow extends Row {
  kind: 'step';
  titleStyle: Style;
  commands: string[];
  notes: string[];
}

const MAX_STEP_LINES = 3;
const MAX_TEXT_LENGTH = 1000;

/** If the title doesn't fit, the gauge is dropped, and then the phase of a task that has not begun. */
export function taskLines(task: TaskRow, width: number, showsGauge: boolean): Line[] {
  const { id, mark, title, words, hasBegun, isDone, steps } = task;
  const start = [mark, muted(`${id} `)];
  const name = [span(oneLine(title, MAX_TEXT_LENGTH), isDone ? PLAIN : bold())];
  const count = steps ? [muted(` (${steps.done}/${steps.total})`)] : [];
  const hasGauge = showsGauge && steps && steps.total > 1 && !isDone;
  const right = [...(hasGauge ? [...gauge(steps.done / steps.total, 5, THEME.good), blank(1)] : []), ...words];
  const room = Math.max(8, width - widthOf(start));
  const fitting = [right, words, ...(hasBegun ? [] : [[]])].find(
    (end) => widthOf([...name, ...count, ...end]) + (end.length && 2) <= room,
  );
  if (fitting) return indent([spread([...name, ...count], fitting, room)], start);
  if (widthOf([...name, ...count]) <= room) return indent([[...name, ...count], spread([], right, room)], start);
  const [first = [], ...rest] = wrap(name, room);
  const tail = [...count, ...(words.length ? [blank(2), ...words] : [])];
  return indent([first, [...clip(rest.flat(), room - widthOf(tail)), ...tail]], start);
}

/** Puts `tail` after the last line, or on a line of its own. */
function withTail(lines: Line[], tail: Line, width: number): Line[] {
  const last = [...(lines.at(-1) ?? []), blank(2), ...tail];
  return widthOf(last) <= width ? [...lines.slice(0, -1), last] : [...lines, clip(tail, width)];
}

/** A selected step is shown whole. Any other shows its commands only until it begins, when the log takes them over. */
export function stepLines(step: StepRow, width: number, isSelected: boolean): Line[] {
  const { id, mark, title, titleStyle, words, hasBegun, commands, notes } = step;
  const room = Math.max(8, width - 5);
  const lines = wrap([muted(`${id} `), span(oneLine(title, MAX_TEXT_LENGTH), titleStyle)], room);
  const shown = isSelected
    ? lines
    : [...lines.slice(0, MAX_STEP_LINES - 1), clip(lines.slice(MAX_STEP_LINES - 1).flat(), room)];
  const head = shown.filter((line, index) => !index || line.length);
  const extras = isSelected
    ? [...commands, ...notes].flatMap((extra) => wrap([muted(oneLine(extra, MAX_TEXT_LENGTH))], room))
    : (hasBegun ? [] : commands).map((command) => clip([muted(oneLine(command))], room));
  return indent([...(words.length ? withTail(head, words, room) : head), ...extras], [blank(2), mark]);
}
