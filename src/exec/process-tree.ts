import { execa } from 'execa';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { HAS_PROC, infoOf, pidsFrom, pidsSince } from '../files/proc.ts';
import { Brand, LIST_BRANDED, type Program } from './brand.ts';

/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
const DYING_POLL_MS = 20;
const LINGERING_POLL_MS = 1000;
/** A process may fork between being found and being killed. */
const KILL_ROUNDS = 5;
/** Too short a time for process ids to go all the way round. */
const YOUNG_MS = 500;

// Its input ends when the engine does, even by SIGKILL. The last line that it read names the trees still running.
const WATCHDOG = `while read -r line; do leaders=$line; done
branded() { ${LIST_BRANDED}; }
for round in $(command -p seq ${KILL_ROUNDS}) last; do
  pids=$(branded | command -p cut -d / -f 3)
  for pid in $leaders $pids; do kill -s KILL -- "-$pid"; command -p pkill -KILL -s "$pid"; done
  [ -n "$pids" ] || exit
  kill -s KILL $pids
  leaders=
done`;

const leaders = new Set<number>();
let watchdog: Writable | undefined;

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

/**
 * A child and all its descendants: those in its process session, those that carry its brand, and their children.
 * None outlives the engine, unless the tree is kept. Without `/proc`, only the child's own process group can be found.
 */
export class ProcessTree {
  /** Set once it has been told to end. */
  ending?: Promise<void>;
  private readonly brand: Brand;
  private leader?: number;
  private startedAt = 0;
  private youngUntil = performance.now() + YOUNG_MS;
  /** The process sessions that its members began. */
  private sessions = new Set<number>();
  private wake?: () => void;

  /** With `keptAs`, a name that no other tree on the machine has, it outlives the engine. */
  constructor(private readonly keptAs?: string) {
    this.brand = keptAs ? Brand.kept(keptAs) : Brand.next();
  }

  /** What is left of a tree that an earlier engine kept. */
  static findKept(name: string): ProcessTree {
    const tree = new ProcessTree(name);
    if (HAS_PROC) [tree.leader] = tree.search(1);
    tree.youngUntil = 0;
    return tree;
  }

  /** `spawn` must start the program that it is given in a new process session, as `detached` and a terminal do. */
  start<Child extends { pid?: number }>(
    program: Program,
    spawn: (file: string, args: string[], place: Pick<Program, 'cwd' | 'env'>) => Child,
  ): Child {
    // First, so that there is no moment at which a killed engine would leave the child behind.
    if (!watchdog) updateWatchdog();
    const { argv, cwd, env } = this.brand.putOn(program);
    const child = spawn(argv[0], argv.slice(1), { cwd, env });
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
    const members = new Set<number>();
    const sessions = new Set<number>();
    for (const { pid, parent, session } of candidates) {
      const isInSession = this.sessions.has(session) || sessions.has(session);
      if (!isInSession && !members.has(parent) && !this.brand.isOn(pid)) continue;
      members.add(pid);
      if (isInSession || session === pid) sessions.add(session);
    }
    this.sessions = sessions;
    return [...members];
  }
}
