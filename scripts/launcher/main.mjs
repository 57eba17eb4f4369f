// dist/wilk.cjs: loads the bundle's chunks with their V8 code caches.
import { existsSync, openSync, readFileSync, readdirSync } from 'node:fs';
import { Script } from 'node:vm';
import { preloadBuiltins, requireBuiltin } from './builtins.mjs';
import { asFunction } from './chunk.mjs';
import { keepHeapSmall } from './heap.mjs';
import { ownCaches } from './own-caches.mjs';

const side = process.argv[2] === '--engine' ? 'engine' : 'viewer';
const folder = `${__dirname}/${side}`;

// An upgrade replaces these files under a process that runs for days. Held open, each can still be read when needed.
const chunks = new Map(
  readdirSync(folder)
    .filter((file) => file.endsWith('.cjs'))
    .map((file) => [`./${file}`, { descriptor: openSync(`${folder}/${file}`, 'r'), filename: `${folder}/${file}` }]),
);

const own = ownCaches(`${side}-${process.env.BUILD_ID}`);

function compile(name, { descriptor, filename }) {
  const cache = [own.folder && `${own.folder}/${name}.cache`, `${filename}.cache`].find(
    (path) => path && existsSync(path),
  );
  const script = new Script(asFunction(readFileSync(descriptor, 'latin1')), {
    filename,
    cachedData: cache && readFileSync(cache),
  });
  if (script.cachedDataRejected) own.saveLater(name, script);
  return script.runInThisContext();
}

function load(name) {
  const chunk = chunks.get(name);
  if (!chunk) return requireBuiltin(name);
  if (!chunk.exports) {
    chunk.exports = {};
    compile(name, chunk)(chunk.exports, load, chunk, chunk.filename, folder);
  }
  return chunk.exports;
}

// In this order, since the heap's flags put Node's own code caches out of use.
preloadBuiltins(side);
keepHeapSmall();
load('./main.cjs');
