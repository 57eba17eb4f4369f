import { expect, test } from 'vitest';
import { dependenciesIn, installsFor } from '../../src/git/checkouts/installers.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

function installs(files: string[], path: string, { before = 'a', after = 'a\nb', installed = [] } = {}) {
  const top = scratchFolder();
  folderWith(top, Object.fromEntries(files.map((file) => file.split('=')).map(([name, text = '']) => [name, text])));
  return installsFor({ top, installed: new Map(installed.map((each) => [each, ''])) }, [{ path, before, after }]).map(
    ({ folder, command }) => `${folder}: ${command}`,
  );
}

test.each([
  [[], /^\.: npm install/],
  [['package-lock.json'], /^\.: npm install/],
  [['npm-shrinkwrap.json'], /^\.: npm install/],
  [['pnpm-lock.yaml'], /^\.: .*pnpm install --frozen-lockfile/],
  [['yarn.lock'], /^\.: yarn install/],
  [['bun.lock'], /^\.: bun install/],
  [['bun.lockb'], /^\.: bun install/],
])('a package.json beside %j is installed by %s', (locks, command) => {
  expect(installs(['package.json', ...locks], 'package.json')).toEqual([expect.stringMatching(command)]);
});

test("a workspace's package is installed at the top, and an example that the user never installed is not", () => {
  const inner = 'packages/a/package.json';
  expect(installs(['package.json="workspaces"', inner], inner)).toEqual([expect.stringMatching(/^\.: npm/)]);
  expect(installs(['package.json', inner], inner)).toEqual([]);
  expect(installs(['package.json', inner], inner, { installed: ['packages/a/node_modules'] })).toEqual([
    expect.stringMatching(/^packages\/a: npm/),
  ]);
});

test('a composer.lock is installed by composer', () => {
  expect(installs([], 'composer.lock')).toEqual(['.: composer install --no-interaction']);
});

test.each([
  ['package.json', '{"version":"1","dependencies":{"a":"1"}}', '{"dependencies":{"a":"1"},"scripts":{"x":"y"}}', true],
  ['package.json', '{"dependencies":{"a":"1"}}', '{"dependencies":{"a":"2"}}', false],
  ['package.json', '{}', '{"scripts":{"postinstall":"patch"}}', false],
  ['package-lock.json', '{"packages":{"":{"version":"1"}}}', '{"packages":{"":{"version":"2"}}}', true],
  ['requirements.txt', 'a\r\nb\r\n', 'a # why\n\nb', true],
  ['packages/a/package.json', '{"version":"1"}', '{"version":"2"}', false],
  ['requirements/base.txt', 'a', 'b', false],
  ['pyproject.toml', 'name = "a"\ndependencies = ["a"]\n', 'name = "b"\ndependencies = ["a"]\n', true],
  ['uv.lock', 'version = "1"\nsource = { editable = "." }', 'version = "2"\nsource = { editable = "." }', true],
  ['pyproject.toml', '[dependency-groups]\ndev = ["a"]\n', '[dependency-groups]\ndev = ["b"]\n', false],
])('%s: %s and %s need the same packages: %s', (path, a, b, expected) => {
  expect(dependenciesIn(path, a) === dependenciesIn(path, b)).toBe(expected);
});
