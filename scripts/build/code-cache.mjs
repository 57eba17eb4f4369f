import { readFileSync, readdirSync, writeFileSync } from 'node:fs';
import Module from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

/** Compiles each chunk ahead of time, for the launcher. */
export function writeCodeCaches(folder) {
  for (const name of readdirSync(folder).filter((file) => file.endsWith('.cjs'))) {
    const filename = join(folder, name);
    writeFileSync(
      `${filename}.cache`,
      new Script(Module.wrap(readFileSync(filename, 'utf8')), { filename }).createCachedData(),
    );
  }
}
