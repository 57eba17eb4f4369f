// Remembers the files as they stood before each step, for as long as a run or a model's own plan lasts.
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { replaceFile } from '../../files/replace.ts';
import type { FileVersion } from '../../protocol/checkpoint-events.ts';
import { perSession, type WorkContext } from '../../runtime/context.ts';
import { parseJson } from '../../text/json.ts';
import type { Snapshot } from '../../workspace/checkpoints/snapshots.ts';
import { statsOf } from '../../files/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { isRunnerConfig } from './test-files.ts';
import { Watcher, isLeftOut, type Earlier } from './watcher.ts';

/** The step that is under way in one workspace. */
interface Work {
  watcher: Watcher;
  earlier: Earlier;
  hasChanges: boolean;
}

type Entries = [string, FileVersion | null][];

interface Saved {
  past: Entries[];
  present: Entries;
  uncopied: string[];
  snapshot?: { tree: string; time: number; ignored: string[]; large: [string, string][] };
  isAtRest: boolean;
}

/** A snapshot this recent was the end of the step before, and does for the beginning of the next. */
const FRESH_MS = 500;

export class Baseline {
  /** Who made each change that has been seen, oldest first: a step's id, or null. */
  readonly changedBy: (string | null)[] = [];
  /** Files that have changed, and of whose earlier version there is no copy. */
  uncopied = new Set<string>();
  /** For each step that has ended, oldest first: what it changed, as it found it. */
  private past: Earlier[] = [];
  /** How many of those belong to a plan that was finished before this turn. */
  private finished = 0;
  private works = new WeakMap<Workspace, Work>();
  /** No turn has worked since the last look, so whatever has changed is the user's doing. */
  private isAtRest = false;
  private file?: string;
  private saved?: Saved;

