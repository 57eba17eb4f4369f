import type { FileRevision, FileVersion } from '../protocol/checkpoint-events.ts';
import type { FileChange } from '../protocol/nodes.ts';
import { changesSomething, fileChangeOf } from '../session/revisions.ts';
import { compare, type Changes } from '../workspace/checkpoints/compare.ts';
import type { Snapshot } from '../workspace/checkpoints/snapshots.ts';
import { scopeOf, type CommandScope } from '../workspace/checkpoints/uncopied.ts';
import type { Location } from '../workspace/location.ts';
import { Semaphore } from '../exec/semaphore.ts';
import { recordChanges, recordMissing, takeSnapshot } from './checkpoints.ts';
import type { NodeContext, WorkContext } from './context.ts';
import { runNode } from './nodes.ts';

/**
 * Checkpoints for work that Wilk doesn't do itself, and that may write at any time. Each begins where the last ended, so
 * no change falls between two. Its user holds the workspace's write lock.
 */
export class ChangeLog {
  private since?: Promise<Snapshot>;
  private sinceTime = 0;
  private scope: CommandScope = { text: '', outside: new Map() };
  /** Files that a snapshot may lack, since git ignores them or they are outside, as they were when first named. */
  private readonly watched = new Map<string, { file: Location; before?: FileVersion }>();
  /** What the checkpoints so far have left each changed file as. */
  private readonly recorded = new Map<string, FileVersion | undefined>();
  private readonly oneAtATime = new Semaphore(1);

  /** `author` names whoever does the work. */
  constructor(
    private readonly context: WorkContext,
    private readonly author: string,
  ) {}

  /** Takes the files as they are now: what has changed since the last checkpoint is somebody else's doing. */
  begin(): Promise<void> {
    return this.oneAtATime.run(async () => {
      this.watched.clear();
      this.recorded.clear();
      [this.since, this.sinceTime] = [takeSnapshot(this.context), Date.now()];
      await this.since.catch(() => {});
    });
  }

  /** Call it before the command runs: a file that it moves in from outside must not be deleted by an undo. */
  expectCommand(command: string): void {
    const { text, outside } = scopeOf(this.context.workspace.root, command);
    this.scope = { text: `${this.scope.text}\n${text}`, outside: new Map([...this.scope.outside, ...outside]) };
  }

  /** Call it before the files are written. */
  expectWrites(files: readonly Location[]): Promise<void> {
    const { store } = this.context.workspace;
    return this.oneAtATime.run(async () => {
      for (const file of files.filter(({ path }) => !this.watched.has(path)))
        await store.keep(file.real).then(
          (before) => this.watched.set(file.path, { file, before }),
          () => {},
        );
    });
  }

  hasChanged({ path }: Location): boolean {
    return this.recorded.has(path);
  }

  /** Records what has changed since the last checkpoint as the work of a node. */
  record(context: NodeContext): Promise<FileChange[] | undefined> {
    return this.oneAtATime.run(async () => {
      const since = this.sinceTime;
      const changes = await this.take().catch((error: unknown) => recordMissing(context, error));
      return changes ? recordChanges(context, changes, since) : undefined;
    });
  }

  /** The same for changes that belong to no call. They get a node, if there are any. */
  recordRest(): Promise<void> {
    return this.oneAtATime.run(async () => {
      const since = this.sinceTime;
      const changes = await this.take().catch(() => undefined);
      this.scope = { text: '', outside: new Map() };
      if (!changes || !(changes.revisions.length + changes.uncopied.length)) return;
      const paths = [...changes.revisions.map(fileChangeOf).map(({ path }) => path), ...changes.uncopied];
      const evenIfInterrupted = { ...this.context, signal: new AbortController().signal };
      await runNode(evenIfInterrupted, { kind: 'operation', name: `Changes(${this.author})` }, async (context) => ({
        summary: `outside its calls: ${paths.slice(0, 20).join(', ')}`,
        result: paths.join('\n'),
        files: recordChanges(context, changes, since),
      }));
    });
  }

  private async take(): Promise<Changes> {
    const { store, snapshots } = this.context.workspace;
    const before = await this.since;
    const [after, time] = [await snapshots.take(), Date.now()];
    const changes = await compare(store, before ?? after, after, this.scope);
    [this.since, this.sinceTime] = [Promise.resolve(after), time];
    const found = new Map<string, FileRevision>(changes.revisions.map((revision) => [revision.path, revision]));
    for (const [path, { file, before: version }] of this.watched)
      if (!found.has(path)) found.set(path, { path, before: version, after: await store.keep(file.real) });
    const revisions = [...found.values()]
      .map((each) => (this.recorded.has(each.path) ? { ...each, before: this.recorded.get(each.path) } : each))
      .filter(changesSomething);
    for (const { path, after: version } of revisions) this.recorded.set(path, version);
    return { revisions, uncopied: changes.uncopied.filter((path) => !found.has(path)) };
  }
}
