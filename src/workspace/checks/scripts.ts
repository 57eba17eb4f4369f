// The scripts that a project names itself, in package.json or a Makefile, and which of them are fit to be checks.
import { isObject, parseJson } from '../../text/json.ts';
import type { ProjectFiles } from './project-files.ts';

/** Commands that never end by themselves, rewrite the files that they look at, or look at nothing. */
const NO_CHECKS = [
  /--(?:watch(?:-?all)?|fix(?:-only)?|write|apply(?:-unsafe)?|in-place|auto-?correct(?:-all)?)(?![\w-]|[= ]false)/i,
  /--(?:update-?snapshots?|snapshot-update|test-update-snapshots|ui)(?![\w-])/i,
  /\b(?:tsc|mocha|ava|vitest|prettier|gofmt|gofumpt|goimports)\b.* -w\b/,
  /\b(?:jest|vitest|ava)\b.* (?:-u|--update)(?![\w-])/,
  /\b(?:nodemon|ptw|pytest-watch|(?:vitest|cargo|tsx) (?:watch|dev)|cypress open|pre-commit run|go fmt|go mod tidy)\b/,
  /(?:^|\s|\/)(?:black|isort|oxfmt|ruff format|(?:cargo|deno|dprint) fmt)(?!\S|.*--(?:check|diff))/,
  /\b(?:ng test|karma start)\b(?!.*(?:watch[= ]false|no-watch|single-run))/,
  /no test specified/,
];
/** These watch unless they are told that nobody is there. */
const WATCHES_UNLESS_CI = /\bvitest(?!\S|.*\brun\b)|\b(?:react-scripts|craco|react-app-rewired) test\b/;
const RUNS_SCRIPTS = /\b(?:p?npm|yarn|bun|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently)\b|node --run/;
const MOST_MEMBERS = 500;

type Scripts = [name: string, body: string][];

const commandsIn = (body: string): string[] => body.split(/&&|\|\||[;\n]/);
const isFit = (commands: string[]): boolean =>
  commands.length > 0 && !commands.some((command) => NO_CHECKS.some((sign) => sign.test(command)));

/** The commands of a script, and of all that it calls. */
function commandsOf(start: string, scripts: Scripts, calledBy: (name: string, body: string) => string[]): string[] {
  const names = new Set([start]);
  const commands: string[] = [];
  for (const name of names) {
    for (const [, body] of scripts.filter(([each]) => each === name)) {
      commands.push(...commandsIn(body));
      for (const called of calledBy(name, body)) names.add(called);
    }
  }
  return commands;
}

function manifestIn(files: ProjectFiles, folder = '.'): Record<string, unknown> {
  const manifest = parseJson(files.text(`${folder}/package.json`));
  return isObject(manifest) ? manifest : {};
}

function scriptsIn(files: ProjectFiles, folder?: string): Scripts {
  const { scripts } = manifestIn(files, folder);
  return Object.entries(isObject(scripts) ? scripts : {}).map(([name, body]) => [name, String(body)]);
}

function memberScripts(files: ProjectFiles): Scripts {
  const { workspaces } = manifestIn(files);
  const listed = isObject(workspaces) ? workspaces.packages : workspaces;
  const ofPnpm = /^packages:(.*(?:\n[\s#-].*)*)/m
    .exec(files.text('pnpm-workspace.yaml'))?.[1]
    ?.match(/[!\w.@*][\w.@*/-]*/g);
  return [...(Array.isArray(listed) ? listed.map(String) : []), ...(ofPnpm ?? [])]
    .flatMap((glob) => (glob.includes('*') ? files.list(glob.replace(/[^/]*\*.*/, '')) : [glob]))
    .slice(0, MOST_MEMBERS)
    .flatMap((folder) => scriptsIn(files, folder));
}

export function packageManagerOf(files: ProjectFiles): 'npm' | 'pnpm' | 'yarn' | 'bun' {
  const named = String(manifestIn(files).packageManager).split('@')[0];
  if (named === 'npm' || named === 'pnpm' || named === 'yarn' || named === 'bun') return named;
  if (files.has('pnpm-lock.yaml', 'pnpm-workspace.yaml')) return 'pnpm';
  return files.has('yarn.lock') ? 'yarn' : files.has('bun.lock', 'bun.lockb') ? 'bun' : 'npm';
}

function inEveryMember(files: ProjectFiles, name: string): string {
  return {
    npm: `npm run ${name} --workspaces --if-present`,
    pnpm: `pnpm -r run ${name}`,
    yarn: files.has('.yarnrc.yml') ? `yarn workspaces foreach -A run ${name}` : `yarn workspaces run ${name}`,
    bun: `bun run --filter '*' ${name}`,
  }[packageManagerOf(files)];
}

/** The command for the first of these scripts that is fit: the project's own, or else that of its workspaces. */
export function packageScript(files: ProjectFiles, names: string[]): string | undefined {
  const [own, members] = [scriptsIn(files), memberScripts(files)];
  const all = [...own, ...members];
  const calledBy = (name: string, body: string): string[] => {
    const words = commandsIn(body).flatMap((command) => (RUNS_SCRIPTS.test(command) ? command.split(/[\s"',]+/) : []));
    const isCalled = (script: string): boolean =>
      words.some((word) => {
        const [start = '', ...rest] = word.replace(/^p?npm:/, '').split('*');
        return rest.length ? start !== '' && script.startsWith(start) : script === start;
      });
    return [`pre${name}`, `post${name}`, ...all.map(([script]) => script).filter(isCalled)];
  };
  const manager = packageManagerOf(files);
  for (const scripts of [own, members]) {
    for (const name of names.filter((each) => scripts.some(([script]) => script === each))) {
      const staysAtRoot = scripts === own && !own.some(([script, body]) => script === name && RUNS_SCRIPTS.test(body));
      const commands = commandsOf(name, staysAtRoot ? own : scripts === own ? all : members, calledBy);
      if (!isFit(commands)) continue;
      // "bun test" is Bun's own runner, and not the script.
      const atRoot = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
      const command = scripts === own ? atRoot : inEveryMember(files, name);
      return commands.some((each) => WATCHES_UNLESS_CI.test(each)) ? `CI=true ${command}` : command;
    }
  }
  return undefined;
}

/** The command for the first of these targets that is fit. */
export function makeTarget(files: ProjectFiles, names: string[]): string | undefined {
  const makefile = files.text(['GNUmakefile', 'makefile'].find((name) => files.has(name)) ?? 'Makefile');
  const rules = makefile.replaceAll('\\\n', ' ').matchAll(/^(\w[^\n:=#]*)::?(?![:=])(.*(?:\n(?:\t.*|#.*|(?=\n)))*)/gm);
  const targets: Scripts = [...rules].flatMap(([, heads = '', body = '']) =>
    heads.split(/\s+/).map((head): Scripts[number] => [head, body.replace(/(?:^|\s)#.*/g, '')]),
  );
  const calledBy = (_name: string, body: string): string[] =>
    body.split('\n').flatMap((line, at) => (at === 0 || /\bmake\b/i.test(line) ? line.split(/\s+/) : []));
  const name = names.find((each) => isFit(commandsOf(each, targets, calledBy)));
  return name && `make ${name}`;
}
