// Makes trees of a worktree's files. Each is built in a copy of the index, which itself stays as the base is.
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { splitAtNul } from '../../text/fields.ts';
import type { Tree } from '../objects.ts';
import type { ObjectStore } from '../store.ts';
import type { Script } from './checkout.ts';

const STAGE = `export GIT_INDEX_FILE="$GIT_DIR/index.next"
cp -p "$GIT_DIR/index" "$GIT_INDEX_FILE"
[ ! -s "$GIT_DIR/removed" ] || git update-index --force-remove -z --stdin < "$GIT_DIR/removed"
git update-index --add --remove --replace -z --stdin`;

const MERGE = `env "GITHEAD_$2=the branch" "GITHEAD_$3=this step" git merge-recursive "$1" -- "$2" "$3" >&2 || [ $? = 1 ]
git ls-files -z --unmerged; rm -f "$GIT_DIR/index.merged"; cp "$GIT_DIR/index" "$GIT_DIR/index.merged"; git read-tree --reset "$2"`;

/** Prints the id of the index's tree, and then a pack of its new objects. */
const SEND_TREE = `tree=$(git write-tree); echo "$tree"
printf '%s\\n^%s^{tree}\\n' "$tree" "$1" | git pack-objects --quiet --revs --local --stdout`;

export class Staging {
  constructor(
    private readonly git: Script,
    private readonly gitFolder: string,
    private readonly store: ObjectStore,
  ) {}

  /** The tree of `base` with these files written and those removed, which are lists for git's `-z`. */
  stage(base: string, written: Buffer, removed: Buffer): Promise<Tree> {
    if (!written.length && !removed.length) return this.store.treeOf(base);
    for (const name of ['removed', 'index.next.lock']) rmSync(join(this.gitFolder, name), { force: true });
    writeFileSync(join(this.gitFolder, 'removed'), removed);
    return this.takeTree(base, STAGE, written);
  }

  /** Makes the change from one commit to another in the files, which must be those of `base`. Gives the paths in conflict. */
  async merge(base: string, from: string, to: string): Promise<string[]> {
    const unmerged = splitAtNul(await this.git(MERGE, [from, base, to]));
    return [...new Set(unmerged.map((line) => line.slice(line.indexOf('\t') + 1)))];
  }

  /** What the last `merge` gave, if that had no conflict. */
  mergedTree(base: string): Promise<Tree> {
    return this.takeTree(base, 'export GIT_INDEX_FILE="$GIT_DIR/index.merged"');
  }

  private async takeTree(base: string, staging: string, input?: Buffer): Promise<Tree> {
    const output = await this.git(`${staging}\n${SEND_TREE}`, [base], input);
    const end = output.indexOf('\n');
    await this.store.receive(output.subarray(end + 1), this.gitFolder);
    return output.toString('latin1', 0, end);
  }
}
