import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { bareProgramsIn } from '../../../src/run/rehearsal/probes.ts';
import { causeOf } from '../../../src/workspace/output/error-lines.ts';
import { lacks } from '../../support/programs.ts';
import { branchSession, make, numbered, touch, worker } from './session.ts';

const ONE = numbered({ One: [touch('a')] });
const noticeOf = (wilk, pattern: RegExp) => wilk.notices.find((text) => pattern.test(text));
const hasBranch = (wilk) => wilk.git('branch', '--list', 'wilk/*') !== '';
/** Its tests are the scripts in test/, and its lint never passes. */
const MAKE = {
  Makefile: '.PHONY: test\ntest:\n\t@for t in test/*.sh; do sh $$t || exit 1; done\nlint:\n\t@echo Tabs; false\n',
};
const TESTED = { ...MAKE, 'test/old.sh': 'test -f kept\n', kept: '' };

test.each([
  ['CI=true pnpm test | tail -3', ['pnpm', 'tail']],
  ['cd web && timeout 60 vitest run', ['cd', 'timeout', 'vitest']],
  ['./run.sh && $RUNNER', []],
  ['command -v ruff', ['command']],
  ['. .venv/bin/activate && pytest', []],
  ['PATH=bin:$PATH tool', []],
  ['f() { true; }; f', []],
])('%s looks on PATH for %j', (command, names) => expect(bareProgramsIn(command)).toEqual(names));

test.each([
  ['one\nTypeError: no\ntwo\n[exit 1 after 3ms]', 'TypeError: no'],
  ['one\n3 problems\n\n[exit 1 after 3ms]', '3 problems'],
  ['[no output]\n[exit 1 after 3ms]', undefined],
  ['____ ERROR collecting t.py ____\nE   ModuleNotFoundError: ms\n=== 1 error ===', 'E ModuleNotFoundError: ms'],
  [
    'F401 [*] `os` imported but unused\n --> a.py:3:8\nFound 1 error.\n[*] 1 fixable.',
    'F401 [*] `os` imported but unused',
  ],
  ['\n> shop@1 lint\n> exit 1\n', undefined],
])('the cause in %j is %s', (output, cause) => expect(causeOf(output)).toBe(cause));

describe('what would doom the night stops it, and leaves no branch:', () => {
  test.each([
    ['a set-up that fails', ONE, { 'worktree.setup': 'echo Offline; false' }, {}, /worktree.setup failed[^]*Offline/],
    ['a check that is no program', ONE, {}, { checks: ['no-runner x'] }, /no-runner is not on PATH/],
    ['no model', numbered({ One: [make('a')] }), {}, {}, /No model is set/],
  ])('%s', async (_name, markdown, settings, flags, reason) => {
    const wilk = await branchSession(markdown, { settings });
    expect(await wilk.night(flags)).toMatchObject({ cannotStart: true, reason: expect.stringMatching(reason) });
    expect([wilk.states(), hasBranch(wilk)]).toEqual([['todo'], false]);
  });
});

