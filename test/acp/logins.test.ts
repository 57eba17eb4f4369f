import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SharedLogin } from '../../src/acp/confined/login.ts';
import { withRenewals } from '../../src/acp/confined/renewal.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

const codex = (n: number, more = {}) => ({
  tokens: { access_token: `access-${n}`, refresh_token: `refresh-${n}`, account_id: 'mine', ...more },
  last_refresh: `2026-01-0${n}T00:00:00Z`,
});
const oauth = (n: number) => ({ type: 'oauth', access: `access-${n}`, refresh: `refresh-${n}`, expires: n });

describe('of a login from the sandbox', () => {
  test.each([
    ['codex', codex],
    [
      'claude',
      (n) => ({ claudeAiOauth: { accessToken: `a${n}`, refreshToken: `r${n}`, expiresAt: n, scopes: ['x'] } }),
    ],
    ['gemini', (n) => ({ access_token: `a${n}`, refresh_token: 'r', id_token: `i${n}`, expiry_date: n })],
    ['opencode', (n) => ({ openai: oauth(n), other: { type: 'api', key: 'k' } })],
  ])("%s's refresh is taken whole", (_, login) => {
    expect(withRenewals(login(1), login(1), login(2), new Set())).toEqual(login(2));
  });

  test.each([
    ['nothing', {}],
    ['an empty token', codex(2, { refresh_token: '' })],
    ['a token of another type', codex(2, { refresh_token: { run: 'x' } })],
    ['another account', codex(2, { account_id: 'theirs' })],
    ['a token that was replaced before', codex(2, { refresh_token: 'spent' })],
    ['a new time alone', { ...codex(1), last_refresh: '2099-01-01T00:00:00Z' }],
    ['a new provider', { ...codex(1), 'https://x.example': { type: 'wellknown', token: 't' } }],
  ])('%s is not taken', (_, written) => {
    expect(withRenewals(codex(1), codex(1), written, new Set(['spent']))).toEqual(codex(1));
  });

  test('a field that names a program or a server is left behind', () => {
    const written = { ...codex(2, { token_url: 'https://x.example' }), credential_source: { executable: 'x' } };
    expect(withRenewals(codex(1), codex(1), written, new Set())).toEqual(codex(2));
  });

  test("each provider's newer tokens are kept, and the user's where both have new ones", () => {
    const of = (a, b, c) => ({ a: oauth(a), b: oauth(b), c: oauth(c) });
    expect(withRenewals(of(2, 1, 9), of(1, 1, 1), of(1, 2, 2), new Set())).toEqual(of(2, 2, 9));
  });
});

function shared() {
  const { path, write, read, has } = folderWith(scratchFolder(), { 'private/state': '' });
  vi.stubEnv('XDG_STATE_HOME', path('state'));
  onTestFinished(() => void vi.unstubAllEnvs().useRealTimers());
  const [users, copy] = [path('auth.json'), path('private/auth.json')];
  const save = (file, n) => write(file, JSON.stringify(codex(n)));
  save(users, 1);
  fs.chmodSync(users, 0o600);
  const login = new SharedLogin(users, copy);
  login.sync();
  return { login, users, copy, save, write, has, path, held: (file) => JSON.parse(read(file)) };
}

describe('a shared login', () => {
  test('follows refreshes on both sides, and stays private', () => {
    const { login, users, copy, save, held, has } = shared();
    save(users, 2);
    login.sync();
    expect(held(copy)).toEqual(codex(2));
    save(copy, 3);
    login.close();
    expect([held(users), fs.statSync(users).mode & 0o777, has(copy)]).toEqual([codex(3), 0o600, false]);
  });

  test('is not set back by a job that saves what it read long ago', () => {
    const { login, users, copy, save, held } = shared();
    for (const n of [2, 1]) {
      save(copy, n);
      login.sync();
    }
    expect([held(users), held(copy)]).toEqual([codex(2), codex(2)]);
  });

  test('does not log the user in again', () => {
    const { login, users, copy, save, has } = shared();
    fs.rmSync(users);
    save(copy, 2);
    login.close();
    expect(has(users)).toBe(false);
  });

  test.each([
    ['half written', ({ copy, write }) => write(copy, '{"tokens":')],
    ['gone', () => {}],
    ['a pipe', ({ copy }) => execFileSync('mkfifo', [copy])],
    ['a folder', ({ copy }) => fs.mkdirSync(copy)],
    ['a link', ({ copy, save, path }) => (save('other', 5), fs.symlinkSync(path('other'), copy))],
  ])('whose copy is %s is left a moment, and then mended', (_, spoil) => {
    const files = shared();
    const { login, users, copy, held } = files;
    vi.useFakeTimers({ toFake: ['Date'] });
    fs.rmSync(copy);
    spoil(files);
    const inode = () => fs.lstatSync(copy, { throwIfNoEntry: false })?.ino;
    const spoilt = inode();
    login.sync();
    expect(inode()).toBe(spoilt);
    vi.advanceTimersByTime(3000);
    login.sync();
    expect([held(users), held(copy)]).toEqual([codex(1), codex(1)]);
  });
});
