// What Linux's /proc says of processes.
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { codeOf } from '../text/errors.ts';

export const HAS_PROC = existsSync('/proc/self/stat');

/** Empty if it can't be read, as for a process that has gone or is another user's. */
export function readProc(path: string): string {
  try {
    return readFileSync(`/proc/${path}`, 'latin1');
  } catch {
    return '';
  }
}

type ProcessInfo = Record<'pid' | 'parent' | 'session' | 'startedAt', number> & { isZombie: boolean };

export function infoOf(pid: number): ProcessInfo {
  const stat = readProc(`${pid}/stat`);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ', 20);
  const [parent, session, startedAt] = [Number(fields[1]), Number(fields[3]), Number(fields[19])];
  return { pid, parent, session, startedAt, isZombie: fields[0] === 'Z' };
}

/**
 * A killed process keeps its id until it is waited for, which in a container may be never. `startedAt` tells it from a
 * later process with the same id.
 */
export function isAlive(pid: number, startedAt?: number): boolean {
  const info = infoOf(pid);
  if (info.isZombie || (startedAt && startedAt !== info.startedAt)) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export function pidsFrom(first: number): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid >= first);
}

/** After a quick command, only the few newer ids need reading, unless the ids have just wrapped. */
export function pidsSince(pid: number): number[] {
  const newest = Number(readProc('loadavg').split(' ')[4]);
  return newest === pid ? [pid] : pidsFrom(newest > pid ? pid : 1);
}
