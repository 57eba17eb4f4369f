import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { HEARTBEAT_MS, serveLink } from '../../src/client/relay.ts';
import { takeLock } from '../../src/journal/lock.ts';
import { saveSession } from '../support/journals.ts';
import { listening, store } from '../support/store.ts';
import { viewerOf } from '../support/viewer.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setInterval', 'setTimeout', 'clearTimeout'] }));
afterEach(() => void vi.useRealTimers());

test('a relay stays while it hears heartbeats, and ends when they stop', async () => {
  const [requests, ended] = [new PassThrough(), vi.fn()];
  void serveLink({ send: async () => ({ ok: true }) }, requests, () => {}).then(ended);
  for (let beat = 0; beat < 10; beat++) {
    requests.write('\n');
    await vi.advanceTimersByTimeAsync(HEARTBEAT_MS);
  }
  expect(ended).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(5 * HEARTBEAT_MS);
  expect(ended).toHaveBeenCalled();
});

test('a viewer of an engine that never answers says so, and shows the journal', async () => {
  const place = store();
  saveSession(place, 'aaaaaaaaaa');
  const { path, server } = await listening(place.root, 77);
  await takeLock('aaaaaaaaaa', path);

  const opening = viewerOf({ ...place, model: {} });
  await once((await once(server, 'connection'))[0], 'data');
  await vi.advanceTimersByTimeAsync(10_000);
  const { state, notices } = await opening;
  expect([state.title, notices()]).toEqual([
    'go',
    [expect.stringMatching(/\(process 77\) doesn't answer.*tasks stop/)],
  ]);
});
