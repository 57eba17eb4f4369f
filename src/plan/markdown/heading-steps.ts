// Puts the entries of an outline in order again, with the headings that are steps as items.
import { statusOfMarker } from '../markers.ts';
import { noteEntry, type OutlineEntry } from './outline.ts';
import { isWork, type Section } from './sections.ts';

/** Tools that work by phases tick only the boxes that verify one. */
function isVerified(section?: Section): boolean {
  const boxes = (section?.all ?? [])
    .flatMap(({ items }) => items)
    .filter(({ criteria, checkbox }) => criteria === 'automated' && checkbox !== null);
  return boxes.length > 0 && boxes.every(({ checkbox }) => statusOfMarker(checkbox) === 'COMPLETED');
}

class Regrouper {
  readonly entries: OutlineEntry[] = [];
  private last?: { step: OutlineEntry; within?: Section };
  /** What a phase says before its first step. */
  private preface: OutlineEntry[] = [];
  private readonly verified = new Map<Section | undefined, boolean>();
  private readonly hasWorkHeading: boolean;

  constructor(
    root: Section,
    private readonly stepLines: ReadonlySet<number>,
  ) {
    this.hasWorkHeading = root.all.some(({ isForWork }) => isForWork);
  }

  add(section: Section): void {
    const { heading, items, labelled } = section;
    if (heading && this.stepLines.has(heading.line)) return this.addStep(section, heading);
    if (section.label) this.preface = [];
    if (heading && this.startsTask(section, heading)) this.entries.push(heading);
    const isProse = this.stepLines.size > 0 || (section.isAside && this.hasWorkHeading);
    for (const item of items) {
      if (!isProse || isWork(item)) this.entries.push(item);
      else if (item.criteria && labelled && this.last?.within === labelled) this.last.step.children.push(item);
      else if (labelled && !item.criteria && this.last?.within !== labelled) this.preface.push(item);
    }
    for (const child of section.children) this.add(child);
  }

  /** The parts of a phase, such as its changes and their verification, are one task. */
  private startsTask(section: Section, { checkbox, criteria, fields }: OutlineEntry): boolean {
    const { label, labelled, items, all } = section;
    if (checkbox !== null || fields.length || section.hasMainWork) return true;
    if (!this.stepLines.size) return !labelled || !criteria || (criteria === 'any' && items.length > 0);
    const holdsSteps = all.some(
      ({ heading, items: own }) => this.stepLines.has(heading?.line ?? -1) || own.some(isWork),
    );
    return holdsSteps && (label !== undefined || !labelled);
  }

  private addStep(section: Section, heading: OutlineEntry): void {
    const { label, labelled, parent } = section;
    const within = section.all.flatMap(({ heading: own, items }) =>
      own && own !== heading ? [noteEntry(own), ...items] : items,
    );
    const boxes = within.filter(isWork);
    if (!this.verified.has(labelled)) this.verified.set(labelled, isVerified(labelled));
    const children = [...(parent?.labelled ? this.preface.splice(0) : []), ...within.filter((entry) => !isWork(entry))];
    const step: OutlineEntry = { ...heading, kind: 'step', children, isDone: this.verified.get(labelled) };
    this.last = { step, within: parent?.labelled };
    if (!label?.isTask || parent?.labelled) this.entries.push(step, ...boxes);
    else if (!boxes.length) this.entries.push({ ...step, kind: 'task' });
    else this.entries.push({ ...noteEntry(heading), kind: 'task', isMarkable: false, children: [step, ...boxes] });
  }
}

/** Where the work is in headings, other lists are notes or prose. So are those under "Risks" beside a heading for the work. */
export function regrouped(root: Section, stepLines: ReadonlySet<number>): OutlineEntry[] {
  const regrouper = new Regrouper(root, stepLines);
  regrouper.add(root);
  return regrouper.entries;
}
