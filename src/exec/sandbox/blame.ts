// What the sandbox withholds must never be a mystery, so a failed command is told which setting would have helped.
import { spawnSync } from 'node:child_process';
import { resolve } from 'node:path';
import { pathOutside, statsOf } from '../../files/paths.ts';
import { isWilksOwn } from './layout.ts';
import { existing, type Mounts } from './mounts.ts';
import { machinePorts } from './route.ts';

const READ_ONLY = /read-only file system|\bEROFS\b|(?:\.wilkrc\.json|\.wilk|\.git)\b.*(?:is a directory|EISDIR|busy)/i;
const GIT_FOLDER = /\.git\b.*(?:read-only file system|EROFS)|^(?:fatal|error): .*read-only file system/im;
const NO_NETWORK =
  /\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH|UnknownHostException)\b|network (is unreachable|was disabled)|could not resolve host|failure in name resolution/i;
const NO_SERVER = /ECONNREFUSED|connection refused|(failed|could not|couldn't|cannot|can't) (to )?connect/i;
const LOCAL_SERVER = /(localhost|127(?:\.\d+){3}|::1)[\]")]*(?::|\/|,? port[ =])(\d{2,5})\b/g;
const NO_ACCESS =
  /no such file|ENOENT|not found|not exist|(?:cannot|can't|could not|unable to|failed to) (?:find|open|read|load|access|resolve)|no module named|permission denied|EACCES|connect/i;
const PATH = /(?<=["'`])[^"'`\n]*\/[^"'`\n]*(?=["'`])|[~\p{L}\p{N}_.@+/-]*[\p{L}\p{N}_@+-]/gu;
const NO_LOGIN =
  /\b(E40[13]|ENEEDAUTH|NOAUTH)\b|\b401\b.*unauthori[sz]ed|\(publickey|could not read Username|(unable to locate|no) credentials|no password supplied|authentication (?:failed|required)|access denied|(?:missing|invalid|no) (?:api.?key|token)/i;
/** A failure can name thousands of paths, and each costs a look at the disk. */
const MOST_LOOKUPS = 100;
const LONGEST_LINE = 1000;
const SEARCH_MS = 1000;

/** What one command was not shown. */
export interface Withheld {
  mounts: Mounts;
  cwd: string;
  home: string;
  variables: readonly string[];
  /** What the project's dependencies link to, and is hidden all the same. */
  links: readonly string[];
  /** Those of `variables` that the project's files name, for a failure that names none. */
  usedVariables: () => string[];
}

function hiddenPathIn(lines: string[], { mounts, cwd, home, links }: Withheld): string | undefined {
  const words = lines.flatMap((line) => line.replace(/\$HOME\b|\$\{HOME\}/g, '~').match(PATH) ?? []);
  const named = [...new Set(words)].slice(-MOST_LOOKUPS).map((word) =>
    resolve(
      cwd,
      word.replace(/^~(?=\/|$)/, () => home),
    ),
  );
  const isStandIn = (path: string): boolean =>
    mounts.list.some((mount) => mount.path === path && mount.kind === 'private') ||
    mounts.list.some((mount) => mount.path.startsWith(`${path}/`));
  // A library is missed by its name, and not by its path.
  const missed = lines.length > 1 ? links : [];
  return existing([...named, ...missed]).find((path) => !mounts.shows(path) && !isStandIn(path));
}

function remedyForPath(path: string): string {
  if (isWilksOwn(path)) return `The sandbox hides ${path}, which is Wilk's own.`;
  return statsOf(path)?.isSocket()
    ? `The sandbox hides the socket ${path}. Connect to localhost instead, with --allow-host localhost:<port>, or add the socket to commands.read.`
    : `The sandbox hides ${path}. To show it, add it or its folder to commands.read.`;
}

/** Gives `host:port`. */
function machineServerIn(lines: string[]): string | undefined {
  const named = lines.filter((line) => NO_SERVER.test(line)).flatMap((line) => [...line.matchAll(LOCAL_SERVER)]);
  const hosts = new Map(named.map(([, host, port]) => [Number(port), host === '::1' ? 'localhost' : host]));
  const port = hosts.size && machinePorts().find((each) => hosts.has(each));
  return port ? `${hosts.get(port)}:${port}` : undefined;
}

export function variablesNamedIn(folder: string, names: readonly string[], env: Record<string, string>): string[] {
  const search = ['grep', '--no-index', '--exclude-standard', '-IohwF', ...names.flatMap((name) => ['-e', name])];
  const options = {
    cwd: folder,
    env: { HOME: env.HOME, PATH: pathOutside(folder, env.PATH), GIT_DIR: '/dev/null' },
    timeout: SEARCH_MS,
  };
  const found = String(spawnSync('git', search, options).stdout).split('\n');
  return names.filter((name) => found.includes(name));
}

function variablesToBlame(text: string, { variables, usedVariables }: Withheld): readonly string[] {
  if (!variables.length) return [];
  const words = new Set(text.match(/\w+/g));
  const named = variables.filter((name) => words.has(name));
  return named.length ? named : NO_LOGIN.test(text) ? variables : usedVariables();
}

/** What a failed command and its output show the sandbox to have stopped, a sentence each. Most failures have none. */
export function sandboxCauses(output: string, command: string, withheld: Withheld): string[] {
  if (/^(bwrap|nsenter): /.test(output)) return ['The sandbox could not start the command.'];
  const lines = output.split('\n').map((line) => line.slice(0, LONGEST_LINE));
  const text = lines.join('\n');
  const path = hiddenPathIn(
    [command.slice(0, LONGEST_LINE), ...lines.filter((line) => NO_ACCESS.test(line))],
    withheld,
  );
  const server = machineServerIn(lines);
  const variables = variablesToBlame(`${command}\n${text}`, withheld);
  return [
    GIT_FOLDER.test(text)
      ? 'The sandbox lets nothing write to the git directory. Run the git command by itself, with no alias, and the user is asked.'
      : READ_ONLY.test(text) &&
        "The sandbox allows writes only to the project and /tmp, and not to git's hooks or Wilk's settings.",
    NO_NETWORK.test(text) &&
      'The sandbox has no direct network. A program must use $HTTPS_PROXY, which reaches the hosts given with --allow-host.',
    server &&
      `The server at ${server} is outside the sandbox, which has its own loopback. To reach it, start Wilk with --allow-host ${server}.`,
    path && remedyForPath(path),
    variables.length > 0 &&
      `The sandbox withholds variables that look like secrets: ${variables.join(', ')}. If the command needs one, add it to commands.env.`,
    NO_LOGIN.test(text) &&
      'The sandbox hides the keys and tokens in the home folder. To show a file of them, add it to commands.read.',
  ].filter((cause) => typeof cause === 'string');
}
