import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { findSession, listSessions, sessionLister } from '../../src/journal/catalogue.ts';
import { takeLock } from '../../src/journal/lock.ts';
import { linesOf, saveJournal, saveSession, stamped } from '../support/journals.ts';
import { listening, store } from '../support/store.ts';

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
  saveJournal(place.sessionsFolder, 'newer', linesOf(stamped([opening('newer', 99)])));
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

test('what an earlier release cached is made again', async () => {
  const place = store();
  saveSession(place, 'a');
  await listSessions();
  const file = join(place.sessionsFolder, 'a/summary.json');
  const { journalBytes, summary } = JSON.parse(fs.readFileSync(file, 'utf8'));
  fs.writeFileSync(file, JSON.stringify({ journalBytes, summary: { ...summary, status: 'interrupted' } }));
  expect((await listSessions())[0].status).toBe('completed');
});

test('a list reads no journal whose cache is current', async () => {
  const file = saveSession(store(), 'a', { title: 'first' });
  await listSessions();
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('first', 'other'));
  expect((await listSessions())[0].title).toBe('first');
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

test('a repeated list sees a working engine again once its socket is back', async () => {
  const place = store();
  const turn = { type: 'turn_opened', id: '2', status: 'running', title: 'go' };
  saveJournal(place.sessionsFolder, 'a', linesOf(stamped([opening('a'), turn])));
  await takeLock('a', join(place.root, 'sockets/a-41.sock'));
  const list = sessionLister();
  await list();
  fs.utimesSync(join(place.sessionsFolder, 'a'), 1000, 1000);
  expect(await list()).toMatchObject([{ status: 'interrupted' }]);
  await listening(place.root, 41);
  expect(await list()).toMatchObject([{ status: 'running', pid: 41 }]);
});
