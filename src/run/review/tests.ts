// The test files that a reviewer wrote. Nothing else of its checkout is kept.
import { parse } from 'node:path';
import { MODES, isFile, type Content, type Objects, type Tree } from '../../git/objects.ts';
import type { TestFilter } from '../../proof/test-filter.ts';
import type { ReviewersTest } from '../../protocol/review.ts';
import type { Secrets } from '../../runtime/secrets.ts';
import { escapeRegExp } from '../../text/regexp.ts';

/** They are kept in the journal, and told to the worker. */
const MOST_FILES = 20;
const MOST_BYTES = 32_000;

/** The new files of `written` that are tests and plain text. A runner's settings are left out, since they could make any code fail. */
export async function newTestsIn(
  objects: Objects,
  [head, written]: readonly [Tree, Tree],
  filter: TestFilter,
  secrets: Secrets,
): Promise<ReviewersTest[]> {
  const isTest = (path: string): boolean => filter.kindOf(path, true) === 'whole' && !filter.isSettings(path);
  const added = (await objects.diff(head, written))
    .filter(({ path, before, after }) => !before && isFile(after) && isTest(path))
    .slice(0, MOST_FILES);
  const contents = await objects.read(added.map(({ after }) => after?.id ?? ''));
  return added.flatMap(({ path, after }, at) => {
    const bytes = contents[at];
    if (!bytes || bytes.length > MOST_BYTES) return [];
    const text = bytes.toString();
    const isPlain = bytes.equals(Buffer.from(text)) && !text.includes('\0') && secrets.mask(text) === text;
    return isPlain ? { path, text, ...(after?.mode === MODES.executable && { isExecutable: true }) } : [];
  });
}

/** With or without its extension, since Python and Java name a file without. */
function isNamedIn(text: string, { path }: ReviewersTest): boolean {
  const name = escapeRegExp(parse(path).name);
  return new RegExp(`(?<![\\w-])${name}(?![\\w-])`).test(text);
}

/** The tests that a command names, and the helpers that those name. */
export function testsNamedIn(command: string, tests: readonly ReviewersTest[]): ReviewersTest[] {
  const named = new Set(tests.filter((test) => isNamedIn(command, test)));
  for (const { text } of named) for (const other of tests) if (isNamedIn(text, other)) named.add(other);
  return [...named];
}

export function contentOf({ text, isExecutable }: ReviewersTest): Content {
  return { mode: isExecutable ? MODES.executable : MODES.file, bytes: Buffer.from(text) };
}

export function withTests(objects: Objects, tree: Tree, tests: readonly ReviewersTest[]): Promise<Tree> {
  return objects.edit(
    tree,
    tests.map((test) => [test.path, contentOf(test)]),
  );
}
