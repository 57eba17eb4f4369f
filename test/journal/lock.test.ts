import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../src/engine/server.ts';
import { enginePid, takeLock } from '../../src/journal/lock.ts';
import { saveSession } from '../support/journals.ts';
import { listening, store } from '../support/store.ts';

test('of many that find a lock stale at once, one wins', async () => {
  const place = store();
  saveSession(place, 'a');
  fs.symlinkSync(join(place.root, 'gone.sock'), join(place.sessionsFolder, 'a/engine.7'));
  const rivals = await Promise.all([1, 2, 3, 4, 5].map((pid) => listening(place.root, pid)));
  const wins = await Promise.all(rivals.map(({ path }) => takeLock('a', path)));
  expect([wins.filter(Boolean).length, await enginePid('a')]).toEqual([1, wins.indexOf(true) + 1]);
  expect(await takeLock('a', (await listening(place.root, 6)).path)).toBe(false);
});

test("a lock that was left under the caller's own process id is stale", async () => {
  const place = store();
  saveSession(place, 'a');
  const { path } = await listening(place.root, 5);
  fs.symlinkSync(path, join(place.sessionsFolder, 'a/engine.1'));
  expect([await takeLock('a', path), await enginePid('a')]).toEqual([true, 5]);
});

test("a socket in somebody else's folder is neither trusted nor made", async () => {
  const place = store();
  saveSession(place, 'a');
  const { path } = await listening(place.root, 5);
  await takeLock('a', path);
  const getuid = vi.spyOn(process, 'getuid').mockReturnValue(process.getuid!() + 1);
  onTestFinished(() => getuid.mockRestore());
  expect(await enginePid('a')).toBeUndefined();
  await expect(listen(`${path}2`)).rejects.toThrow('not a folder of yours');
});

test('a socket that is tidied away comes back', async () => {
  vi.useFakeTimers({ toFake: ['setInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const place = store();
  saveSession(place, 'a');
  await takeLock('a', (await listening(place.root, 5)).path);
  fs.rmSync(join(place.root, 'sockets'), { recursive: true });
  expect(await enginePid('a')).toBeUndefined();
  vi.advanceTimersToNextTimer();
  await expect.poll(() => enginePid('a')).toBe(5);
});
