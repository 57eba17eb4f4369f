import type { Repository } from '../git/repository.ts';
import { splitAtNul } from '../text/fields.ts';
import type { Place } from './forge.ts';

/**
 * The commit since `base` that wrote a place. For a place with no line, the only one that changed its file. Nothing if
 * there is none, or the repository lacks the commit that the place is in.
 */
export async function commitBehind(
  repository: Repository,
  base: string,
  { commit: named, path: given, line }: Place,
): Promise<string | undefined> {
  const commit = /^[\da-f]{40,64}$/.test(named) && (await repository.resolve(`${named}^{commit}`));
  if (!commit) return undefined;
  const range = `${base}..${commit}`;
  const changed = splitAtNul(
    await repository.git(['log', '-z', '--format=', '--name-only', '--no-renames', range, '--']),
  );
  const [path] = changed.filter((each) => `/${given}`.endsWith(`/${each}`)).sort((a, b) => b.length - a.length);
  if (path === undefined) return undefined;
  if (line === undefined) {
    const commits = (await repository.git(['--literal-pathspecs', 'rev-list', range, '--', path])).split('\n');
    return commits.length === 1 ? commits[0] : undefined;
  }
  const flags = ['--porcelain', '--no-textconv', '--ignore-revs-file=', `-L${line},${line}`];
  // A log may name a line that the file doesn't have.
  const blamed = await repository.git(['blame', ...flags, range, '--', path]).catch(() => '');
  return /^boundary$/m.test(blamed) ? undefined : /^\w+/.exec(blamed)?.[0];
}
