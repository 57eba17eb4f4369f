import { once } from 'node:events';
import { join } from 'node:path';
import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { HEARTBEAT_MS } from '../../src/client/relay-lines.ts';
import { serveLink } from '../../src/client/serve-link.ts';
import { listen } from '../../src/engine/server.ts';
import { takeLock } from '../../src/journal/lock.ts';
import { saveSession } from '../support/journals.ts';
import { scratchFolder } from '../support/scratch.ts';
import { shareSessions, viewerOf } from '../support/viewer.ts';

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
  const cwd = scratchFolder();
  const place = { cwd, sessionsFolder: join(cwd, 'wilk/sessions'), model: {} };
  saveSession(place, 'aaaaaaaaaa');
  shareSessions(place);
  const server = await listen(join(cwd, 'a-77.sock'));
  onTestFinished(() => void server.close());
  await takeLock('aaaaaaaaaa', join(cwd, 'a-77.sock'));

  const opening = viewerOf(place);
  await once((await once(server, 'connection'))[0], 'data');
  await vi.advanceTimersByTimeAsync(10_000);
  const { state, notices } = await opening;
  expect([state.title, notices()]).toEqual([
    'go',
    [expect.stringMatching(/\(process 77\) doesn't answer.*tasks stop/)],
  ]);
});
