// A command leads a process session of its own. Its family is every process in that session: mostly one group,
// but `timeout` and shells with job control start further ones.
import { execa } from 'execa';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import type { Writable } from 'node:stream';

// Its input ends when the engine does, even by SIGKILL, and the last line that it read names the families then alive.
const WATCHDOG = `while read -r line; do leaders=$line; done
for leader in $leaders; do kill -s KILL -- "-$leader"; command -p pkill -KILL -s "$leader"; done`;

const watched = new Set<number>();
let watchdog: Writable | undefined;

function startWatchdog(): Writable {
  const options = { detached: true, cleanup: false, reject: false, cwd: '/', env: {}, extendEnv: false };
  const subprocess = execa('/bin/sh', ['-c', WATCHDOG], { ...options, stdout: 'ignore', stderr: 'ignore' });
  subprocess.unref();
  return subprocess.stdin;
}

function tellWatchdog(): void {
  if (!watchdog?.writable) watchdog = startWatchdog();
  watchdog.write(`${[...watched].join(' ')}\n`);
}

/** Until the returned function is called, the family does not outlive this process. */
export function watchFamily(leader: number): () => void {
  watched.add(leader);
  tellWatchdog();
  return () => {
    watched.delete(leader);
    tellWatchdog();
  };
}

/** False if no such group is left. */
export function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}

function groupIfMember(pid: string, leader: number): number[] {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'latin1');
    const [state, , group, session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return Number(session) === leader && state !== 'Z' ? [Number(group)] : [];
  } catch {
    return [];
  }
}

/** Without `/proc`, only the leader's own group can be found. */
export function livingGroups(leader: number): number[] {
  if (!existsSync('/proc/self/stat')) return signalGroup(leader, 0) ? [leader] : [];
  const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  return [...new Set(pids.flatMap((pid) => groupIfMember(pid, leader)))];
}
