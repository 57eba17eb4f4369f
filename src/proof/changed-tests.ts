// The tests that differ from their earlier versions, and what to put in their place.
import { dirname } from 'node:path';
import { MODES, isFile, isSameEntry, type Change, type Content, type Objects, type Tree } from '../git/objects.ts';
import type { Earlier } from './history.ts';
import { isSourceFile, spliceFor } from './mixed-files.ts';
import { takesOverRunner } from './test-files.ts';
import type { TestFilter } from './test-filter.ts';

/** More paths than this are not passed to git as arguments. */
const MOST_NAMED = 200;
/** The other projects that a `tsconfig.json` builds. */
const REFERENCES = /"references"\s*:\s*\[[^\]]*\]/;

export interface ChangedFile extends Change {
  /** What stands in for it in a trial, and the text of that. */
  content: Content;
  earlierText: string;
  presentText: string;
}

/** Those of these files that `head` has in another version. */
export async function changedFiles(
  objects: Objects,
  head: Tree,
  earlier: [string, Change['before']][],
): Promise<ChangedFile[]> {
  if (!earlier.length) return [];
  const present = await objects.list(head, earlier.length > MOST_NAMED ? [] : earlier.map(([path]) => path));
  const changes = earlier
    .map(([path, before]) => ({ path, before, after: present.get(path) ?? null }))
    .filter(({ before, after }) => !isSameEntry(before, after))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  const texts = await objects.texts(
    changes.flatMap(({ before, after }) => [before, after].map((entry) => (isFile(entry) ? entry?.id : undefined))),
  );
  return changes.map((change, at) => ({
    ...change,
    content: change.before,
    earlierText: texts[2 * at] ?? '',
    presentText: texts[2 * at + 1] ?? '',
  }));
}

/** For a file that holds more than tests: the present file with its earlier tests, if that is any different. */
function spliced(file: ChangedFile, filter: TestFilter): ChangedFile[] {
  const { path, before, after, earlierText, presentText } = file;
  if (!after) return isSourceFile(path) ? [] : [file];
  if (!isFile(after)) return before ? [file] : [];
  const text = spliceFor(path)?.(earlierText, presentText, filter.judges) ?? presentText;
  return text === presentText
    ? []
    : [{ ...file, earlierText: text, content: { mode: MODES.file, bytes: Buffer.from(text) } }];
}

/** Whether a change to a checker's settings only brings in new code, as a new package of a workspace does. */
async function onlyChecksMore(objects: Objects, head: Tree, earlier: Earlier, file: ChangedFile): Promise<boolean> {
  const { path, before, earlierText, presentText } = file;
  if (before) {
    const rest = (text: string): string => text.replace(REFERENCES, '').replace(/[\s,]/g, '');
    return rest(earlierText) === rest(presentText) && REFERENCES.test(presentText) && hasOnlyGrown(file);
  }
  const beside = /\/tsconfig[^/]*\.json$/.test(path) ? [...(await objects.list(head, [dirname(path)])).keys()] : [];
  return beside.includes(`${dirname(path)}/package.json`) && beside.every((each) => earlier.get(each) === null);
}

/** Those that were changed without leave. A new test stays in place, unless it can keep the others from running. */
export async function changedTests(
  objects: Objects,
  head: Tree,
  earlier: Earlier,
  filter: TestFilter,
): Promise<ChangedFile[]> {
  const tests = [...earlier].filter(([path, before]) => filter.kindOf(path, !before) && !filter.permits(path));
  const files = await changedFiles(objects, head, tests);
  const loosensNothing = await Promise.all(
    files.map(async (file) => filter.judges.isSettings(file.path) && onlyChecksMore(objects, head, earlier, file)),
  );
  return files.flatMap((file, at) => {
    const { path, before, presentText } = file;
    if (loosensNothing[at]) return [];
    if (filter.kindOf(path, !before) === 'part') return spliced(file, filter);
    return before || filter.isSettings(path) || (!filter.isScript(path) && takesOverRunner(presentText)) ? file : [];
  });
}

/** Whether every word and sign of the earlier version is still there, in its order. */
export function hasOnlyGrown({ earlierText, presentText }: ChangedFile): boolean {
  const tokensOf = (text: string): string[] => text.match(/\w+|\S/g) ?? [];
  const old = tokensOf(earlierText);
  return tokensOf(presentText).reduce((found, token) => found + Number(token === old[found]), 0) === old.length;
}
