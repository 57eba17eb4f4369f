import { describe, expect, test } from 'vitest';
import { dashboard } from '../support/dashboard.ts';
import { KEYS, ctrl } from '../support/emulator.ts';

async function withReads(count: number, options = {}) {
  const ui = await dashboard(options);
  ui.turn('go');
  for (let n = 1; n <= count; n++)
    ui.call(`Read(${n}.ts)`, { summary: 'Read 1 line', result: `1\tinside-${n}.`, view: 'code' });
  return ui;
}

const rowsIn = (screen: string) => screen.match(/Read\(\d+|\+\d+ more tool uses?|inside-\d+/g) ?? [];

/** The text of the line that is drawn in inverse. */
function selectedText({ terminal }) {
  const cells = terminal
    .lines()
    .flatMap((_, y) => Array.from({ length: terminal.columns }, (__, x) => terminal.cell(x, y)));
  return cells
    .filter((cell) => cell.isInverse())
    .map((cell) => cell.getChars() || ' ')
    .join('')
    .trim();
}

describe('the tree', () => {
  test('folds older tool uses, but never a running, waiting or failed one', async () => {
    const ui = await dashboard();
    ui.turn('go');
    const running = ui.start('Read(1.ts)');
    ui.move(ui.open('Read(2.ts)'), 'ASK');
    ui.call('Read(3.ts)', {}, {}, 'FAIL');
    for (let n = 4; n <= 8; n++) ui.call(`Read(${n}.ts)`);
    expect(rowsIn(await ui.shot())).toEqual(['+2 more tool uses', ...[1, 2, 3, 6, 7, 8].map((n) => `Read(${n}`)]);
    ui.move(running, 'COMPLETE');
    expect(rowsIn(await ui.shot()).slice(0, 2)).toEqual(['+3 more tool uses', 'Read(2']);
  });

  test('Tab and Enter open the fold, and then a row in it', async () => {
    const ui = await withReads(5);
    expect(rowsIn(await ui.press(KEYS.tab, KEYS.tab, KEYS.enter))).toEqual([1, 2, 3, 4, 5].map((n) => `Read(${n}`));
    expect(await ui.press(KEYS.tab)).toContain('(enter to expand)');
    expect(rowsIn(await ui.press(KEYS.enter)).slice(0, 3)).toEqual(['Read(1', 'inside-1', 'Read(2']);
    await ui.press(KEYS.backtab, KEYS.backtab, KEYS.backtab);
    expect(selectedText(ui)).toContain('Read(5.ts)');
  });

  test('a selected row is not folded away under the user', async () => {
    const ui = await withReads(3);
    await ui.press(KEYS.up);
    for (let n = 4; n <= 9; n++) ui.call(`Read(${n}.ts)`);
    await ui.shot();
    expect(selectedText(ui)).toContain('Read(3.ts)');
  });

  test('moving up stops following, and End resumes', async () => {
    const ui = await withReads(40, { settings: { 'tasks.max_children': 100 } });
    await ui.press(KEYS.up);
    ui.call('Read(41.ts)');
    expect(await ui.shot()).not.toContain('41.ts');
    expect(await ui.press(KEYS.home)).toContain('Task(go)');
    expect(await ui.press(KEYS.pagedown)).not.toContain('Task(go)');
    expect(await ui.press(KEYS.end)).toContain('41.ts');
  });

  test('`tasks expand --all` from another terminal expands it', async () => {
    const ui = await withReads(4);
    ui.live({ type: 'expand_all' });
    expect(await ui.shot()).toContain('inside-1');
    expect(await ui.press(ctrl('r'))).not.toContain('inside-');
  });

  test('Ctrl+X stops the selected job alone', async () => {
    const ui = await withReads(1);
    const node = ui.start('Job(npm start)', { kind: 'operation', jobId: '1' });
    expect(await ui.press(KEYS.up, KEYS.up, ctrl('x'), KEYS.down)).toMatch(/1 job running[^]*\^X stop it/);
    await ui.press(ctrl('x'));
    expect(ui.sent).toEqual([{ type: 'interrupt', node }]);
  });
});

describe('the tasks.* settings', () => {
  const show = async (settings) => {
    const ui = await withReads(3, { settings });
    ui.live({ type: 'progress', node: ui.start('Shell(make)'), progress: { current: 1, total: 4, unit: '' } });
    return ui.shot();
  };

  test.each([
    ['tasks.auto_expand', true, /inside-3/, false],
    ['tasks.max_children', 1, /\+3 more/, false],
    ['tasks.show_progress', false, /█+░+\] 1\/4 \(25%\)/, true],
    ['tasks.show_timing', false, /120ms/, true],
  ])('%s = %s', async (key, value, pattern, isThereByDefault) => {
    expect([pattern.test(await show({})), pattern.test(await show({ [key]: value }))]).toEqual([
      isThereByDefault,
      !isThereByDefault,
    ]);
  });
});

