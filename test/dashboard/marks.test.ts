import { expect, test } from 'vitest';
import { dashboard } from '../support/dashboard.ts';

const done = (step, proof, more = {}) => {
  const verified = proof === 'turned' || proof === 'passed';
  Object.assign(step, { proof, verified, state: verified ? 'verified' : 'completed', ...more });
};

const MIXED = '1. Work\n' + ['Turn', 'Pass', 'Weaken', 'Break', 'Claim'].map((name) => `   - [x] ${name}\n`).join('');

test.each([
  [
    false,
    [
      '✓✓ 1.1 Turn  red → green',
      '✓= 1.2 Pass  still green',
      '✓! 1.3 Weaken  tests changed',
      '✓✗ 1.4 Break  broken by 1.5',
      '✓  1.5 Claim',
    ],
  ],
  [
    true,
    [
      'vv 1.1 Turn  red > green',
      'v= 1.2 Pass  still green',
      'v! 1.3 Weaken  tests changed',
      'vx 1.4 Break  broken by 1.5',
      'v  1.5 Claim',
    ],
  ],
])('every proof reads differently without colour (ASCII: %s)', async (ascii, rows) => {
  const ui = await dashboard({ columns: 120, look: { ascii, colour: false } });
  ui.plan(MIXED, ({ tasks: [{ steps }] }) => {
    ['turned', 'passed', 'tests_changed'].forEach((proof, index) => done(steps[index], proof));
    done(steps[3], 'broken', { brokenBy: '1.5' });
  });
  const screen = await ui.shot();
  for (const row of [...rows, '5/5 1 proved']) expect(screen).toContain(row);
});

test.each([
  ['turned', '✓✓'],
  ['passed', '✓='],
  ['doubted', '✓?'],
  [undefined, '✓ '],
  ['tests_changed', '✓!'],
  ['broken', '✓✗'],
])('a task with a proved step and one that is %s is marked %s', async (proof, mark) => {
  const ui = await dashboard();
  ui.plan('1. Work\n   - [x] One\n   - [x] Two\n', ({ tasks: [{ steps }] }) => {
    done(steps[0], 'turned');
    done(steps[1], proof);
  });
  expect(await ui.shot()).toContain(`${mark} 1 Work`);
});

test('titles have one id and no Markdown, and a step that is left out says so', async () => {
  const ui = await dashboard({ columns: 140 });
  ui.plan('1. Work\n   - [ ] T001 Edit **pkg/__init__.py**\n   - [ ] Read [it](a.md)\n', (plan) => {
    plan.source = { path: '/project/plan.md', save: false, skip: ['1.2'] };
  });
  expect(await ui.shot()).toMatch(/○  1\.1 Edit pkg\/__init__\.py [^]*○  1\.2 Read it  skipped/);
});

test("the first open step of a model's own plan is marked while the turn works", async () => {
  const ui = await dashboard();
  ui.turn('go');
  ui.plan('1. Work\n   - [ ] One\n   - [ ] Two\n');
  expect(await ui.shot()).toMatch(/⋯  1 Work[^]*⋯  1\.1 One[^]*○  1\.2 Two/);
  ui.end();
  expect(await ui.shot()).toContain('○  1.1 One');
});

test('a passing check takes one line of the log, and a try on earlier files says what it is', async () => {
  const ui = await dashboard();
  ui.turn('go');
  const check = (purpose, detail, ending) =>
    ui.call('Shell(npm test)', { command: 'npm test', detail }, { purpose }, ending);
  check('check', 'all is well', 'COMPLETE');
  check('earlier_code', 'red as wanted', 'COMPLETE');
  check('earlier_tests', 'expected 5', 'FAIL');
  const screen = await ui.shot();
  expect(screen).toMatch(/Without this step\(npm test\)[^]*With earlier tests\(npm test\)[^]*expected 5/);
  expect(screen).not.toMatch(/all is well|red as wanted/);
});

test('changed tests are shown as a diff in colour, and the closing line has no plain tick', async () => {
  const ui = await dashboard();
  ui.turn('go');
  const text = 'Step 1.1 is done, but not proved.\n--- a/t.js\n+++ b/t.js\n@@ -1 +1 @@\n-five\n+four';
  ui.commit({ type: 'notice', level: 'warning', text });
  ui.end('COMPLETE', { testsChangedSteps: ['1.1'] });
  expect(await ui.shot()).toMatch(/✓! Done in .* tests changed: 1\.1/);
  expect(ui.terminal.bytes).toMatch(/;31m-.*five[^]*;32m\+.*four/);
});

test('a question that offers "all" lists what that approves, and a long list scrolls', async () => {
  const ui = await dashboard({ columns: 80, rows: 24 });
  ui.turn('run');
  ui.plan(`1. Work\n${Array.from({ length: 9 }, (_, at) => `   - [ ] Step\n     run: make part${at + 1}\n`).join('')}`);
  ui.ask('make part1', { all: 9 });
  expect(await ui.shot()).toMatch(
    /"all" approves the plan's 9 commands for this run\. The others:\n +1\.2 run: make part2/,
  );
  expect(await ui.press('\x1b[6~')).toContain('1.9 run: make part9');
  await ui.press('all', '\r');
  expect(ui.sent).toMatchObject([{ type: 'answer', answer: { kind: 'all' } }]);
});
