import { existsSync, lstatSync, readdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { dirname, join } from 'node:path';
import { codeOf } from '../text/errors.ts';
import { sessionFolder } from './folders.ts';

// A lock is a symlink `engine.<n>` to its engine's socket, and holds for as long as that socket answers. A stale one is
// never replaced: the next engine creates `engine.<n + 1>`, so two that find it stale at once can't both win.
const LOCK = /^engine\.(\d+)$/;

export interface LockHolder {
  pid: number;
  socket: Socket;
}

function lockNumbers(id: string): number[] {
  const folder = sessionFolder(id);
  const names = existsSync(folder) ? readdirSync(folder) : [];
  return names.flatMap((name) => LOCK.exec(name)?.[1] ?? []).map(Number);
}

const newestLock = (id: string): number => Math.max(0, ...lockNumbers(id));
const lockPath = (id: string, number: number): string => join(sessionFolder(id), `engine.${number}`);

export function isOwnFolder(folder: string): boolean {
  const stats = lstatSync(folder);
  return stats.isDirectory() && stats.uid === process.getuid?.();
}

function socketOf(lock: string): string | undefined {
  try {
    const path = existsSync(lock) ? readlinkSync(lock) : undefined;
    // After a reboot anybody may make that folder, and a viewer hands its keys to whatever answers in it.
    return path && isOwnFolder(dirname(path)) && lstatSync(path).isSocket() ? path : undefined;
  } catch {
    // The next engine has just removed it.
    return undefined;
  }
}

function reach(path: string | undefined): Promise<LockHolder | undefined> {
  if (!path) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    const holder = { socket: connect(path), pid: Number(/(\d+)\.sock$/.exec(path)?.[1]) };
    holder.socket.once('connect', () => resolve(holder));
    // An engine that is too busy to accept is still alive.
    holder.socket.on('error', (error) => resolve(codeOf(error) === 'EAGAIN' ? holder : undefined));
  });
}

export function socketName(id: string, pid: number): string {
  return `${id}-${pid}.sock`;
}

/** Connects to the session's engine, if it has one. */
export function reachEngine(id: string): Promise<LockHolder | undefined> {
  return reach(socketOf(lockPath(id, newestLock(id))));
}

export async function enginePid(id: string): Promise<number | undefined> {
  const holder = await reachEngine(id);
  holder?.socket.destroy();
  return holder?.pid;
}

/** Makes the caller, who already listens on `socketPath`, the session's one writer. False if another is. */
export async function takeLock(id: string, socketPath: string): Promise<boolean> {
  // A dead engine may have had the caller's process id, and so its socket's path.
  const othersSocket = (number: number): string | undefined => {
    const path = socketOf(lockPath(id, number));
    return path === socketPath ? undefined : path;
  };
  const previous = newestLock(id);
  const holder = await reach(othersSocket(previous));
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
    const leftover = othersSocket(stale);
    if (leftover) rmSync(leftover, { force: true });
    rmSync(lockPath(id, stale), { force: true });
  }
  return true;
}
