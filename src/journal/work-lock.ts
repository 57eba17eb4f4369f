// One session at a time works on a plan file or a branch. As with a session's own lock, each holder adds a numbered
// symlink and none is replaced, so of two that start at once only one wins. The newest link also names the last holder.
import { createHash } from 'node:crypto';
import { mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { stateFolder } from '../files/paths.ts';
import { infoOf, isAlive } from '../files/proc.ts';
import { codeOf } from '../text/errors.ts';
import { enginePid } from './lock.ts';

export interface LastHolder {
  session: string;
  /** False if it was killed, or left something that the next must know of. */
  isFinished: boolean;
}

export interface WorkLock {
  last?: LastHolder;
  /** Records who the next holder is to take for the last. */
  release(last: LastHolder): void;
}

/** A name for a folder of Wilk's own that belongs to `subject`, such as a path. */
export function folderNameFor(subject: string): string {
  return createHash('sha256').update(subject).digest('hex').slice(0, 16);
}

const newestIn = (folder: string): number => Math.max(0, ...readdirSync(folder).map(Number));

/** False if another got there first. */
function addLink(folder: string, number: number, content: string): boolean {
  try {
    symlinkSync(content, join(folder, String(number)));
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
  if (newestIn(folder) !== number) return false;
  for (const name of readdirSync(folder)) if (Number(name) < number) rmSync(join(folder, name), { force: true });
  return true;
}

function linkAt(folder: string, number: number): string[] {
  try {
    return readlinkSync(join(folder, String(number))).split(' ');
  } catch {
    // There is none yet, or its successor has just removed it.
    return [];
  }
}

/** Holds a lock in place of a session while `wilk tasks prune` frees what the lock is for. */
const PRUNING = 'prune';

async function isHeld(holder: string, pid?: string, startedAt?: string): Promise<boolean> {
  if (holder === PRUNING) return isAlive(Number(pid), Number(startedAt));
  return pid === String((await enginePid(holder)) ?? 'none');
}

async function takeLock(name: string, session: string): Promise<WorkLock | string> {
  const folder = join(stateFolder(), 'locks', name);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (;;) {
    const number = newestIn(folder);
    const [holder, state, startedAt] = linkAt(folder, number);
    if (holder && (holder !== session || session === PRUNING) && (await isHeld(holder, state, startedAt)))
      return holder;
    if (!addLink(folder, number + 1, `${session} ${process.pid} ${infoOf(process.pid).startedAt}`)) continue;
    return {
      last: holder && holder !== PRUNING ? { session: holder, isFinished: state === 'finished' } : undefined,
      release: (last) =>
        void addLink(folder, number + 2, `${last.session} ${last.isFinished ? 'finished' : 'unfinished'}`),
    };
  }
}

/** Gives the lock on `subject`, or the id of the session that holds it. */
export function takeWorkLock(subject: string, session: string): Promise<WorkLock | string> {
  return takeLock(folderNameFor(subject), session);
}

/** Runs `work` with the lock on the subject whose folder has this name. If a session holds that, gives `otherwise`. */
export async function whileUnused<Value>(name: string, work: () => Promise<Value>, otherwise: Value): Promise<Value> {
  const lock = await takeLock(name, PRUNING);
  if (typeof lock === 'string') return otherwise;
  return work().finally(() => lock.release(lock.last ?? { session: PRUNING, isFinished: true }));
}
