import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** The file that `command` names, when it is started in `cwd` with `path` as its PATH. */
export function findProgram(command: string, cwd: string, path = ''): string | undefined {
  const folders = command.includes('/') ? [''] : path.split(delimiter).filter(Boolean);
  return folders.map((folder) => resolve(cwd, folder, command)).find(isProgram);
}
