import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { swapsFolder } from '../../../src/files/paths.ts';
import { recoverSwaps, swapBack, swapIn } from '../../../src/workspace/swap.ts';
import { project } from '../../support/project.ts';
import { folderWith, scratchFolder } from '../../support/scratch.ts';

const CHANGES = ['writeFileSync', 'renameSync', 'rmSync', 'mkdirSync', 'symlinkSync', 'utimesSync'] as const;
const old = (text: string, kind = 'file') => ({ bytes: Buffer.from(text), kind });

afterEach(() => vi.unstubAllEnvs());

/** A project with each thing that a model can do to a test, and the substitutes that take those back. */
function scene(root = scratchFolder(), state = join(root, 'state')) {
  vi.stubEnv('XDG_STATE_HOME', state);
  const files = { changed: 'new', added: 'new', 'moved/same': 'old', 'now-folder/inner': 'new', 'now-file': 'new' };
  const folder = folderWith(join(root, 'work'), files);
  fs.symlinkSync('moved', folder.path('now-link'));
  fs.chmodSync(folder.path('changed'), 0o600);
  const substitutes = Object.entries({
    added: undefined,
    changed: old('old', 'executable'),
    'deleted/deep/file': old('old'),
    link: old('changed', 'link'),
    'now-file/inner': old('old'),
    'now-folder': old('old'),
    'now-link/same': old('old'),
  }).map(([path, content]) => ({ path: folder.path(path), content }));
  const listing = () =>
    execFileSync('sh', ['-c', 'find . -printf "%p %y %m %l\\n" | sort; grep -r . . | sort'], {
      cwd: folder.cwd,
      encoding: 'utf8',
    });
  const record = join(swapsFolder(), 'session.1.1');
  return { ...folder, listing, record, swap: () => swapIn(record, folder.cwd, substitutes) };
}

/** Runs `work` as if the process died at its nth change to the disk. Says whether it got that far. */
async function diesAt(nth: number, work: () => unknown) {
  let left = nth;
  const spies = CHANGES.map((name) => {
    const real = fs[name];
    return vi.spyOn(fs, name).mockImplementation((...args) => {
      if (--left <= 0) throw new Error('killed');
      return real(...args);
    });
  });
  syncBuiltinESMExports();
  try {
    await work();
  } catch (error) {
    if (left > 0) throw error;
  } finally {
    for (const spy of spies) spy.mockRestore();
    syncBuiltinESMExports();
  }
  return left <= 0;
}

const recover = () => recoverSwaps(async () => undefined);

test('puts the earlier files in place, writes through no link, and puts all back', () => {
  const { swap, read, has, listing, record } = scene();
  const before = listing();
  swap();
  expect(['changed', 'link', 'deleted/deep/file', 'now-file/inner', 'now-folder'].map(read)).toEqual(
    Array(5).fill('old'),
  );
  expect(has('added')).toBe(false);
  expect([swapBack(record), listing(), fs.readdirSync(swapsFolder())]).toEqual([[], before, []]);
});

test('loses nothing to a death at any moment, nor to a second one in the recovery', async () => {
  const { swap, listing, record } = scene();
  const before = listing();
  let nth = 1;
  for (; await diesAt(nth, () => [swap(), swapBack(record)]); nth++) {
    await diesAt(1 + ((nth * 7) % 23), recover);
    expect([await recover(), listing()], `at change ${nth}`).toEqual([[], before]);
  }
  expect(nth).toBeGreaterThan(50);
});

test('any wilk command finishes the swap of an engine that died', async () => {
  const wilk = await project();
  const { swap, listing } = scene(wilk.cwd, wilk.env.XDG_STATE_HOME ?? join(wilk.home, '.local/state'));
  const before = listing();
  swap();
  await wilk.ok(['tasks', 'list']);
  expect(listing()).toBe(before);
});

test("leaves a living engine's swap alone", async () => {
  const { swap, read } = scene();
  swap();
  await recoverSwaps(async () => 1);
  expect(read('changed')).toBe('old');
});

test('gives each version a later second, for caches that go by the time', () => {
  const { swap, path, record } = scene();
  const second = () => Math.floor(fs.statSync(path('changed')).mtimeMs / 1000);
  const [first, , during, , after] = [second(), swap(), second(), swapBack(record), second()];
  expect([first < during, during < after]).toEqual([true, true]);
});

test.each([
  [false, 'new', 'edited'],
  [true, 'edited', 'new'],
])('keeps both versions of a file that is edited meanwhile (after a crash: %s)', (afterCrash, inPlace, elsewhere) => {
  const { swap, write, read, record, cwd } = scene();
  const names = fs.readdirSync(cwd);
  swap();
  write('changed', 'edited');
  const [conflict] = swapBack(record, { afterCrash });
  const kept = /The other version is (.*)\.$/.exec(conflict)![1];
  expect([read('changed'), read(kept), fs.readdirSync(cwd)]).toEqual([inPlace, elsewhere, names]);
});
