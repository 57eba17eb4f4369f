import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fastForward } from '../../src/git/fast-forward.ts';
import { Repository } from '../../src/git/repository.ts';
import { commitAll } from '../support/git.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

/** Main, and a commit on top of it that writes `files` and deletes `gone`. */
function repositoryWith(files) {
  const root = scratchFolder();
  const folder = folderWith(join(root, 'project'), {
    '.gitignore': 'ignored*\n',
    old: 'old\n',
    gone: 'gone\n',
    'tool.sh': 'cat\n',
  });
  const git = commitAll(folder.cwd);
  git('switch', '-qc', 'work');
  git('rm', '-q', 'gone');
  for (const [path, text] of Object.entries(files)) folder.write(path, text);
  git('add', '-Af');
  git('commit', '-qm', 'Work');
  git('switch', '-q', 'main');
  const [from, to] = git('rev-parse', 'main', 'work').split('\n');
  const env = { PATH: process.env.PATH, HOME: root };
  const move = async () => fastForward(await Repository.around(folder.cwd, env), 'main', from, to);
  return { ...folder, root, git, from, to, move };
}

const WORK = { old: 'new\n', added: 'new\n', ignored: 'new\n', 'ignored-folder/file': 'new\n' };

test.each(['old', 'gone', 'added', 'added/inner', 'ignored', 'ignored/inner', 'ignored-folder', 'ignored-folder/file'])(
  "the user's %s is in the way",
  async (path) => {
    const { write, read, git, from, move } = repositoryWith(WORK);
    write(path, 'mine');
    expect(await move()).toContain(`in the way: ${path}.`);
    expect([read(path), git('rev-parse', 'main')]).toEqual(['mine', from]);
  },
);

test('so is an edit that only the index has, or that git was told to overlook', async () => {
  const { write, read, git, move } = repositoryWith(WORK);
  write('old', 'staged');
  git('add', 'old');
  write('old', 'new\n');
  expect([await move(), git('show', ':old')]).toEqual([expect.stringContaining('in the way: old'), 'staged']);
  git('reset', '-q', '--hard');
  git('update-index', '--assume-unchanged', 'old');
  write('old', 'overlooked');
  expect([await move(), read('old')]).toEqual([expect.stringContaining('overwritten'), 'overlooked']);
});

test("it finishes what git had half done, and leaves the user's other edits, whatever their settings", async () => {
  const { write, path, git, to, move } = repositoryWith(WORK);
  for (const name of ['old', 'added']) write(name, 'new\n');
  fs.rmSync(path('gone'));
  write('tool.sh', 'mine');
  git('config', 'branch.main.mergeoptions', '--squash');
  git('config', 'merge.autostash', 'true');
  expect([await move(), git('rev-parse', 'main'), git('status', '-s')]).toEqual([undefined, to, ' M tool.sh']);
});

test('no hook, monitor or filter runs', async () => {
  const script = '#!/bin/sh\ntouch "$HOME/ran"; cat\n';
  const { git, root, write, path, to, move } = repositoryWith({
    'tool.sh': script,
    '.gitattributes': '* filter=tool\n',
    z: 'z',
  });
  for (const hook of ['post-merge', 'reference-transaction', 'post-index-change', 'monitor']) {
    write(`.git/hooks/${hook}`, script);
    fs.chmodSync(path(`.git/hooks/${hook}`), 0o755);
  }
  git('config', 'filter.tool.clean', 'sh tool.sh');
  git('config', 'filter.tool.smudge', 'sh tool.sh');
  git('config', 'core.fsmonitor', '.git/hooks/monitor');
  expect(await move()).toMatch(/A git filter of yours.*git merge --ff-only/);
  git('config', 'filter.tool.smudge', 'cat');
  expect([await move(), git('rev-parse', 'main'), fs.existsSync(join(root, 'ran'))]).toEqual([undefined, to, false]);
});

test('a branch that is checked out elsewhere moves with its files, and one that has moved stays', async () => {
  const { git, root, move } = repositoryWith(WORK);
  git('switch', '-q', '--detach');
  git('worktree', 'add', '-q', join(root, 'other'), 'main');
  expect([await move(), fs.readFileSync(join(root, 'other/old'), 'utf8')]).toEqual([undefined, 'new\n']);
  expect(await move()).toBe('main has moved meanwhile.');
});
