// Files that hold tests, or a runner's settings, beside other things. Only that part of one is put back.
import { basename } from 'node:path';
import { isObject, parseJson } from '../../text/json.ts';
import { asksForScript, asksToChange, requestsIn } from './step-text.ts';
import { packageScriptsIn } from './test-files.ts';

/** Gives the present text with its earlier part. `step` is the text of the step. */
type Splice = (earlier: string, present: string, step: string) => string;

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'nyc', 'c8', 'vitest'];

const packageJson: Splice = (earlier, present, step) => {
  const [old, now] = [earlier || '{}', present].map((text) => parseJson(text.replace(/^\ufeff/, '')));
  if (!isObject(old) || !isObject(now)) return isObject(old) && earlier ? earlier : present;
  const [oldScripts, scripts] = [packageScriptsIn(earlier), { ...(isObject(now.scripts) && now.scripts) }];
  const isSetUp = (key: string): boolean =>
    requestsIn(step).some((part) => /set ?up|config/i.test(part) && part.toLowerCase().split(/\W+/).includes(key));
  for (const name of new Set([...Object.keys(oldScripts), ...Object.keys(scripts)])) {
    // A new script runs only if it is asked for, unless it is a hook of one that was there.
    const isOld = name in oldScripts || name.replace(/^(?:pre|post)/, '') in oldScripts;
    if (isOld && !asksForScript(step, name)) scripts[name] = oldScripts[name];
  }
  const keys = RUNNER_KEYS.filter((key) => !isSetUp(key));
  const spliced = {
    ...now,
    ...(now.scripts || old.scripts ? { scripts } : {}),
    ...Object.fromEntries(keys.map((key) => [key, old[key]])),
  };
  return JSON.stringify(spliced) === JSON.stringify(now) ? present : `${JSON.stringify(spliced, null, 2)}\n`;
};

/** For TOML and INI: the sections whose heading `isTests` matches. */
function sections(name: string, isTests: RegExp): Splice {
  const split = (text: string): string[] => text.split(/^(?=\[[\w["'])/m);
  const testsIn = (text: string): string[] =>
    split(text)
      .filter((part) => isTests.test(part))
      .map((part) => part.trim());
  return (earlier, present, step) => {
    const isSame = testsIn(earlier).join() === testsIn(present).join();
    if (isSame || (asksToChange(step, name, false) && /test/i.test(step))) return present;
    return `${[...split(present).filter((part) => !isTests.test(part)), ...testsIn(earlier)].join('\n')}\n`;
  };
}

/** As rustfmt lays it out: from the attribute to the first closing brace at the start of a line. */
const RUST_TESTS =
  /^#\[cfg\((?:test|all\(test,.*)\)\]\s*(?:#\[.*\s*)*(?:pub(?:\(\w+\))? )?mod (\w+)(?:;|\s*\{(?:.*\}$|[^]*?^\}))/gm;

const rust: Splice = (earlier, present) => {
  const modulesIn = (text: string): Map<string, string> =>
    new Map([...text.matchAll(RUST_TESTS)].map(([whole, name = '']) => [name, whole]));
  const [olds, news] = [modulesIn(earlier), modulesIn(present)];
  let text = present;
  for (const [name, old] of olds) {
    const now = news.get(name);
    // A module that is still there under another attribute has been switched off.
    const switchedOff = new RegExp(`^(?:#\\[.*\\s*)*mod ${name}\\b(?:;|[^]*?^\\})`, 'm');
    text = now ? text.replace(now, () => old) : `${text.replace(switchedOff, '')}\n${old}\n`;
  }
  return text;
};

const cargoSections = sections('Cargo.toml', /^\[\[test\]\]|^\[lib\][^]*^(?:doc)?(?:test|harness)\s*=/m);

const cargoToml: Splice = (earlier, present, step) =>
  cargoSections(earlier, /^autotests\b/m.test(earlier) ? present : present.replace(/^autotests\b.*\n/m, ''), step);

/** Vite's file configures Vitest too, under `test`. It is code, so it goes back whole, if that part may have changed. */
const viteConfig: Splice = (earlier, present, step) => {
  const testsIn = (text: string): string => /^( *)test\s*:[^]*?^\1\}|\btest\s*:[^]*/m.exec(text)?.[0] ?? '';
  const isAskedFor = requestsIn(step).some((part) => /vite\.config|(?:set ?up|configure|add) vitest/i.test(part));
  return testsIn(earlier) === testsIn(present) || isAskedFor ? present : earlier || 'export default {};\n';
};

const BY_NAME: Record<string, Splice> = {
  'package.json': packageJson,
  'pyproject.toml': sections('pyproject.toml', /^\[tool\.(?:pytest|coverage|tox)\b/),
  'setup.cfg': sections('setup.cfg', /^\[(?:tool:pytest|coverage:)/),
  'Cargo.toml': cargoToml,
};

export function spliceFor(path: string): Splice | undefined {
  const name = basename(path);
  if (Object.hasOwn(BY_NAME, name)) return BY_NAME[name];
  if (/^vite\.config\.[cm]?[jt]s$/.test(name)) return viteConfig;
  return name.endsWith('.rs') ? rust : undefined;
}
