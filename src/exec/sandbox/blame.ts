import { existing, type Mounts } from './mounts.ts';
import { machineListensOn } from './route.ts';

const READ_ONLY = /read-only file system|\bEROFS\b/i;
const NO_NETWORK =
  /\b(EAI_AGAIN|ENOTFOUND|ENETUNREACH|UnknownHostException)\b|network is unreachable|could not resolve host|failure in name resolution/i;
const NO_SERVER = /ECONNREFUSED|connection refused|(failed|could not|couldn't|cannot) (to )?connect/i;
const LOCAL_SERVER = /(localhost|127(?:\.\d+){3}|::1)[\]")]*(?::|\/|,? port[ =])(\d{2,5})\b/g;
const NO_ACCESS = /no such file|ENOENT|not found|not exist|cannot find|permission denied|EACCES|connect/i;
const ABSOLUTE_PATH = /(?<![\w.~-])\/[\w.@+-][\w.@+/-]*[\w@+-]/g;
const NO_LOGIN =
  /\b(E401|ENEEDAUTH)\b|401 Unauthorized|\(publickey|could not read Username|(unable to locate|no) credentials/i;
/** A failure can name thousands of paths or ports, and each costs a look at the disk. */
const MOST_LOOKUPS = 50;

function hiddenPathIn(lines: string[], mounts: Mounts): string | undefined {
  const named = new Set(
    lines.filter((line) => NO_ACCESS.test(line)).flatMap((line) => line.match(ABSOLUTE_PATH) ?? []),
  );
  const isStandIn = (path: string): boolean =>
    mounts.list.some((mount) => mount.path === path && mount.args[0] !== '--ro-bind');
  return existing([...named].slice(-MOST_LOOKUPS)).find((path) => !mounts.shows(path) && !isStandIn(path));
}

/** Gives `host:port`. */
function machineServerIn(lines: string[]): string | undefined {
  const named = lines.filter((line) => NO_SERVER.test(line)).flatMap((line) => [...line.matchAll(LOCAL_SERVER)]);
  const hosts = new Map(named.map(([, host, port]) => [Number(port), host === '::1' ? 'localhost' : host]));
  const port = [...hosts.keys()].slice(-MOST_LOOKUPS).find(machineListensOn);
  return port ? `${hosts.get(port)}:${port}` : undefined;
}

/** What a failed command's output shows the sandbox to have stopped, a sentence each. Most failures have none. */
export function sandboxCauses(output: string, mounts: Mounts): string[] {
  if (/^(bwrap|nsenter): /.test(output)) return ['The sandbox could not start the command.'];
  const lines = output.split('\n');
  const [path, server] = [hiddenPathIn(lines, mounts), machineServerIn(lines)];
  const hidesSecrets = mounts.list.some(({ kind }) => kind === 'secret');
  return [
    READ_ONLY.test(output) &&
      "The sandbox allows writes only to the project and /tmp, and not to git's settings or Wilk's.",
    NO_NETWORK.test(output) &&
      'The sandbox has no direct network. A program must use $HTTPS_PROXY, which reaches the hosts given with --allow-host.',
    server &&
      `The server at ${server} is outside the sandbox, which has its own loopback. With --allow-host ${server}, a program that uses $HTTP_PROXY reaches it.`,
    path && `The sandbox hides ${path}.`,
    hidesSecrets && NO_LOGIN.test(output) && 'The sandbox hides the keys and tokens in the home folder.',
  ].filter((cause) => typeof cause === 'string');
}
