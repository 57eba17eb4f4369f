// Only what exists can be mounted read-only, so a guarded file that is absent is an empty folder while a command runs.
// Each command that needs it has an empty folder of its own in there: git shows neither, and the last to leave removes it.
import { mkdirSync, rmdirSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from './proc.ts';
import { entriesOf } from './walk.ts';

const HOLDER = /^\.held-by-wilk-(\d+)-\d+$/;
let holderCount = 0;

function succeeds(work: () => unknown): boolean {
  try {
    work();
    return true;
  } catch {
    return false;
  }
}

export function isPlaceholder(path: string): boolean {
  const entries = entriesOf(path);
  return entries.length > 0 && entries.every(({ name }) => HOLDER.test(name));
}

function removeHolders(path: string, isGone: (pid: number) => boolean): void {
  const gone = entriesOf(path).filter(({ name }) => HOLDER.test(name) && isGone(Number(HOLDER.exec(name)?.[1])));
  for (const { name } of gone) succeeds(() => rmdirSync(join(path, name)));
  if (gone.length) succeeds(() => rmdirSync(path));
}

/** Removes one that a killed Wilk left. */
export const sweepPlaceholder = (path: string): void => removeHolders(path, (pid) => !isAlive(pid));

/** Makes way for a write that the user wants. */
export const removePlaceholder = (path: string): void => removeHolders(path, () => true);

/** Gives the function that lets go of it, or nothing where the folder can't be written anyway. */
export function holdPlaceholder(path: string): (() => void) | undefined {
  const holder = join(path, `.held-by-wilk-${process.pid}-${++holderCount}`);
  if (!succeeds(() => mkdirSync(holder, { recursive: true }))) return undefined;
  return () => {
    if (succeeds(() => rmdirSync(holder)) && !succeeds(() => rmdirSync(path))) sweepPlaceholder(path);
  };
}
