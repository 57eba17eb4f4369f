import { parseChanges, type Change, type Tree } from './objects.ts';
import type { Repository } from './repository.ts';

export interface Commit {
  commit: string;
  parents: string[];
  tree: Tree;
  subject: string;
  message: string;
  author: { name: string; email: string; date: string };
  /** In seconds. */
  committedAt: number;
  /** From its first parent, if `WITH_CHANGES` asked for them. */
  changes: Change[];
}

export const WITH_CHANGES = ['--raw', '--no-abbrev', '--no-renames', '--ignore-submodules=none'];

/** A message can hold any byte but NUL, and no path is empty, so two NULs before a hash begin a commit. */
const FORMAT = '--format=%x00%x00%H%x00%P%x00%T%x00%an%x00%ae%x00%ad%x00%ct%x00%B';
const START = /\0\0(?=[0-9a-f]{40,64}\0[0-9a-f ]*\0[0-9a-f]{40,64}\0)/;

/** The commits that `git log` finds for these revisions, parents first. There may be any number of revisions. */
export async function logOf(
  repository: Repository,
  revisions: readonly string[],
  flags: readonly string[] = [],
): Promise<Commit[]> {
  if (!revisions.length) return [];
  const args = ['log', '-z', '--reverse', '--topo-order', '--date=raw', FORMAT, ...flags, '--stdin'];
  const log = await repository.git(args, { input: `${revisions.join('\n')}\n` });
  return log
    .split(START)
    .slice(1)
    .map((entry) => {
      const [commit = '', parents = '', tree = '', name = '', email = '', date = '', time, body = '', ...raw] =
        entry.split('\0');
      const message = body.trimEnd();
      return {
        commit,
        parents: parents.split(' ').filter(Boolean),
        tree,
        subject: (message.split('\n\n', 1)[0] ?? '').replaceAll('\n', ' '),
        message,
        author: { name, email, date },
        committedAt: Number(time),
        changes: parseChanges(`${raw.join('\0')}\0`),
      };
    });
}
