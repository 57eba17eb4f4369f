// dist/wilk.cjs: loads the bundle's chunks with their V8 code caches. A Node other than the one that built them
// ignores the caches.
import { existsSync, openSync, readFileSync, readdirSync } from 'node:fs';
import { wrap } from 'node:module';
import { Script } from 'node:vm';
import { requireBuiltin } from './builtins.mjs';
import { withStockFlags } from './heap.mjs';

const folder = `${__dirname}/${process.argv[2] === '--engine' ? 'engine' : 'viewer'}`;

// An upgrade replaces these files under a process that runs for days. Held open, each can still be read when needed.
const chunks = new Map(
  readdirSync(folder)
    .filter((file) => file.endsWith('.cjs'))
    .map((file) => [`./${file}`, { descriptor: openSync(`${folder}/${file}`, 'r'), filename: `${folder}/${file}` }]),
);

function load(name) {
  const chunk = chunks.get(name);
  if (!chunk) return requireBuiltin(name);
  if (!chunk.exports) {
    const { descriptor, filename } = chunk;
    const source = wrap(readFileSync(descriptor, 'utf8'));
    const cachedData = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : undefined;
    const run = withStockFlags(() => new Script(source, { filename, cachedData })).runInThisContext();
    chunk.exports = {};
    run(chunk.exports, load, chunk, filename, folder);
  }
  return chunk.exports;
}

// `process.stdout` would load it behind the launcher's back, and so without its code cache.
requireBuiltin('node:tty');
load('./main.cjs');
