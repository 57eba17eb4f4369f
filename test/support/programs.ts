import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export function findProgram(name: string) {
  return [...process.env.PATH!.split(':'), '/usr/sbin']
    .map((folder) => join(folder, name))
    .find((path) => existsSync(path));
}

/** For `describe.skipIf`. In CI nothing is skipped, so a missing program fails there. */
export function lacks(name: string) {
  if (findProgram(name) || process.env.CI) return false;
  console.warn(`Skipping the tests that need ${name}, which is not on PATH.`);
  return true;
}

export function isRunning(pid: number | string) {
  try {
    process.kill(Number(pid), 0);
    const stat = `/proc/${Number(pid)}/stat`;
    return !existsSync(stat) || !readFileSync(stat, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}
