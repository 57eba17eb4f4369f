import { execa } from 'execa';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';

test('under a Node that is too old, Wilk says so and does nothing else', async () => {
  const script = `Object.defineProperty(process.versions, 'node', { value: '18.19.0' }); require(process.argv[1])`;
  const ran = await execa(process.execPath, ['-e', script, resolve('dist/wilk.cjs'), 'help'], { reject: false });
  expect(ran).toMatchObject({
    exitCode: 1,
    stdout: '',
    stderr: `Wilk needs Node 20 or newer, and ${process.execPath} is Node 18.19.0.`,
  });
});
