import { execa } from 'execa';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
const DYING_POLL_MS = 20;
const LINGERING_POLL_MS = 1000;
/** A process may fork between being found and being killed. */
const KILL_ROUNDS = 5;
/** Too short a time for process ids to go all the way round. */
const YOUNG_MS = 500;
const HAS_PROC = existsSync('/proc/self/stat');

/**
 * Every descendant inherits this variable, even one that detaches. Its value names the tree. Each engine has its own
 * name, so that the processes of a Wilk inside Wilk carry both.
 */
const MARKER = `WILK_TREE_${randomBytes(6).toString('hex')}`;
/** In its place on a tree that outlives the engine, which the watchdog therefore passes over. */
const KEPT_MARKER = 'WILK_KEPT';

// Its input ends when the engine does, even by SIGKILL. The last line that it read names the trees still running.
const WATCHDOG = `while read -r line; do leaders=$line; done
marked() { command -p grep -ls ${MARKER}= /proc/[0-9]*/environ | command -p cut -d / -f 3; }
for round in $(command -p seq ${KILL_ROUNDS}) last; do
  pids=$(marked)
  for pid in $leaders $pids; do kill -s KILL -- "-$pid"; command -p pkill -KILL -s "$pid"; done
  [ -n "$pids" ] || exit
  kill -s KILL $pids
  leaders=
done`;

const leaders = new Set<number>();
let watchdog: Writable | undefined;
let treeCount = 0;

function updateWatchdog(): void {
  if (!watchdog?.writable) {
    const options = { detached: true, cleanup: false, reject: false, cwd: '/', env: {}, extendEnv: false };
    const subprocess = execa('/bin/sh', ['-c', WATCHDOG], { ...options, stdout: 'ignore', stderr: 'ignore' });
    subprocess.unref();
    watchdog = subprocess.stdin;
  }
  watchdog.write(`${[...leaders].join(' ')}\n`);
}

/** A negative `pid` is a group. False if nothing is there. */
function send(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(pid, signal);
  } catch {
    return false;
  }
}

/** Empty for a process that has gone, or is another user's. */
function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return '';
  }
}

type ProcessInfo = Record<'pid' | 'parent' | 'session' | 'startedAt', number> & { isZombie: boolean };

function infoOf(pid: number): ProcessInfo {
  const stat = readProc(`${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  const [parent, session, startedAt] = [Number(fields[1]), Number(fields[3]), Number(fields[19])];
  return { pid, parent, session, startedAt, isZombie: fields[0] === 'Z' };
}

function pidsFrom(first: number): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid >= first);
}

/** After a quick command, only the few newer ids need reading, unless the ids have just wrapped. */
function pidsSince(pid: number): number[] {
  const newest = Number(readProc('loadavg').split(' ')[4]);
  return newest === pid ? [pid] : pidsFrom(newest > pid ? pid : 1);
}

/**
 * A child and all its descendants: those in its process session, those that carry its marker, and their children.
 * None outlives the engine, unless the tree is kept. Without `/proc`, only the child's own process group can be found.
 */
export class ProcessTree {
  /** Set once it has been told to end. */
  ending?: Promise<void>;
  private readonly marker: [name: string, value: string];
  private leader?: number;
  private startedAt = 0;
  private youngUntil = performance.now() + YOUNG_MS;
  /** The process sessions that its members began. */
  private sessions = new Set<number>();
  private wake?: () => void;

  /** With `keptAs`, a name that no other tree on the machine has, it outlives the engine. */
  constructor(private readonly keptAs?: string) {
    this.marker = keptAs ? [KEPT_MARKER, keptAs] : [MARKER, String(++treeCount)];
  }

  /** What is left of a tree that an earlier engine kept. */
  static findKept(name: string): ProcessTree {
    const tree = new ProcessTree(name);
    if (HAS_PROC) [tree.leader] = tree.search(1);
    tree.youngUntil = 0;
    return tree;
  }

  /** `spawn` must pass on the environment, and start a new process session, as `detached` and a terminal do. */
  start<Child extends { pid?: number }>(
    env: Record<string, string>,
    spawn: (env: Record<string, string>) => Child,
  ): Child {
    // First, so that there is no moment at which a killed engine would leave the child behind.
    if (!watchdog) updateWatchdog();
    const child = spawn({ ...env, [this.marker[0]]: this.marker[1] });
    if (!child.pid) return child;
    this.leader = child.pid;
    this.startedAt = infoOf(child.pid).startedAt || 0;
    this.sessions.add(child.pid);
    if (!this.keptAs) leaders.add(child.pid);
    updateWatchdog();
    return child;
  }

  get isAlive(): boolean {
    return this.members().length > 0;
  }

  async whenGone(): Promise<void> {
    while (this.isAlive) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        setTimeout(resolve, LINGERING_POLL_MS).unref();
      });
    }
  }

  end(): Promise<void> {
    return (this.ending ??= this.terminate());
  }

  private async terminate(): Promise<void> {
    for (const pid of this.members()) send(pid, 'SIGTERM');
    const deadline = Date.now() + GRACE_MS;
    while (this.isAlive && Date.now() < deadline) await sleep(DYING_POLL_MS);
    for (let round = 0; round < KILL_ROUNDS; round++) for (const pid of this.members()) send(pid, 'SIGKILL');
    this.release();
  }

  /** Forgets the process id, which the system may reuse for an unrelated process. */
  private release(): void {
    if (this.leader && leaders.delete(this.leader)) updateWatchdog();
    this.leader = undefined;
    this.wake?.();
  }

  /** What to signal. A tree that is found empty is released. */
  private members(): number[] {
    if (!this.leader) return [];
    const found = HAS_PROC ? this.search(this.leader) : [-this.leader].filter((group) => send(group, 0));
    if (!found.length) this.release();
    return found;
  }

  private search(leader: number): number[] {
    const pids = performance.now() < this.youngUntil ? pidsSince(leader) : pidsFrom(1);
    // Oldest first, so that a parent is judged before its children.
    const candidates = pids
      .map(infoOf)
      .filter(({ startedAt, isZombie }) => startedAt >= this.startedAt && !isZombie)
      .sort((a, b) => a.startedAt - b.startedAt);
    const marker = Buffer.from(`${this.marker.join('=')}\0`).toString('latin1');
    const members = new Set<number>();
    const sessions = new Set<number>();
    for (const { pid, parent, session } of candidates) {
      const isInSession = this.sessions.has(session) || sessions.has(session);
      if (!isInSession && !members.has(parent) && !readProc(`${pid}/environ`).includes(marker)) continue;
      members.add(pid);
      if (isInSession || session === pid) sessions.add(session);
    }
    this.sessions = sessions;
    return [...members];
  }
}
