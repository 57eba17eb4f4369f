import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { branchNameFor } from '../../../src/run/branch/launch.ts';
import { gitIn } from '../../support/git.ts';
import { say, sh } from '../../support/model.ts';
import { planSession } from '../session.ts';
import { branchSession, make, numbered, touch, worker } from './session.ts';

const TWO = numbered({ One: [touch('a'), touch('b')] });

test('each step is a commit that ticks the copy of the plan, and the checkout is never written', async () => {
  const wilk = await branchSession(TWO);
  wilk.write('mine', 'not committed');
  const index = fs.readFileSync(wilk.path('.git/index'));
  expect((await wilk.night()).status).toBe('completed');
  expect(wilk.git('log', '--reverse', '--format=%s|%an', 'main..wilk/plan')).toBe('Make a|Wilk\nMake b|Wilk');
  expect(wilk.git('show', 'wilk/plan~1:plan.md')).toMatch(/\[x\] Make a[^]*\[ \] Make b/);
  expect([wilk.read(), fs.readFileSync(wilk.path('.git/index')).equals(index), wilk.has('a')]).toEqual([
    TWO,
    true,
    false,
  ]);
  expect([wilk.filesOn(), wilk.git('worktree', 'list').split('\n').length]).toEqual([['a', 'b', 'plan.md'], 1]);
  expect(wilk.notices).toContain('Not committed, so not on wilk/plan: mine');
  expect(wilk.reported('1.2')).toMatchObject({
    proof: 'turned',
    files: ['b'],
    tries: 1,
    commit: wilk.git('rev-parse', 'wilk/plan'),
  });
});

test("the user's identity is used, and none of their hooks runs", async () => {
  const wilk = await branchSession(TWO);
  wilk.git('config', 'user.name', 'Ada');
  wilk.git('config', 'user.email', 'ada@example.com');
  for (const hook of ['pre-commit', 'post-checkout', 'reference-transaction']) {
    wilk.write(`.git/hooks/${hook}`, `#!/bin/sh\ntouch ${wilk.path('hooked')}\n`);
    fs.chmodSync(wilk.path(`.git/hooks/${hook}`), 0o755);
  }
  await wilk.night();
  expect([wilk.git('log', '-1', '--format=%an', 'wilk/plan'), wilk.has('hooked')]).toEqual(['Ada', false]);
});

test.each([
  ['plan.md', 'wilk/plan'],
  ['specs/001 login/tasks.md', 'wilk/specs-001-login-tasks'],
  ['../elsewhere/To..do.lock.md', 'wilk/To-do-lock'],
])('%s runs on %s', (file, name) => {
  expect(branchNameFor('/project', join('/project', file))).toBe(name);
});

