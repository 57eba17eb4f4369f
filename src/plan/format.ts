import { backticksAround } from '../text/format.ts';
import { stepsOf } from './items.ts';
import { readLabel } from './markdown/labels.ts';
import { CHECKS_HEADING } from './markdown/plan-checks.ts';
import { isUnfinished } from './markdown/shell.ts';
import { escapeNote, escapeText } from './markdown/wording.ts';
import { markerFor, statusOfMarker } from './markers.ts';
import type { Plan, Step, Task } from './model.ts';
import { ownNumberOf, withoutOwnNumber } from './title.ts';
import { idsByPosition } from './traits.ts';

export interface FormatOptions {
  /** For reading, not for reading back: every task and step is shown with its id. */
  ids?: boolean;
}

interface Style extends FormatOptions {
  tick?: string;
  /** The value of a step's `after:` line, if it is to have one. */
  afterOf: (step: Step) => string | undefined;
}

const OPTIONAL = / \(optional\)$/;

function itemLine(bullet: string, marker: string | null, text: string, isStarred = false): string {
  if (isStarred && marker !== null && OPTIONAL.test(text))
    return `${bullet} [${marker}]* ${text.replace(OPTIONAL, '')}`;
  return `${bullet} ${marker === null ? '' : `[${marker}] `}${text}`.trimEnd();
}

function fenced(language: string, text: string): string[] {
  const fence = backticksAround(text, 3);
  return [`${fence}${language}`, ...text.split('\n'), fence];
}

function commandLines(label: string, command: string | null): string[] {
  if (command === null) return [];
  return /^`|\n/.test(command) || isUnfinished(command)
    ? [`${label}:`, ...fenced('sh', command)]
    : [`${label}: ${command}`];
}

function traitLines(step: Step, { afterOf }: Style): string[] {
  const after = afterOf(step);
  const globs = step.changes?.map((glob) => (/^(?=.*[/*]|.*\.\w)[^\s,]+$/.test(glob) ? glob : `\`${glob}\``));
  return [
    ...(step.isManual ? ['manual: yes'] : []),
    ...(after ? [`after: ${after}`] : []),
    ...(globs ? [`changes: ${globs.join(', ')}`] : []),
  ];
}

/** A `model:` line is one of the notes as well, unless it stood under a heading. */
function choiceLines({ choices = [], notes }: Step, task: Task): string[] {
  const noted = [...task.notes, ...notes].flatMap((note) => readLabel(note) ?? []);
  return choices
    .filter(({ key, value }) => !noted.some((label) => label.key === key && label.value.includes(value)))
    .map(({ key, value }) => `${key}: ${value}`);
}

function stepLines(step: Step, task: Task, style: Style): string[] {
  const { ids, tick } = style;
  const { id, description } = step;
  const marker = markerFor(step.status, step.checkbox, tick) ?? (ids || !description ? ' ' : null);
  const body = [
    ...traitLines(step, style),
    ...choiceLines(step, task),
    ...commandLines('run', step.run),
    ...commandLines(step.isCheckOnce ? 'check once' : step.isCheckOnly ? 'check only' : 'check', step.check),
    ...step.notes.map((note) => `- ${ids ? note : escapeNote(note)}`),
  ];
  const text = ids ? `${id} ${withoutOwnNumber(description, id)}` : escapeText(description);
  return [itemLine('-', marker, text, !ids && step.isOptional), ...body.map((line) => `  ${line}`)];
}

function markerOfTask({ status, checkbox, steps }: Task, tick?: string): string | null {
  if (!steps.length || (checkbox !== null && status === 'COMPLETED')) return markerFor(status, checkbox, tick);
  // These two would be read as speaking for the steps as well.
  return ['COMPLETED', 'BLOCKED'].includes(statusOfMarker(checkbox)) ? ' ' : checkbox;
}

function taskLines(task: Task, index: number, style: Style): string[] {
  const { ids, tick } = style;
  const number = `${ids ? task.id : index + 1}.`;
  const body = [
    ...(task.steps.length
      ? []
      : stepsOf(task).flatMap((own) => [...traitLines(own, style), ...choiceLines(own, task)])),
    ...task.notes.flatMap((note) => (ids ? [note] : ['', escapeNote(note)])),
    ...task.steps.flatMap((step) => stepLines(step, task, style)),
  ];
  const marker = ids && task.steps.length ? null : markerOfTask(task, tick);
  const title = ids ? withoutOwnNumber(task.title) : escapeText(task.title);
  const isStarred = !ids && stepsOf(task).every(({ isOptional }) => isOptional);
  return [
    itemLine(number, marker, title, isStarred),
    ...body.map((line) => line && ' '.repeat(number.length + 1) + line),
  ];
}

function planCheckLines({ checks = [] }: Plan): string[] {
  const lines = checks.flatMap((check) => (/[`\n]/.test(check) ? fenced('sh', check) : [`- \`${check}\``]));
  return lines.length ? ['', `## ${CHECKS_HEADING}`, '', ...lines] : [];
}

function waveLines({ tasks }: Plan, positions: ReadonlyMap<string, string>): string[] {
  const waves: ((string | undefined)[] | undefined)[] = [];
  for (const { id, description, wave } of tasks.flatMap(stepsOf)) {
    if (wave !== undefined) (waves[wave] ??= []).push(ownNumberOf(description) ?? positions.get(id));
  }
  const json = JSON.stringify({ waves: Array.from(waves, (numbers) => ({ tasks: numbers ?? [] })) });
  return waves.length ? ['', ...fenced('json', json)] : [];
}

/** The plan with its ids, and with the `after:` lines that `afterOf` gives. */
export function listPlan(plan: Plan, afterOf: Style['afterOf']): string {
  const lines = plan.tasks.flatMap((task, index) => taskLines(task, index, { ids: true, tick: plan.tick, afterOf }));
  return [...lines, ...planCheckLines(plan), ''].join('\n');
}

/** The plan as numbered Markdown, which reads back with the same statuses. Proof is not part of it. */
export function formatPlan(plan: Plan, { ids }: FormatOptions = {}): string {
  if (ids) return listPlan(plan, ({ after }) => after && (after.join(', ') || 'none'));
  const positions = new Map([...idsByPosition(plan.tasks)].map(([position, id]) => [id, position]));
  const afterOf: Style['afterOf'] = ({ after }) =>
    after && (after.flatMap((id) => positions.get(id) ?? []).join(', ') || 'none');
  const lines = plan.tasks.flatMap((task, index) => taskLines(task, index, { tick: plan.tick, afterOf }));
  return [...lines, ...waveLines(plan, positions), ...planCheckLines(plan), ''].join('\n');
}
