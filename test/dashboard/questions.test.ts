import { expect, test } from 'vitest';
import { dashboard } from '../support/dashboard.ts';
import { KEYS, ctrl } from '../support/emulator.ts';

async function asked(subject = 'touch a.txt', more = {}, options = {}) {
  const ui = await dashboard(options);
  ui.turn('go');
  const id = ui.ask(subject, more);
  return { ui, id, answers: () => ui.sent.filter(({ type }) => type === 'answer').map(({ answer }) => answer) };
}

test.each([
  ['y', { kind: 'yes' }],
  [' YES ', { kind: 'yes' }],
  ['No', { kind: 'no' }],
  ['n use pnpm', { kind: 'no', reason: 'use pnpm' }],
  ['a', { kind: 'always' }],
])('%j answers', async (typed, answer) => {
  const { ui, id } = await asked('ls', { always: 'ls' });
  await ui.press(typed, KEYS.enter);
  expect(ui.sent).toEqual([{ type: 'answer', id, answer }]);
});

test.each(['yes please', 'run: ls', 'ye', '1'])('%j runs nothing, and both it and the question stay', async (typed) => {
  const { ui } = await asked();
  expect(await ui.press(typed, KEYS.enter)).toContain(`(y/n/edit): ${typed}`);
  expect(ui.sent).toEqual([]);
});

test('Enter alone answers nothing', async () => {
  const { ui } = await asked();
  await ui.press(KEYS.enter);
  expect(ui.sent).toEqual([]);
});

test('a draft keeps the keys when a question appears, and is sent as a message', async () => {
  const ui = await dashboard();
  ui.turn('go');
  await ui.press('y');
  ui.ask('rm a');
  expect(await ui.press('es')).toContain('send or clear your draft first');
  expect(await ui.press(KEYS.enter)).toContain('(y/n/edit)');
  expect(ui.sent).toEqual([{ type: 'prompt', text: 'yes' }]);
});

test('once the draft is cleared, the next word answers', async () => {
  const ui = await dashboard();
  ui.turn('go');
  await ui.press('hm');
  ui.ask('ls');
  await ui.press(ctrl('u'), 'y', KEYS.enter);
  expect(ui.sent).toMatchObject([{ answer: { kind: 'yes' } }]);
});

test('a question that has arrived but is not yet drawn takes no answer', async () => {
  const ui = await dashboard();
  ui.turn('go');
  await ui.shot();
  ui.ask('rm a');
  ui.terminal.type('y\r');
  await ui.shot();
  expect(ui.sent).toEqual([{ type: 'prompt', text: 'y' }]);
});

test('an answer begun for one question neither answers the next nor becomes a message', async () => {
  const { ui, id } = await asked('ls');
  await ui.press('y');
  ui.settle(id);
  ui.ask('rm -rf src');
  expect(await ui.press(KEYS.enter)).toContain('no longer open');
  expect(ui.sent).toEqual([]);
});

test('edit opens the command with the cursor at its end, and Esc goes back', async () => {
  const { ui, answers } = await asked();
  expect(await ui.press('e', KEYS.enter, 'x', 'escape')).toContain('(y/n/edit):');
  await ui.press('EDIT', KEYS.enter, KEYS.left.repeat(4), 'bc', KEYS.enter);
  expect(answers()).toEqual([{ kind: 'text', text: 'touch abc.txt' }]);
});

test('an edit closes when its question is answered elsewhere', async () => {
  const { ui, id } = await asked();
  await ui.press('e', KEYS.enter);
  ui.settle(id);
  expect(await ui.shot()).not.toContain('Edit $');
  await ui.press(KEYS.enter);
  expect(ui.sent).toEqual([]);
});

test('a long command says how much is hidden, and scrolls under its warning', async () => {
  const command = Array.from({ length: 60 }, (_, line) => `echo line-${line}`).join('\n');
  const { ui } = await asked(command, { warnings: ['uses sudo'] }, { columns: 80, rows: 24 });
  expect(await ui.shot()).toMatch(/line-0\b[^]*49 more lines/);
  const end = await ui.press(...Array(6).fill(KEYS.pagedown));
  expect(end).toMatch(/uses sudo[^]*line-59\n.*49 more lines above/);
  expect(await ui.press(KEYS.pageup)).not.toContain('line-59');
});

