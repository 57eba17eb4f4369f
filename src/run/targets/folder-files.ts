// A live folder as trees: its snapshots, with the few ignored files that a check depends on.
import { isAbsolute, join, normalize } from 'node:path';
import { statsOf } from '../../files/paths.ts';
import { Objects, isSameEntry, type Entry, type Tree } from '../../git/objects.ts';
import { earlierOf } from '../../proof/history.ts';
import { isRunnerConfig } from '../../proof/test-files.ts';
import { takeSnapshot } from '../../runtime/checkpoints.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { warnOnce } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import { wasIgnored } from '../../workspace/checkpoints/compare.ts';
import type { Snapshot } from '../../workspace/checkpoints/snapshots.ts';
import { entryOf, versionAt } from '../../workspace/checkpoints/store.ts';
import { listProjectFiles } from '../../workspace/ripgrep.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** What stands for the files where no snapshot can be taken. */
const NO_OBJECTS = new Objects(() => Promise.resolve(Buffer.alloc(0)));

type Stamps = ReadonlyMap<string, string>;

/** All that the next look compares with. */
export interface Seen {
  /** Empty if no snapshot could be taken. */
  tree: Tree;
  /** The ignored files that are watched. Null for one that is not there. */
  ignored: Map<string, Entry | null>;
  /** The size and time of each file that no tree holds. */
  stamps?: Stamps;
}

export interface Look {
  /** The files that have changed, as they were. */
  earlier: Map<string, Entry | null>;
  /** Those that have changed, and of which there is no copy. */
  uncopied: string[];
}

/** The words of a command that could be paths. */
export function pathsNamedBy(command: string): string[] {
  return command
    .split(/[\s'"=<>;|&():]+/)
    .filter((word) => /^[\w.@/][^$*?]*$/.test(word))
    .map(normalize);
}

export class FolderFiles {
  seen?: Seen;

  constructor(private readonly workspace: Workspace) {}

  get objects(): Objects {
    return this.seen?.tree ? this.workspace.store.objects : NO_OBJECTS;
  }

  /** The files as they were last seen. */
  tree(): Promise<Tree> {
    const { tree = '', ignored = [] } = this.seen ?? {};
    return tree
      ? this.objects.edit(
          tree,
          [...ignored].filter(([, entry]) => entry),
        )
      : Promise.resolve('');
  }

  /** Finds what has changed since the last look. Ignored files count if they are `named`. `known` saves a snapshot. */
  async look(context: WorkContext, named: readonly string[], known?: Snapshot): Promise<Look> {
    const last = this.seen;
    const snapshot = known ?? (await this.trySnapshot(context));
    const stamps = snapshot?.large ?? (await this.stampsOfAll(context));
    const seen: Seen = { tree: snapshot?.tree ?? '', ignored: new Map(), stamps };
    const { objects } = this.workspace.store;
    const earlier = earlierOf(last?.tree && seen.tree ? await objects.diff(last.tree, seen.tree) : []);
    if (snapshot) await this.lookAtIgnored(snapshot, named, seen, earlier);
    this.seen = seen;

    const old = last?.stamps ?? stamps;
    // With no snapshot, a new file is no earlier test. With one, a file that has grown too large may be.
    const paths = new Set([...old.keys(), ...(snapshot ? stamps.keys() : [])]);
    const isBlind = Boolean(last?.tree) !== Boolean(seen.tree) && last !== undefined;
    const uncopied = isBlind
      ? [...(snapshot ? old : stamps).keys()]
      : [...paths].filter((path) => old.get(path) !== stamps.get(path));
    return { earlier, uncopied };
  }

  private async lookAtIgnored(
    snapshot: Snapshot,
    named: readonly string[],
    seen: Seen,
    earlier: Look['earlier'],
  ): Promise<void> {
    const { root, store } = this.workspace;
    const last = this.seen?.ignored;
    const configs = [...snapshot.ignored].filter((path) => isRunnerConfig(path));
    for (const path of new Set([...(last?.keys() ?? []), ...named, ...configs])) {
      const isOutside = isAbsolute(path) || path.startsWith('..') || path.split('/').includes('node_modules');
      const stats = isOutside ? undefined : statsOf(join(root, path));
      if (isOutside || (stats && (stats.isDirectory() || !wasIgnored(snapshot, path)))) continue;
      const version = versionAt(join(root, path));
      if (version?.blob === '') continue;
      const [now, before] = [
        entryOf(version),
        last?.has(path) ? last.get(path) : last && configs.includes(path) ? null : undefined,
      ];
      if (now && !isSameEntry(now, before)) await store.keep(join(root, path));
      if (before !== undefined && !isSameEntry(now, before) && !earlier.has(path)) earlier.set(path, before);
      seen.ignored.set(path, now);
    }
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

  private async stampsOfAll({ signal }: WorkContext): Promise<Stamps> {
    const { root } = this.workspace;
    const stamp = (path: string): [string, string] => {
      const { size, mtimeMs, ctimeMs } = statsOf(join(root, path)) ?? {};
      return [path, `${size} ${mtimeMs} ${ctimeMs}`];
    };
    return new Map((await listProjectFiles(root, signal)).map(stamp));
  }
}