describe('the plan', () => {
  const PLAN = '1. Build\n   - [x] Compile\n   - [ ] Test [it](a.ts)\n2. [ ] Ship\n';

  test('Space ticks the selected step, or a task without steps', async () => {
    const ui = await dashboard();
    ui.plan(PLAN);
    await ui.press(KEYS.left, ' ', KEYS.down, ' ');
    expect(ui.sent).toEqual([
      { type: 'tick', id: '1.2' },
      { type: 'tick', id: '2' },
    ]);
  });

  test('Enter on a step selects its tool uses, folded ones too', async () => {
    const ui = await dashboard();
    ui.turn('go');
    ui.plan(PLAN);
    ui.call('Shell(tsc)', {}, { stepId: '1.1' });
    for (let n = 0; n < 30; n++) ui.call(`Read(${n}.ts)`);
    expect(await ui.press(KEYS.left, KEYS.enter)).toContain('No tool has been used for step 1.2');
    await ui.press(KEYS.up, KEYS.enter);
    expect(selectedText(ui)).toContain('Shell(tsc)');
  });

  test("shows a step's check until the step begins, and whenever it is selected", async () => {
    const ui = await dashboard();
    ui.plan('1. Build\n   - [*] Compile\n     check: make\n   - [ ] Test\n     check: pytest\n');
    expect((await ui.shot()).match(/check: \w+/g)).toEqual(['check: pytest']);
    expect((await ui.press(KEYS.left)).match(/check: \w+/g)).toEqual(['check: make', 'check: pytest']);
  });

  test('folds to a strip that still has the gauge and the active step', async () => {
    const ui = await dashboard();
    ui.plan(PLAN);
    expect(await ui.press(ctrl('t'))).toMatch(/─ Plan █+░+ 1\/3 0 proved · Test/);
    expect(await ui.press(ctrl('t'))).toContain('Compile');
  });

  test('of 5,000 steps keeps the active one in view, and goes to either end', async () => {
    const ui = await dashboard();
    ui.plan(Array.from({ length: 5000 }, (_, n) => `- [${n < 3000 ? 'x' : ' '}] step-${n}.`).join('\n'));
    expect(await ui.shot()).toContain('step-3000.');
    expect(await ui.press(KEYS.left, KEYS.end)).toContain('step-4999.');
    expect(await ui.press(KEYS.home)).toContain('step-0.');
    expect(await ui.press(KEYS.right)).toContain('step-3000.');
  });
});

