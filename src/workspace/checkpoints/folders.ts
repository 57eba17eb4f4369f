// Checkpoints hold no folders, so what becomes of one is worked out from the files in it.
import { existsSync, readdirSync, rmdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { FileRevision } from '../../protocol/checkpoint-events.ts';
import { CLOCK_SLACK_MS } from './compare.ts';

/** Throws if there is a file anywhere in it. */
export function removeEmptyTree(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) removeEmptyTree(join(folder, entry.name));
  rmdirSync(folder);
}

/** `origin` is where the file was moved from. A folder that is missing there is this one, under its old name. */
function removeEmptied(project: string, file: string, origin: string, since: number): void {
  try {
    for (let folder = dirname(file), old = dirname(origin); folder !== project; folder = dirname(folder)) {
      if (existsSync(old) && statSync(folder).birthtimeMs < since - CLOCK_SLACK_MS) return;
      rmdirSync(folder);
      old = dirname(old);
    }
  } catch {
    // The folder has something else in it, or is gone already.
  }
}

/** Removes the folders that were made or renamed for the `removed` files, if nothing else is in them. */
export function removeFoldersOf(
  project: string,
  removed: FileRevision[],
  all: readonly FileRevision[],
  since: number,
): void {
  const origins = new Map(all.filter(({ before }) => !before).map(({ path, after }) => [after?.blob, path]));
  for (const { path, before } of removed)
    removeEmptied(project, resolve(project, path), resolve(project, origins.get(before?.blob) ?? '.'), since);
}
