import { execa } from 'execa';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

// Its input ends when the engine does, even by SIGKILL, and the last line that it read names the trees that were still running.
const SCRIPT = `while read -r line; do leaders=$line; done
for leader in $leaders; do kill -s KILL -- "-$leader"; command -p pkill -KILL -s "$leader"; done`;

const watched = new Set<number>();
let input: Writable | undefined;

function start(): Writable {
  const options = { detached: true, cleanup: false, reject: false, cwd: '/', env: {}, extendEnv: false };
  const subprocess = execa('/bin/sh', ['-c', SCRIPT], { ...options, stdout: 'ignore', stderr: 'ignore' });
  subprocess.unref();
  return subprocess.stdin;
}

/** While it is watched, the tree of `leader` does not outlive this process. */
function setWatched(leader: number, isWatched: boolean): void {
  if (isWatched) watched.add(leader);
  else watched.delete(leader);
  if (!input?.writable) input = start();
  input.write(`${[...watched].join(' ')}\n`);
}

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
const DYING_POLL_MS = 20;
const LINGERING_POLL_MS = 1000;

/** False if no such group is left. */
function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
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

/**
 * All that a command started. Its shell leads a process session, and the tree is every process in that session:
 * mostly one group, but `timeout` and shells with job control start further ones.
 */
export class ProcessTree {
  /** Set once it has been told to end. */
  ending?: Promise<void>;
  private wake?: () => void;

  /** With no `leader`, it is gone from the start. */
  constructor(private leader: number | undefined) {
    if (leader) setWatched(leader, true);
  }

  /** Far cheaper than `isAlive`, which looks at every process. */
  get hasOwnGroup(): boolean {
    return this.leader !== undefined && signalGroup(this.leader, 0);
  }

  get isAlive(): boolean {
    return this.groups().length > 0;
  }

  /** Forgets the process id, which the system may reuse for an unrelated process. */
  release(): void {
    if (this.leader) setWatched(this.leader, false);
    this.leader = undefined;
    this.wake?.();
  }

  async whenGone(): Promise<void> {
    while (this.isAlive) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        setTimeout(resolve, LINGERING_POLL_MS).unref();
      });
    }
    this.release();
  }

  end(): Promise<void> {
    return (this.ending ??= this.terminate());
  }

  private async terminate(): Promise<void> {
    for (const group of this.groups()) signalGroup(group, 'SIGTERM');
    const deadline = Date.now() + GRACE_MS;
    while (this.isAlive && Date.now() < deadline) await sleep(DYING_POLL_MS);
    for (const group of this.groups()) signalGroup(group, 'SIGKILL');
    this.release();
  }

  /** Without `/proc`, only the leader's own can be found. */
  private groups(): number[] {
    const { leader } = this;
    if (!leader) return [];
    if (!existsSync('/proc/self/stat')) return this.hasOwnGroup ? [leader] : [];
    const pids = readdirSync('/proc').filter((name) => /^\d+$/.test(name));
    return [...new Set(pids.flatMap((pid) => groupIfMember(pid, leader)))];
  }
}