describe('what a step does to its worktree', () => {
  test.each([
    ['rewrites .git', 'rm -rf .git; echo "gitdir: /nowhere" > .git'],
    ['commits by itself', 'git add -A; git -c user.name=m -c user.email=m@example.com commit -qm mine'],
    ["hides the file from git's index", 'git update-index --assume-unchanged kept'],
  ])('changes nothing of its commit if it %s', async (_name, command) => {
    const wilk = await branchSession(numbered({ One: [['Change', `run: echo new > kept; ${command}`]] }), {
      files: { kept: 'old' },
    });
    await wilk.night();
    expect([wilk.git('rev-list', '--count', 'main..wilk/plan'), wilk.git('show', 'wilk/plan:kept')]).toEqual([
      '1',
      'new',
    ]);
  });

  test('is seen by git there as uncommitted work on the tip', async () => {
    const wilk = await branchSession(
      numbered({
        One: [touch('a'), ['Look', 'run: touch b; { git status -s; git log -1 --format=%s; } > ../seen; mv ../seen .']],
      }),
    );
    await wilk.night();
    expect(wilk.git('show', 'wilk/plan:seen')).toBe('?? b\nMake a');
  });

  test("can't tick another step or weaken a check in the plan's copy", async () => {
    const wilk = await branchSession(
      numbered({
        One: [
          ['Tick', "run: sed -i 's/\\[ ]/[x]/' plan.md"],
          ['Weaken', "run: sed -i 's/k: fals[e]/k: true/' plan.md"],
          ['Never', 'run: true', 'check: false'],
        ],
      }),
    );
    await wilk.night();
    expect(wilk.git('show', 'wilk/plan:plan.md')).toMatch(/\[x\] Tick[^]*\[x\] Weaken[^]*\[ \] Never[^]*check: false/);
  });

  test('as a nested repository fails the step, and is kept as plain files', async () => {
    const nested =
      'run: git init -q inner; cd inner; touch work; git add -A; git -c user.name=m -c user.email=m@example.com commit -qm x';
    const wilk = await branchSession(numbered({ One: [['Nest', nested]] }));
    expect((await wilk.night()).status).toBe('failed');
    const path = wilk.state.record.steps.get('1.1').leftOutIn;
    expect([wilk.landed(), fs.existsSync(join(path, 'inner/work'))]).toEqual([[], true]);
  });

  test('by deleting it stops the run with a sentence, and the next launch carries on', async () => {
    const wilk = await branchSession(
      numbered({ One: [touch('a'), ['Vanish', 'run: test -f $HOME/once || { touch $HOME/once; rm -rf $PWD; }']] }),
    );
    expect((await wilk.night()).reason).toMatch(/has been deleted.*run the same command again/);
    expect([(await wilk.night()).status, wilk.landed()]).toEqual(['completed', ['1.1', '1.2']]);
  });
});

describe('a second launch', () => {
  const FAILING = numbered({ One: [touch('a'), ['Make b', 'run: touch b; test -f $HOME/fixed']] });

  test('knows the landed steps after they were renumbered, and keeps the commits that the user added', async () => {
    const wilk = await branchSession(FAILING);
    await wilk.night();
    wilk.git('checkout', '-q', 'wilk/plan');
    wilk.write('theirs', '');
    wilk.git('add', 'theirs');
    wilk.git('commit', '-qm', 'By hand');
    wilk.git('checkout', '-q', 'main');
    wilk.write('plan.md', numbered({ Zero: [touch('z')], One: [touch('a'), touch('b')] }));
    expect((await wilk.night()).status).toBe('completed');
    expect(wilk.git('log', '--reverse', '--format=%s', 'main..wilk/plan').split('\n')).toEqual([
      'Make a',
      'By hand',
      'Make z',
      'Make b',
    ]);
    expect(wilk.reported('2.1')).toMatchObject({ proof: 'turned', tries: 1, files: ['a'] });
    expect(wilk.filesOn('wilk/plan-1.2')).toContain('b');
  });

  test('tells twin steps apart, and redoes one that the user reverted', async () => {
    const wilk = await branchSession(
      numbered({
        One: [
          ['Add', 'run: mktemp -p .'],
          ['Add', 'run: mktemp -p .'],
        ],
      }),
    );
    await wilk.night();
    wilk.git('checkout', '-q', 'wilk/plan');
    wilk.git('revert', '--no-edit', 'HEAD');
    wilk.git('checkout', '-q', 'main');
    await wilk.night();
    expect([wilk.landed(), wilk.filesOn().length]).toEqual([['1.1', '1.2', '1.2'], 3]);
  });

  test("starts from HEAD once the branch is merged, and counts an untracked plan's merged steps as done", async () => {
    const wilk = await branchSession(FAILING, { files: { '.gitignore': 'plan.md' } });
    await wilk.night();
    wilk.git('merge', '-q', '--no-ff', '-m', 'Merge', 'wilk/plan');
    wilk.write('../fixed', '');
    await wilk.night();
    expect([wilk.landed(), wilk.git('rev-parse', 'wilk/plan^')]).toEqual([['1.2'], wilk.git('rev-parse', 'main')]);
    expect(wilk.notices.join()).toMatch(/1 step merged already.*1\.1/);
  });
});

