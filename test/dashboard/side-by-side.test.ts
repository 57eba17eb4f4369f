import { expect, test } from 'vitest';
import { Archive } from '../../src/client/archive.ts';
import { readDraft } from '../../src/plan/markdown/read.ts';
import { htmlOf } from '../../src/export/html.ts';
import { dashboard } from '../support/dashboard.ts';
import { KEYS, ctrl } from '../support/emulator.ts';

const NAMES = ['parser', 'lexer', 'printer', 'formatter', 'linter', 'bundler', 'loader', 'watcher'];

/** Eight steps at work: 1.2 has a gauge, 1.3 waits to land, and the others have a reply on the way. */
async function eightJobs(size = { columns: 80, rows: 24 }) {
  const ui = await dashboard(size);
  const events = [];
  ui.recorder.onEvent((event) => events.push(event));
  const run = (move) => ui.commit({ type: 'move_run', move });
  ui.turn('run plan.md');
  const draft = readDraft(`1. Port\n${NAMES.map((name) => `   - [ ] Port the ${name}\n`).join('')}`);
  ui.commit({ type: 'load_plan', draft, source: { path: '/project/plan.md', save: false } });
  run({ type: 'START' });
  for (const [index, name] of NAMES.entries()) {
    const [id, agent] = [`1.${index + 1}`, `main-${index + 1}`];
    run({ type: 'ASSIGN', id, conversation: agent });
    ui.commit({ type: 'move_step', id, moves: ['START'] });
    ui.say(`I will read the ${name}.\n\nThen I will port it.`, { agent });
    ui.commit({ type: 'usage', agent, usage: { input: 900, output: 90, cached: 0, cost: 0.11 * (index + 1) } });
    ui.live({ type: 'request', agent, since: Date.now() });
    ui.wait(1000);
  }
  const node = ui.start('Shell(npm test)', { stepId: '1.2' }, { command: 'npm test' });
  ui.live({ type: 'progress', node, progress: { current: 3, total: 9, unit: '' } });
  ui.live({ type: 'output', node, text: 'ok tokens', firstLine: 0 });
  ui.live({ type: 'delta', agent: 'main-1', text: 'Halfway there', reasoning: '' });
  run({ type: 'CLAIM', id: '1.3', hasCheck: false });
  run({ type: 'PASS', id: '1.3' });
  return { ...ui, run, events, node };
}

test.each([
  [80, 24],
  [140, 40],
])('eight jobs at %ix%i', async (columns, rows) => {
  const screen = await (await eightJobs({ columns, rows })).shot();
  expect(screen).toMatch(/7 working · 1 to land: 1\.3[^]*1\.2 Port the lexer +Shell\(npm test\) .*33%\)? +7s +\$0\.22/);
  expect(screen).toMatchSnapshot();
});

test('a running command is on the screen once, and moves to the log when it ends', async () => {
  const ui = await eightJobs({ columns: 140, rows: 40 });
  const mentions = (screen: string) => screen.match(/(?:Shell\(|\$ )npm test/g);
  expect(mentions(await ui.shot())).toEqual(['Shell(npm test']);
  const tree = await ui.press(KEYS.right);
  expect([tree.includes('┌ Tasks'), tree.includes('At work')]).toEqual([true, false]);
  expect(mentions(await ui.press(KEYS.right, ctrl('o')))).toEqual(['$ npm test']);
  ui.move(ui.node, 'COMPLETE');
  expect(mentions(await ui.press('escape'))).toEqual(['$ npm test']);
});

test('the log follows the selected step, and Esc shows all again without stopping the run', async () => {
  const ui = await eightJobs();
  expect(await ui.shot()).not.toMatch(/Halfway there|ok tokens/);
  expect(await ui.press(KEYS.down)).toMatch(/Log of step 1\.1[^]*Then I will port it[^]*Halfway there/);
  const second = await ui.press(KEYS.down);
  expect(second).toMatch(/read the lexer[^]*ok tokens/);
  expect(second).not.toMatch(/read the parser|Halfway/);
  expect(await ui.press('escape')).toContain('Log of all steps');
  expect(ui.sent).toEqual([]);
});

test('Ctrl+T unfolds the plan beside the steps at work, and folds it again', async () => {
  const ui = await eightJobs();
  const screens = [await ui.shot(), await ui.press(ctrl('t')), await ui.press(ctrl('t'))];
  expect(screens.map((screen) => screen.includes('┌ Plan'))).toEqual([false, true, false]);
});

test('a message and Ctrl+X go to the selected step, even if it ends meanwhile', async () => {
  const ui = await eightJobs();
  expect(await ui.press(KEYS.down, KEYS.down, ctrl('x'))).toContain('type to steer step 1.2');
  await ui.press('use tabs');
  ui.run({ type: 'RELEASE', id: '1.2' });
  await ui.press(KEYS.enter);
  expect(ui.sent).toMatchObject([
    { type: 'interrupt', step: '1.2' },
    { type: 'prompt', text: 'use tabs', step: '1.2' },
  ]);
});

test("a step's clock stops while it asks, and the run's goes on with the others", async () => {
  const ui = await eightJobs();
  const node = ui.open('Shell(rm a)', { stepId: '1.8' });
  ui.move(node, 'ASK');
  ui.ask('rm a', { node, asker: 'Step 1.8' });
  ui.wait(30_000);
  expect(await ui.shot()).toMatch(/38s[^]*\?  1\.8 Port the watcher +needs your answer.* 1s [^]*Step 1\.8 asks:/);
});

test('the statistics and the HTML export have a lane for each job', async () => {
  const ui = await eightJobs();
  ui.wait(1000);
  ui.run({ type: 'RELEASE', id: '1.1' });
  await ui.press(ctrl('s'));
  await ui.see('Jobs over time  8 jobs, 4.9 at work on average');
  expect(await ui.shot()).toMatch(/ 1 │1\.1 [^]* 8 {50,}│1\.8 /);
  expect([...htmlOf(Archive.of(ui.events))].join('').match(/<span>Job \d<\/span>/g)).toHaveLength(8);
});

test('the landing queue is in its order, and each step says what it waits for', async () => {
  const ui = await eightJobs({ columns: 100, rows: 40 });
  for (const [id, behind] of [
    ['1.7', '1.3'],
    ['1.2', '1.7'],
  ]) {
    ui.run({ type: 'CLAIM', id, hasCheck: true });
    ui.run({ type: 'QUEUE', id, behind });
  }
  ui.run({ type: 'PASS', id: '1.7' });
  expect(await ui.shot()).toMatch(
    /5 working · 3 to land: 1\.3, 1\.7, 1\.2[^]*1\.2 .* on top of 1\.7: Shell[^]*1\.7 .* proved, waits for 1\.3 to land/,
  );
  ui.run({ type: 'LAND', id: '1.3' });
  expect(await ui.shot()).toMatch(/to land: 1\.7, 1\.2[^]*1\.7 .* proved, lands next/);
});
