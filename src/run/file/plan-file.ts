import { isAbsolute, relative } from 'node:path';
import { overwriteFile, replaceFile } from '../../files/replace.ts';
import { planChecks } from '../../plan/checks.ts';
import type { Draft, DraftStep } from '../../plan/draft.ts';
import { stepsOf } from '../../plan/items.ts';
import { withMarker } from '../../plan/markdown/item-line.ts';
import type { ParsedPlan } from '../../plan/markdown/read.ts';
import { markerFor, statusOfMarker } from '../../plan/markers.ts';
import { matchDraft } from '../../plan/match.ts';
import type { Plan, Step, Task } from '../../plan/model.ts';
import { revise } from '../../plan/revise.ts';
import { type Session } from '../../runtime/context.ts';
import { warn } from '../../runtime/notices.ts';
import { readPlanBytes, readPlanFile } from './read.ts';
import type { Planner } from '../planner.ts';

/** What the file said of an item. */
type Written = Pick<DraftStep, 'status' | 'checkbox' | 'check' | 'after' | 'changes' | 'isCheckOnce'>;

function itemsOf(tasks: readonly Task[]): (Task | Step)[] {
  return tasks.flatMap((task) => [task, ...task.steps]);
}

/** The markers that differ between two versions of a plan, by id. */
function changedMarkers(from: Plan, to: Plan): [string, string][] {
  const [olds, news] = [new Set(from.tasks), new Set(to.tasks)];
  const was = new Map(itemsOf(from.tasks.filter((task) => !news.has(task))).map(({ id, checkbox }) => [id, checkbox]));
  return itemsOf(to.tasks.filter((task) => !olds.has(task)))
    .filter(({ id, checkbox }) => was.has(id) && was.get(id) !== checkbox)
    .map(({ id, checkbox }) => [id, checkbox ?? ' ']);
}

/** The file that a plan came from. It is read again before every write, and parsed again only if it has changed. */
export class PlanFile {
  reading: ParsedPlan = { tasks: [], warnings: [], errors: [] };
  /** Whether somebody else has changed it since `acknowledge`. */
  isEdited = false;
  /** Whether the plan has taken in an edit since it was loaded. */
  wasEdited = false;
  /** Markers that are still to be written, by id. A write that fails is tried again with the next. */
  private readonly unwritten = new Map<string, string>();
  private bytes?: Buffer;
  private lines: string[] = [];
  private mayHaveNewTicks = false;
  private items?: Map<string, DraftStep>;
  private acknowledged = new Map<string, Written>();

  constructor(
    readonly path: string,
    readonly name: string,
    private readonly session: Session,
  ) {}

  get text(): string {
    return this.lines.join('');
  }

  /** For a new run. */
  reopen(): void {
    Object.assign(this, { bytes: undefined, wasEdited: false });
    this.unwritten.clear();
    this.refresh();
  }

  refresh(): void {
    const bytes = readPlanBytes(this.path, this.name);
    if (this.bytes?.equals(bytes)) return;
    this.reading = readPlanFile(this.path, this.name, bytes);
    this.session.secrets.remember(this.reading.tasks);
    this.bytes = bytes;
    this.lines = bytes.toString().split(/(?<=\n|\r(?!\n))/);
    this.items = undefined;
    this.isEdited = true;
  }

  /** The file's items by their ids in the plan. */
  itemsIn(plan: Plan): Map<string, DraftStep> {
    if (this.items) return this.items;
    const { tasks, steps } = matchDraft(plan, this.reading);
    return (this.items = new Map([...tasks, ...steps].map(([draft, { id }]) => [id, draft])));
  }

  /** After the plan's shape has changed. */
  forgetIds(): void {
    this.items = undefined;
  }

  /** The steps that the file ticks and the plan has open. */
  newTicks(plan: Plan): Step[] {
    const items = this.itemsIn(plan);
    return plan.tasks
      .flatMap(stepsOf)
      .filter(({ id, status }) => status !== 'COMPLETED' && items.get(id)?.status === 'COMPLETED');
  }

