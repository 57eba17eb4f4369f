#!/usr/bin/env node
// Loads the bundle's chunks with their V8 code caches. A Node other than the one that built them ignores the caches.
const { existsSync, openSync, readFileSync, readdirSync } = require('node:fs');
const Module = require('node:module');
const { Script } = require('node:vm');

require('./heap.cjs');

const folder = `${__dirname}/${process.argv[2] === '--engine' ? 'engine' : 'viewer'}`;
// An upgrade replaces these files under a process that runs for days. Held open, each can still be read when needed.
const chunks = new Map(
  readdirSync(folder)
    .filter((file) => file.endsWith('.cjs'))
    .map((file) => [`./${file}`, { descriptor: openSync(`${folder}/${file}`, 'r'), filename: `${folder}/${file}` }]),
);

function load(name) {
  const chunk = chunks.get(name);
  if (!chunk) return require(name);
  if (!chunk.exports) {
    const { descriptor, filename } = chunk;
    const cachedData = existsSync(`${filename}.cache`) ? readFileSync(`${filename}.cache`) : undefined;
    const run = new Script(Module.wrap(readFileSync(descriptor, 'utf8')), { filename, cachedData }).runInThisContext();
    chunk.exports = {};
    run(chunk.exports, load, chunk, filename, folder);
  }
  return chunk.exports;
}

load('./main.cjs');