describe('is refused', () => {
  const refusal = (text: RegExp) => ({ ok: false, usage: true, text: expect.stringMatching(text) });

  test('outside a repository, and before its first commit', async () => {
    const wilk = await planSession({ markdown: TWO });
    const start = () => wilk.send({ type: 'run_plan', path: wilk.path(), save: true, jobs: 1 });
    expect(await start()).toEqual(refusal(/needs a git repository/));
    gitIn(wilk.cwd)('init', '-q');
    expect(await start()).toEqual(refusal(/no commit yet/));
  });

  test("on a branch that is checked out, or that holds another plan's steps", async () => {
    const wilk = await branchSession(TWO, { files: { 'other.md': TWO } });
    await wilk.night();
    expect(await wilk.begin({ path: wilk.path('other.md') })).toEqual(refusal(/unmerged steps of plan\.md/));
    wilk.git('checkout', '-q', 'wilk/plan');
    expect(await wilk.begin()).toEqual(refusal(/is checked out/));
  });
});

test.each([
  ['a detached HEAD', (git) => git('checkout', '-q', '--detach')],
  ['a shallow clone', (git, cwd) => fs.writeFileSync(join(cwd, '.git/shallow'), `${git('rev-parse', 'HEAD')}\n`)],
  [
    'a submodule',
    (git, cwd) => {
      fs.writeFileSync(join(cwd, '.gitmodules'), '[submodule "lib"]\n\tpath = lib\n\turl = ../lib\n');
      git('update-index', '--add', '--cacheinfo', `160000,${git('rev-parse', 'HEAD')},lib`);
      git('add', '.gitmodules');
      git('commit', '-qm', 'Add lib');
    },
  ],
])('works with %s', async (_name, prepare) => {
  const wilk = await branchSession(TWO);
  prepare(wilk.git, wilk.cwd);
  expect([(await wilk.night()).status, wilk.git('diff', '--name-only', 'HEAD', 'wilk/plan')]).toEqual([
    'completed',
    'a\nb\nplan.md',
  ]);
});

test('works for a project in a subfolder of its repository', async () => {
  const wilk = await planSession({ markdown: TWO });
  const git = gitIn(wilk.root);
  git('init', '-q', '-b', 'main');
  git('add', 'project');
  git('commit', '-qm', 'start');
  await wilk.send({ type: 'run_plan', path: wilk.path(), save: true, unattended: true });
  await wilk.engine.idle();
  expect(git('diff', '--name-only', 'main', 'wilk/plan').split('\n')).toEqual([
    'project/a',
    'project/b',
    'project/plan.md',
  ]);
});

describe('a new worktree', () => {
  test('has every node_modules, the included files and its set-up, and commits none of them', async () => {
    const files = {
      '.gitignore': '.env\ncache\n',
      '.worktreeinclude': '.env\n',
      '.env': 'A=1',
      cache: '',
      'web/package.json': '{}',
    };
    const check = 'check: test -f web/node_modules/dep && test -f .env && test -f prepared && ! test -e cache';
    const wilk = await branchSession(numbered({ One: [['Look', 'run: true', check]] }), {
      files,
      settings: { 'worktree.setup': 'touch prepared' },
    });
    wilk.write('web/node_modules/dep', '');
    expect([(await wilk.night()).status, wilk.git('diff', '--name-only', 'main', 'wilk/plan')]).toEqual([
      'completed',
      'plan.md',
    ]);
  });

  test('whose set-up fails stops the run before any request', async () => {
    const wilk = await branchSession(numbered({ One: [make('a')] }), {
      script: [],
      settings: { 'worktree.setup': 'echo No network; false' },
    });
    expect((await wilk.night()).reason).toMatch(/worktree\.setup failed[^]*No network/);
    expect([wilk.model.requests, wilk.git('worktree', 'list').split('\n').length]).toEqual([[], 1]);
  });
});

