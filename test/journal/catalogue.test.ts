import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { listen } from '../../src/engine/server.ts';
import { findSession, listSessions, sessionLister } from '../../src/journal/catalogue.ts';
import { enginePid, takeLock } from '../../src/journal/lock.ts';
import { linesOf, saveJournal, saveSession, stamped } from '../support/journals.ts';
import { scratchFolder } from '../support/project.ts';
import { shareSessions } from '../support/viewer.ts';

function store() {
  const root = scratchFolder();
  const place = { root, sessionsFolder: join(root, 'wilk/sessions'), cwd: '/here' };
  shareSessions(place);
  return place;
}

async function listening(root: string, pid: number) {
  const path = join(root, `sockets/a-${pid}.sock`);
  const server = await listen(path);
  onTestFinished(() => void server.close());
  return { path, server };
}

const opening = (id: string, version = 1) => ({ type: 'session', version, id, cwd: '/here', wilk: '9.0.0' });

test('a session is named by id, prefix or "last", which is the newest in this folder that had a turn', () => {
  const place = store();
  saveSession(place, 'ab11', { start: 1000 });
  saveSession(place, 'ab22', { start: 2000 });
  saveSession({ ...place, cwd: '/there' }, 'cd33', { start: 3000 });
  saveJournal(place.sessionsFolder, 'ef44', linesOf(stamped([opening('ef44')], 4000)));
  expect(['ab11', 'C', 'last'].map((name) => findSession(name, '/here').id)).toEqual(['ab11', 'cd33', 'ab22']);
  expect(() => findSession('ab', '/here')).toThrow('begins 2 session ids');
  expect(() => findSession('last', '/elsewhere')).toThrow('no session in this folder');
  for (const name of ['', '..', '../sessions/ab11'])
    expect(() => findSession(name, '/here')).toThrow('There is no session');
});

test('a stray file, a newer format and a damaged cache spoil no list', async () => {
  const place = store();
  saveSession(place, 'good', { start: 1000 });
  fs.writeFileSync(join(place.sessionsFolder, 'good/summary.json'), '{"jour');
  fs.writeFileSync(join(place.sessionsFolder, '.DS_Store'), '');
  saveJournal(place.sessionsFolder, 'newer', linesOf(stamped([opening('newer', 2)])));
  expect((await listSessions()).map(({ id, title }) => `${id} ${title}`)).toEqual(['newer (unreadable)', 'good go']);
});

test('a cache that is behind its journal is not believed', async () => {
  const file = saveSession(store(), 'a');
  expect((await listSessions())[0].status).toBe('completed');
  fs.appendFileSync(
    file,
    linesOf([{ seq: 4, time: 1, type: 'turn_opened', id: '4', status: 'running', title: 'more' }]),
  );
  expect((await listSessions())[0]).toMatchObject({ status: 'interrupted', pid: null });
});

test('a list reads no journal whose cache is current', async () => {
  const file = saveSession(store(), 'a', { title: 'first' });
  await listSessions();
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('first', 'other'));
  expect((await listSessions())[0].title).toBe('first');
});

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

test('a repeated list reuses a session at rest, and sees its engine come and go', async () => {
  const place = store();
  saveSession(place, 'a');
  const list = sessionLister();
  const age = () => fs.utimesSync(join(place.sessionsFolder, 'a'), 1000, 1000);
  await list();
  age();
  expect((await list())[0]).toBe((await list())[0]);

  const { path, server } = await listening(place.root, 41);
  await takeLock('a', path);
  expect(await list()).toMatchObject([{ pid: 41 }]);
  server.close();
  expect(await list()).toMatchObject([{ pid: null }]);
  fs.rmSync(join(place.sessionsFolder, 'a'), { recursive: true });
  expect(await list()).toEqual([]);
});