test('a dry run names what is red, missing or unread, and does nothing', async () => {
  const markdown = `${numbered({ One: [touch('a'), ['Test', 'run: true', 'check: no-runner a']] })}- [?] Odd\n`;
  const wilk = await branchSession(markdown);
  const turn = await wilk.night({ isDry: true, checks: ['echo Two tests fail; false'] });
  expect([turn.status, hasBranch(wilk), wilk.state.record.branch]).toEqual(['completed', false, undefined]);
  expect(wilk.notices.join('\n')).toMatch(
    /Unattended on wilk\/plan\nSteps +3 to do[^]*\(red, [^]*fails before any work \(Two tests fail\)[^]*step 1\.2 needs no-runner[^]*plan\.md:\d+: /,
  );
});

test('a dry run between two launches counts what has landed, and moves nothing', async () => {
  const wilk = await branchSession(numbered({ One: [touch('a')], Two: [touch('b')] }));
  await wilk.night({ only: ['1'] });
  await wilk.night({ isDry: true });
  expect([wilk.notices.at(-2), wilk.landed()]).toEqual([expect.stringMatching(/Steps +1 to do/), ['1.1']]);
});

test("a program that is missing at a step's first claim blocks it, at no try's cost", async () => {
  const script = worker({ 1.1: ['touch a'], 2.1: ['touch b'] });
  const wilk = await branchSession(numbered({ One: [['Make a', 'check: no-runner a']], Two: [make('b')] }), { script });
  await wilk.night();
  expect(wilk.reported('1.1')).toMatchObject({
    status: 'BLOCKED',
    tries: 0,
    reason: expect.stringMatching(/needs no-runner/),
    keptAt: 'wilk/plan-1.1',
  });
  expect(wilk.landed()).toEqual(['2.1']);
});

describe.skipIf(lacks('make'))("the project's own checks", () => {
  const TIDY = numbered({ One: [['Tidy']] });

  test('that pass hold a plan with none, and their first run is reused', async () => {
    const files = { ...TESTED, 'test/old.sh': 'ls >> $HOME/runs; echo >> $HOME/runs; test -f kept\n' };
    const wilk = await branchSession(TIDY, { files, script: worker({ 1.1: ['rm kept', 'touch kept new'] }) });
    expect((await wilk.night()).status).toBe('completed');
    expect([wilk.state.plan.source.projectChecks, wilk.reported('1.1').tries]).toEqual([['make test'], 2]);
    expect(noticeOf(wilk, /make lint/)).toMatch(/"make lint" is left out: it fails before any work/);
    const listings = wilk.read('../runs').split('\n\n');
    expect(listings.filter((names) => names.includes('kept') && !names.includes('new'))).toHaveLength(1);
  });

  test.each([{ hasNoProjectChecks: true }, { checks: ['true'] }])('are left out by %j', async (flags) => {
    const wilk = await branchSession(numbered({ One: [['Drop', 'run: rm kept']] }), { files: TESTED });
    expect([(await wilk.night(flags)).status, wilk.landed()]).toEqual(['completed', ['1.1']]);
  });

  test('are asked for when somebody attends, and one that is declined is left out', async () => {
    const settings = { 'commands.confirm': true };
    const wilk = await branchSession(ONE, {
      files: { ...TESTED, Makefile: 'test:\n\ttrue\nlint:\n\ttrue\n' },
      settings,
    });
    await wilk.begin({ unattended: false, jobs: 1, isDry: true });
    for (const [subject, kind] of [
      ['make test', 'no'],
      ['make lint', 'yes'],
    ]) {
      await expect.poll(() => wilk.state.question?.subject, { timeout: 30_000 }).toBe(subject);
      await wilk.send({ type: 'answer', id: wilk.state.question.id, answer: { kind } });
    }
    await wilk.engine.idle();
    expect(wilk.state.plan.source.projectChecks).toEqual(['make lint']);
  });

  const TESTS_FIRST = numbered({ Tests: [['Write a failing test']], Docs: [['Describe it']], Code: [['Write it']] });

  test.each([
    ['a new file', "echo 'test -f made' > test/new.sh"],
    ['an old file', "echo 'test -f made' >> test/old.sh"],
  ])(
    "aren't failed by a test in %s before the last step, over two launches, and prove nothing by it",
    async (_name, write) => {
      const script = worker({ 1.1: [write], 2.1: ['touch docs'], 3.1: ['touch other', 'touch made'] });
      const wilk = await branchSession(`${TESTS_FIRST}     changes: test/old.sh\n`, { files: TESTED, script });
      const stop = wilk.engine.onEvent(({ move, step }) => {
        if (move === 'RELEASE' && step.id === '1.1') void wilk.send({ type: 'interrupt' });
      });
      await wilk.night();
      stop();
      await wilk.night();
      const outcomes = ['1.1', '2.1', '3.1'].map((id) => [wilk.reported(id).proof, wilk.reported(id).tries]);
      expect(outcomes).toEqual([
        [null, 1],
        [null, 1],
        ['turned', 2],
      ]);
    },
  );

  test('are still failed by broken code beside a new failing test', async () => {
    const script = worker({ 1.1: ['echo false > test/new.sh; rm kept', 'touch kept'], 2.1: ['rm test/new.sh'] });
    const wilk = await branchSession(numbered({ One: [['Test']], Two: [['Code']] }), { files: TESTED, script });
    await wilk.night();
    expect(wilk.reported('1.1')).toMatchObject({ status: 'COMPLETED', tries: 2 });
  });

  test('blame no step for one flaky failure', async () => {
    const files = { ...MAKE, 'test/old.sh': '! test -f a || test -f $HOME/flaked || ! touch $HOME/flaked\n' };
    const wilk = await branchSession(ONE, { files });
    expect([(await wilk.night()).status, noticeOf(wilk, /flaky/)]).toEqual([
      'completed',
      expect.stringContaining('make test'),
    ]);
  });

  test('name the ignored file that one lacks', async () => {
    const files = { ...MAKE, '.gitignore': 'local.conf\n', 'local.conf': '', 'test/old.sh': 'cat local.conf\n' };
    const wilk = await branchSession(ONE, { files });
    await wilk.night({ isDry: true });
    expect(noticeOf(wilk, /"make test"/)).toMatch(
      /need local\.conf, which git ignores: name that in \.worktreeinclude/,
    );
  });
});

test('a module that installing a Python project wrote is in every checkout, and in no commit', async () => {
  const files = {
    '.gitignore': '_version.py\nsecret.py\n',
    'pyproject.toml': '[tool.setuptools_scm]\nwrite_to = "src/calc/_version.py"\n',
    'src/calc/_version.py': '',
    'src/calc/secret.py': '',
  };
  const wilk = await branchSession(ONE, { files });
  await wilk.night({ checks: ['test -f src/calc/_version.py && ! test -f src/calc/secret.py'] });
  expect(wilk.filesOn()).toEqual(['.gitignore', 'a', 'plan.md', 'pyproject.toml']);
});

test.skipIf(lacks('npm'))("tests that need the project's build get it, from each commit's own files", async () => {
  const scripts = { build: 'mkdir -p dist && cp source dist/built', test: 'cat dist/built' };
  const files = { '.gitignore': 'dist\n', 'package.json': JSON.stringify({ scripts }), source: 'old' };
  const markdown = numbered({ One: [['Change it', 'check: grep -q new dist/built']] });
  const wilk = await branchSession(markdown, { files, script: worker({ 1.1: ['echo new > source'] }) });
  await wilk.night();
  expect([wilk.reported('1.1').proof, wilk.state.plan.source.build]).toEqual(['turned', 'npm run build']);
  expect(fs.existsSync(wilk.path('dist'))).toBe(false);
});

describe('steps for a person', () => {
  const phase = (number: number, name: string) =>
    `## Phase ${number}: ${name}\n\n### Changes Required\n\n#### 1. Make ${name}\nA file.\n\n### Success Criteria\n\n` +
    `#### Automated Verification:\n- [ ] It is there: \`test -f ${name}\`\n\n#### Manual Verification:\n- [ ] Look at ${name}\n- [ ] Print ${name}\n\n`;

  test("hold back no later phase nor the plan's checks, reach no model, and all need you", async () => {
    const script = worker({ 1.1: ['touch a'], 2.1: ['touch b'] });
    const wilk = await branchSession(phase(1, 'a') + phase(2, 'b'), { script });
    await wilk.night({ checks: ['ls >> $HOME/seen'] });
    expect([wilk.landed(), wilk.report().needsYou]).toEqual([
      ['1.1', '1.2', '2.1', '2.2'],
      ['1.3', '1.4', '2.3', '2.4'],
    ]);
    expect(wilk.read('../seen')).toMatch(/^b$/m);
    expect(JSON.stringify(wilk.model.requests)).not.toMatch(/Do step \d\.[34]/);
  });

  test('hold back what is written to wait for them, and three in a row stop nothing', async () => {
    const manual = [['Sign', 'manual: yes']];
    const markdown = numbered({ A: manual, B: manual, C: manual, D: [touch('d', 'after: 1.1')], E: [touch('e')] });
    const wilk = await branchSession(markdown);
    await wilk.night();
    expect([wilk.landed(), wilk.states()[3]]).toEqual([['5.1'], 'held']);
  });
});

test('a project whose own check has no tests yet doubts no step for that', async () => {
  const wilk = await branchSession(numbered({ One: [['Write the README']] }), {
    files: { 'package.json': '{ "scripts": { "test": "node --test" } }' },
    script: worker({ 1.1: ['touch README.md'] }),
  });
  expect([(await wilk.night()).status, wilk.state.plan.source.projectChecks]).toEqual(['completed', ['npm test']]);
});

test('a lint fault in a new test that passes goes back to the step that wrote it', async () => {
  const files = { Makefile: '.PHONY: test\ntest:\n\tsh test/a.sh\nlint:\n\t! grep -r unused test\n', 'test/a.sh': '' };
  const script = worker({ 1.1: ['touch a; echo : unused > test/b.sh', 'echo : > test/b.sh'], 2.1: ['touch b'] });
  const wilk = await branchSession(numbered({ One: [make('a')], Two: [make('b')] }), { files, script });
  await wilk.night();
  expect([wilk.reported('1.1').tries, wilk.steps().map(({ proof }) => proof)]).toEqual([2, ['turned', 'turned']]);
});
