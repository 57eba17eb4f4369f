import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commitBehind } from '../../src/forge/blame.ts';
import { leaseFor, push } from '../../src/forge/push.ts';
import { parseRemoteUrl } from '../../src/forge/remote.ts';
import { Repository } from '../../src/git/repository.ts';
import { commitAll, gitIn } from '../support/git.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

async function cloned() {
  const root = folderWith(scratchFolder(), { 'mine/a': 'one\n' });
  const git = commitAll(root.path('mine'));
  git('clone', '-q', '--bare', '.', '../remote.git');
  git('remote', 'add', 'origin', root.path('remote.git'));
  git('switch', '-qc', 'work');
  const commit = (file: string, text: string, ...flags: string[]) => {
    root.write(`mine/${file}`, text);
    git('add', '-A');
    git('commit', '-qm', file, ...flags);
    return git('rev-parse', 'HEAD');
  };
  const hook = (path: string, script: string) => {
    root.write(path, `#!/bin/sh\n${script}\n`);
    chmodSync(root.path(path), 0o755);
  };
  const repository = await Repository.around(root.path('mine'), { HOME: root.cwd });
  const send = async (lease?: string) =>
    push(repository, 'origin', {
      branch: 'work',
      commit: git('rev-parse', 'work'),
      lease: lease ?? (await leaseFor(repository, 'origin', 'work')),
    });
  return { ...root, git, commit, hook, repository, send, remote: gitIn(root.path('remote.git')) };
}

test('a branch that was rewritten replaces its own earlier push', async () => {
  const { commit, send, remote } = await cloned();
  commit('b', 'first');
  await send();
  const rewritten = commit('b', 'second', '--amend');
  await send();
  expect(remote('rev-parse', 'work')).toBe(rewritten);
});

test("somebody else's commit is never dropped, even once it is fetched or if it comes late", async () => {
  const { git, commit, send, remote, repository } = await cloned();
  const first = commit('b', 'first');
  await send();
  const theirs = remote('commit-tree', '-p', 'work', '-m', 'Theirs', 'work^{tree}');
  remote('update-ref', 'refs/heads/work', theirs);
  commit('b', 'second', '--amend');
  await expect(send()).rejects.toThrow('has commits that yours never had');
  git('fetch', '-q');
  await expect(send()).rejects.toThrow('has commits that yours never had');
  await expect(send(first)).rejects.toThrow('stale info');
  expect(remote('rev-parse', 'work')).toBe(theirs);
  expect(await leaseFor(repository, 'origin', 'work', { state: 'merged', head: theirs })).toBe(theirs);
});

test('a push sends one branch, and runs no hook', async () => {
  const { git, commit, hook, send, remote, has, path } = await cloned();
  commit('b', 'first');
  git('tag', '-am', 'Private', 'v1');
  for (const name of ['pre-push', 'reference-transaction']) hook(`mine/hooks/${name}`, `touch ${path('ran')}`);
  for (const setting of ['core.hooksPath hooks', 'push.followTags true', 'remote.origin.mirror true'])
    git('config', ...setting.split(' '));
  await send();
  expect([remote('for-each-ref', '--format=%(refname:short)'), has('ran')]).toEqual(['main\nwork', false]);
});

test("a rejected push gives the remote's reason", async () => {
  const { commit, hook, send } = await cloned();
  commit('b', 'first');
  hook('remote.git/hooks/pre-receive', 'echo "Commits must be signed."; exit 1');
  await expect(send()).rejects.toThrow(/The push to origin failed: remote: Commits must be signed\..*declined/);
});

test('a line is traced to the commit that wrote it, and to none outside the branch', async () => {
  const { commit, repository } = await cloned();
  const [second, third, tip] = [commit('a', 'one\ntwo\n'), commit('a', 'one\ntwo\nthree\n'), commit('src/a', 'x\n')];
  const behind = (path: string, line?: number, at = tip) =>
    commitBehind(repository, 'main', { commit: at, path, line });
  expect(await Promise.all([1, 2, 3, 4, undefined].map((line) => behind('a', line)))).toEqual([
    undefined,
    second,
    third,
    undefined,
    undefined,
  ]);
  expect(await Promise.all([behind('/ci/work/src/a', 1), behind('src/a')])).toEqual([tip, tip]);
  expect(await Promise.all([behind('a', 2, 'f'.repeat(40)), behind('a', 2, '--all')])).toEqual([undefined, undefined]);
});

test.each([
  ['git@github.com:o/r.git', 'github.com o/r'],
  ['work:o/r', 'work o/r'],
  ['ssh://git@Git.Example:2222/group/sub/r.git/', 'git.example group/sub/r'],
  ['https://me:p@ss@git.example:8443/o/r.js', 'git.example:8443 o/r.js'],
  ['/srv/r.git', undefined],
  ['../a:b', undefined],
  ['file:///srv/r.git', undefined],
  ['ssh://-oProxyCommand=x/o/r', undefined],
])('the remote %s', (url, expected) => {
  const address = parseRemoteUrl(url);
  expect(address && `${address.host} ${address.path}`).toBe(expected);
});
