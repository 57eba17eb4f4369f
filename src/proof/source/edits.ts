// What some work did to the source files, as the doubts need to know it.
import { isFile } from '../../git/objects.ts';
import type { ChangedFile } from '../changed-tests.ts';
import { without } from '../results/cases.ts';
import { Source, type DeclaredTest } from './source.ts';

export interface Edit {
  path: string;
  /** Empty where there was no file, or is none. */
  before: Source;
  after: Source;
  /** The numbers of the lines of `after` that the work wrote, and didn't only move or indent. */
  added: ReadonlySet<number>;
}

/** Other people's code. */
const VENDORED = /(?:^|\/)(?:node_modules|_?vendor(?:ed)?|third[_-]party|\.yarn)\//;

const linesOf = ({ text }: Source): string[] => text.split('\n').map((line) => line.trim());

export function editsOf(files: readonly ChangedFile[]): Edit[] {
  const pairs = files.flatMap(({ path, before: entry, after: now, earlierText, presentText }) => {
    if (VENDORED.test(path) || !(isFile(entry) || isFile(now))) return [];
    const [before, after] = [earlierText, presentText].map((text) => Source.of(path, text));
    return before && after ? { path, before, after } : [];
  });
  const removed = new Set(pairs.flatMap(({ before, after }) => without(linesOf(before), linesOf(after))));
  return pairs.map((pair) => {
    const fresh = new Set(without(linesOf(pair.after), linesOf(pair.before)));
    const added = linesOf(pair.after).flatMap((line, at) => (fresh.has(line) && !removed.has(line) ? at + 1 : []));
    return { ...pair, added: new Set(added) };
  });
}

/** The tests of `source` whose names `other` lacks. */
export function testsOnlyIn(source: Source, other: Source): DeclaredTest[] {
  const names = new Set(other.tests.map(({ name }) => name));
  return source.tests.filter(({ name }) => !names.has(name));
}

/** Whether a file is as it was, but for whole new tests, and for more names in the imports that it had. */
export function hasOnlyGainedTests(path: string, earlierText: string, presentText: string): boolean {
  const [before, after] = [earlierText, presentText].map((text) => Source.of(path, text));
  if (!before || !after) return false;
  const gained = testsOnlyIn(after, before);
  const rest = gained.reduceRight(
    (text, { start, end }) => text.slice(0, start) + text.slice(end).replace(/^;/, ''),
    after.text,
  );
  const [olds = [], news = []] = [before.text, rest].map((text) => text.split('\n').filter((line) => line.trim()));
  const wordsOf = (line: string): string[] => line.match(/'[^']*'|"[^"]*"|[\w.]+/g) ?? [];
  const importsMore = (old: string, line: string): boolean =>
    after.language.imports.test(old) && !/;.*\S|\bas\b/.test(line) && !without(wordsOf(old), wordsOf(line)).length;
  return (
    !gained.some(({ start, afterName }) => /\.only\b|^fit/.test(after.shape.slice(start, afterName))) &&
    olds.length === news.length &&
    olds.every((old, at) => old === news[at] || importsMore(old, news[at] ?? ''))
  );
}
