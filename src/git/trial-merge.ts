import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Tree } from './objects.ts';
import type { Repository } from './repository.ts';

export interface TrialMerge {
  /** Of the result, which is stored nowhere. Undefined if they conflict. */
  tree?: Tree;
  conflicts: string[];
}

/**
 * What merging each pair of commits would give. It writes nothing to the repository, and runs none of its merge drivers,
 * since a worker may have written one. Git before 2.39 can't tell, and then there are no results.
 */
export async function tryMerges(
  repository: Repository,
  pairs: readonly (readonly [string, string])[],
): Promise<TrialMerge[]> {
  if (!pairs.length) return [];
  const drivers = (await repository.config()).filter(([name]) => /^merge\..+\.driver$/.test(name));
  const settings = ['merge.renormalize=false', ...drivers.map(([name]) => `${name}=git merge-file -q %A %O %B`)];
  const objects = await mkdtemp(join(tmpdir(), 'wilk-merge-'));
  const env = {
    GIT_OBJECT_DIRECTORY: objects,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(repository.gitFolder, 'objects')),
  };
  const input = pairs.map((pair) => `${pair.join(' ')}\n`).join('');
  const args = ['merge-tree', '--stdin', '--name-only', '--no-messages'];
  const output = await repository
    .git([...settings.flatMap((setting) => ['-c', setting]), ...args], { env, input })
    .catch(() => '')
    .finally(() => rm(objects, { recursive: true, force: true }));
  return output
    .split('\0\0')
    .filter(Boolean)
    .map((result) => {
      const [isClean, tree, ...conflicts] = result.split('\0');
      return { tree: isClean === '1' ? tree : undefined, conflicts };
    });
}
