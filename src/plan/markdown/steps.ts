// From an entry of the outline to a step.
import type { DraftStep } from '../draft.ts';
import { statusOfMarker } from '../markers.ts';
import type { AfterField, FileCheck } from './fields.ts';
import { fileLinksIn } from './links.ts';
import type { OutlineEntry } from './outline.ts';
import { joinCommands, negate } from './shell.ts';
import type { Warning } from './warnings.ts';

/** What a step takes over from its task. */
export type TaskEntry = Pick<OutlineEntry, 'checkbox' | 'isOptional' | 'fields'>;

export function titleOfEntry({ text, isOptional }: OutlineEntry): string {
  return `${text.trim()}${isOptional ? ' (optional)' : ''}`.trim();
}

export function afterFieldsOf({ fields }: TaskEntry): AfterField[] {
  return fields.filter((field) => field.key === 'after');
}

function statusOf(checkbox: string | null, ofTask: string | null): DraftStep['status'] {
  const own = checkbox === null ? undefined : statusOfMarker(checkbox);
  // A ticked task speaks for steps that have no marker, and a blocked one for all that are open.
  const isBlocked = statusOfMarker(ofTask) === 'BLOCKED' && (own ?? 'TODO') === 'TODO';
  return isBlocked ? 'BLOCKED' : (own ?? (statusOfMarker(ofTask) === 'COMPLETED' ? 'COMPLETED' : undefined));
}

/** A step that goes from failing to passing can be held only to how it ends. */
function finalChecks(checks: readonly FileCheck[]): readonly FileCheck[] {
  if (checks.length < 2) return checks;
  const lastToPass = checks.findLastIndex(({ mustFail }) => !mustFail);
  const failing = new Set(checks.slice(lastToPass + 1).map(({ command }) => command));
  return checks.filter(({ mustFail, command }, index) => (mustFail ? index > lastToPass : !failing.has(command)));
}

/** Makes steps, and keeps what else it learns on the way. */
export class StepReader {
  readonly warnings: Warning[] = [];
  /** The `after:` lines of each step, whose ids mean nothing until all steps are read. */
  readonly afterFields = new Map<DraftStep, AfterField[]>();
  /** The numbers of tasks that were written with one, which is no part of their titles. */
  readonly ownNumbers = new Map<DraftStep, string>();

  read(entry: OutlineEntry, task?: TaskEntry): DraftStep {
    const { line, checkbox, notes } = entry;
    const fields = [...(task?.fields ?? []), ...entry.fields];
    const { run, check, isCheckOnce } = this.commandsOf(entry);
    const step = {
      text: titleOfEntry(entry),
      line: entry.isMarkable === false ? undefined : line,
      checkbox,
      status: statusOf(checkbox, task?.checkbox ?? null) ?? (entry.isDone ? 'COMPLETED' : undefined),
      notes: notes.filter(Boolean),
      run,
      check,
      isCheckOnce,
      links: [entry.text, ...notes].flatMap(fileLinksIn),
      changes: [...new Set(fields.flatMap((field) => (field.key === 'changes' ? field.globs : [])))],
      choices: fields.flatMap((field) => (field.key === 'choice' ? field.choice : [])),
      isOptional: Boolean(entry.isOptional || task?.isOptional),
      isManual: Boolean(entry.isManual) || fields.some(({ key }) => key === 'manual'),
      isCheckOnly: Boolean(entry.isCheckOnly) || entry.commands.some(({ key }) => key === 'check only'),
      after: null,
      wave: null,
    };
    this.addOrder(step, afterFieldsOf(entry));
    if (entry.number) this.ownNumbers.set(step, entry.number);
    return step;
  }

  addOrder(step: DraftStep, fields: readonly AfterField[]): void {
    if (fields.length) this.afterFields.set(step, [...fields, ...(this.afterFields.get(step) ?? [])]);
  }

  private commandsOf({ commands, fields }: OutlineEntry): Pick<DraftStep, 'run' | 'check' | 'isCheckOnce'> {
    const [runs, checks]: [string[], string[]] = [[], []];
    let isCheckOnce = false;
    for (const written of commands) {
      const { command, problem } = written.read();
      if (problem) this.warnings.push(problem);
      if (command === null) continue;
      (written.key === 'run' ? runs : checks).push(command);
      isCheckOnce ||= written.key === 'check once';
    }
    for (const { command, mustFail } of finalChecks(fields.filter((field) => field.key === 'file check'))) {
      const check = mustFail ? negate(command) : command;
      if (!checks.includes(check)) checks.push(check);
      isCheckOnce ||= mustFail;
    }
    return { run: joinCommands(runs), check: joinCommands(checks), isCheckOnce };
  }
}