describe('with a prompt', () => {
  test('each turn that changed files is one commit, which undo reverts', async () => {
    const wilk = await branchSession('', {
      script: [sh('touch a b'), say('Made.'), say('Nothing.'), sh('touch c'), say('Made.')],
    });
    await wilk.send({ type: 'configure', invocation: { ...wilk.engine.invocation, branch: 'try' } });
    for (const text of ['make two', 'say something', 'make one']) await wilk.ask(text);
    expect([wilk.git('log', '--format=%s', 'main..try'), wilk.has('a')]).toEqual(['make one\nmake two', false]);
    expect(await wilk.send({ type: 'undo', apply: true })).toMatchObject({ ok: true });
    expect(wilk.filesOn('try')).toEqual(['a', 'b', 'plan.md']);
  });

  test("a branch of the user's is added to, and not moved up to HEAD", async () => {
    const wilk = await branchSession('', { script: [sh('touch a')] });
    wilk.git('branch', 'release');
    wilk.git('commit', '-q', '--allow-empty', '-m', 'later');
    await wilk.send({ type: 'configure', invocation: { ...wilk.engine.invocation, branch: 'release' } });
    await wilk.ask('fix');
    expect(wilk.git('log', '--format=%s', 'release')).toBe('fix\nstart');
  });
});

describe('review', () => {
  const files = { 'test/a.sh': 'false\n' };
  const PLAN = numbered({
    One: [make('a')],
    Two: [['Use a', 'check: test -f a && test -f b']],
    Three: [['Pass', 'check: sh test/a.sh']],
  });
  const script = () => worker({ 1.1: ['touch a'], 2.1: ['touch b'], 3.1: ['echo 1 > code; echo true > test/a.sh'] });

  test("a step's diff has its changed tests first", async () => {
    const wilk = await branchSession(PLAN, { files, script: script() });
    expect((await wilk.night()).status).toBe('stopped');
    const { text } = await wilk.send({ type: 'diff', step: '3.1' });
    expect(text.match(/^\+\+\+ .*/gm)).toEqual(['+++ b/test/a.sh', '+++ b/code', '+++ b/plan.md']);
    expect(wilk.reported('3.1')).toMatchObject({
      proof: 'tests_changed',
      reason: 'Note of 3.1.',
      testsChanged: ['test/a.sh'],
    });
  });

  test('undo reverts that step alone, and runs the standing checks again', async () => {
    const wilk = await branchSession(PLAN, { files, script: script() });
    await wilk.night();
    const { text, previewed } = await wilk.send({ type: 'undo', toStep: '1.1', apply: false });
    expect([text, wilk.filesOn().includes('a')]).toEqual([
      expect.stringMatching(/Revert step 1\.1[^]*test -f b/),
      true,
    ]);
    await wilk.send({ type: 'undo', toStep: '1.1', apply: true, previewed });
    expect(wilk.filesOn()).toEqual(['b', 'code', 'plan.md', 'test/a.sh']);
    expect(wilk.git('show', 'wilk/plan:plan.md')).toMatch(/\[ \] Make a[^]*\[x\] Use a/);
    expect([wilk.reported('1.1').status, wilk.reported('2.1').proof]).toEqual(['TODO', 'broken']);
  });
});

test("a model's step that is added to a run of commands is still held to the earlier tests", async () => {
  const added = '2. Later\n   - [ ] Fix it\n     check: sh test/a.sh\n';
  const wilk = await branchSession(numbered({ One: [['Add a step', 'run: cat $HOME/added >> $HOME/plan']] }), {
    files: { 'test/a.sh': 'false\n' },
    script: worker({ 2.1: ['echo true > test/a.sh'] }),
  });
  fs.writeFileSync(wilk.path('../added'), added);
  fs.symlinkSync(wilk.path(), wilk.path('../plan'));
  await wilk.night({ unattended: false, jobs: 1 });
  expect(wilk.reported('2.1')).toMatchObject({ proof: 'tests_changed', testsChanged: ['test/a.sh'] });
});
