import { existsSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { codeOf } from '../text/errors.ts';
import { sessionFolder } from './folders.ts';

// A lock is a symlink `engine.<n>` to its engine's socket, and holds for as long as that socket answers. A stale one is
// never replaced, only outnumbered, so two engines that find it stale at once can't both win.
const LOCK = /^engine\.(\d+)$/;

export interface Holder {
  pid: number;
  socket: Socket;
}

function lockNumbers(id: string): number[] {
  const names = existsSync(sessionFolder(id)) ? readdirSync(sessionFolder(id)) : [];
  return names.flatMap((name) => LOCK.exec(name)?.[1] ?? []).map(Number);
}

const newestLock = (id: string): number => Math.max(0, ...lockNumbers(id));
const lockPath = (id: string, number: number): string => join(sessionFolder(id), `engine.${number}`);

function socketOf(lock: string): string | undefined {
  try {
    return existsSync(lock) ? readlinkSync(lock) : undefined;
  } catch {
    // Its successor has just removed it.
    return undefined;
  }
}

function reach(lock: string): Promise<Holder | undefined> {
  const path = socketOf(lock);
  if (!path) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const socket = connect(path);
    socket.once('connect', () => resolve({ socket, pid: Number(/(\d+)\.sock$/.exec(path)?.[1]) }));
    socket.on('error', () => resolve(undefined));
  });
}

export function socketName(id: string, pid: number): string {
  return `${id}-${pid}.sock`;
}

/** Connects to the session's engine, if it has one. */
export function reachEngine(id: string): Promise<Holder | undefined> {
  return reach(lockPath(id, newestLock(id)));
}

export async function enginePid(id: string): Promise<number | undefined> {
  const holder = await reachEngine(id);
  holder?.socket.destroy();
  return holder?.pid;
}

/** Makes the caller, who already listens on `socketPath`, the session's one writer. False if another is. */
export async function takeLock(id: string, socketPath: string): Promise<boolean> {
  const previous = newestLock(id);
  const holder = await reach(lockPath(id, previous));
  holder?.socket.destroy();
  if (holder) return false;
  try {
    symlinkSync(socketPath, lockPath(id, previous + 1));
  } catch (error) {
    if (codeOf(error) === 'EEXIST') return false;
    throw error;
  }
  if (newestLock(id) !== previous + 1) return false;
  for (const stale of lockNumbers(id).filter((number) => number <= previous)) {
    const leftover = socketOf(lockPath(id, stale));
    if (leftover && leftover !== socketPath) rmSync(leftover, { force: true });
    rmSync(lockPath(id, stale), { force: true });
  }
  return true;
}