describe.each([
  ['Plan', [KEYS.left], 'needle step', 'A needle step'],
  ['Tasks', [], 'inside-2.', 'Read(2.ts)  Read 1 line\n1\tinside-2.'],
  ['Log', [KEYS.right], 'needle reply', 'A **needle reply**'],
])('in %s', (name, focus, needle, copied) => {
  const busy = async () => {
    const ui = await withReads(40);
    ui.plan(`- [ ] A needle step\n${'- [ ] other\n'.repeat(40)}`);
    ui.say('A **needle reply**');
    ui.say('filler\n\n'.repeat(40));
    await ui.press(...focus);
    return ui;
  };

  test('search finds what is folded or scrolled away, and the row is copied by OSC 52', async () => {
    const ui = await busy();
    await ui.press(ctrl('f'), needle.toUpperCase(), KEYS.enter);
    expect(selectedText(ui)).toContain(needle);
    await ui.press(ctrl('y'));
    expect(ui.terminal.bytes).toContain(`\x1b]52;c;${Buffer.from(copied).toString('base64')}\x07`);
    expect(await ui.press(ctrl('f'), 'zzz')).toContain('Not in any pane');
  });

  test('zoom leaves that pane alone on the screen', async () => {
    const ui = await busy();
    const titles = (screen: string) => screen.match(/(?<=[─┌] )(Plan|Tasks|Log)/g);
    expect(titles(await ui.press(ctrl('o')))).toEqual([name]);
    expect(titles(await ui.press('escape'))).toEqual(['Plan', 'Tasks', 'Log']);
  });

  test('the wheel scrolls and a click selects', async () => {
    const ui = await busy();
    await ui.press(ctrl('r'), 'escape');
    const [x, y] = { Plan: [8, 6], Tasks: [60, 6], Log: [8, 22] }[name]!;
    const before = await ui.shot();
    expect(await ui.press(`\x1b[<${name === 'Plan' ? 65 : 64};${x};${y}M`)).not.toBe(before);
    await ui.press(`\x1b[<0;${x};${y}M\x1b[<0;${x};${y}m`);
    expect(ui.terminal.cell(x, y - 1).isInverse()).toBeTruthy();
    expect(ui.app.composer.buffer.text).toBe('');
  });
});

test('the log folds reasoning and long output, and Enter opens each', async () => {
  const ui = await dashboard({ rows: 60 });
  ui.turn('go');
  ui.say('Answer.', { reasoning: `Well.\n${'Hmm. '.repeat(30)}\nDeep thought.` });
  ui.call('Shell(seq)', {
    command: 'seq',
    detail: Array.from({ length: 12 }, (_, n) => `out-${n}.`).join('\n'),
    view: 'output',
  });
  expect(await ui.shot()).not.toMatch(/Deep thought|out-0\./);
  expect(await ui.press(KEYS.right, KEYS.tab, KEYS.enter, KEYS.tab, KEYS.enter)).toMatch(/Deep thought[^]*out-0\./);
});

test('a search leaves only its last match expanded', async () => {
  const ui = await withReads(3);
  expect((await ui.press(ctrl('f'), ...'inside-1'.split(''), KEYS.enter)).match(/inside-\d/g)).toEqual(['inside-1']);
});

test('the log names each file change, and the agent whose command it shows', async () => {
  const ui = await dashboard();
  ui.turn('go');
  const parent = ui.start('Agent(left)', { kind: 'agent', agent: 'left' });
  ui.call('Edit(a.ts)', { summary: '+1 −1', view: 'diff' });
  ui.call('Shell(ls)', { command: 'ls', summary: 'exit 0' }, { parent });
  expect(await ui.shot()).toMatch(/• Edit\(a\.ts\) {2}\+1 −1[^]*\$ ls +left: exit 0/);
});

test('the reply of an agent that was named alone streams in the log', async () => {
  const ui = await dashboard();
  ui.turn('@left go');
  const agent = ui.start('Agent(left)', { kind: 'agent', agent: 'left' });
  ui.live({ type: 'request', agent, since: Date.now() });
  ui.live({ type: 'delta', agent, text: 'So far', reasoning: '' });
  expect(await ui.shot()).toContain('So far');
  ui.start('Agent(right)', { kind: 'agent', agent: 'right' });
  expect(await ui.shot()).not.toContain('So far');
});

test.each(['नमस्ते दुनिया', 'สวัสดีน้ำ', 'ｶﾞｷﾞ', '日本語，', 'e\u0301'])(
  '%s loses no letter, and moves no border',
  async (name) => {
    const ui = await dashboard({ columns: 80 });
    ui.turn(name);
    await ui.shot();
    const y = ui.terminal.lines().findIndex((line) => line.includes(`Task(${name})`));
    expect(y).toBeGreaterThan(0);
    expect(ui.terminal.cell(79, y).getChars()).toBe('│');
  },
);
