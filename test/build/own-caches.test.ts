import { execa } from 'execa';
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.ts';

// V8 refuses a cache that was made under other flags, just as it does one of another Node.
const AS_ANOTHER_NODE = ['--max-old-space-size=777'];

function launcher() {
  const home = scratchFolder();
  const parent = join(home, '.local/state/wilk/code-cache');
  const options = { env: { HOME: home }, extendEnv: false };
  return {
    parent,
    run: async (flags: string[]) =>
      (await execa(process.execPath, [...flags, resolve('dist/wilk.cjs'), '--help'], options)).stdout,
    cache: () => join(parent, fs.readdirSync(parent)[0], 'main.cjs.cache'),
  };
}

test('the Node that built Wilk needs no caches of its own', async () => {
  const { run, parent } = launcher();
  await run([]);
  expect(fs.existsSync(parent)).toBe(false);
});

test('another Node writes its caches once, and again if they are damaged', async () => {
  const { run, cache } = launcher();
  const help = await run(AS_ANOTHER_NODE);
  const { ino, size } = fs.statSync(cache());
  expect(await run(AS_ANOTHER_NODE)).toBe(help);
  expect(fs.statSync(cache()).ino).toBe(ino);

  fs.truncateSync(cache(), 1000);
  expect(await run(AS_ANOTHER_NODE)).toBe(help);
  expect(fs.statSync(cache()).size).toBeGreaterThan(size / 2);
});

test('those of an old build are removed, and a folder that cannot be written stops nothing', async () => {
  const { run, parent } = launcher();
  fs.mkdirSync(join(parent, 'old'), { recursive: true });
  fs.utimesSync(join(parent, 'old'), 0, 0);
  const help = await run(AS_ANOTHER_NODE);
  expect(fs.readdirSync(parent)).toEqual([expect.stringContaining(process.version)]);

  fs.rmSync(parent, { recursive: true });
  fs.writeFileSync(parent, '');
  expect(await run(AS_ANOTHER_NODE)).toBe(help);
});
