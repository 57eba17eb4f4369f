import { backticksAround } from '../text/format.ts';
import { goesOn } from './markdown/commands.ts';
import { escapeText } from './markdown/wording.ts';
import { markerFor, statusOfMarker } from './markers.ts';
import type { Plan, Step, Task } from './model.ts';

export interface FormatOptions {
  /** For reading, not for reading back: every task and step is shown with its id. */
  ids?: boolean;
}

function itemLine(bullet: string, marker: string | null, text: string): string {
  return `${bullet} ${marker === null ? '' : `[${marker}] `}${text}`.trimEnd();
}

function commandLines(label: string, command: string | null): string[] {
  if (command === null) return [];
  if (!/^`|\n/.test(command) && !goesOn(command)) return [`${label}: ${command}`];
  const fence = backticksAround(command, 3);
  return [`${label}:`, `${fence}sh`, ...command.split('\n'), fence];
}

function stepLines(step: Step, { ids }: FormatOptions, tick?: string): string[] {
  const marker = markerFor(step.status, step.checkbox, tick) ?? (ids || !step.description ? ' ' : null);
  const notes = step.notes.map((note) => `- ${escapeText(note)}`);
  const body = [...commandLines('run', step.run), ...commandLines('check', step.check), ...notes];
  const { id, description } = step;
  const withId = description.startsWith(`${id} `) ? description : `${id} ${description}`;
  const text = ids ? withId : escapeText(description);
  return [itemLine('-', marker, text), ...body.map((line) => `  ${line}`)];
}

function markerOfTask({ status, checkbox, steps }: Task, tick?: string): string | null {
  if (!steps.length || (checkbox !== null && status === 'COMPLETED')) return markerFor(status, checkbox, tick);
  // These two would be read as speaking for the steps as well.
  return ['COMPLETED', 'BLOCKED'].includes(statusOfMarker(checkbox)) ? ' ' : checkbox;
}

/** The plan as numbered Markdown, which reads back with the same statuses. Proof is not part of it. */
export function formatPlan({ tasks, tick }: Plan, options: FormatOptions = {}): string {
  const lines = tasks.flatMap((task, index) => {
    const number = `${options.ids ? task.id : index + 1}.`;
    const notes = task.notes.flatMap((note) => (options.ids ? [note] : ['', escapeText(note)]));
    const body = [...notes, ...task.steps.flatMap((step) => stepLines(step, options, tick))];
    const indent = ' '.repeat(number.length + 1);
    return [
      itemLine(number, options.ids && task.steps.length ? null : markerOfTask(task, tick), escapeText(task.title)),
      ...body.map((line) => line && indent + line),
    ];
  });
  return lines.map((line) => `${line}\n`).join('');
}
