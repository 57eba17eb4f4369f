// Which files count as tests, going by their names and by the check.
import { basename, join, normalize } from 'node:path';
import picomatch from 'picomatch';
import { analyseCommand } from '../../policy/analysis.ts';
import { operandsOf, programOf, type Word } from '../../policy/word.ts';
import { isObject, parseJson } from '../../text/json.ts';

const USUAL_TESTS = [
  '**/{test,tests,Tests,__tests__,spec,specs,e2e,testdata,test-data,test_data,__snapshots__,__mocks__,__fixtures__}/**',
  '**/*[._-]{test,tests,spec}.*',
  '**/{test,tests}.*',
  '**/test[_-]*.*',
  '**/*{Test,Tests,Spec,IT}.{java,kt,scala,groovy,cs,php,swift}',
  '**/*.{snap,ambr,golden,bats,feature,t}',
];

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

function scriptsRunBy(words: Word[]): string[] {
  const [name, ...args] = words;
  if (!name) return [];
  if (LAUNCHERS.includes(name.text)) return scriptsRunBy(args);
  if (!INTERPRETERS.test(programOf(words))) return name.text.includes('/') ? [name.text] : [];
  if (args.some(({ text }) => /^(?:-[cemp]|--eval)$/.test(text))) return [];
  const preloaded = args.filter((_arg, index) => TAKES_VALUE.includes(args[index - 1]?.text ?? ''));
  const operands = operandsOf(args).filter((arg) => !preloaded.includes(arg) && !LAUNCHERS.includes(arg.text));
  const isRunner = args.some(({ text }) => text === '--test');
  return [...preloaded, ...operands.slice(0, isRunner ? undefined : 1)].map(({ text }) => text);
}

export function packageScriptsIn(manifest: string): Record<string, unknown> {
  const parsed = parseJson(manifest.replace(/^\ufeff/, ''));
  const scripts = isObject(parsed) && isObject(parsed.scripts) ? parsed.scripts : {};
  // What `npm init` writes only says that there is no script yet.
  return Object.fromEntries(Object.entries(scripts).filter(([, text]) => !String(text).includes('no test specified')));
}

/** The paths that a command executes, also through the `scripts` of package.json. */
export function executedBy(command: string, scripts: Record<string, unknown>, seen = new Set<string>()): string[] {
  let folder = '.';
  return analyseCommand(command).parts.flatMap(({ words }) => {
    const operands = operandsOf(words.slice(1)).map(({ text }) => text);
    if (programOf(words) === 'cd') folder = join(folder, operands[0] ?? '');
    const name = PACKAGE_MANAGERS.includes(programOf(words)) ? operands.find((word) => word in scripts) : undefined;
    if (name === undefined)
      return scriptsRunBy(words).map((path) => (path.startsWith('/') ? normalize(path) : join(folder, path)));
    if (seen.has(name)) return [];
    seen.add(name);
    return ['pre', '', 'post'].flatMap((when) => {
      const script = scripts[when + name];
      return typeof script === 'string' ? executedBy(script, scripts, seen) : [];
    });
  });
}
