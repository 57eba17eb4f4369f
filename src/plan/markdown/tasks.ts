import type { DraftStep, DraftTask } from '../draft.ts';
import { statusOfMarker } from '../markers.ts';
import { joinCommands } from './commands.ts';
import { fileLinksIn } from './links.ts';
import type { OutlineEntry } from './outline.ts';

const BARE_CHECKLIST = 'Checklist';
/** As Kiro writes a task: `- [ ] 2. Build it`. */
const OWN_NUMBER = /^\d+[.)] /;

const hasCommands = ({ commands }: OutlineEntry): boolean => commands.run.length + commands.check.length > 0;
const isActionable = (entry: OutlineEntry): boolean => entry.checkbox !== null || hasCommands(entry);
const holdsWork = (entry: OutlineEntry): boolean => isActionable(entry) || entry.children.some(holdsWork);

/** Steps don't nest, so those under `entry` follow it in `steps`. Other bullets become its notes. */
function gather(
  entry: OutlineEntry,
  steps: OutlineEntry[],
  notes: string[],
  isStep: (child: OutlineEntry) => boolean,
): void {
  for (const child of entry.children) {
    if (isStep(child)) {
      steps.push(child);
      gather(child, steps, child.notes, isActionable);
    } else {
      notes.push(child.text, ...child.notes);
      gather(child, steps, notes, isActionable);
    }
  }
}

function stepOf({ text, line, checkbox, notes, commands }: OutlineEntry, ofTask: string | null = null): DraftStep {
  const own = checkbox === null ? undefined : statusOfMarker(checkbox);
  // A ticked task speaks for steps that have no marker, and a blocked one for all that are open.
  const isBlocked = statusOfMarker(ofTask) === 'BLOCKED' && (own ?? 'TODO') === 'TODO';
  const status = isBlocked ? 'BLOCKED' : (own ?? (statusOfMarker(ofTask) === 'COMPLETED' ? 'COMPLETED' : undefined));
  const [run, check] = [joinCommands(commands.run), joinCommands(commands.check)];
  const links = [text, ...notes].flatMap(fileLinksIn);
  return { text: text.trim(), line, checkbox, status, notes: notes.filter(Boolean), run, check, links };
}

function taskOf(entry: OutlineEntry): DraftTask {
  const entries: OutlineEntry[] = [];
  gather(entry, entries, entry.notes, entry.kind === 'numbered' ? () => true : isActionable);
  const steps = entries.map((step) => stepOf(step, entry.checkbox));
  const own = stepOf(entry);
  const text = entry.kind === 'bullet' ? own.text.replace(OWN_NUMBER, '') : own.text;
  const { line, checkbox, status, notes } = own;
  if (!own.run && !own.check) return { text, line, checkbox, status, notes, steps };
  // Only a step has commands. A task's own check is of all that is under it, so that comes last.
  return { text, checkbox: null, steps: own.run ? [own, ...steps] : [...steps, own] };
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
  const hasChecklist = entries.some((entry) => entry.kind === 'bullet' && holdsWork(entry));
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

export function tasksOf(entries: readonly OutlineEntry[]): DraftTask[] {
  const tasks: DraftTask[] = [];
  let title = BARE_CHECKLIST;
  /** The task that loose items join. Another task in between ends it, so that the file's order is the plan's. */
  let section: DraftTask | undefined;
  for (const entry of withoutProse(adoptFlushBullets(entries))) {
    if (entry.kind === 'heading') {
      title = entry.text || BARE_CHECKLIST;
      section = entry.checkbox === null ? undefined : taskOf(entry);
      if (section) tasks.push(section);
    } else if (entry.kind === 'numbered' || OWN_NUMBER.test(entry.text) || entry.children.some(holdsWork)) {
      tasks.push(taskOf(entry));
      section = undefined;
    } else {
      if (!section) tasks.push((section = { text: title, checkbox: null, steps: [] }));
      gather(entry, [], entry.notes, isActionable);
      section.steps.push(stepOf(entry, section.checkbox));
    }
  }
  return tasks;
}
