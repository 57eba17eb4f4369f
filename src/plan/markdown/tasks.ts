// From the outline to tasks: which entries are tasks, which steps, and which only prose.
import type { DraftTask } from '../draft.ts';
import { wordsOf } from './headings.ts';
import type { OutlineEntry } from './outline.ts';
import { afterFieldsOf, titleOfEntry, type StepReader } from './steps.ts';

const BARE_CHECKLIST = 'Checklist';
/** As Kiro writes a task: `- [ ] 2. Build it`. */
const OWN_NUMBER = /^(\d+)[.)] /;
const PHASE = /^(?:final )?phase\b/i;

const isActionable = (entry: OutlineEntry): boolean =>
  entry.checkbox !== null || entry.kind === 'step' || entry.kind === 'task' || entry.commands.length > 0;
const holdsWork = (entry: OutlineEntry): boolean => isActionable(entry) || entry.children.some(holdsWork);

/** Steps don't nest, so those under `entry` follow it in `steps`. Other bullets become notes of `owner`. */
function gather(
  entry: OutlineEntry,
  steps: OutlineEntry[],
  owner: OutlineEntry,
  isStep: (child: OutlineEntry) => boolean,
): void {
  for (const child of entry.children) {
    if (isStep(child)) {
      steps.push(child);
      gather(child, steps, child, isActionable);
    } else {
      owner.notes.push(child.text, ...child.notes);
      owner.fields.push(...child.fields);
      gather(child, steps, owner, isActionable);
    }
  }
}

function taskOf(entry: OutlineEntry, reader: StepReader, heading?: OutlineEntry): DraftTask {
  const entries: OutlineEntry[] = [];
  gather(entry, entries, entry, entry.kind === 'numbered' ? () => true : isActionable);
  // What is written under a heading holds for all that is under it.
  entry.fields.unshift(...(heading?.fields.filter(({ key }) => key === 'changes' || key === 'choice') ?? []));
  const steps = entries.map((step) => reader.read(step, entry));
  const own = reader.read({ ...entry, fields: entry.fields.filter(({ key }) => key !== 'after') });
  const text = entry.kind === 'bullet' ? own.text.replace(OWN_NUMBER, '') : own.text;
  const { line, checkbox, status, notes, changes, isOptional, isManual, after, wave, choices } = own;
  const task: DraftTask =
    !own.run && !own.check
      ? { text, line, checkbox, status, notes, changes, isOptional, isManual, after, wave, choices, steps }
      : // Only a step has commands. A task's own check is of all that is under it, so that comes last.
        { text, checkbox: null, steps: own.run ? [own, ...steps] : [...steps, own] };
  reader.addOrder(task.steps[0] ?? task, afterFieldsOf(entry));
  const number = entry.number ?? OWN_NUMBER.exec(own.text)?.[1];
  if (number) reader.ownNumbers.set(task, number);
  return task;
}

/** Models and people often write a numbered task's bullets flush with its number. */
function adoptFlushBullets(entries: readonly OutlineEntry[]): OutlineEntry[] {
  const tops: OutlineEntry[] = [];
  for (const entry of entries) {
    const [before, top] = [tops.at(-2), tops.at(-1)];
    const isOpen = top?.kind === 'numbered' && !isActionable(top) && (top.children[0] ?? entry).indent <= top.indent;
    const endsPlainList = before?.kind === 'numbered' && !before.children.length && !top?.children.length;
    const begins = isOpen && (entry.line === top.line + 1 || (holdsWork(entry) && !endsPlainList));
    const [first] = top?.children ?? [];
    const goesOn = isOpen && first && (holdsWork(entry) || !holdsWork(first));
    if (entry.kind === 'bullet' && (begins || goesOn)) top.children.push(entry);
    else tops.push(entry);
  }
  return tops;
}

/** In a document whose work is in checklists, a numbered list with nothing to tick or run is just prose. */
function withoutProse(entries: readonly OutlineEntry[]): OutlineEntry[] {
  const hasChecklist = entries.some((entry) => ['bullet', 'step', 'task'].includes(entry.kind) && holdsWork(entry));
  const lists: OutlineEntry[][] = [];
  for (const entry of entries) {
    const list = lists.at(-1);
    if (entry.kind === 'numbered' && list?.[0]?.kind === 'numbered') list.push(entry);
    else lists.push([entry]);
  }
  const isKept = (entry: OutlineEntry): boolean =>
    entry.kind === 'heading' || (entry.kind === 'numbered' && !hasChecklist) || holdsWork(entry);
  return lists.filter((list) => list.some(isKept)).flat();
}

export function tasksOf(entries: readonly OutlineEntry[], reader: StepReader): DraftTask[] {
  const tasks: DraftTask[] = [];
  let heading: OutlineEntry | undefined;
  /** A phase with no items of its own is no task, so its name goes into the titles of those under it. */
  let phase: OutlineEntry | undefined;
  /** The task that loose items join. Another task in between ends it, so that the file's order is the plan's. */
  let section: DraftTask | undefined;
  let isFirstUnderHeading = false;
  for (const entry of withoutProse(adoptFlushBullets(entries))) {
    if (entry.kind === 'heading') {
      if (phase && entry.indent <= phase.indent) phase = undefined;
      if (PHASE.test(wordsOf(entry.text))) phase = entry.checkbox === null ? entry : undefined;
      section = entry.checkbox === null ? undefined : taskOf(entry, reader);
      if (section) tasks.push(section);
      [heading, isFirstUnderHeading] = [entry, true];
      continue;
    }
    if (
      entry.kind === 'numbered' ||
      entry.kind === 'task' ||
      OWN_NUMBER.test(entry.text) ||
      entry.children.some(holdsWork)
    ) {
      if (heading && isFirstUnderHeading) entry.fields.push(...afterFieldsOf(heading));
      tasks.push(taskOf(entry, reader, heading));
      section = undefined;
    } else {
      if (heading === phase) phase = undefined;
      if (!section) {
        const title = [heading && titleOfEntry(heading), phase?.text].filter(Boolean).join(' · ');
        tasks.push((section = { text: title || BARE_CHECKLIST, checkbox: null, steps: [] }));
      }
      gather(entry, [], entry, isActionable);
      const { fields = [], isOptional } = heading ?? {};
      const step = reader.read(entry, { fields, isOptional, checkbox: section.checkbox ?? null });
      if (heading && isFirstUnderHeading) reader.addOrder(step, afterFieldsOf(heading));
      section.steps.push(step);
    }
    isFirstUnderHeading = false;
  }
  return tasks;
}
