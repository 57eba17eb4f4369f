import fs from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Sandbox } from '../../../src/exec/sandbox/sandbox.ts';
import { stateFolder } from '../../../src/files/paths.ts';
import { lacks } from '../../support/programs.ts';
import { plan } from '../session.ts';
import { branchSession, make, numbered, touch, worker } from './session.ts';

const giveUp = plan('update_task', { stepId: '1.1', status: 'BLOCKED', reason: 'It works here.' });

async function night(steps, work, { mine = {}, ...options } = {}) {
  const session = await branchSession(numbered({ Task: steps }), { script: worker(work), ...options });
  for (const [path, text] of Object.entries(mine)) session.write(path, text);
  await session.night();
  return session;
}

describe.each([
  ['with no sandbox', {}],
  ['in the sandbox', { 'commands.sandbox': true }],
])('a check %s', (_name, settings) => {
  beforeEach(({ skip }) => skip('commands.sandbox' in settings && lacks('bwrap')));
  const PACKAGE = { files: { '.gitignore': 'node_modules\nout\n' }, mine: { 'node_modules/dep/a': 'old' }, settings };

  test.each([
    ['mkdir out; touch out/a', 'test -f out/a', 'Files that git ignores: out'],
    ['mkdir empty', 'test -d empty', 'Empty folders: empty/'],
    [
      'echo new > node_modules/dep/a',
      'grep new node_modules/dep/a',
      'installed packages or submodules: node_modules/dep/a',
    ],
  ])('that passes only after `%s` goes back, with what the commit lacks', async (work, check, told) => {
    const session = await night([['Go', `check: ${check}`]], { 1.1: [`touch work; ${work}`, giveUp] }, PACKAGE);
    expect([session.landed(), session.model.heard(), session.read('node_modules/dep/a')]).toEqual([
      [],
      expect.stringContaining(told),
      'old',
    ]);
  });

  test('finds nothing that an earlier one wrote, and none of that is committed', async () => {
    const isFresh = 'test ! -e out -a ! -e made -a ! -e node_modules/b && grep -q old node_modules/dep/a';
    const litter = 'touch out made node_modules/b && echo new > node_modules/dep/a';
    const steps = ['a', 'b'].map((name) => [`Make ${name}`, `check: ${isFresh} && ${litter} && test -f ${name}`]);
    const session = await night(steps, { 1.1: ['touch a'], 1.2: ['touch b'] }, PACKAGE);
    expect([session.steps().map(({ proof }) => proof), session.filesOn()]).toEqual([
      ['turned', 'turned'],
      ['.gitignore', 'a', 'b', 'plan.md'],
    ]);
  });

  test('finds no repository that an earlier one made in a folder of the commit', async () => {
    const steps = ['a', 'b'].map((name) => [`Make ${name}`, `check: mkdir data/.git && test -f ${name}`]);
    const session = await night(steps, { 1.1: ['touch a'], 1.2: ['touch b'] }, { files: { 'data/a': '' }, settings });
    expect(session.steps().map(({ proof }) => proof)).toEqual(['turned', 'turned']);
  });

  test('gets such a repository from the set-up every time', async () => {
    const options = { files: { 'data/a': '' }, settings: { ...settings, 'worktree.setup': 'git init -q data' } };
    const session = await night([['Go', 'check: test -d data/.git']], { 1.1: ['touch a', giveUp] }, options);
    expect(session.landed()).toEqual(['1.1']);
    expect(session.steps()[0].proof).not.toBe('turned');
  });

  test('gets what the set-up builds from its own commit', async () => {
    const options = {
      files: { '.gitignore': 'out', source: 'old' },
      settings: { ...settings, 'worktree.setup': 'cp source out' },
    };
    const session = await night([['Go', 'check: grep new out']], { 1.1: ['echo new > source'] }, options);
    expect(session.steps()[0].proof).toBe('turned');
  });

  test('is red without the work if the set-up is', async () => {
    const options = {
      files: { '.gitignore': 'out', 'test/build.sh': '' },
      settings: { ...settings, 'worktree.setup': 'cat test/* | sh -e > out' },
    };
    const session = await night(
      [['Go', 'check: sh test/build.sh']],
      { 1.1: ['touch a; echo cat a > test/new.sh'] },
      options,
    );
    expect(session.steps()[0].proof).toBe('turned');
  });

  test('gets the packages that its commit declares, also in the next step', async () => {
    const files = {
      '.gitignore': 'node_modules\n',
      'package.json': '{}',
      'dep/package.json': '{"name":"dep","version":"1.0.0"}',
    };
    const declare = `echo '{"dependencies":{"dep":"file:dep"}}' > package.json`;
    const steps = [
      ['Declare', 'check: test -e node_modules/dep'],
      ['Use', 'run: cp node_modules/dep/package.json used'],
    ];
    const session = await night(steps, { 1.1: [declare] }, { files, settings });
    expect([session.landed(), session.steps()[0].proof, session.has('node_modules')]).toEqual([
      ['1.1', '1.2'],
      'turned',
      false,
    ]);
  });
});

