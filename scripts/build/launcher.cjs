#!/usr/bin/env node
// Loads the bundle's chunks with their V8 code caches. A Node other than the one that built them ignores the caches.
const { readFileSync } = require('node:fs');
const Module = require('node:module');
const { Script } = require('node:vm');

const loaded = new Map();

function load(name) {
  if (!name.startsWith('./')) return require(name);
  if (!loaded.has(name)) {
    const filename = __dirname + name.slice(1);
    const cachedData = readFileSync(`${filename}.cache`);
    const run = new Script(Module.wrap(readFileSync(filename, 'utf8')), { filename, cachedData }).runInThisContext();
    const chunk = { exports: {} };
    loaded.set(name, chunk);
    run(chunk.exports, load, chunk, filename, __dirname);
  }
  return loaded.get(name).exports;
}

load(process.argv[2] === '--engine' ? './engine.cjs' : './cli.cjs');
