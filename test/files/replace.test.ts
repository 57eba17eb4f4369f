import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { overwriteFile, replaceFile, replaceFileInChunks } from '../../src/files/replace.ts';
import { removeAbandonedFiles } from '../../src/files/temporary.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';
import { zombie } from '../support/zombie.ts';

function folder(files = { a: 'old' }) {
  const root = scratchFolder();
  vi.stubEnv('XDG_STATE_HOME', join(root, 'state'));
  const made = folderWith(join(root, 'project'), files);
  return { ...made, root, names: () => fs.readdirSync(made.cwd) };
}

function fail(call: string, code: string) {
  vi.spyOn(fs, call as 'renameSync').mockImplementationOnce(() => {
    throw Object.assign(new Error(code), { code });
  });
}

afterEach(() => void vi.unstubAllEnvs().restoreAllMocks());

describe('replacing a file', () => {
  test('keeps its mode, its owner and a symbolic link to it', () => {
    const { path, read, names } = folder();
    if (process.getuid!() === 0) fs.chownSync(path('a'), 1234, 4321);
    fs.chmodSync(path('a'), 0o750);
    fs.symlinkSync('a', path('link'));
    const { mode, uid, gid } = fs.statSync(path('a'));
    replaceFile(path('link'), 'new');
    expect(fs.statSync(path('a'))).toMatchObject({ mode, uid, gid });
    expect([read('a'), fs.readlinkSync(path('link')), names()]).toEqual(['new', 'a', ['a', 'link']]);
  });

  test('says so when it splits a hard link', () => {
    const { path, read } = folder();
    const warn = vi.fn();
    fs.linkSync(path('a'), path('b'));
    for (const text of ['new', 'newer']) replaceFile(path('a'), text, { warn });
    expect([read('b'), warn.mock.calls]).toEqual(['old', [[expect.stringContaining('hard links')]]]);
  });

  test.each([
    ['renameSync', 'EBUSY', 'much longer'],
    ['renameSync', 'EBUSY', 'o'],
    ['openSync', 'EROFS', 'new'],
  ])('works where %s gives %s', (call, code, text) => {
    const { path, read, names } = folder();
    fail(call, code);
    replaceFile(path('a'), text);
    expect([read('a'), names()]).toEqual([text, ['a']]);
  });

  test.each(['writeFileSync', 'fsyncSync', 'renameSync'])('leaves it untouched if %s finds the disk full', (call) => {
    const { path, read, names } = folder();
    fail(call, 'ENOSPC');
    expect(() => replaceFile(path('a'), 'new')).toThrow('ENOSPC');
    expect([read('a'), names()]).toEqual(['old', ['a']]);
  });

  test.each([1, 2, 3, 4, 5])('in place, puts the old bytes back if write %i of a byte each fails', (failing) => {
    const { path, read } = folder();
    const write = fs.writeSync;
    let count = 0;
    vi.spyOn(fs, 'writeSync').mockImplementation(((descriptor, bytes, from, length, at) => {
      if (++count === failing) throw new Error('full');
      return write(descriptor, bytes, from, count < failing ? 1 : length, at);
    }) as never);
    expect(() => overwriteFile(path('a'), Buffer.from('newer'))).toThrow('full');
    expect(read('a')).toBe('old');
  });

  test('in chunks, leaves it untouched if they break off, and writes to a device as it is', async () => {
    const { path, read, names } = folder();
    function* broken() {
      yield 'new';
      throw new Error('broken');
    }
    await expect(replaceFileInChunks(path('a'), broken())).rejects.toThrow('broken');
    expect([read('a'), names()]).toEqual(['old', ['a']]);
    spawnSync('mkfifo', [path('pipe')]);
    const [text] = await Promise.all([
      fs.promises.readFile(path('pipe'), 'utf8'),
      replaceFileInChunks(path('pipe'), ['a', 'b']),
    ]);
    expect([text, fs.statSync(path('pipe')).isFIFO()]).toEqual(['ab', true]);
  });

  test("removes a dead process's temporary file, and leaves a live one's", () => {
    const { root, path, write, names } = folder();
    const [dead, live] = [spawnSync('true').pid, process.pid].map((pid) => `.wilk-${pid}-x.tmp`);
    fs.mkdirSync(join(root, 'state/wilk/temporary'), { recursive: true });
    for (const name of [dead, live]) {
      write(name, '');
      fs.symlinkSync(path(name), join(root, 'state/wilk/temporary', name));
    }
    removeAbandonedFiles();
    expect(names()).toEqual([live, 'a']);
  });

  test.runIf(process.platform === 'linux')("removes a zombie's temporary file, past an unreadable entry", async () => {
    const { root, path, write, names } = folder();
    const [list, pid] = [join(root, 'state/wilk/temporary'), await zombie()];
    const [unreadable, name] = ['a', 'b'].map((letter) => `.wilk-${pid}-${letter}.tmp`);
    fs.mkdirSync(join(list, unreadable), { recursive: true });
    write(name, '');
    fs.symlinkSync(path(name), join(list, name));
    removeAbandonedFiles();
    expect(names()).toEqual(['a']);
  });
});