test.each([
  ['a worker', make('a'), ['touch a; mkdir out; echo mine > out/notes']],
  ['a command', ['Make a', 'run: touch a; mkdir out; echo mine > out/notes'], []],
])('what %s made that no commit holds is kept, for its step alone', async (_name, step, work) => {
  const session = await night([step, touch('b')], { 1.1: work }, { files: { '.gitignore': 'out' } });
  const [first, second] = ['1.1', '1.2'].map((id) => session.state.record.steps.get(id));
  expect([first.leftOut, fs.readFileSync(join(first.leftOutIn, 'out/notes'), 'utf8'), second.leftOut]).toEqual([
    ['out/'],
    'mine\n',
    undefined,
  ]);
});

test('a repository that a worker made in a folder of the commit is kept too', async () => {
  const session = await night([make('a')], { 1.1: ['touch a; git init -q data'] }, { files: { 'data/a': '' } });
  const { leftOut, leftOutIn } = session.state.record.steps.get('1.1');
  expect([leftOut, fs.existsSync(join(leftOutIn, 'data/.git/HEAD'))]).toEqual([['data/.git/'], true]);
});

test("a worker's edit to an included file is kept and named", async () => {
  const options = {
    files: { '.gitignore': 'local*', '.worktreeinclude': 'local*' },
    mine: { local: 'a\n', local2: '' },
  };
  const session = await night([make('a'), touch('b')], { 1.1: ['touch a; echo b >> local'] }, options);
  const [first, second] = ['1.1', '1.2'].map((id) => session.state.record.steps.get(id));
  expect([first.leftOut, fs.readFileSync(join(first.leftOutIn, 'local'), 'utf8'), second.leftOut]).toEqual([
    ['local'],
    'a\nb\n',
    undefined,
  ]);
});

describe("after a worker's step, a command", () => {
  const [WORK, files] = [{ 1.1: ['mkdir out; touch a out/a'] }, { '.gitignore': 'out' }];

  test('is not red to green by what the worker left', async () => {
    const session = await night([['Work'], ['Stamp', 'run: touch b', 'check: test -f b -a -f out/a']], WORK, { files });
    expect(session.steps()[1].proof).toBe('passed');
    expect(JSON.stringify(session.events)).toContain('but not in a clean checkout of its commit');
  });

  test("doesn't pass the project's checks by that", async () => {
    const Makefile = 'test:\n\ttest ! -f a || test -f out/a\n';
    const steps = [['Work'], ['Stamp', 'run: touch b', 'check: make test']];
    const session = await night(steps, WORK, { files: { ...files, Makefile } });
    expect(session.landed()).toEqual(['1.1']);
  });
});

test.skipIf(lacks('bwrap'))(
  "a check gets a commit's new Python packages, and not an earlier check's own cache",
  async () => {
    const session = await branchSession(
      numbered({
        Task: [
          ['Use ms', 'check: mkdir ~/.cache/shop && test -f .venv/ms'],
          ['Again', 'check: mkdir ~/.cache/shop && test -f b'],
        ],
      }),
      {
        files: { 'pyproject.toml': '' },
        settings: { 'commands.sandbox': true },
        script: worker({ 1.1: [`echo 'dependencies = ["ms"]' > pyproject.toml`], 1.2: ['touch b'] }),
      },
    );
    for (const path of ['../.cache/pip/a', '.venv/pyvenv.cfg']) session.write(path, '');
    session.write('.venv/bin/python', '#!/bin/sh\ntouch .venv/$4\n');
    fs.chmodSync(session.path('.venv/bin/python'), 0o755);
    await session.night();
    expect(session.steps().map(({ proof }) => proof)).toEqual(['turned', 'turned']);
  },
);

test('a lock that a killed git left stops no later step', async () => {
  const lock = (request) => {
    const heads = fs
      .readdirSync(stateFolder(), { recursive: true, encoding: 'utf8' })
      .filter((path) => path.endsWith('/git/HEAD'));
    for (const head of heads) fs.writeFileSync(join(stateFolder(), `${head}.lock`), '');
    return work(request);
  };
  const work = worker({ 1.1: ['touch a'], 1.2: ['touch b'] });
  const session = await night([make('a'), make('b')], {}, { script: lock });
  expect(session.landed()).toEqual(['1.1', '1.2']);
});

test.skipIf(lacks('bwrap'))(
  'nothing starts in a sandbox while its /tmp is emptied, which can undo its mounts',
  async () => {
    const { forgetOutputs, launch } = Object.getOwnPropertyDescriptors(Sandbox.prototype);
    const emptying = new Set();
    const overlaps: boolean[] = [];
    onTestFinished(() => void vi.restoreAllMocks());
    vi.spyOn(Sandbox.prototype, 'forgetOutputs').mockImplementation(async function () {
      emptying.add(this);
      await forgetOutputs.value.call(this).finally(() => emptying.delete(this));
    });
    vi.spyOn(Sandbox.prototype, 'launch').mockImplementation(function (...args) {
      overlaps.push(emptying.has(this));
      return launch.value.apply(this, args);
    });
    await night([make('a')], { 1.1: ['touch a'] }, { settings: { 'commands.sandbox': true } });
    expect(new Set(overlaps)).toEqual(new Set([false]));
  },
);

test('a git-crypt repository is refused by name', async () => {
  const session = await branchSession(numbered({ Task: [touch('a')] }));
  session.git('config', 'filter.git-crypt.clean', 'git-crypt clean');
  await expect(session.night()).rejects.toThrow(/uses git-crypt/);
});