  /** Carries on from what an earlier engine left in `file`, and keeps that up to date. */
  keepIn(file: string | undefined): this {
    const saved = file && existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as Saved | undefined) : undefined;
    this.file = file;
    this.saved = saved;
    this.past = saved?.past.map((entries) => new Map(entries)) ?? [];
    this.uncopied = new Set(saved?.uncopied);
    this.isAtRest = saved?.isAtRest ?? false;
    this.works = new WeakMap();
    return this;
  }

  /** Whether there is anything to compare with, from this engine or an earlier one. */
  isWatching(workspace: Workspace): boolean {
    return this.hasSeen(workspace) || this.saved !== undefined;
  }

  hasSeen(workspace: Workspace): boolean {
    return this.works.has(workspace);
  }

  /** Whether the present step has changed any file. */
  hasChanges(workspace: Workspace): boolean {
    return this.works.get(workspace)?.hasChanges ?? true;
  }

  /** What each step changed, as it found it. The last is the present step. */
  history(workspace: Workspace): Earlier[] {
    return [...this.past, this.works.get(workspace)?.earlier ?? new Map()];
  }

  /** The place in the history at which changes will be noted once the present step has ended. */
  nextMoment(workspace: Workspace): number {
    return this.past.length + (this.works.get(workspace)?.earlier.size ? 1 : 0);
  }

  /** Takes note of what has changed since the last look, as the work of the step `by`. `snapshot` saves taking one. */
  async look(context: WorkContext, by: string | null, snapshot?: Snapshot): Promise<void> {
    const { session, workspace } = context;
    const work = this.workIn(context);
    const planFile = session.state.plan?.source?.path;
    const last = work.watcher.snapshot;
    const found = await work.watcher.changes(context, snapshot);
    const changes = found.filter(([path]) => resolve(session.project.root, path) !== planFile);
    if (changes.length) this.changedBy.push(this.isAtRest ? null : by);
    if (this.isAtRest) {
      this.accept(workspace, [...new Map(changes).keys(), ...(last ? this.ignoredSince(workspace, last) : [])]);
      this.isAtRest = false;
      return this.save(workspace);
    }
    work.hasChanges ||= changes.length > 0;
    for (const [path, before] of changes) {
      if (work.earlier.has(path)) continue;
      if (before === undefined) this.uncopied.add(path);
      else work.earlier.set(path, before);
    }
  }

  /** Ends one step's work and begins the next one's. `named` are the tests that its checks name. */
  async beginStep(context: WorkContext, named: readonly string[] = []): Promise<void> {
    const { latest } = context.workspace.snapshots;
    const isFresh = latest !== undefined && Date.now() - latest.time < FRESH_MS && !this.isAtRest;
    await this.look(context, null, isFresh ? latest : undefined);
    this.endStep(context.workspace);
    await this.keepIgnored(context, named);
  }

  /** Copies the runner's configuration and these tests, where git ignores them and snapshots therefore do. */
  async keepIgnored(context: WorkContext, named: readonly string[]): Promise<void> {
    const { store, root } = context.workspace;
    const { watcher, earlier } = this.workIn(context);
    const { snapshot } = watcher;
    if (!snapshot) return;
    const ignored = [
      ...named.filter((path) => isLeftOut(snapshot, path)),
      ...[...snapshot.ignored].filter((path) => isRunnerConfig(path)),
    ];
    for (const path of ignored)
      if (!earlier.has(path)) earlier.set(path, (await store.keep(resolve(root, path))) ?? null);
  }

  endStep(workspace: Workspace): void {
    const work = this.works.get(workspace);
    if (!work) return;
    const { earlier } = work;
    work.earlier = new Map();
    work.hasChanges = false;
    if (!earlier.size) return;
    this.past.push(earlier);
    this.save(workspace);
  }

  /** Makes these files' present versions the ones to compare with. */
  accept(workspace: Workspace, paths: Iterable<string>): void {
    const records = [...this.history(workspace), this.uncopied];
    for (const path of paths) for (const record of records) record.delete(path);
  }

  /** For a workspace whose work has been thrown away. What passed on that work has to be run again. */
  discard(workspace: Workspace): void {
    this.works.delete(workspace);
    this.changedBy.push(null);
  }

  /** For a workspace that Wilk has just put on other files, which are no step's work. */
  async restart(context: WorkContext): Promise<void> {
    const watcher = await Watcher.fromNow(context);
    this.works.set(context.workspace, { watcher, earlier: new Map(), hasChanges: false });
    this.isAtRest = false;
    this.save(context.workspace);
  }

  /** For a new run, which takes the files as it finds them. */
  async forget(context: WorkContext): Promise<void> {
    this.past = [];
    this.uncopied.clear();
    await this.restart(context);
  }

  /** Says that all which has been seen so far was done under a plan that is now finished. */
  markFinished(workspace: Workspace): void {
    this.endStep(workspace);
    this.finished = this.past.length;
  }

  /** For a model's new plan, which is not answerable for what earlier turns did under the one before. */
  forgetFinished(): void {
    this.past.splice(0, this.finished);
    this.finished = 0;
  }

  /** Ends a turn. Changes until the next look are the user's, unless a job that could make them is still running. */
  rest({ session, workspace }: WorkContext): void {
    this.isAtRest = !session.state.hasLiveJobs;
    this.save(workspace);
  }

  /** Those of the remembered files that snapshots leave out, and that have been written since this one. */
  private ignoredSince(workspace: Workspace, snapshot: Snapshot): string[] {
    const isWritten = (path: string): boolean => (statsOf(resolve(workspace.root, path))?.ctimeMs ?? 0) > snapshot.time;
    const paths = this.history(workspace).flatMap((step) => [...step.keys()]);
    return paths.filter((path) => isLeftOut(snapshot, path) && isWritten(path));
  }

  private workIn(context: WorkContext): Work {
    const known = this.works.get(context.workspace);
    if (known) return known;
    const { snapshot: kept, present } = this.saved ?? {};
    const snapshot = kept && {
      ...kept,
      ignored: new Set(kept.ignored),
      large: new Map(kept.large),
      private: new Set<string>(),
    };
    const earlier = new Map(present);
    const work = { watcher: Watcher.fromEarlier(context, snapshot), earlier, hasChanges: earlier.size > 0 };
    this.works.set(context.workspace, work);
    return work;
  }

  private save(workspace: Workspace): void {
    if (!this.file) return;
    const { watcher, earlier = [] } = this.works.get(workspace) ?? {};
    const seen = watcher?.snapshot;
    const saved: Saved = {
      past: this.past.map((step) => [...step]),
      present: [...earlier],
      uncopied: [...this.uncopied],
      snapshot: seen && { tree: seen.tree, time: seen.time, ignored: [...seen.ignored], large: [...seen.large] },
      isAtRest: this.isAtRest,
    };
    replaceFile(this.file, JSON.stringify(saved));
  }
}

export const baselineOf = perSession((session) => new Baseline().keepIn(join(session.folder, 'baseline.json')));
