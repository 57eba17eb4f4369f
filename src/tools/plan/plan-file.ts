import { accessSync, constants, writeFileSync } from 'node:fs';
import { writeFileSync as replaceFileSync } from 'atomically';
import type { Draft, DraftStep } from '../../plan/draft.ts';
import { withMarker } from '../../plan/markdown/item-line.ts';
import type { Reading } from '../../plan/markdown/read.ts';
import { statusOfMarker } from '../../plan/markers.ts';
import { matchDraft } from '../../plan/match.ts';
import type { Plan } from '../../plan/model.ts';
import { readPlanBytes, readPlanFile } from './read-file.ts';

/** What the file said of an item. */
type Said = Pick<DraftStep, 'status' | 'checkbox' | 'check'>;

/** The file that a plan came from. It is read again before every write, and parsed again only if it has changed. */
export class PlanFile {
  reading: Reading = { tasks: [], doubts: [] };
  /** Whether somebody else has changed it since `acknowledge`. */
  isEdited = false;
  private bytes?: Buffer;
  private lines: string[] = [];
  /** The file's items by their ids in the plan. */
  private items?: Map<string, DraftStep>;
  private acknowledged = new Map<string, Said>();

  constructor(
    readonly path: string,
    readonly name: string,
  ) {}

  get text(): string {
    return this.lines.join('');
  }

  refresh(): void {
    const bytes = readPlanBytes(this.path, this.name);
    if (this.bytes?.equals(bytes)) return;
    this.reading = readPlanFile(this.path, this.name, bytes);
    this.bytes = bytes;
    this.lines = bytes.toString().split(/(?<=\n|\r(?!\n))/);
    this.items = undefined;
    this.isEdited = true;
  }

  itemsIn(plan: Plan): Map<string, DraftStep> {
    if (this.items) return this.items;
    const { tasks, steps } = matchDraft(plan, this.reading);
    return (this.items = new Map([...tasks, ...steps].map(([draft, { id }]) => [id, draft])));
  }

  /** After the plan's shape has changed. */
  forgetIds(): void {
    this.items = undefined;
  }

  /** The file as a draft that leaves out the marks and checks which nobody has touched, so the plan's own stand. */
  edits(plan: Plan): Draft {
    const before = new Map([...this.itemsIn(plan)].map(([id, item]) => [item, this.acknowledged.get(id)]));
    const changed = <Item extends DraftStep>(item: Item): Item => {
      const said = before.get(item);
      if (!said) return item;
      const isSameMark = said.checkbox === item.checkbox && said.status === item.status;
      const mark = isSameMark ? { status: undefined, checkbox: undefined } : { status: item.status ?? 'TODO' };
      return { ...item, ...mark, check: said.check === item.check ? undefined : item.check };
    };
    return { tasks: this.reading.tasks.map((task) => ({ ...changed(task), steps: task.steps.map(changed) })) };
  }

  /** Records that the plan has taken in `reading`. */
  acknowledge(plan: Plan, reading = this.reading): void {
    const { tasks, steps } = matchDraft(plan, reading);
    const said = ({ status, checkbox, check }: DraftStep): Said => ({ status, checkbox, check });
    this.acknowledged = new Map([...tasks, ...steps].map(([draft, { id }]) => [id, said(draft)]));
    this.isEdited = reading !== this.reading;
  }

  /** Changes these markers, by id, and nothing else. An item that has left the file is passed over. */
  mark(plan: Plan, markers: ReadonlyMap<string, string>): void {
    this.refresh();
    const lines = [...this.lines];
    const marked: (Said | undefined)[][] = [];
    for (const [id, checkbox] of markers) {
      const item = this.itemsIn(plan).get(id);
      if (item?.line === undefined || item.checkbox === checkbox) continue;
      lines[item.line] = withMarker(lines[item.line] ?? '', checkbox);
      marked.push([{ checkbox, status: statusOfMarker(checkbox) }, item, this.acknowledged.get(id)]);
    }
    if (!marked.length) return;
    this.write(Buffer.from(lines.join('')));
    this.lines = lines;
    for (const [mark, ...records] of marked) for (const record of records) Object.assign(record ?? {}, mark);
  }

  private write(bytes: Buffer): void {
    accessSync(this.path, constants.W_OK);
    // In place, a crash can lose only the mark, and there is next to no time for another's save to slip in between.
    if (bytes.length === this.bytes?.length) writeFileSync(this.path, bytes, { flag: 'r+' });
    else replaceFileSync(this.path, bytes);
    this.bytes = bytes;
  }
}
