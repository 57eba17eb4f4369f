// dist/wilk.cjs: loads the bundle's chunks with their V8 code caches. A Node other than the one that built them
// ignores the caches.
import { existsSync, openSync, readFileSync, readdirSync } from 'node:fs';
import { wrap } from 'node:module';
import { Script } from 'node:vm';
import { preloadBuiltins, requireBuiltin } from './builtins.mjs';
import { keepHeapSmall } from './heap.mjs';

const side = process.argv[2] === '--engine' ? 'engine' : 'viewer';
const folder = `${__dirname}/${side}`;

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
    const run = new Script(source, { filename, cachedData }).runInThisContext();
    chunk.exports = {};
    run(chunk.exports, load, chunk, filename, folder);
  }
  return chunk.exports;
}

// In this order, since the heap's flags put Node's own code caches out of use.
preloadBuiltins(side);
keepHeapSmall();
load('./main.cjs');
