import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { dashboard } from '../support/dashboard.ts';
import { KEYS, ctrl } from '../support/emulator.ts';
import { gate } from '../support/gate.ts';

const HARD_TEXT = '漢字かな 👨‍👩‍👧‍👦 🇵🇱 ❤️ é́ 👍🏽 {a,b} \x1b[8m\u202e';

test.each([0, 1, 2, 3])('wide, joined and hostile text after %i letters moves no border', async (offset) => {
  const ui = await dashboard({ columns: 80, rows: 24 });
  const text = 'x'.repeat(offset) + HARD_TEXT.repeat(4);
  ui.turn(text);
  ui.plan(`- [ ] ${text}`);
  ui.call(`Read(${text})`, { summary: text, result: text });
  await ui.press(ctrl('r'));
  for (let y = 2; y < 11; y++)
    expect([0, 31, 32, 79].map((x) => ui.terminal.cell(x, y).getChars()).join('')).toBe('││││');
});

test('an idle screen writes nothing and sets no timer, even at a question', async () => {
  const ui = await dashboard();
  ui.turn('go');
  ui.move(ui.open('Shell(ls)', { parent: ui.start('Synthesis', { kind: 'operation' }) }), 'ASK');
  ui.ask('ls');
  await ui.shot();
  const written = ui.terminal.bytes.length;
  ui.wait(60_000);
  await ui.shot();
  expect([ui.terminal.bytes.length - written, ui.app.tickMs()]).toEqual([0, undefined]);
});

test('a streamed reply scrolls in the terminal, at a few bytes for each of its own', async () => {
  const ui = await dashboard({ columns: 120, rows: 40 });
  ui.turn('go');
  ui.live({ type: 'request', agent: 'main', since: Date.now() });
  await ui.shot();
  const written = ui.terminal.bytes.length;
  const lines = Array.from({ length: 60 }, (_, n) => `- Item ${n} ${`word${n} `.repeat(8)}\n`);
  for (const text of lines) {
    ui.live({ type: 'delta', agent: 'main', text, reasoning: '' });
    await ui.shot();
  }
  expect(ui.terminal.bytes.length - written).toBeLessThan(lines.join('').length * 3);
  expect(ui.terminal.screen()).toContain('Item 59');
});

test('a terminal that stops reading gets one frame, then the newest; keys work meanwhile', async () => {
  const ui = await dashboard();
  const write = vi.spyOn(ui.terminal, 'write');
  const reading = gate();
  ui.terminal.stall = reading.wait();
  for (const letter of 'stalled') {
    ui.terminal.type(letter);
    await new Promise(setImmediate);
  }
  expect([write.mock.calls.length, ui.app.composer.buffer.text]).toEqual([1, 'stalled']);
  reading.open();
  await ui.see('› stalled');
});

test('a frame looks at as few rows after 20,000 calls as after 100', async () => {
  const ui = await dashboard();
  ui.turn('go');
  const { tasks, log } = ui.app.screen.panes;
  const looks = [vi.spyOn(tasks, 'rows'), vi.spyOn(tasks, 'neighbour'), vi.spyOn(log, 'rows')];
  const costAfter = async (calls: number) => {
    for (let n = 0; n < calls; n++) ui.call('Shell(true)', { command: 'true', result: 'ok' });
    ui.live({ type: 'expand_all' });
    await ui.shot();
    for (const look of looks) look.mockClear();
    await ui.shot();
    return looks.map((look) => look.mock.calls.length);
  };
  const early = await costAfter(100);
  expect(early.every((count) => count > 0)).toBe(true);
  expect(await costAfter(20_000)).toEqual(early);
});

test('random keys, clicks and resizes in a busy session leave the screen as a fresh paint would', async () => {
  const keys = [
    ...Object.values(KEYS),
    ...'rotsfyuwkpnqxae'.split('').map(ctrl),
    'escape',
    '?',
    ' ',
    'y',
    'e',
    '/',
    '漢',
    '\x1b\r',
  ];
  const point = fc
    .tuple(fc.constantFrom(0, 64, 65), fc.nat(130), fc.nat(50))
    .map(([button, x, y]) => `\x1b[<${button};${x};${y}M`);
  const size = fc.tuple(fc.integer({ min: 2, max: 140 }), fc.integer({ min: 1, max: 50 }));
  const act = fc.oneof({ arbitrary: fc.constantFrom(...keys), weight: 8 }, point, size, {
    arbitrary: fc.nat(6),
    weight: 4,
  });
  const run = async (acts) => {
    const ui = await dashboard();
    ui.turn('go');
    const parents = [ui.start('Subtask(a)', { kind: 'subtask' }), ui.start('Agent(b)', { kind: 'agent' })];
    const happenings = [
      () =>
        ui.call(
          'Read(a)',
          { result: '1\tconst a = 1;\n'.repeat(30), view: 'code' },
          { parent: parents[0], stepId: '1.1' },
        ),
      () => ui.call('Shell(b)', { command: 'b', result: '漢字\n'.repeat(12) }, { parent: parents[1] }, 'FAIL'),
      () => ui.say('# Head\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n> 1. deep', { reasoning: 'Hm.' }),
      () =>
        ui.plan(
          `1. Task\n${'   - [ ] a step with many words in it\n'.repeat(1 + (ui.recorder.state.seq % 30))}2. [x] Over`,
        ),
      () => ui.ask('echo\n'.repeat(40), { warnings: ['careful'] }),
      () => ui.ask('Which?', { kind: 'choice', options: ['one', 'two'] }),
      () => ui.recorder.state.question && ui.settle(ui.recorder.state.question.id),
    ];
    for (const each of acts) {
      if (typeof each === 'number') happenings[each]();
      else if (Array.isArray(each)) ui.terminal.resize(each[0], each[1]);
      else if (each === 'escape') ui.terminal.escape();
      else ui.terminal.type(each);
      ui.app.screen.loop.drawNow();
      await new Promise(setImmediate);
    }
    await vi.dynamicImportSettled();
    const painted = await ui.shot();
    ui.app.screen.loop.repaint();
    expect(await ui.shot()).toBe(painted);
  };
  await fc.assert(fc.asyncProperty(fc.array(act, { minLength: 150, maxLength: 150 }), run), {
    numRuns: 20,
    endOnFailure: true,
  });
});
