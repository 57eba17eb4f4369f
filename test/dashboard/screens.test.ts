import { describe, expect, test } from 'vitest';
import { DEFAULTS } from '../../src/config/settings.ts';
import { Board } from '../../src/dashboard/board/board.ts';
import { Player, Replay } from '../../src/dashboard/replay.ts';
import { dashboard, recording, rendered } from '../support/dashboard.ts';
import { ctrl } from '../support/emulator.ts';

const PLAN = `1. Find the cause
   - [x] Read [date.ts](src/date.ts)
   - [x] Reproduce it
2. Fix the parser
   - [x] Handle two-digit years
     check: grep -q 2000 src/date.ts
   - [*] Make the suite pass
     check: npm test
3. Release
   - [ ] Tag it
`;

function planned(ui, phase = 'DO') {
  ui.turn('fix the failing date tests');
  ui.commit({ type: 'usage', agent: 'main', usage: { input: 5000, output: 440, cached: 0 }, window: 16_000 });
  ui.plan(PLAN, ({ tasks }) => {
    Object.assign(tasks[1].steps[0], { verified: true, state: 'verified' });
    tasks[1].phase = phase;
  });
}

function worked(ui) {
  const parent = ui.start('Subtask(Fix the parser)', { kind: 'subtask' });
  for (const name of 'abcd')
    ui.call(`Read(src/${name}.ts)`, { summary: 'Read 374 lines', result: 'text' }, { parent, toolName: 'file_read' });
  const files = [{ path: 'src/date.ts', change: 'modified' }];
  ui.call('Edit(src/date.ts)', { summary: '+4 −1', files }, { parent, toolName: 'file_edit' });
  return parent;
}

const STATES = {
  empty() {},
  planning(ui) {
    planned(ui);
    ui.live({ type: 'request', agent: 'main', since: Date.now() });
    ui.live({ type: 'delta', agent: 'main', text: 'I will start with **the parser', reasoning: 'Years look wrong.' });
  },
  running(ui) {
    planned(ui, 'CHECK');
    const node = ui.start('Shell(npm test)', { parent: worked(ui) }, { command: 'npm test' });
    ui.wait(12_400);
    ui.live({ type: 'progress', node, progress: { current: 38, total: 64, unit: 'tests' } });
    ui.live({ type: 'output', node, text: '\x1b[32mok\x1b[0m 37\n\x1b[32mok\x1b[0m 38', firstLine: 36 });
    ui.commit({ type: 'queued', text: 'update the docs too' });
  },
  asking(ui) {
    planned(ui);
    ui.move(ui.open('Shell(rm -rf dist)', { parent: worked(ui) }), 'ASK');
    ui.say('The build folder is stale.');
    ui.ask('rm -rf dist', { warnings: ['deletes files recursively'] });
    ui.commit({ type: 'move_turn', move: 'ASK' });
  },
  'asking about a write'(ui) {
    ui.turn('fix it');
    const subject = 'a.sql\n@@ -7,2 +7,2 @@\n select 1;\n--- old note\n+-- new note';
    ui.ask(subject, { kind: 'write', prompt: 'Apply this change?', always: 'writes in this project' });
  },
  menu(ui) {
    ui.turn('audit this');
    ui.ask('Two faults were found.', {
      kind: 'choice',
      prompt: 'What would you like to do?',
      options: ['Fix them', 'Show the report'],
    });
  },
  failed(ui) {
    ui.turn('try everything');
    ui.call('Shell(make)', { command: 'make', summary: 'exit 2', detail: 'No rule to make target' }, {}, 'FAIL');
    ui.call('Shell(rm a)', { command: 'rm a', summary: 'Declined', result: 'The user declined.' }, {}, 'SKIP');
    ui.call('Shell(sleep 9)', { summary: 'Interrupted' }, {}, 'INTERRUPT');
    ui.call('Shell(deploy)', { summary: 'Outcome unknown' }, {}, 'LOSE');
    ui.end('FAIL', { reason: 'The server refused the key.', failedSteps: 1, openSteps: 2 });
  },
  finished(ui) {
    planned(ui);
    ui.move(worked(ui), 'COMPLETE');
    ui.say('## Fixed\n\n- years\n\n| In | Out |\n|---|--:|\n| `24` | 2024 |');
    ui.end();
  },
  'several agents'(ui) {
    ui.turn('@left @right audit this');
    const [left, right] = ['left', 'right'].map((name) => ui.start(`Agent(${name})`, { kind: 'agent', agent: name }));
    ui.start('Search("parseDate")', { parent: left });
    ui.commit({ type: 'usage', agent: left, usage: { input: 3000, output: 0, cached: 0 } });
    ui.move(ui.open('Read(.env)', { parent: right }), 'ASK');
    ui.wait(8100);
    ui.ask('.env', { kind: 'action', prompt: 'Read this file?', asker: 'right' });
  },
  'retrying on a lost link'(ui) {
    ui.turn('go');
    const retry = { reason: 'The server is overloaded.', at: Date.now() + 4000, attempt: 2, attempts: 6 };
    ui.live({ type: 'request', agent: 'main', since: Date.now(), retry });
    ui.deliver({ kind: 'reconnecting', text: 'The link to box is down. Reconnecting.' });
  },
  async statistics(ui) {
    STATES.finished(ui);
    ui.commit({ type: 'usage', agent: 'main', usage: { input: 7000, output: 90, cached: 5000 }, window: 16_000 });
    await ui.press(ctrl('s'));
    await ui.see('Slowest calls');
  },
  help: (ui) => ui.press('?'),
};

