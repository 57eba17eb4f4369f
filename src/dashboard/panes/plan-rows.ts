import { gauge } from '../../../widgets/gauge.ts';
import {
  blank,
  clip,
  muted,
  restyle,
  span,
  spread,
  widthOf,
  type Line,
  type Span,
} from '../../../widgets/text/line.ts';
import { inlineMarkdown } from '../../../widgets/text/markdown-inline.ts';
import { FLAGS, PLAIN, THEME, bold } from '../../../widgets/text/style.ts';
import { indent, wrap } from '../../../widgets/text/wrap.ts';
import type { PlanStatus, Step, Task } from '../../plan/model.ts';
import { tally } from '../../plan/queries.ts';
import { AS_NODE_STATUS } from '../../session/wording.ts';
import { oneLine } from '../../text/sanitise.ts';
import { STATUS_STYLES, mark } from '../marks.ts';

const PHASE_STYLES = { PLAN: THEME.muted, DO: THEME.active, CHECK: THEME.accent, ACT: THEME.attention };
const MOST_STEP_LINES = 3;
const LONGEST_TEXT = 1000;

/** Three cells. One tick is a claim; two mean that the check passed. */
function planMark(status: PlanStatus, isVerified: boolean): Span[] {
  return isVerified ? [span('✓✓ ', bold(THEME.good))] : [mark(AS_NODE_STATUS[status]), blank(1)];
}

function phaseOf({ status, phase }: Task): Line {
  if (status === 'COMPLETED') return [];
  const hasStopped = status === 'BLOCKED' || (status === 'FAILED' && phase === 'DO');
  return [
    hasStopped ? span(status.toLowerCase(), STATUS_STYLES[AS_NODE_STATUS[status]]) : span(phase, PHASE_STYLES[phase]),
  ];
}

export interface PlanLook {
  width: number;
  showsGauge: boolean;
}

/** The gauge, and then the phase of a task that has not begun, give way to the title. */
export function taskRows(task: Task, { width, showsGauge }: PlanLook): Line[] {
  const { id, title, status, phase, steps } = task;
  const { done, total } = tally([task]);
  const start = [...planMark(status, steps.length > 0 && steps.every(({ verified }) => verified)), muted(`${id} `)];
  const name = inlineMarkdown(oneLine(title, LONGEST_TEXT), status === 'COMPLETED' ? PLAIN : bold());
  const count = steps.length ? [muted(` (${done}/${total})`)] : [];
  const word = phaseOf(task);
  const hasGauge = showsGauge && steps.length > 1 && status !== 'COMPLETED';
  const right = [...(hasGauge ? [...gauge(done / total, 5, THEME.good), blank(1)] : []), ...word];
  const room = Math.max(8, width - widthOf(start));
  const fitting = [right, word, ...(phase === 'PLAN' ? [[]] : [])].find(
    (end) => widthOf([...name, ...count, ...end]) + (end.length && 2) <= room,
  );
  if (fitting) return indent([spread([...name, ...count], fitting, room)], start);
  if (widthOf([...name, ...count]) <= room) return indent([[...name, ...count], spread([], right, room)], start);
  const [first = [], ...rest] = wrap(name, room);
  const tail = [...count, ...(word.length ? [blank(2), ...word] : [])];
  return indent([first, [...clip(rest.flat(), room - widthOf(tail)), ...tail]], start);
}

/** `isWhole` shows all of a step, for when it is selected. */
export function stepRows(step: Step, width: number, isWhole: boolean): Line[] {
  const { status, verified, description, run, check, notes } = step;
  const room = Math.max(8, width - 5);
  const text = inlineMarkdown(oneLine(description, LONGEST_TEXT), status === 'FAILED' ? THEME.bad : PLAIN);
  const isPast = status === 'COMPLETED' || status === 'BLOCKED';
  const lines = wrap(isPast ? restyle(text, (style) => (style & ~FLAGS.bold) | FLAGS.dim) : text, room);
  const shown = isWhole
    ? lines
    : [...lines.slice(0, MOST_STEP_LINES - 1), clip(lines.slice(MOST_STEP_LINES - 1).flat(), room)];
  const commands = isPast && !isWhole ? [] : [run && `run: ${run}`, check && `check: ${check}`];
  const extras = [...commands, ...(isWhole ? notes.map((note) => `• ${note}`) : [])].flatMap((extra) => {
    if (!extra) return [];
    return isWhole ? wrap([muted(oneLine(extra, LONGEST_TEXT))], room) : [clip([muted(oneLine(extra))], room)];
  });
  return indent(
    [...shown.filter((line, index) => !index || line.length), ...extras],
    [blank(2), ...planMark(status, verified)],
  );
}
