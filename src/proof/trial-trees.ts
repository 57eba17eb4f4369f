// The trees on which a check is tried to see whether it depends on the work.
import { isManifest } from '../git/checkouts/installers.ts';
import { MODES, isFile, type Content, type Objects, type Tree } from '../git/objects.ts';
import type { ChangedFile } from './changed-tests.ts';
import { spliceFor } from './mixed-files.ts';
import type { TestFilter } from './test-filter.ts';

/** No language or format takes it. */
const GARBAGE = Buffer.from(')]}>\' " `\n(<[{ = = Wilk has spoilt this file, to see whether the check reads it.\n');

/** The code from before the work, with the work's tests. `files` are all that it changed. */
export function withoutWork(
  objects: Objects,
  head: Tree,
  files: readonly ChangedFile[],
  filter?: TestFilter,
): Promise<Tree> {
  const undone = files.flatMap((file): [string, Content][] => {
    const { path, before, after, earlierText, presentText } = file;
    const kind = filter?.kindOf(path, !before);
    if (kind === 'whole') return [];
    if (!filter || !kind || !isFile(before) || !isFile(after)) return [[path, before]];
    const text = spliceFor(path)?.(presentText, earlierText, filter.judges) ?? earlierText;
    return [[path, text === earlierText ? before : { mode: MODES.file, bytes: Buffer.from(text) }]];
  });
  return objects.edit(head, undone);
}

/** With garbage in each changed file that is no test. Undefined if there is none, or if packages would be installed from one. */
export async function withWorkSpoilt(
  objects: Objects,
  head: Tree,
  files: readonly ChangedFile[],
  filters: readonly TestFilter[],
): Promise<Tree | undefined> {
  const code = files.filter(
    ({ path, before, after }) => isFile(after) && !filters.some((filter) => filter.kindOf(path, !before) === 'whole'),
  );
  if (!code.length || code.some(({ path }) => isManifest(path))) return undefined;
  return objects.edit(
    head,
    code.map(({ path, after }) => [path, { mode: after?.mode ?? MODES.file, bytes: GARBAGE }]),
  );
}