test('control and invisible characters are spelled out, in the question and in its edit', async () => {
  const { ui } = await asked('ls\r\x1b[2K\u202e\u200b\u00a0x');
  const spelled = 'ls\\x0d\\x1b[2K\\u{202e}\\u{200b}\\u{a0}x';
  expect(await ui.shot()).toContain(spelled);
  expect(await ui.press('e', KEYS.enter)).toContain(spelled);
});

test.each([
  [['3', KEYS.enter], 'Fix'],
  [[KEYS.down, KEYS.enter], 'Show'],
  [[KEYS.up, KEYS.enter], 'Fix'],
  [[KEYS.enter, 'my own', KEYS.enter], 'my own'],
  [['do it differently', KEYS.enter], 'do it differently'],
  [['1', KEYS.enter, 'y', KEYS.enter], 'y'],
])('in a menu, %j chooses %j', async (keys, text) => {
  const { ui, answers } = await asked('Next?', { kind: 'choice', options: ['Show', 'Fix'] });
  await ui.press(...keys);
  expect(answers()).toEqual([{ kind: 'text', text }]);
});

test('exit at a question asks first, and "n" brings the question back', async () => {
  const { ui } = await asked();
  expect(await ui.press('exit', KEYS.enter)).toContain('Stop it and quit?');
  expect(await ui.press('n', KEYS.enter)).toContain('(y/n/edit)');
  expect(ui.sent).toEqual([]);
  await ui.press('quit', KEYS.enter, 'y', KEYS.enter);
  await ui.app.left;
  expect(ui.sent).toEqual([{ type: 'stop' }]);
});

test('a question rings the bell and changes the title; so does the end of a long turn', async () => {
  const { ui, id } = await asked();
  ui.commit({ type: 'move_turn', move: 'ASK' });
  const bells = () => ui.terminal.bytes.replace(/\x1b\].*?\x07/g, '').split('\x07').length - 1;
  await ui.shot();
  expect([bells(), ui.terminal.title]).toEqual([1, '? Answer needed · wilk · go']);
  ui.settle(id);
  ui.commit({ type: 'move_turn', move: 'RESUME' });
  ui.wait(5000);
  ui.end();
  await ui.shot();
  expect([bells(), ui.terminal.title]).toEqual([2, '✓ wilk · go']);
});

test('what was no answer is sent as a message once its question has gone', async () => {
  const { ui, id } = await asked();
  await ui.press('try pnpm', KEYS.enter);
  ui.settle(id);
  await ui.press(KEYS.enter);
  expect(ui.sent).toEqual([{ type: 'prompt', text: 'try pnpm' }]);
});

test('a question that comes during a search is announced, and takes none of its keys', async () => {
  const ui = await dashboard();
  ui.turn('go');
  await ui.press(ctrl('f'));
  ui.ask('ls');
  expect(await ui.press('y')).toContain('A question is waiting');
  expect(await ui.press(KEYS.enter)).toContain('(y/n/edit)');
  expect(ui.sent).toEqual([]);
});

test('the wheel scrolls a long question', async () => {
  const ui = await dashboard({ columns: 80, rows: 24 });
  ui.turn('go');
  ui.ask(Array.from({ length: 50 }, (_, n) => `echo ${n}`).join('\n'));
  expect(await ui.press('\x1b[<65;10;18M')).toContain('3 more lines above');
});

test.each([
  ['command', 'echo a−b │ c › d'],
  ['write', 'a.txt\n@@ -0,0 +1 @@\n+echo a−b │ c › d'],
])('in ASCII, a %s that is being approved keeps its own characters', async (kind, subject) => {
  const ui = await dashboard({ look: { ascii: true } });
  ui.turn('go');
  ui.ask(subject, { kind });
  expect(await ui.shot()).toContain('echo a−b │ c › d');
  expect(ui.terminal.title).toBe('~ wilk . go');
});

test('where no rule is on offer, "always" runs the command this once', async () => {
  const ui = await dashboard();
  ui.turn('go');
  const id = ui.ask('rm -rf dist');
  await ui.press('always', KEYS.enter);
  expect(ui.sent).toEqual([{ type: 'answer', id, answer: { kind: 'yes' } }]);
});
