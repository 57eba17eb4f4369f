// A file as the tree of its headings, and which of those are steps.
import { isAside, isForWork, labelOf, startsWithNumber } from './headings.ts';
import { readLabel } from './labels.ts';
import type { OutlineEntry } from './outline.ts';

/** An item with a box or a command, or one that holds such. "Run: …", or a bullet that is only a command, may be a remark. */
export function isWork(entry: OutlineEntry): boolean {
  const { checkbox, kind, commands, text, children } = entry;
  if (checkbox !== null || kind === 'step' || kind === 'task') return true;
  return (commands.some(({ isLowerCase }) => isLowerCase) && !readLabel(text)) || children.some(isWork);
}

/** Work that does more than see to it that other work is done. */
const isMainWork = (entry: OutlineEntry): boolean => !entry.criteria && isWork(entry);

export class Section {
  readonly items: OutlineEntry[] = [];
  readonly children: Section[] = [];
  /** Such as "Phase 2". */
  readonly label: ReturnType<typeof labelOf>;
  /** It, or a heading above it, is about the work and no part of it. */
  readonly isAside: boolean;
  readonly isForWork: boolean;
  readonly isNumbered: boolean;
  /** The nearest with a label, of itself and those above it. */
  readonly labelled?: Section;
  private flattened?: Section[];

  /** The whole file has no heading. Its title says nothing of what is under it. */
  constructor(
    readonly heading?: OutlineEntry,
    readonly parent?: Section,
    isTitle = false,
  ) {
    const text = (!isTitle && heading?.text) || '';
    const isOutside = Boolean(parent?.isAside || heading?.criteria);
    const label = isOutside ? undefined : labelOf(text);
    // As in "Phase 1 tests", under Phase 1.
    this.label = label?.name === parent?.labelled?.label?.name ? undefined : label;
    this.isNumbered = !isOutside && !isTitle && !label && (heading?.number !== undefined || startsWithNumber(text));
    const isCounted = this.isNumbered && parent?.isForWork;
    this.isAside = Boolean(parent?.isAside) || (!isCounted && isAside(text));
    const isPhase = /^(?:phase|stage|milestone)/i.test(this.label?.name ?? '');
    this.isForWork = isPhase || (!this.label && !isCounted && !isOutside && !this.isAside && isForWork(text));
    this.labelled = this.label ? this : parent?.labelled;
  }

  /** Itself and all under it, in the file's order. */
  get all(): Section[] {
    return (this.flattened ??= [this, ...this.children.flatMap((child) => child.all)]);
  }

  get hasMainWork(): boolean {
    return this.items.some(isMainWork);
  }
}

export function sectionsOf(entries: readonly OutlineEntry[]): Section {
  const root = new Section();
  const tops = entries.filter(({ kind, indent }) => kind === 'heading' && indent === 1);
  let open = root;
  for (const entry of entries) {
    if (entry.kind !== 'heading') {
      open.items.push(entry);
      continue;
    }
    while (open.parent && (open.heading?.indent ?? 0) >= entry.indent) open = open.parent;
    const section = new Section(entry, open, tops.length === 1 && entry === tops[0]);
    open.children.push(section);
    open = section;
  }
  return root;
}

/** The innermost headings that count off work and have no checklist to do it by. */
function countedOff(section: Section): Section[] {
  const inner = section.children.flatMap(countedOff);
  const isCounted = section.label !== undefined || (section.isNumbered && section.parent?.isForWork === true);
  if (!isCounted) return inner;
  const { all } = section;
  if (all.some(({ hasMainWork }) => hasMainWork)) return inner.filter(({ label }) => label);
  // A heading with only criteria under it is their title. So is one over headings with boxes.
  const isBare = all.every(({ heading }) => heading?.criteria || !heading?.hasBody);
  const isTitle = isBare && all.some(({ items }) => items.some(isWork));
  return inner.length || isTitle || all.slice(1).some(({ heading }) => heading?.checkbox !== null) ? inner : [section];
}

export interface HeadingSteps {
  steps: Section[];
  /** Those that would be steps, if the file didn't have its work in another place. */
  passedOver: Section[];
}

/** The answer is the same however the steps are marked, so that a file reads the same after a run. */
export function headingStepsIn(root: Section): HeadingSteps {
  const found = countedOff(root);
  const { all } = root;
  if (!found.length || all.some(({ labelled, isNumbered, hasMainWork }) => hasMainWork && !labelled && !isNumbered))
    return { steps: [], passedOver: found };
  const hasLabels = all.some(({ label }) => label);
  const isStep = ({ labelled }: Section): boolean => !hasLabels || labelled !== undefined;
  return { steps: found.filter(isStep), passedOver: found.filter((section) => !isStep(section)) };
}