  /** The file as a draft that leaves out the marks and checks which nobody has touched, so the plan's own stand. */
  edits(plan: Plan): Draft {
    const before = new Map([...this.itemsIn(plan)].map(([id, item]) => [item, this.acknowledged.get(id)]));
    const changed = <Item extends DraftStep>(item: Item): Item => {
      const written = before.get(item);
      if (!written) return item;
      const isSameMark = written.checkbox === item.checkbox && written.status === item.status;
      const mark = isSameMark ? { status: undefined, checkbox: undefined } : { status: item.status ?? 'TODO' };
      // An `after:` that nobody has touched means the same steps as before, wherever they now stand.
      const after = JSON.stringify(written.after) === JSON.stringify(item.after) ? undefined : item.after;
      const isSameTerms = written.isCheckOnce === item.isCheckOnce && written.changes?.join() === item.changes?.join();
      return {
        ...item,
        ...mark,
        ...(isSameTerms && { changes: undefined, isCheckOnce: undefined }),
        after,
        check: written.check === item.check ? undefined : item.check,
      };
    };
    return { tasks: this.reading.tasks.map((task) => ({ ...changed(task), steps: task.steps.map(changed) })) };
  }

  /** Records that the plan has taken in `reading`. */
  acknowledge(plan: Plan, reading = this.reading): void {
    const { tasks, steps } = matchDraft(plan, reading);
    const written = ({ status, checkbox, check, after, changes, isCheckOnce }: DraftStep): Written => ({
      status,
      checkbox,
      check,
      after,
      changes,
      isCheckOnce,
    });
    this.acknowledged = new Map([...tasks, ...steps].map(([draft, { id }]) => [id, written(draft)]));
    this.isEdited = reading !== this.reading;
    this.mayHaveNewTicks = true;
  }

  /** Those of `newTicks` that a check stands behind. */
  unprovedTicks(plan: Plan): Step[] {
    const hasPlanChecks = planChecks(plan).length > 0;
    return this.newTicks(plan).filter(({ check }) => check !== null || hasPlanChecks);
  }

  /** Writes the markers that have changed in the plan, and takes out ticks that were taken in but not proved. */
  mark(before: Plan, plan: Plan): void {
    const { unwritten } = this;
    for (const { id, checkbox } of this.mayHaveNewTicks ? this.unprovedTicks(plan) : [])
      unwritten.set(id, checkbox ?? ' ');
    for (const [id, marker] of changedMarkers(before, plan)) unwritten.set(id, marker);
    this.mayHaveNewTicks = false;
    if (!unwritten.size) return;
    this.setMarkers(plan, unwritten);
    // An editor's save can leave the file empty for a moment.
    if (this.reading.tasks.length) unwritten.clear();
  }

  /** Whether, as a copy of the plan, it has lost or loosened a check. */
  weakens(plan: Plan): boolean {
    return (
      revise(plan, this.reading, 0).checkChanges.length > 0 ||
      (plan.checks ?? []).some((check) => !this.reading.checks?.includes(check))
    );
  }

  /** As a copy of the plan, makes it tick exactly what the plan has done. */
  mirror(plan: Plan): void {
    this.refresh();
    const items = this.itemsIn(plan);
    const markers = itemsOf(plan.tasks).flatMap(({ id, status, checkbox, state }): [string, string][] => {
      const [isDone, item] = [status === 'COMPLETED', items.get(id)];
      const isTaskWithNoBox = state === null && item?.checkbox === null;
      if (!item || isTaskWithNoBox || isDone === (item.status === 'COMPLETED')) return [];
      return [[id, isDone ? (markerFor(status, checkbox, plan.tick) ?? 'x') : ' ']];
    });
    this.setMarkers(plan, new Map(markers));
    this.isEdited = false;
  }

  /** Changes nothing else. An item that has left the file is passed over. */
  private setMarkers(plan: Plan, markers: ReadonlyMap<string, string>): void {
    this.refresh();
    const lines = [...this.lines];
    const marked: (Written | undefined)[][] = [];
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
    // In place, a crash can lose only the mark, and there is next to no time for another's save to slip in between.
    if (bytes.length === this.bytes?.length) overwriteFile(this.path, bytes);
    else replaceFile(this.path, bytes, { warn: (text) => warn(this.session, text) });
    this.bytes = bytes;
  }
}

/** The same object for as long as the session stays with that path. */
export function fileAt(planner: Planner, path: string): PlanFile {
  const { session } = planner;
  const near = relative(session.project.root, path);
  const name = near.startsWith('..') || isAbsolute(near) ? path : near;
  if (planner.file?.path !== path) planner.file = new PlanFile(path, name, session);
  return planner.file;
}
