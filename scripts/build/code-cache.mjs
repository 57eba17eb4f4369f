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

/** V8 keeps a chunk's source in memory, at two bytes a character if even one is not Latin. */
export const oneByteSource = {
  name: 'one-byte-source',
  generateBundle(_, files) {
    const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
    for (const chunk of Object.values(files)) chunk.code = chunk.code.replace(/[\x80-\uffff]/g, escape);
  },
};
