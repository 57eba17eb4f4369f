import { execFile } from 'node:child_process';
import { rm } from 'node:fs/promises';
import { promisify } from 'node:util';

/** Removes a file or a folder of Wilk's own, even one in which a command has left read-only folders, as Go does. */
export async function removeAll(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 2 });
  await remove().catch(() => promisify(execFile)('/bin/chmod', ['-R', 'u+rwX', path]).then(remove, remove));
}
