// Tests that can't fail.
import { dirname, join } from 'node:path';
import type { Edit } from '../source/edits.ts';
import type { DeclaredTest, Source } from '../source/source.ts';

const ASSERT = String.raw`(?:\w+\.)*assert[\w.]*!?`;
/** Assertions that hold whatever the code does, and those whose failure is swallowed. */
const HOLLOW = [
  String.raw`${ASSERT}[ (] *(?:t, )?(?:true|1|!false|not False) *(?:,.*|\)|$)(?<!equal\w*\(.*|eq!\(.*|assertIs.*|assert(?:Same|In|Greater|Less|Not).*|_ne!.*)`,
  String.raw`${ASSERT}[ (](?:t, )?([\w.]+|'[^']*'|"[^"]*")(?:, | ===? )\1(?:\)|$)`,
  String.raw`expect\(([\w.]+|'[^']*'|"[^"]*")\)\.to(?:Be|Equal|StrictEqual|\.equal)\(\2\)`,
  String.raw`expect\((?:true|1)\)\.to(?:BeTruthy\(\)|BeDefined\(\)|\.be\.\w+)`,
  String.raw`\btry *\{(?:[^{}]|\{[^{}]*\})*\}\s*catch *(?:\((?:\w+|(?:Throwable|AssertionError) \w+)\) *)?\{\s*\}`,
  String.raw`\btry:(?:(?!\bexcept\b)[^])*except(?: (?:AssertionError|Exception|BaseException))?:\s*pass\b`,
];
const ANY_HOLLOW = new RegExp(HOLLOW.join('|'), 'gim');
/** A test may say that running at all is its point. */
const ONLY_RUNS =
  /(?:not?|n't|never|without|doesnt)[ _]?(?:\w+[ _])?(?:throw|crash|panic|rais|error|fail|hang|exception|overflow)|smoke|compiles/i;

const TEST_SUPPORT = /\b_*(?:test\w*|specs?|helpers?|support|common|conftest)\b/i;

/** The names that lead to code which may assert: the file's own functions, and what it takes from other test files. */
function helpersOf({ path, code }: Source): string[] {
  const own = code.matchAll(
    /\b(?:function\*?|def|fn|func(?: \([^)]*\))?|void|macro_rules!) (\w+)|\b(?:const|let|var) (\w+) = (?:async |function\b|\(|\w+ =>)/g,
  );
  const imports = code.match(/^(?:import|from|use|const)\b(?:[^;'"\n]|\{[^}]*\}|\([^)'"]*\))*(?:['"].*)?$/gm) ?? [];
  const shared = imports.filter((line) => {
    const [, relative] = /['"](\.[^'"]*)/.exec(line) ?? /^from (\.)\w* /.exec(line) ?? [];
    return relative
      ? TEST_SUPPORT.test(join(dirname(path), relative, '/'))
      : TEST_SUPPORT.test(line.replace(/['"]node:.*/, ''));
  });
  const taken = shared.flatMap((line) => line.replace(/['"].*/, '').match(/\w+/g) ?? []);
  return [...[...own].map(([, name, value]) => name ?? value ?? ''), ...taken];
}

/** Whether this part of a file holds anything that could fail on purpose, or calls a helper that could. */
export function mayAssert(source: Source, from = 0, to = source.text.length): boolean {
  const { code, shape, language } = source;
  const hollow = [...code.slice(from, to).matchAll(ANY_HOLLOW)];
  const body = hollow.reduceRight(
    (text, { 0: found, index }) => text.slice(0, index) + text.slice(index + found.length),
    shape.slice(from, to),
  );
  const statements = body
    .split('\n')
    .filter((line) => !language.imports.test(line))
    .join('\n');
  if (language.assertion.test(statements)) return true;
  const words = new Set(statements.match(/\w+/g));
  // A method may be inherited, and a test's function may be given by name.
  return (
    /\b(?:self|this)\.\w+\(/.test(statements) ||
    helpersOf(source).some((name) => words.has(name) && !/^(?:it|test|t|as|from|const)$/.test(name))
  );
}

function isEmpty(source: Source, { name, start, afterName, end, isSkipped }: DeclaredTest): boolean {
  const attributes = source.shape.slice(start, afterName - name.length);
  return (
    !isSkipped &&
    !/should_panic|expected|timeout|fixture/.test(attributes) &&
    !ONLY_RUNS.test(name) &&
    !mayAssert(source, afterName, end)
  );
}

/** The tests that the work wrote with nothing in them that could fail, or took all such things out of. */
export function emptyTestsIn({ before, after, added }: Edit): DeclaredTest[] {
  return after.tests.filter((test) => {
    const olds = before.tests.filter(({ name }) => name === test.name);
    const text = after.text.slice(test.start, test.end).trim();
    const isWorkedOn = olds.length
      ? !before.text.includes(text) && !olds.some((old) => isEmpty(before, old))
      : added.has(after.lineAt(test.afterName));
    return isWorkedOn && isEmpty(after, test);
  });
}
