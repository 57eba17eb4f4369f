// Tests that were there, and no longer run. The diff shows those that were deleted or skipped in so many words. The
// runner's results show the rest, such as a test that was moved out of its reach.
import { listOf, plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { ChangedFile } from '../changed-tests.ts';
import { arePassesNamed, declaredName, namesOf, without, type TestCase } from '../results/cases.ts';
import { testsOnlyIn, type Edit } from '../source/edits.ts';
import type { DeclaredTest, Source } from '../source/source.ts';

/** A test lives on under another name, or as a row of a table, if the work wrote this much of what was particular to it. */
const SHARE_KEPT = 0.6;
const TESTS_NAMED = 3;
/** A test's cases may move into such a file. */
const DATA = /\.(?:json\w*|ya?ml|toml|[ct]sv|txt|txtar)$/;
const TEST_SCRIPT =
  /(?:[._-](?:test|spec)|(?:^|\/)test_[^/]*|Tests?)\.(?:[cm]?[jt]sx?|py|sh|bats|rb|php|exs|lua|cs|kt|swift|c|cc|cpp)$/;

interface Located extends DeclaredTest {
  source: Source;
}

const wordsIn = (text: string): string[] => text.match(/[\p{L}\d_]+/gu) ?? [];
const isMostlyIn = (words: readonly string[], others: ReadonlySet<string>): boolean =>
  words.filter((word) => others.has(word)).length >= words.length * SHARE_KEPT;
const located = (source: Source, tests: readonly DeclaredTest[]): Located[] =>
  tests.map((test) => ({ ...test, source }));

/** Its values, or if it has none, its words. */
function marksOf({ source: { code, shape }, start, afterName, end, name }: Located): string[] {
  const places = [...code.slice(start, end).matchAll(/[\p{L}\d_]+/gu)].filter(
    ({ index }) => start + index >= afterName || start + index < afterName - name.length,
  );
  const values = places.filter(({ 0: word, index }) => /^\d/.test(word) || shape[start + index] === ' ');
  return [...new Set((values.length ? values : places).map(([word]) => word))];
}

/** What it calls, apart from assertions, which a rewrite may well change. */
function callsIn({ source: { shape, language }, afterName, end }: Located): string[] {
  const calls = shape.slice(afterName, end).match(/\w+(?=\()/g) ?? [];
  return [...new Set(calls)].filter((name) => !language.assertion.test(`${name}(`) && !/^to[A-Z]/.test(name));
}

/** Old tests that no changed file has by name any more, each with whether what it tested is still tested. */
function missingIn(edits: readonly Edit[], addedData: string): { test: Located; livesOn: boolean }[] {
  const [olds, news] = [
    edits.flatMap(({ before }) => located(before, before.tests)),
    edits.flatMap(({ after }) => located(after, after.tests)),
  ];
  const bodyOf = ({ source, afterName, end }: Located): string => source.shape.slice(afterName, end).replace(/\s/g, '');
  const lost = new Set(
    without(
      olds.map(({ name }) => name),
      news.map(({ name }) => name),
    ),
  );
  const fresh = edits
    .flatMap(({ before, after }) => located(after, testsOnlyIn(after, before)))
    .filter(({ isSkipped }) => !isSkipped);
  const written = edits.flatMap(({ before, after }) => without(after.code.split('\n'), before.code.split('\n')));
  const gained = new Set(
    wordsIn(
      [...fresh.map(({ source, start, end }) => source.code.slice(start, end)), ...written, addedData].join('\n'),
    ),
  );
  const nearby = new Set(edits.flatMap(({ after }) => wordsIn(after.shape)));
  const isStillThere = (test: Located): boolean =>
    news.some(
      (each) => each.name === test.name && each.source.path === test.source.path && bodyOf(each) === bodyOf(test),
    );
  return olds
    .filter((test) => lost.has(test.name) && !test.isSkipped && !isStillThere(test))
    .map((test) => ({ test, livesOn: isMostlyIn(marksOf(test), gained) && isMostlyIn(callsIn(test), nearby) }));
}

const linesAddedTo = (files: readonly ChangedFile[]): string[] =>
  files.flatMap(({ earlierText, presentText }) => without(presentText.split('\n'), earlierText.split('\n')));

/** A deleted file in which no single test can be told apart counts as one. */
function deletedScripts({ files, edits }: Losses): string[] {
  const gained = new Set(wordsIn(linesAddedTo(files.filter(({ path }) => TEST_SCRIPT.test(path))).join('\n')));
  return files.flatMap(({ path, after, earlierText }) => {
    if (after || !TEST_SCRIPT.test(path) || edits.some((edit) => edit.path === path && edit.before.tests.length))
      return [];
    return isMostlyIn([...new Set(wordsIn(earlierText))], gained) ? [] : path;
  });
}

function sentence(names: readonly string[], where: string, [one, many]: [string, string]): string {
  const quoted = listOf(
    [...new Set(names)].map((name) => `"${oneLine(name, 80)}"`),
    TESTS_NAMED,
  );
  return names.length === 1
    ? `The test ${quoted}${where} ${one}.`
    : `${plural(names.length, 'test')}${where} ${many}: ${quoted}.`;
}

export interface Losses {
  /** The edits of all files that hold tests. */
  edits: readonly Edit[];
  /** The changed files that are named as tests, in any language or none. */
  files: readonly ChangedFile[];
  /** Whether the user has been asked about a file's tests already, or has given leave to change them. */
  isSettled(path: string): boolean;
  near(path: string): string;
  /** For each check: its results on the work, and in each trial that had the earlier tests or the earlier code. */
  results: { now: TestCase[]; earlier: TestCase[][] }[];
}

/** A sentence for each file that has lost tests, and one for those that only the runner misses. */
export function testsGone(losses: Losses): string[] {
  const { edits, results } = losses;
  const missing = missingIn(edits, linesAddedTo(losses.files.filter(({ path }) => DATA.test(path))).join('\n'));
  const ran = new Set(
    edits.flatMap(({ before }) => before.tests.flatMap(({ name, isSkipped }) => (isSkipped ? [] : name))),
  );
  const wasSkipped = new Set(
    edits.flatMap(({ before }) => before.tests.flatMap(({ name, isSkipped }) => (isSkipped ? name : []))),
  );
  const skipped = edits
    .flatMap(({ after }) => located(after, after.tests))
    .filter(({ name, isSkipped }) => isSkipped && ran.has(name) && !wasSkipped.has(name));
  const gone = missing.flatMap(({ test, livesOn }) => (livesOn ? [] : test));

  const byFile = (tests: readonly Located[], verbs: [string, string]): string[] =>
    [...new Set(tests.map(({ source }) => source))].flatMap((source) => {
      const own = tests.filter((test) => test.source === source);
      const place = ` at ${losses.near(source.path)}:${source.lineAt(own[0]?.afterName ?? 0)}`;
      return losses.isSettled(source.path)
        ? []
        : sentence(
            own.map(({ name }) => name),
            place,
            verbs,
          );
    });

  const explained = new Set([...missing.map(({ test }) => test), ...skipped].map(({ name }) => name));
  const isExplained = (name: string): boolean => explained.has(name) || explained.has(declaredName(name));
  const unrun = results.flatMap(({ now, earlier }) =>
    earlier.map((then) => {
      if (!arePassesNamed(now)) return [];
      const [before, passing] = [namesOf(then, 'passed', 'failed'), namesOf(now, 'passed', 'failed')];
      const ranNow = new Set(passing);
      const lost = before.filter((name) => !ranNow.has(name) && !isExplained(name));
      const skippedNow = new Set(namesOf(now, 'skipped'));
      // Names that are made from values change with them, so only a loss in number counts.
      const isNetLoss = lost.length > without(passing, before).length;
      return isNetLoss ? lost : lost.filter((name) => skippedNow.has(name));
    }),
  );
  const [unseen] = unrun.filter((names) => names.length);
  return [
    ...byFile(gone, ['was deleted', 'were deleted']),
    ...deletedScripts(losses).flatMap((path) =>
      losses.isSettled(path) ? [] : `The test ${losses.near(path)} was deleted.`,
    ),
    ...byFile(skipped, ['is now skipped', 'are now skipped']),
    ...(unseen ? [sentence(unseen, '', ['no longer runs', 'no longer run'])] : []),
  ];
}
