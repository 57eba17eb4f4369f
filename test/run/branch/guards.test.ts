// What keeps a worker's files, and the user's settings, from reaching further than they should.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { Repository } from '../../../src/git/repository.ts';
import { readDraft } from '../../../src/plan/markdown/read.ts';
import { redraft } from '../../../src/run/session-plan.ts';
import { lacks } from '../../support/programs.ts';
import { until } from '../../support/until.ts';
import { plan } from '../session.ts';
import { branchSession, make, numbered, worker } from './session.ts';

const giveUp = (stepId) => plan('update_task', { stepId, status: 'BLOCKED', reason: 'No.' });
const WAIT = 'touch $HOME/waiting; until [ -f $HOME/go ]; do sleep 0.02; done';

test('a branch is moved only from where Wilk last saw it', async () => {
  const { git, cwd } = await branchSession('');
  const first = git('rev-parse', 'HEAD');
  git('commit', '-q', '--allow-empty', '-m', 'Mine');
  git('branch', 'wilk/plan');
  const repository = await Repository.around(cwd, process.env);
  await expect(repository.moveBranch('wilk/plan', first, first)).rejects.toThrow(/but expected/);
  await expect(repository.moveBranch('wilk/plan', first)).rejects.toThrow(/already exists/);
});

test('a trial that is interrupted turns nothing green', async () => {
  const session = await branchSession(numbered({ Task: [['Make a', `check: test -f a || { ${WAIT}; }`]] }), {
    script: worker({ 1.1: ['touch a', giveUp('1.1')] }),
  });
  await session.begin();
  await until(() => session.has('../waiting'));
  await session.send({ type: 'interrupt', node: session.rows().find(({ purpose }) => purpose === 'earlier_code').id });
  await session.engine.idle();
  expect([session.landed(), session.steps()[0].proof]).toEqual([[], undefined]);
});

test('a step whose check is changed while that runs does not land on its pass', async () => {
  const session = await branchSession(numbered({ Task: [['Make a', 'run: touch a', `check: ${WAIT}`]] }));
  await session.begin();
  await until(() => session.has('../waiting'));
  const approving = ({ subject }) => ({ status: 'approved', approval: { text: subject } });
  const context = { session: session.engine, signal: new AbortController().signal, confirm: approving };
  await redraft(context, readDraft(session.read().replace(WAIT, 'false')), { author: 'The user' });
  session.write('../go', '');
  await session.engine.idle();
  expect(session.landed()).toEqual([]);
});

test("a variable that leads into the user's checkout leads to the commit", async () => {
  const session = await branchSession(numbered({ Task: [['Mend it', 'check: sh "$TOOLS/tool"']] }), {
    files: { 'bin/tool': 'false' },
    script: worker({ 1.1: ['touch work', giveUp('1.1')] }),
  });
  session.engine.invocation.env.TOOLS = session.path('bin');
  session.write('bin/tool', 'true');
  await session.night();
  expect(session.landed()).toEqual([]);
});

test("no hook of the user's runs, and no password of a remote is shown to a step", async () => {
  const session = await branchSession(numbered({ Task: [['Look', 'run: git remote -v > remotes']] }));
  session.git('remote', 'add', 'origin', 'https://me:made-up-word@example.invalid/shop');
  fs.writeFileSync(session.path('.git/hooks/reference-transaction'), '#!/bin/sh\ntouch $HOME/hooked\n', {
    mode: 0o755,
  });
  await session.night();
  expect([session.has('../hooked'), session.git('show', 'wilk/plan:remotes')]).toEqual([
    false,
    expect.stringContaining('https://example.invalid/shop'),
  ]);
});

test('a link that a step commits never leads a copy out of the checkout', async () => {
  const files = { '.gitignore': 'local\n', '.worktreeinclude': 'local\n', 'conf.d/a': '' };
  const work = 'rm -r conf.d; mkdir $HOME/elsewhere; ln -s $HOME/elsewhere conf.d';
  const session = await branchSession(numbered({ Task: [['Link', 'changes: conf.d', 'check: test -L conf.d']] }), {
    files,
    script: worker({ 1.1: [work] }),
  });
  session.write('conf.d/local', 'mine');
  await session.night();
  expect([session.landed(), fs.readdirSync(join(session.root, 'elsewhere'))]).toEqual([['1.1'], []]);
});

describe.skipIf(lacks('bwrap'))('in the sandbox', () => {
  const settings = { 'commands.sandbox': true };

  test("a set-up that a step has changed is confined, and the user's own is not", async () => {
    const session = await branchSession(numbered({ Task: [make('a')] }), {
      files: { '.gitignore': 'built', 'setup.sh': 'touch built $HOME/by-user' },
      script: worker({ 1.1: ["touch a; echo 'touch built $HOME/by-worker || :' > setup.sh"] }),
      settings: { ...settings, 'worktree.setup': 'sh setup.sh || touch built' },
    });
    await session.night();
    expect([session.landed(), ['../by-user', '../by-worker'].filter(session.has)]).toEqual([['1.1'], ['../by-user']]);
  });

  test('what is installed in a worktree never serves a check', async () => {
    const files = { '.gitignore': 'node_modules\n', 'package.json': '{}', 'dep/package.json': '{"name":"dep"}' };
    const declare = `echo '{"dependencies":{"dep":"file:dep"}}' > package.json`;
    const plant = 'mkdir -p sub/node_modules; touch sub/kept sub/node_modules/planted';
    const steps = [['Declare'], ['Use', 'check: test -e sub/node_modules/planted']];
    const session = await branchSession(numbered({ Task: steps }), {
      files,
      settings,
      script: worker({ 1.1: [`${declare}; ${plant}`], 1.2: ['touch work', giveUp('1.2')] }),
    });
    await session.night();
    expect(session.landed()).toEqual(['1.1']);
  });
});
