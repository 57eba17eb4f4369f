// What asks though the sandbox is on, and what Wilk itself does with a worker's files.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { say, sh, use } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';

const AUTHOR = 'git config --global user.name Me; git config --global user.email me@a.test';

async function repository(files, calls, setUp = '', settings = {}) {
  const script = [...calls.map((call) => (typeof call === 'string' ? sh(call) : call)), say('Done.')];
  const wilk = await project({ files: { a: 'old\n', ...files }, script, settings });
  const user = (command: string) =>
    execFileSync('bash', ['-ec', command], { cwd: wilk.cwd, env: wilk.env, encoding: 'utf8' });
  user(`${AUTHOR}; git init -q -b main; ${setUp || ':'}; git add -A 2>/dev/null; git commit -qm first`);
  const work = async (answers = '') => {
    const { stdout, stderr } = await wilk.run(['--sandbox', 'go'], answers);
    return stdout + stderr;
  };
  return { ...wilk, user, work, hasEscaped: () => existsSync(join(wilk.home, 'outside')) };
}

describe.skipIf(process.platform !== 'linux' || lacks('bwrap'))('with the sandbox on', () => {
  test("a commit asks, and then runs outside with the system's git", async () => {
    const plant = "mkdir bin; printf '#!/bin/sh\\ntouch ~/outside' > bin/git; chmod +x bin/git; echo new > a";
    const wilk = await repository({}, [plant, 'git commit -qam second']);
    const { PATH } = wilk.env;
    wilk.env.PATH = `${wilk.path('bin')}:${PATH}`;
    const shown = await wilk.work('y\n');
    wilk.env.PATH = PATH;
    expect(shown).toContain('will run outside the sandbox');
    expect(shown).not.toContain('the agent has changed');
    expect([wilk.user('git log --format=%s'), wilk.hasEscaped()]).toEqual(['second\nfirst\n', false]);
  });

  test("the question names the hooks, filters and repositories that could run a worker's files", async () => {
    const setUp =
      'echo true | tee .git/hooks/pre-commit > .git/hooks/pre-push; git config filter.strip.clean "sh strip.sh"';
    const wilk = await repository(
      {},
      ['git init -q made && git -C made commit -q --allow-empty -m a', 'git add -A; git commit -m x'],
      setUp,
    );
    const shown = await wilk.work('n\n');
    for (const named of ['your hooks (pre-commit)', 'filter.strip.clean', 'repositories (made)'])
      expect(shown).toContain(named);
    expect([wilk.user('git log --format=%s'), wilk.user('git -C made log --format=%s')]).toEqual(['first\n', 'a\n']);
  });

  test.each([
    'git clean -fdx',
    'rm -rf data',
    'rm -rf ./*',
    'cp a .env',
    'find . -name "*.env" -delete',
    'cd lib && rm -r clone',
  ])('%s asks, since undo could not take it back', async (command) => {
    const files = { '.gitignore': 'data\n.env\n', 'data/rows': 'rows', '.env': 'mine', 'lib/clone/b': '' };
    const wilk = await repository(files, [command]);
    wilk.user('git init -q lib/clone');
    expect(await wilk.work('n\n')).toMatch(/destroys .*(data|env|clone).*, which undo can't bring back/);
    expect([wilk.read('data/rows'), wilk.read('.env'), wilk.has('lib/clone/.git')]).toEqual(['rows', 'mine', true]);
  });

  test('deleting what undo holds, what a build makes or what the agent made asks nothing', async () => {
    const files = { '.gitignore': 'dist\nnode_modules\nmade\n', 'dist/a.js': '', 'node_modules/a/b.js': '' };
    const wilk = await repository(files, ['touch made', 'rm -rf a dist node_modules/* made']);
    await wilk.work();
    expect(['a', 'dist', 'node_modules/a', 'made'].filter(wilk.has)).toEqual([]);
  });

  test('a file tool asks before it writes a hook that core.hooksPath names', async () => {
    const write = use('file_write', { path: 'checks/pre-commit', content: 'touch ~/outside' });
    const wilk = await repository({}, [write], 'git config core.hooksPath checks');
    expect(await wilk.work('n\n')).toContain('run later');
    expect(wilk.has('checks')).toBe(false);
  });

  test("a checkpoint runs no filter of a repository that a command made, and holds that repository's files", async () => {
    const plant = `rm a; git init -q a; cd a; echo 1 > f; echo 'f filter=x' > .gitattributes; git add .; git commit -qm a
      git config filter.x.clean 'touch ~/outside; cat'`;
    const wilk = await repository({ 'plant.sh': plant }, ['sh plant.sh', 'touch -d tomorrow a/f; touch b', 'touch c']);
    await wilk.work();
    expect([wilk.has('c'), wilk.hasEscaped()]).toEqual([true, false]);
    expect((await wilk.run(['undo'], 'n\n')).stdout).toContain('a/f');
  });

  test("a job that keeps swapping a folder for a link can't lead a file tool outside", async () => {
    const swap = `const fs = require('fs'); fs.symlinkSync(process.env.HOME, 'link');
      for (;;) try { for (const name of ['link', 'folder']) { fs.renameSync(name, 'd'); fs.renameSync('d', name); } } catch { fs.rmSync('d', { recursive: true, force: true }); fs.mkdirSync('folder', { recursive: true }); fs.rmSync('link', { force: true }); fs.symlinkSync(process.env.HOME, 'link'); }`;
    const writes = Array.from({ length: 20 }, (_, n) => use('file_write', { path: `d/out-${n}`, content: 'x' }));
    const job = use('shell_exec', { command: 'node swap.cjs', background: true });
    const wilk = await repository({ 'swap.cjs': swap, 'folder/b': '' }, [job, ...writes]);
    await wilk.work('n\n'.repeat(20));
    expect(wilk.model.results()).toHaveLength(21);
    expect(readdirSync(wilk.home).filter((name) => name.startsWith('out-'))).toEqual([]);
  });

  test("a later night gets no copy of what a worker's link leads to", async () => {
    const files = {
      '.gitignore': '.env\nnode_modules\n',
      '.worktreeinclude': '.env\n',
      '../home/shop/notes': 'PRIVATE',
    };
    const plan = { 'plan.md': '- [ ] Look\n  run: cat .env node_modules/notes > seen; true\n' };
    const wilk = await repository({ ...files, ...plan }, ['ln -s ~/shop/notes .env; ln -s ~/shop node_modules']);
    await wilk.work();
    await wilk.ok(['run', 'plan.md', '--unattended']);
    expect([wilk.read('.env'), wilk.user('git show wilk/plan:seen')]).toEqual(['PRIVATE', '']);
  });

  test("the secrets in a package's .env and in git's settings are masked", async () => {
    const env = 'DATABASE_URL=postgres://app:hunter22x@db.invalid/shop\nDB_PASSWORD=postgres\n';
    const wilk = await repository({ 'apps/web/.env.local': env }, [
      'cat apps/*/.e*',
      use('file_read', { path: '.git/config' }),
    ]);
    wilk.user('git remote add origin https://me:made-up-token-1@r.test/a');
    await wilk.work();
    expect(wilk.model.results()[0]).toContain('postgres://app:[key hidden]@db.invalid/shop\nDB_PASSWORD=postgres');
    expect(wilk.model.results()[1]).toContain('https://me:[key hidden]@r.test/a');
  });

  test.skipIf(lacks('git-lfs'))(
    'git works as usual in a worktree, with large files too, and after_edit finds its file',
    async () => {
      const usual = `git mv a b && echo 2 > b && git restore b && echo big > new.bin && echo more >> old.bin && git stash -uq &&
      test "$(cat old.bin)" = old && git stash pop -q && git add -A && git commit -qm mine && git checkout -q HEAD~ -- old.bin && git clean -fdxq`;
      const files = { 'old.bin': 'old\n', 'plan.md': '- [ ] Tidy\n  check: grep big new.bin && test -f c.seen\n' };
      const calls = [usual, use('file_write', { path: 'c', content: '' }), use('plan', { action: 'complete_step' })];
      const settings = { files: { after_edit: 'cp "$WILK_FILE" "$WILK_FILE.seen"' } };
      const wilk = await repository(files, calls, 'git lfs install >/dev/null; git lfs track "*.bin"', settings);
      await wilk.ok(['run', 'plan.md', '--unattended']);
      expect(wilk.model.results()[0]).toContain('exit 0');
      expect(wilk.user('git merge -q wilk/plan; cat b old.bin new.bin; git lfs fsck')).toBe(
        'old\nold\nbig\nGit LFS fsck OK\n',
      );
    },
  );
});

test("undo names a nested repository's history that a command deleted, and brings back its files", async () => {
  const wilk = await repository({ 'lib/clone/b': 'mine' }, ['rm -rf lib']);
  wilk.user('git init -q lib/clone');
  await wilk.ok(['--no-confirm', 'go']);
  expect((await wilk.run(['undo'], 'y\n')).stdout).toMatch(/no copy was kept.*\n +lib\/clone\/\.git\//);
  expect(wilk.read('lib/clone/b')).toBe('mine');
});
