// Before `npm start` and `npm test`: installs and builds, if either is out of date.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file));
// Standard output is left to the program, so that `npm start -s -- --json` can be piped.
const run = (program, ...args) => execFileSync(program, args, { stdio: ['ignore', 2, 2] });

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json') - 5000) {
  run('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit');
}
const sources = ['package.json', 'package-lock.json', ...['src', 'machines', 'widgets', 'scripts'].flatMap(filesIn)];
if (changedAt('dist/wilk.cjs') < Math.max(...sources.map(changedAt))) run(process.execPath, 'scripts/build.mjs');
