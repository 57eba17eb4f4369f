import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';

/**
 * Changes whenever one of these branches may have, and costs no process, so a screen can ask every second. Git writes a
 * ref by renaming a file, which touches its folder.
 */
export function refsStamp(gitFolder: string, branches: readonly (string | undefined)[]): string {
  const folders = branches.map((name = '.') => dirname(`refs/heads/${name}`));
  return [...new Set(['.', 'reftable', 'refs/heads', ...folders])]
    .map((path) => statSync(join(gitFolder, path), { bigint: true, throwIfNoEntry: false })?.mtimeNs)
    .join();
}
