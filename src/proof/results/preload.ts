// Vitest and Jest take a reporter from their arguments alone. Node loads this before every script of a check, and if
// the script is one of them, it adds those arguments. A check that chooses its own report file is left as it is.
export const PRELOAD = String.raw`
const { readFileSync, readdirSync } = require('node:fs');
const { basename, join } = require('node:path');
const [, script = '', ...args] = process.argv;
const runner = /^(vitest|jest)(?:\.[cm]?js)?$/.exec(basename(script))?.[1];
if (runner && require('node:worker_threads').isMainThread) {
  // The tests, and any runner that they start, get the environment that the user gave.
  const { env } = process;
  env.NODE_OPTIONS = env.NODE_OPTIONS.replace('--require ' + JSON.stringify(__filename), '').trim();
  if (!env.NODE_OPTIONS) delete env.NODE_OPTIONS;
  const report = join(__dirname, runner + '-' + process.pid + '.json');
  const has = (flag) => args.some((arg) => flag.test(arg));
  const settings = readdirSync('.').filter((name) => /^vite(st)?\.config\.[cm]?[jt]s$/.test(name));
  const hasOwnReport = runner === 'jest'
    ? has(/^--(json|output-?file|listTests|showConfig|version|help)/i)
    : has(/^(--output-?file|--reporter=json$|(json|list|bench|init)$)/i) ||
      settings.some((name) => readFileSync(name, 'utf8').includes('outputFile'));
  const added = runner === 'jest'
    ? ['--json', '--outputFile=' + report]
    : [...(has(/^--reporter/) ? [] : ['--reporter=default']), '--reporter=json', '--outputFile.json=' + report];
  if (!hasOwnReport) process.argv.splice(2 + (args.includes('--') ? args.indexOf('--') : args.length), 0, ...added);
}
`;
