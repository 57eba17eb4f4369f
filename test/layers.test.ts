import { readFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

/** From the ground up. docs/architecture.md has the same order, with each module's job. */
const LAYERS = [
  ['text'],
  ['machines', 'widgets', 'files'],
  ['plan', 'config'],
  ['protocol'],
  ['session', 'policy', 'net'],
  ['exec', 'report'],
  ['git'],
  ['proof', 'forge'],
  ['journal', 'llm', 'workspace', 'web', 'search', 'mcp'],
  ['runtime'],
  ['tools', 'client'],
  ['agent', 'acp', 'plain', 'export'],
  ['run'],
  ['engine', 'dashboard', 'acp-server'],
  ['cli'],
];
const VIEWER = ['dashboard', 'acp-server', 'client', 'plain', 'export', 'widgets'];
const ENGINE = [
  'engine',
  'run',
  'agent',
  'acp',
  'tools',
  'runtime',
  'llm',
  'workspace',
  'exec',
  'git',
  'proof',
  'forge',
  'web',
  'search',
  'mcp',
  'machines',
];

const moduleOf = (path: string) => path.replace(/^src\//, '').split('/')[0];
const layerOf = (module: string) => LAYERS.findIndex((modules) => modules.includes(module));

const imports = ['src', 'machines', 'widgets']
  .flatMap((top) => readdirSync(top, { recursive: true }).map((file) => join(top, String(file))))
  .filter((file) => file.endsWith('.ts'))
  .flatMap((file) =>
    [...readFileSync(file, 'utf8').matchAll(/(?:\bfrom |\bimport\()'([^'\s]+)'/g)].map(([, target]) => ({
      file,
      from: moduleOf(file),
      to: target.startsWith('.') ? moduleOf(join(dirname(file), target)) : target,
      isLocal: target.startsWith('.') && target.endsWith('.ts'),
    })),
  );
const offenders = (isWrong) => imports.filter(isWrong).map(({ file, to }) => `${file} imports ${to}`);

test('every module has its layer', () => {
  expect(new Set(imports.filter(({ isLocal }) => isLocal).flatMap(({ from, to }) => [from, to]))).toEqual(
    new Set(LAYERS.flat()),
  );
});

test('imports point down', () => {
  expect(offenders(({ isLocal, from, to }) => isLocal && from !== to && layerOf(to) >= layerOf(from))).toEqual([]);
});

test("the viewer's side and the engine's never import each other", () => {
  const crosses = (from, to) => VIEWER.includes(from) && ENGINE.includes(to);
  expect(offenders(({ from, to }) => crosses(from, to) || crosses(to, from))).toEqual([]);
});

test.each([
  [/^blessed/, 'widgets'],
  [/^xstate/, 'machines'],
  [/^openai/, 'llm'],
  [/^@anthropic-ai\/sdk/, 'llm'],
  [/^cosmiconfig/, 'config'],
])('%s is used in %s alone', (library, module) => {
  expect(new Set(imports.filter(({ to }) => library.test(to)).map(({ from }) => from))).toEqual(new Set([module]));
});

test('the pure modules do no input or output', () => {
  const pure = ['text', 'machines', 'plan', 'protocol', 'session', 'policy'];
  expect(offenders(({ from, to }) => pure.includes(from) && to.startsWith('node:') && to !== 'node:path')).toEqual([]);
});
