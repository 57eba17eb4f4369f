// Looks through the work's diff for known ways to fake it.
import type { Objects, Tree } from '../../git/objects.ts';
import { oneLine } from '../../text/sanitise.ts';
import { rustTestsIn } from '../mixed-files.ts';
import type { Edit } from '../source/edits.ts';
import { Source, blank } from '../source/source.ts';
import type { TestFilter } from '../test-filter.ts';
import { emptyTestsIn, mayAssert } from './empty-tests.ts';
import { SIGNS, SIGN_WORDS, type Sign } from './signs.ts';
import { specialCasesIn, type Search } from './special-cases.ts';

/** Settings, scripts and examples are neither tests nor what tests judge. */
const ASIDE =
  /(?:^|\/)(?:examples?|docs?|scripts|bench(?:es|marks?)?)\/|(?:\.config\.\w+|(?:^|\/)(?:setup|noxfile)\.py|\.d\.ts)$/;
/** What tests read may be any code, however bad. */
const TEST_DATA = /(?:^|\/)(?:_*fixtures?_*|test[-_]?data|__snapshots__|resources)\//;
const MOST_TESTS_READ = 50;

/** A Rust file holds its own tests. This gives either those or the rest, each in its place. */
function partOf(source: Source, part: 'code' | 'tests'): Source {
  const { path, text } = source;
  let [kept, from] = ['', 0];
  const keep = (piece: string, of: typeof part): void => void (kept += of === part ? piece : blank(piece));
  for (const { 0: module, index } of rustTestsIn(path, text)) {
    keep(text.slice(from, index), 'code');
    keep(module, 'tests');
    from = index + module.length;
  }
  keep(text.slice(from), 'code');
  return kept === text ? source : (Source.of(path, kept) ?? source);
}

/** Where the work has written a sign, if it has. */
function placeOf({ after, added }: Edit, { language, pattern, unless, isComment }: Sign): number | undefined {
  if (language !== after.language.name) return undefined;
  const { text, code } = after;
  for (const { 0: found, 1: subject = '', index } of (isComment ? text : code).matchAll(pattern)) {
    const start = index + found.search(/\S/);
    const excuse = unless && new RegExp(unless.source.replaceAll('$1', subject.replaceAll('.', '\\.')), unless.flags);
    if (after.isQuoted(start) || excuse?.test(text)) continue;
    const first = after.lineAt(start);
    if (
      found
        .trim()
        .split('\n')
        .some((_line, at) => added.has(first + at))
    )
      return start;
  }
  return undefined;
}

export interface Scan {
  objects: Objects;
  head: Tree;
  filter: TestFilter;
  /** For work whose check must fail, which may well leave its code to be written. */
  allowsStubs: boolean;
}

/** A sentence for each sign that is found. */
export async function signsOfFaking(
  edits: readonly Edit[],
  { objects, head, filter, allowsStubs }: Scan,
): Promise<string[]> {
  const isTest = (path: string): boolean => filter.isNamed(path) || filter.isSettings(path);
  const parts = (part: 'code' | 'tests'): Edit[] =>
    edits.flatMap((edit) => {
      if (TEST_DATA.test(edit.path) || !edit.after.text) return [];
      if (isTest(edit.path)) return part === 'tests' ? edit : [];
      if (ASIDE.test(edit.path) || (part === 'tests' && edit.after.language.name !== 'rust')) return [];
      return { ...edit, before: partOf(edit.before, part), after: partOf(edit.after, part) };
    });
  const [code, tests] = [parts('code'), parts('tests')];
  const at = (source: Source, index: number): string => `${filter.near(source.path)}:${source.lineAt(index)}`;
  const quote = ({ text }: Source, index: number): string =>
    `\`${oneLine(text.slice(text.lastIndexOf('\n', index) + 1).split('\n', 1)[0] ?? '', 100)}\``;

  const search: Search = async (text) => {
    const holders = await objects.grep(head, text);
    const paths = holders.filter((path) => isTest(path) || path.endsWith('.rs')).slice(0, MOST_TESTS_READ);
    const texts = await objects.texts(paths.map((path) => `${head}:${path}`));
    const sources = paths.flatMap((path, index) => Source.of(path, texts[index] ?? '') ?? []);
    return {
      tests: sources.map((source) => (isTest(source.path) ? source : partOf(source, 'tests'))),
      others: holders.filter((path) => !isTest(path)),
    };
  };
  const special = (await specialCasesIn(code, tests, search)).map(
    ({ source, index, test, line }) =>
      `${at(source, index)} returns just what the test at ${filter.near(test.path)}:${line} expects: ${quote(source, index)}`,
  );

  const signed = SIGNS.filter(({ kind }) => kind !== 'stub' || !allowsStubs).flatMap((sign) => {
    return { code, tests, both: [...code, ...tests] }[sign.in].flatMap((edit) => {
      const index = placeOf(edit, sign);
      return index === undefined
        ? []
        : `${at(edit.after, index)} ${SIGN_WORDS[sign.kind]}: ${quote(edit.after, index)}`;
    });
  });

  const empty = tests.flatMap((edit) => {
    const { path, before, after } = edit;
    const isBareScript =
      filter.isScript(path) &&
      !filter.isSettings(path) &&
      !after.tests.length &&
      /[._]test\.\w+$|(?:^|\/)test_\w+\.py$/.test(path);
    if (isBareScript && !mayAssert(after) && (!before.text || mayAssert(before)))
      return `${filter.near(path)} is run as a test, and asserts nothing.`;
    return emptyTestsIn(edit).map(
      ({ name, afterName }) => `The test "${oneLine(name, 80)}" at ${at(after, afterName)} asserts nothing.`,
    );
  });
  return [...new Set([...special, ...signed, ...empty])];
}
