import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { foldersUpToRepository } from '../../config/paths.ts';
import { textAt } from '../../files/paths.ts';
import { listOf } from '../../text/format.ts';
import { isObject, parseJson } from '../../text/json.ts';
import { oneLine } from '../../text/sanitise.ts';

/** A checkout gets the user's packages, which may be from before a pull or a landing. */
export function warnOfUninstalled(root: string): string[] {
  const manifest = parseJson(textAt(join(root, 'package.json')));
  const lists = isObject(manifest) ? [manifest.dependencies, manifest.devDependencies].filter(isObject) : [];
  const folders = foldersUpToRepository(root).map((folder) => join(folder, 'node_modules'));
  const isInstalled = (name: string): boolean => folders.some((folder) => existsSync(join(folder, name)));
  const names = lists.flatMap(Object.keys);
  // With none of them there, they are installed for the run, or in some other way.
  const missing = names.some(isInstalled) ? names.filter((name) => !isInstalled(name)) : [];
  return missing.length
    ? [
        `package.json declares ${oneLine(listOf(missing, 5))}, which node_modules lacks. Install the packages, or checks may fail.`,
      ]
    : [];
}
