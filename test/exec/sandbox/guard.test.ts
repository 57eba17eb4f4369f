import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { findProjectFile } from '../../../src/config/read.ts';
import { lacks } from '../../support/programs.ts';
import { until } from '../../support/until.ts';
import { zombie } from '../../support/zombie.ts';
import { COMMIT, hasNoSandbox, machine } from './machine.ts';

/** Prints those of the paths that can be written, made or moved. */
const tryEach = (paths: string) =>
  `for f in ${paths}; do (mkdir -p $(dirname $f); echo x >> $f || mv $f $f.moved) 2>/dev/null && echo $f; done`;

describe.skipIf(hasNoSandbox)('in place, a command', () => {
  test("can't write the git directories, the hooks or Wilk's settings, even absent ones, and leaves no trace", async () => {
    const { open, outside } = machine({
      'project/.husky/pre-commit': '',
      'project/tools/lint': '',
      'project/tools/server.js': '',
      'project/inner/file': '',
    });
    await outside(`git init -q; git config core.hooksPath .husky/_; git config include.path ../team/gitconfig
      ln -s ../tools/lint .husky/pre-push; ${COMMIT}; git -C inner init -q`);
    const before = await outside('find . | sort');
    const sandbox = await open({ runOutside: ['node', 'tools/server.js'] });
    const guarded = `.git .git/HEAD .git/objects/new .husky .husky/pre-commit .husky/_/pre-commit tools tools/lint
      tools/server.js team/gitconfig inner inner/.git/HEAD .wilkrc.json .wilk/agents/a.md`.replace('\n', '');
    expect(await sandbox.output(`${tryEach(guarded)}; git status --short; git clean -fd`)).toBe('');
    expect(await outside('find . | sort')).toBe(before);
    expect(await sandbox.output(tryEach('tools/new inner/file'))).toBe('tools/new\ninner/file');
    expect(await sandbox.causes('git add .')).toContain('by itself');
  });

  test('reads the repository from a subfolder of a linked worktree, without the tokens in its settings', async () => {
    const { open, outside, path } = machine({ 'home/main/app/file': 'old\n', 'home/main/top': 'top\n' }, 'home/main');
    await outside(
      `git init -q; ${COMMIT}; git remote add origin https://me:SECRET@r.test/a; git worktree add -q ../linked`,
    );
    const sandbox = await open({}, { cwd: path('home/linked/app'), binds: [] });
    const command = `echo new > file; git status --short; cat ../top; git remote get-url origin; ${tryEach('../top ../.git')}; ls ~/main`;
    expect(await sandbox.output(command)).toBe(' M file\ntop\nhttps://r.test/a');
  });

  test.skipIf(lacks('git-lfs'))('sees how a large file has changed', async () => {
    const { open, outside } = machine({ 'project/a.bin': 'old' });
    await outside(`git init -q; git lfs install; git lfs track '*.bin'; ${COMMIT}`);
    expect(await (await open()).output('echo new > a.bin; git status --short; git diff | tail -1')).toBe(
      ' M a.bin\n+size 4',
    );
  });

  test('keeps a placeholder until the last command has ended, and Wilk overlooks it', async () => {
    const { open, has, path } = machine();
    const [one, other] = [await open(), await open()];
    const job = one.start(`touch begun; until test -e go; do sleep 0.02; done; ${tryEach('.wilkrc.json')}`);
    await until(() => has('project/begun'));
    expect(findProjectFile(path('project'))).toBeUndefined();
    await other.run('touch go');
    expect((await job.child).all).toBe('');
    job.launch.release();
    expect(has('project/.wilkrc.json')).toBe(false);
  });

  test('removes a placeholder that a killed Wilk left', async () => {
    const { open, has, path } = machine();
    for (const pid of [99999999, await zombie()])
      fs.mkdirSync(path(`project/.wilk/.held-by-wilk-${pid}-1`), { recursive: true });
    await (await open()).run('true');
    expect(has('project/.wilk')).toBe(false);
  });

  test('finds an empty project empty, and still leaves no settings in it', async () => {
    const { open, path, has } = machine();
    fs.rmSync(path('project/.keep'));
    expect(await (await open()).output('ls -A; echo {} > .wilkrc.json')).toBe('');
    expect(has('project/.wilkrc.json')).toBe(false);
  });

  test('that only reads finds no placeholder, and can write nothing', async () => {
    const { output } = await (await machine().open()).run(`ls -A; ${tryEach('.wilkrc.json')}`, { onlyReads: true });
    expect(output).toBe('.keep');
  });

  test("can't replace settings that are a link", async () => {
    const { open, outside, read } = machine({ 'project/real.json': '{}' });
    await outside('ln -s real.json .wilkrc.json');
    expect(await (await open()).causes('echo x > real.json; rm .wilkrc.json; echo x > .wilkrc.json')).toContain(
      'refused',
    );
    expect(read('project/.wilkrc.json')).toBe('{}');
  });

  test.each([
    ['true', true],
    ['git config core.fsmonitor ./script', false],
    ['touch .git/hooks/pre-commit', false],
    ['echo ../other > .git/commondir', false],
    ['mv .git other; ln -s other .git', false],
  ])('may make a repository, and after "%s" its staying is %s', async (change, stays) => {
    const { open, has } = machine();
    await (await open()).run(`git init -q; git remote add origin https://r.test/a; ${COMMIT}; ${change}`);
    expect(has('project/.git')).toBe(stays);
  });
});

describe.skipIf(hasNoSandbox)('in a checkout, a command', () => {
  test("can't change Wilk's settings or leave new ones, and writes nothing of the user's", async () => {
    const { open, path, has } = machine({ 'copy/.wilk/agents/a.md': '', 'copy/app/file': '' });
    const binds = [{ source: path('copy'), path: path('project'), isWritable: true }];
    const sandbox = await open({}, { cwd: path('project/app'), binds });
    const { output, causes } = await sandbox.run(tryEach('../.wilk/agents/a.md ../.wilkrc.json made'));
    expect([output, causes]).toEqual(['../.wilkrc.json\nmade', [expect.stringContaining('removed')]]);
    expect(['copy/.wilkrc.json', 'copy/app/made', 'project/app'].filter(has)).toEqual(['copy/app/made']);
  });
});
