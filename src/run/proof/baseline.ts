import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { replaceFile } from '../../files/replace.ts';
import type { FileVersion } from '../../protocol/checkpoint-events.ts';
import { takeSnapshot } from '../../runtime/checkpoints.ts';
import { perSession, type WorkContext } from '../../runtime/context.ts';
import { warnOnce } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import { parseJson } from '../../text/json.ts';
import { revisionsBetween, wasIgnored } from '../../workspace/checkpoints/compare.ts';
import type { Snapshot } from '../../workspace/checkpoints/snapshots.ts';
import { statsOf } from '../../workspace/checkpoints/store.ts';
import { listProjectFiles } from '../../workspace/ripgrep.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { isRunnerConfig } from './test-files.ts';

/** The earlier version of each file that has changed since some moment. Null where there was no file. */
export type Earlier = Map<string, FileVersion | null>;

/** What is known of one workspace. */
interface Watched {
  seen?: Snapshot;
  /** In place of `seen` where no snapshot can be taken: each file's size and times. */
  stamps?: Map<string, string>;
  /** The last event whose checkpoint has been looked at. */
  seq: number;
  atStep: Earlier;
  hasChanges?: boolean;
}

interface Saved {
  first: [string, FileVersion | null][];
  atStep: [string, FileVersion | null][];
  uncopied: string[];
  tree?: string;
  isAtRest: boolean;
}

/** A snapshot this recent was the end of the step before, and does for the beginning of the next. */
const FRESH_MS = 500;

function addNew(earlier: Earlier, entries: Iterable<[string, FileVersion | null | undefined]>): void {
  for (const [path, version] of entries) if (!earlier.has(path)) earlier.set(path, version ?? null);
}

async function stampsOf({ workspace: { root }, signal }: WorkContext): Promise<Map<string, string>> {
  const stamp = (path: string): [string, string] => {
    const { size, mtimeMs, ctimeMs } = statsOf(join(root, path)) ?? {};
    return [path, `${size} ${mtimeMs} ${ctimeMs}`];
  };
  return new Map((await listProjectFiles(root, signal)).map(stamp));
}

function differing(old: ReadonlyMap<string, string>, now: ReadonlyMap<string, string>): string[] {
  return [...old.keys()].filter((path) => old.get(path) !== now.get(path));
}

/** Remembers files as they stood: when the run first saw each, and when the present step began. */
export class Baseline {
  /** Who made each change that has been seen, oldest first: a step's id, or null. */
  readonly changedBy: (string | null)[] = [];
  /** Files that have changed, and of whose earlier version there is no copy. */
  readonly uncopied = new Set<string>();
  private readonly first: Earlier = new Map();
  private watched = new WeakMap<Workspace, Watched>();
  private saved?: Saved;
  /** No turn has worked since the last look, so whatever has changed is the user's doing. */
  private isAtRest = false;
  private file?: string;

  /** Carries on from what an earlier engine left in `file`, and keeps that up to date. */
  keepIn(file: string | undefined): this {
    this.file = file;
    this.saved = file && existsSync(file) ? (parseJson(readFileSync(file, 'utf8')) as Saved | undefined) : undefined;
    for (const known of [this.first, this.uncopied]) known.clear();
    addNew(this.first, this.saved?.first ?? []);
    for (const path of this.saved?.uncopied ?? []) this.uncopied.add(path);
    this.isAtRest = this.saved?.isAtRest ?? false;
    this.watched = new WeakMap();
    return this;
  }

  isWatching(workspace: Workspace): boolean {
    return this.watched.has(workspace) || this.saved !== undefined;
  }

  /** As the run first saw them, and as they stood when the step began. */
  earlier(workspace: Workspace): { atFirst: Earlier; atStep: Earlier } {
    const atStep = this.watched.get(workspace)?.atStep ?? new Map<string, null>();
    return { atFirst: new Map([...atStep, ...this.first]), atStep };
  }

  hasSeen(workspace: Workspace): boolean {
    return this.watched.has(workspace);
  }

  /** For a workspace whose work has been thrown away. What passed on that work has to be run again. */
  discard(workspace: Workspace): void {
    this.watched.delete(workspace);
    this.changedBy.push(null);
  }

  /** Whether the present step has changed any file. */
  hasChanges(workspace: Workspace): boolean {
    return this.watched.get(workspace)?.hasChanges !== false;
  }

