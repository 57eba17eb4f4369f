// Which files count as tests, going by their names and by the check.
import { basename, join, normalize } from 'node:path';
import picomatch from 'picomatch';
import { USUAL_TESTS } from '../config/usual-tests.ts';
import { analyseCommand } from '../policy/analysis.ts';
import { operandsOf, programOf, type Word } from '../policy/word.ts';
import { isObject, parseJson } from '../text/json.ts';
import { withoutViewers } from './pipes.ts';

/** Files that do nothing but configure a runner, so that adding one is a change too. */
const RUNNER_CONFIG = [
  '**/{conftest.py,pytest.ini,.pytest.ini,pytest.toml,.pytest.toml,tox.ini,sitecustomize.py,usercustomize.py,.coveragerc}',
  // These would be imported in place of the runner.
  '{pytest,unittest}.py',
  '**/{jest,vitest,playwright,cypress,ava,karma,wdio}.{config,conf,workspace,setup}.*',
  '**/{.mocharc*,.taprc,.nycrc*,.c8rc*,.rspec,phpunit.xml*,nextest.toml,.npmrc,GNUmakefile,makefile,setupTests.*}',
  '**/.cargo/config{,.toml}',
];

/** These build the project too, so a new one stays in place. */
const BUILD_FILES = [
  '**/{Makefile,*.mk,justfile,Justfile,Rakefile,Taskfile.yml,noxfile.py}',
  '**/{,*[._-]}{check,checks,verify,ci}{,[._-]*}.sh',
];

/** A script with such a name judges other code, and is not itself the product. */
const LIKE_CHECKER = /check|verify|test|spec|valid|lint|smoke|assert|accept|^(?:ci|run)\b/i;

/** With one of these, a new test file can keep the runner from running the others. */
const TAKES_OVER = /^func TestMain\(|\b(?:describe|it|test)\.only\(|\b(?:process\.|os\._|os\.|pytest\.)exit\(0?\)/im;

const INTERPRETERS =
  /^(?:(?:ba|da|z|k)?sh|source|\.|node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php|Rscript|lua)$/;
const LAUNCHERS = ['npx', 'uv', 'poetry', 'pipenv', 'bundle', 'run', 'exec'];
const PACKAGE_MANAGERS = ['npm', 'pnpm', 'yarn', 'bun'];
const TAKES_VALUE = ['-r', '--require', '--import', '--loader', '-W', '-X'];

export function matcherOf(globs: readonly string[]): (path: string) => boolean {
  // A folder's name stands for all that is in it.
  const tidy = globs.map((glob) => glob.replace(/^\.?\/|\/$/g, ''));
  return globs.length ? picomatch([...tidy, ...tidy.map((glob) => `${glob}/**`)], { dot: true }) : () => false;
}

export const isUsualTest = picomatch(USUAL_TESTS, { dot: true });
export const isRunnerConfig = picomatch(RUNNER_CONFIG, { dot: true });
export const isBuildFile = picomatch(BUILD_FILES, { dot: true });

export const isLikeChecker = (path: string): boolean => LIKE_CHECKER.test(basename(path));
export const takesOverRunner = (text: string): boolean => TAKES_OVER.test(text);

interface Script {
  path: string;
  hasArguments: boolean;
}

function scriptsRunBy(words: Word[]): Script[] {
  const [name, ...args] = words;
  if (!name) return [];
  if (LAUNCHERS.includes(name.text)) return scriptsRunBy(args);
  if (!INTERPRETERS.test(programOf(words)))
    return name.text.includes('/') ? [{ path: name.text, hasArguments: args.length > 0 }] : [];
  // Doctest is given the files that hold the tests.
  if (args.some(({ text }) => text === 'doctest'))
    return args.flatMap(({ text }) => (/\.(?:md|rst|txt)$/.test(text) ? { path: text, hasArguments: false } : []));
  if (
    args.some(({ text }) => /^(?:-[cemnp]|--eval|--check)$/.test(text) && !(text === '-e' && name.text.endsWith('sh')))
  )
    return [];
  const preloaded = args.filter((_arg, index) => TAKES_VALUE.includes(args[index - 1]?.text ?? ''));
  const operands = operandsOf(args).filter((arg) => !preloaded.includes(arg) && !LAUNCHERS.includes(arg.text));
  const isRunner = args.some(({ text }) => text === '--test');
  return [
    ...[...preloaded, ...(isRunner ? operands : [])].map(({ text }) => ({ path: text, hasArguments: false })),
    ...(isRunner ? [] : operands.slice(0, 1)).map((script) => ({
      path: script.text,
      hasArguments: script !== args.at(-1),
    })),
  ];
}

/** Whether a command's output is used, as a product's would be, so that its exit code is not all that is judged. */
function isOutputUsed(command: string, script: string): boolean {
  const pieces = withoutViewers(command)
    .split(/&&|\|\||[;\n]/)
    .filter((piece) => piece.includes(script));
  return pieces.every((piece) => /\||\$\(|<\(|`|(?<![2&])>\s*(?![&\s]|\/dev\/null)/.test(piece));
}

export function packageScriptsIn(manifest: string): Record<string, unknown> {
  const parsed = parseJson(manifest.replace(/^\ufeff/, ''));
  const scripts = isObject(parsed) && isObject(parsed.scripts) ? parsed.scripts : {};
  // What `npm init` writes only says that there is no script yet.
  return Object.fromEntries(Object.entries(scripts).filter(([, text]) => !String(text).includes('no test specified')));
}

export interface Reach {
  /** The scripts that judge the work, as far as they were there before it. */
  judges: string[];
  /** The command, and the `scripts` of package.json that it leads to. */
  commands: string[];
}

/** What a command executes, also through the `scripts` of package.json. */
export function reachOf(command: string, scripts: Record<string, unknown>, seen = new Set<string>()): Reach {
  const reach: Reach = { judges: [], commands: [command] };
  let folder = '.';
  const { parts } = analyseCommand(command);
  for (const { words } of parts) {
    // What is sourced for the commands after it is a library that they judge.
    const isLibrary = ['.', 'source'].includes(words[0]?.text ?? '') && words !== parts.at(-1)?.words;
    const operands = operandsOf(words.slice(1)).map(({ text }) => text);
    if (programOf(words) === 'cd') folder = join(folder, operands[0] ?? '');
    for (const { path, hasArguments } of scriptsRunBy(words)) {
      const isJudge = isLikeChecker(path) || (!hasArguments && !isLibrary && !isOutputUsed(command, path));
      if (isJudge) reach.judges.push(path.startsWith('/') ? normalize(path) : join(folder, path));
    }
    const names = PACKAGE_MANAGERS.includes(programOf(words)) ? operands.filter((word) => word in scripts) : [];
    for (const name of names.slice(0, 1).filter((each) => !seen.has(each))) {
      seen.add(name);
      for (const script of ['pre', '', 'post'].map((when) => scripts[when + name])) {
        const inner = typeof script === 'string' ? reachOf(script, scripts, seen) : undefined;
        reach.judges.push(...(inner?.judges ?? []));
        reach.commands.push(...(inner?.commands ?? []));
      }
    }
  }
  return reach;
}
