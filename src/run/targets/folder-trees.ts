// Runs checks in a live folder. For a trial, the files that differ are swapped for as long as the check takes.
import { existsSync, mkdirSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { swapsFolder } from '../../files/paths.ts';
import { changedSince, stamp } from '../../git/checkouts/copies.ts';
import { isCacheByName, isPackages } from '../../git/checkouts/installed.ts';
import type { Objects, Tree } from '../../git/objects.ts';
import type { CheckRun, RunOptions, Trees } from '../../proof/trees.ts';
import { warn } from '../../runtime/notices.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { wasIgnored } from '../../workspace/checkpoints/compare.ts';
import { kindOf } from '../../workspace/checkpoints/store.ts';
import { swapBack, swapIn, type Substitute } from '../../workspace/swap.ts';
import { runCheck, type CheckTerms } from '../check-runner.ts';

export class FolderTrees implements Trees {
  readonly prefix = '';
  readonly isClean = false;

  /** `head` is what the folder holds. `stale` gets each command that has left files which it built from other ones. */
  constructor(
    readonly objects: Objects,
    private readonly terms: CheckTerms,
    private readonly head: Tree = '',
    private readonly stale = new Map<string, number>(),
  ) {}

  async run(tree: Tree, command: string, options: RunOptions): Promise<CheckRun> {
    const { session, workspace } = this.terms.context;
    if (tree === this.head) return runCheck(this.terms, { workspace }, command, options);
    const substitutes = await this.substitutesFor(tree);
    const folder = join(swapsFolder(), `${session.id}.${process.pid}.${session.state.seq}`);
    const begun = join(session.folder, 'trial-stamp');
    const around = async (run: () => Promise<Outcome>): Promise<Outcome> => {
      try {
        swapIn(folder, workspace.root, substitutes);
        mkdirSync(session.folder, { recursive: true });
        await stamp(begun);
        return await run();
      } finally {
        const { latest } = workspace.snapshots;
        // An ignored file that the check wrote again was its own output, and no edit of the user's.
        const isOutput = (path: string): boolean =>
          latest !== undefined && wasIgnored(latest, relative(workspace.root, path));
        for (const conflict of swapBack(folder, { isOutput })) warn(session, conflict);
      }
    };
    const before = workspace.snapshots.latest?.tree;
    const run = await runCheck(this.terms, { workspace, around, checkpoint: true }, command, options);
    if (
      options.purpose === 'earlier_code' &&
      (workspace.snapshots.latest?.tree !== before || (await this.hasWrittenIgnored(begun, substitutes)))
    )
      this.stale.set(command, options.usualMs ?? run.ms);
    return run;
  }

  private async substitutesFor(tree: Tree): Promise<Substitute[]> {
    const changes = await this.objects.diff(this.head, tree);
    const contents = await this.objects.read(changes.flatMap(({ after }) => after?.id ?? []));
    return changes.map(({ path, after }) => {
      const [absolute, bytes] = [resolve(this.terms.context.workspace.root, path), after && contents.shift()];
      if (after && !bytes) throw new Error(`The copy of ${path} is gone from the session's folder.`);
      return { path: absolute, content: after && bytes ? { bytes, kind: kindOf(after.mode) ?? 'file' } : undefined };
    });
  }

  private async hasWrittenIgnored(since: string, swapped: readonly Substitute[]): Promise<boolean> {
    const { root, snapshots } = this.terms.context.workspace;
    const outputs = [...(snapshots.latest?.ignored ?? [])]
      .map((path) => path.replace(/\/$/, ''))
      .filter((path) => !isPackages(root, path) && !isCacheByName(path));
    const written = existsSync(since)
      ? await changedSince(
          since,
          outputs.map((path) => join(root, path)),
        )
      : [];
    return written.some((path) => !swapped.some((each) => `${each.path}/`.startsWith(`${path}/`)));
  }
}
