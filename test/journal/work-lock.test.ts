import fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { whileUnused } from '../../src/journal/work-lock.ts';
import { scratchFolder } from '../support/scratch.ts';
import { zombie } from '../support/zombie.ts';

function isFreeAfterPruneBy(owner: number | string) {
  const state = scratchFolder();
  vi.stubEnv('XDG_STATE_HOME', state);
  fs.mkdirSync(join(state, 'wilk/locks/branch'), { recursive: true });
  fs.symlinkSync(`prune ${owner}`, join(state, 'wilk/locks/branch/1'));
  return whileUnused('branch', async () => true, false);
}

afterEach(() => void vi.unstubAllEnvs());

test('a prune holds its lock while it runs', async () => {
  vi.stubEnv('XDG_STATE_HOME', scratchFolder());
  const second = () => whileUnused('branch', async () => 'taken twice', 'held');
  expect(await whileUnused('branch', second, 'never taken')).toBe('held');
});

test.runIf(process.platform === 'linux')('a killed prune holds no lock, even as a zombie', async () => {
  expect(await isFreeAfterPruneBy(await zombie())).toBe(true);
});

test.runIf(process.platform === 'linux')('nor does a later process with its id', async () => {
  expect(await isFreeAfterPruneBy(`${process.pid} 1`)).toBe(true);
});
