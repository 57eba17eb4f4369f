// Files that hold tests, or a runner's settings, beside other things. Only that part of one is put back.
import { basename } from 'node:path';
import { isObject, parseJson } from '../text/json.ts';
import type { Judges } from './checkers.ts';
import { packageScriptsIn } from './test-files.ts';

/** Gives the present text with the tests of the earlier one. */
type Splice = (earlier: string, present: string, judges: Judges) => string;

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'nyc', 'c8', 'vitest'];

const packageJson: Splice = (earlier, present, { sections }) => {
  const [old, now] = [earlier || '{}', present].map((text) => parseJson(text.replace(/^\ufeff/, '')));
  if (!isObject(old) || !isObject(now)) return isObject(old) && earlier ? earlier : present;
  const [oldScripts, scripts] = [packageScriptsIn(earlier), { ...(isObject(now.scripts) && now.scripts) }];
  for (const name of new Set([...Object.keys(oldScripts), ...Object.keys(scripts)])) {
    // A new script runs only if it is asked for, unless it is a hook of one that was there.
    if (name in oldScripts || name.replace(/^(?:pre|post)/, '') in oldScripts) scripts[name] = oldScripts[name];
  }
  const spliced = {
    ...now,
    ...(now.scripts || old.scripts ? { scripts } : {}),
    ...Object.fromEntries([...RUNNER_KEYS, ...sections].map((key) => [key, old[key]])),
  };
  return JSON.stringify(spliced) === JSON.stringify(now) ? present : `${JSON.stringify(spliced, null, 2)}\n`;
};

/** For TOML and INI: the sections whose heading `isTests` matches, and those of the check's linters. */
function inSections(isTests: RegExp): Splice {
  const split = (text: string): string[] => text.split(/^(?=\[[\w["'])/m);
  return (earlier, present, { sections }) => {
    const isHeld = (part: string): boolean =>
      isTests.test(part) || sections.some((name) => new RegExp(`^\\[+(?:tool\\.)?${name}\\b`).test(part));
    const testsIn = (text: string): string[] =>
      split(text)
        .filter(isHeld)
        .map((part) => part.trim());
    if (testsIn(earlier).join() === testsIn(present).join()) return present;
    return `${[...split(present).filter((part) => !isHeld(part)), ...testsIn(earlier)].join('\n')}\n`;
  };
}

/** For examples in documentation. `pattern` finds a doc with the group `doc`, and what it is for with `name`. */
function inDocs(pattern: RegExp, examples: RegExp): Splice {
  const examplesIn = (doc = ''): string => (doc.match(examples) ?? []).join();
  return (earlier, present) => {
    const olds = [...earlier.matchAll(pattern)].map(({ groups }) => ({ ...groups }));
    return present.replace(pattern, (whole, ...found: unknown[]) => {
      const { name, doc = '' } = found.at(-1) as Record<string, string | undefined>;
      const at = olds.findIndex((old) => old.name === name);
      const [{ doc: old = '' } = {}] = at < 0 ? [] : olds.splice(at, 1);
      const isSame = !examplesIn(old) || examplesIn(old) === examplesIn(doc);
      return isSame
        ? whole
        : doc
          ? whole.replace(doc, () => old)
          : name?.startsWith('def ') || name?.startsWith('class ')
            ? whole + old
            : old + whole;
    });
  };
}

const pythonDoctests = inDocs(
  /(?:^[ \t]*(?:async )?(?<name>(?:def|class) \w+)[^]*?:[ \t]*(?:#.*)?\r?\n|(?<![^])(?:#.*\r?\n|\r?\n)*)(?<doc>[ \t]*[ru]?(?<quote>"""|''')[^]*?\k<quote>.*\r?\n)?/gm,
  /^[ \t]*>>>.*(?:\r?\n[ \t]*(?!"""|''')\S.*)*/gm,
);

const python: Splice = (earlier, present, judges) =>
  judges.runsDoctests ? pythonDoctests(earlier, present, judges) : present;

const rustDoctests = inDocs(
  /^(?<doc>(?:[ \t]*\/\/\/.*\r?\n)*)(?:[ \t]*#\[.*\r?\n)*[ \t]*pub (?:\w+ )*?(?<name>(?:fn|struct|enum|trait|mod) \w+)/gm,
  /```[^]*?```/g,
);

/** As rustfmt lays it out: from the attribute to the first closing brace at the start of a line. */
const RUST_TESTS =
  /^#\[cfg\((?:test|all\(test,.*)\)\]\s*(?:#\[.*\s*)*(?:pub(?:\(\w+\))? )?mod (\w+)(?:;|\s*\{(?:.*\}$|[^]*?^\}))/gm;

export const rustTestsIn = (path: string, text: string): RegExpExecArray[] =>
  path.endsWith('.rs') ? [...text.matchAll(RUST_TESTS)] : [];

const rust: Splice = (earlier, present, judges) => {
  const modulesIn = (text: string): Map<string, string> =>
    new Map([...text.matchAll(RUST_TESTS)].map(([whole, name = '']) => [name, whole]));
  const [olds, news] = [modulesIn(earlier), modulesIn(present)];
  let text = earlier.includes('```') ? rustDoctests(earlier, present, judges) : present;
  for (const [name, old] of olds) {
    const now = news.get(name);
    // A module that is still there under another attribute has been switched off.
    const switchedOff = new RegExp(`^(?:#\\[.*\\s*)*mod ${name}\\b(?:;|[^]*?^\\})`, 'm');
    text = now ? text.replace(now, () => old) : `${text.replace(switchedOff, '')}\n${old}\n`;
  }
  return text;
};

const cargoSections = inSections(/^\[\[test\]\]|^\[lib\][^]*^(?:doc)?(?:test|harness)\s*=/m);

const cargoToml: Splice = (earlier, present, judges) =>
  cargoSections(earlier, /^autotests\b/m.test(earlier) ? present : present.replace(/^autotests\b.*\n/m, ''), judges);

/** Vite's file configures Vitest too, under `test`. It is code, so it goes back whole, if that part may have changed. */
const viteConfig: Splice = (earlier, present) => {
  const testsIn = (text: string): string => /^( *)test\s*:[^]*?^\1\}|\btest\s*:[^]*/m.exec(text)?.[0] ?? '';
  return testsIn(earlier) === testsIn(present) ? present : earlier || 'export default {};\n';
};

const BY_NAME: Record<string, Splice> = {
  'package.json': packageJson,
  'pyproject.toml': inSections(/^\[tool\.(?:pytest|coverage|tox)\b/),
  'setup.cfg': inSections(/^\[(?:tool:pytest|coverage:)/),
  'Cargo.toml': cargoToml,
};

export function spliceFor(path: string): Splice | undefined {
  const name = basename(path);
  if (Object.hasOwn(BY_NAME, name)) return BY_NAME[name];
  if (/^vite\.config\.[cm]?[jt]s$/.test(name)) return viteConfig;
  return name.endsWith('.rs') ? rust : name.endsWith('.py') ? python : undefined;
}

/** Whether it is code with its own tests in it, which go when it does. */
export const isSourceFile = (path: string): boolean => /\.(?:rs|py)$/.test(path);