describe.each([
  [80, 24],
  [120, 40],
])('at %ix%i', (columns, rows) => {
  test.each(Object.keys(STATES))('%s', async (state) => {
    const ui = await dashboard({ columns, rows });
    await STATES[state](ui);
    expect(await ui.shot()).toMatchSnapshot();
  });

  test('a replay', async () => {
    const session = recording();
    const events = [] as never[];
    session.recorder.onEvent((event) => events.push(event as never));
    STATES.failed(session);
    const ui = await rendered((loop) => new Replay(loop, DEFAULTS, new Player(events, 1)), { columns, rows });
    expect(await ui.press(']', '.'.repeat(7))).toMatchSnapshot();
  });

  test('the board', async () => {
    const { app, shot } = await rendered((loop) => new Board(loop, '/srv'), { columns, rows });
    const session = { cwd: '/srv/some/long/way/to/shop', updatedAt: Date.now() - 4_000_000 };
    app.show([
      { ...session, id: 'aaaa111122', title: 'rename the module', status: 'completed' },
      {
        ...session,
        id: 'dddd111122',
        title: 'plan.md',
        status: 'failed',
        steps: { done: 9, total: 12 },
        needsYou: 3,
        cost: 4.1,
      },
      {
        ...session,
        id: 'bbbb111122',
        title: 'upgrade',
        status: 'running',
        activity: 'Shell(npm ci)',
        steps: { done: 3, total: 10 },
        needsYou: 1,
        cost: 31.5,
      },
      { ...session, id: 'cccc111122', title: 'release', status: 'waiting', activity: 'Shell(git push)', pid: 1 },
    ]);
    expect(await shot()).toMatchSnapshot();
  });
});

test('narrower than 80 columns, the panes stack', async () => {
  const ui = await dashboard({ columns: 50, rows: 36 });
  STATES.asking(ui);
  expect(await ui.shot()).toMatchSnapshot();
});

test.each(Object.keys(STATES))('in ASCII and without colour, %s has neither and keeps its layout', async (state) => {
  const shots = [] as string[];
  for (const look of [{}, { ascii: true, colour: false }]) {
    const ui = await dashboard({ look });
    await STATES[state](ui);
    shots.push(await ui.shot());
    expect(/\x1b\[0[\d;]*;3\d[;m]/.test(ui.terminal.bytes)).toBe(!look.ascii);
  }
  expect(shots[1]).toMatch(/^[\n -~]*$/);
  expect(shots[1].replace(/\S/g, '#')).toBe(shots[0].replace(/\S/g, '#'));
});

test('each outcome has a mark of its own, in ASCII too', async () => {
  const ui = await dashboard({ look: { ascii: true }, settings: { 'tasks.max_children': 9 } });
  STATES.failed(ui);
  ui.call('Shell(ls)');
  ui.start('Shell(top)');
  ui.move(ui.open('Shell(vi)'), 'ASK');
  ui.open('Shell(ed)');
  expect(new Set((await ui.shot()).match(/\S(?= Shell\()/g)).size).toBe(8);
});