  /** Takes note of what has changed since the last look, as the work of the step `by`. `snapshot` saves taking one. */
  async look(context: WorkContext, by: string | null, snapshot?: Snapshot): Promise<void> {
    const { session, workspace } = context;
    const watched = this.watch(context);
    const now = snapshot ?? (await this.trySnapshot(context));
    const changed: Earlier = new Map();
    const lost: string[] = [];
    if (now && watched.seen) {
      const { seen } = watched;
      addNew(
        changed,
        (await revisionsBetween(workspace.store, seen, now)).map(({ path, before }) => [path, before]),
      );
      // A snapshot that was read back from the disk, with no time, is its tree alone.
      if (seen.time)
        addNew(
          changed,
          [...now.ignored].filter((path) => !seen.ignored.has(path)).map((path) => [path, null]),
        );
      lost.push(...differing(seen.large, now.large));
    } else if (!now || watched.stamps) {
      const stamps = await stampsOf(context);
      const { stamps: old = stamps } = watched;
      const isNewer = (path: string): boolean =>
        (statsOf(join(workspace.root, path))?.ctimeMs ?? 0) >= (watched.seen?.time ?? Infinity);
      lost.push(...differing(old, stamps), ...(watched.stamps ? [] : [...stamps.keys()].filter(isNewer)));
      addNew(
        changed,
        [...stamps.keys()].filter((path) => !old.has(path)).map((path) => [path, null]),
      );
      watched.stamps = now ? undefined : stamps;
    }
    // The file tools keep copies of what snapshots leave out, such as ignored files.
    const checkpoints = workspace === session.project ? session.state.checkpoints : [];
    const fresh = checkpoints.slice(checkpoints.findLastIndex(({ seq }) => seq <= watched.seq) + 1);
    const isUnseen = (path: string): boolean => !now || !watched.seen || isAbsolute(path) || wasIgnored(now, path);
    addNew(
      changed,
      fresh
        .flatMap(({ revisions }) => revisions.filter(({ path }) => isUnseen(path)))
        .map(({ path, before }) => [path, before]),
    );

    const planFile = session.state.plan?.source?.path;
    const paths = [...changed.keys(), ...lost].filter((path) => resolve(session.project.root, path) !== planFile);
    if (paths.length) this.changedBy.push(this.isAtRest ? null : by);
    watched.hasChanges ||= paths.length > 0;
    addNew(
      watched.atStep,
      paths.filter((path) => changed.has(path)).map((path) => [path, changed.get(path)]),
    );
    for (const path of lost) if (!changed.has(path)) this.uncopied.add(path);
    Object.assign(watched, { seen: now, seq: session.state.seq });
    if (this.isAtRest) {
      this.accept(workspace, paths);
      this.isAtRest = false;
      this.save(workspace);
    }
  }

  /** Ends one step's work and begins the next one's. `unseen` are files that matter to it, in case they are ignored. */
  async beginStep(context: WorkContext, unseen: readonly string[] = []): Promise<void> {
    const { workspace } = context;
    const { latest } = workspace.snapshots;
    await this.look(
      context,
      null,
      latest && Date.now() - latest.time < FRESH_MS && !this.isAtRest ? latest : undefined,
    );
    this.endStep(workspace);
    const { seen, atStep } = this.watch(context);
    const ignored = seen
      ? [
          ...unseen.filter((path) => isAbsolute(path) || wasIgnored(seen, path)),
          ...[...seen.ignored].filter((path) => isRunnerConfig(path)),
        ]
      : [];
    for (const path of ignored) addNew(atStep, [[path, await workspace.store.keep(resolve(workspace.root, path))]]);
  }

  /** A new file that is no runner's configuration is first seen as its step leaves it. */
  endStep(workspace: Workspace): void {
    const { atStep } = this.earlier(workspace);
    addNew(
      this.first,
      [...atStep].filter(([path, version]) => version !== null || isRunnerConfig(path)),
    );
    atStep.clear();
    Object.assign(this.watched.get(workspace) ?? {}, { hasChanges: false });
    this.save(workspace);
  }

  /** For a workspace that Wilk has just put on other files, which are no step's work. */
  async restart(context: WorkContext): Promise<void> {
    const seen = await this.trySnapshot(context);
    this.isAtRest = false;
    const stamps = seen ? undefined : await stampsOf(context);
    this.watched.set(context.workspace, {
      seen,
      stamps,
      seq: context.session.state.seq,
      atStep: new Map(),
      hasChanges: false,
    });
  }

  /** Makes these files' present versions the ones to compare with. */
  accept(workspace: Workspace, paths: Iterable<string>): void {
    const atStep = this.watched.get(workspace)?.atStep;
    for (const path of paths) for (const known of [this.first, this.uncopied, atStep]) known?.delete(path);
  }

  /** For a new run, which takes the files as it finds them. */
  async forget(context: WorkContext): Promise<void> {
    this.accept(context.workspace, [...this.first.keys(), ...this.uncopied]);
    await this.restart(context);
  }

  rest(workspace: Workspace): void {
    this.isAtRest = true;
    this.save(workspace);
  }

  private watch({ session, workspace }: WorkContext): Watched {
    const known = this.watched.get(workspace);
    if (known) return known;
    const { tree, atStep } = this.saved ?? {};
    const seen = tree
      ? { tree, time: 0, ignored: new Set<string>(), large: new Map<string, string>(), private: new Set<string>() }
      : undefined;
    // A model can change files first and make its plan second, so the first look reaches back to the start of the turn.
    const watched = { seen, seq: Number(session.state.turn?.node.id), atStep: new Map(atStep) };
    this.watched.set(workspace, watched);
    return watched;
  }

  private async trySnapshot(context: WorkContext): Promise<Snapshot | undefined> {
    try {
      return await takeSnapshot(context);
    } catch (error) {
      context.signal.throwIfAborted();
      warnOnce(
        context.session,
        `The earlier tests can't be had (${messageOf(error)}), so a step that changes a test is not proved.`,
      );
      return undefined;
    }
  }

  private save(workspace: Workspace): void {
    const { seen, atStep = [] } = this.watched.get(workspace) ?? {};
    const saved: Saved = {
      first: [...this.first],
      atStep: [...atStep],
      uncopied: [...this.uncopied],
      tree: seen?.tree,
      isAtRest: this.isAtRest,
    };
    if (!this.file) return;
    replaceFile(this.file, JSON.stringify(saved));
  }
}

export const baselineOf = perSession((session) => new Baseline().keepIn(join(session.folder, 'baseline.json')));
