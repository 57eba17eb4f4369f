import { describe, expect, test } from 'vitest';
import { dashboard } from '../support/dashboard.ts';
import { KEYS, ctrl } from '../support/emulator.ts';

const draftOf = (ui) => ui.app.composer.buffer.text;

test('printable keys always reach a draft, and a run: line is a command', async () => {
  const ui = await dashboard();
  await ui.press(
    'why',
    '?',
    ' ',
    'q',
    '\x1b\r',
    'more',
    KEYS.enter,
    'RUN: ls -l',
    KEYS.enter,
    '/usr/bin is gone',
    KEYS.enter,
  );
  expect(ui.sent).toEqual([
    { type: 'prompt', text: 'why? q\nmore' },
    { type: 'run_command', command: 'ls -l' },
    { type: 'prompt', text: '/usr/bin is gone' },
  ]);
});

test('a refused message is explained, and comes back to the input', async () => {
  const ui = await dashboard({ replies: { prompt: () => ({ ok: false, text: 'There is no agent @nobody.' }) } });
  expect(await ui.press('@nobody go', KEYS.enter)).toContain('There is no agent');
  expect(draftOf(ui)).toBe('@nobody go');
});

test('history goes back and forward, and keeps the draft', async () => {
  const ui = await dashboard();
  await ui.press('one', KEYS.enter, 'two', KEYS.enter, 'draft', ctrl('p'), ctrl('p'), ctrl('p'));
  expect(draftOf(ui)).toBe('one');
  await ui.press(ctrl('n'), ctrl('n'));
  expect(draftOf(ui)).toBe('draft');
});

test('Ctrl+C interrupts a turn; when idle it clears the input, and twice quits', async () => {
  const ui = await dashboard();
  ui.turn('go');
  await ui.press('draft', ctrl('c'));
  expect([ui.sent, draftOf(ui)]).toEqual([[{ type: 'interrupt' }], 'draft']);
  ui.end('INTERRUPT');
  await ui.press(ctrl('c'), 'x', ctrl('c'));
  expect([ui.sent.length, draftOf(ui)]).toEqual([1, '']);
  await ui.press(ctrl('c'));
  await ui.app.left;
  expect(ui.sent.at(-1)).toEqual({ type: 'stop' });
});

test('Ctrl+Q takes a queued message back into the input', async () => {
  const ui = await dashboard({ replies: { take_back: () => ({ ok: true, text: 'later' }) } });
  ui.turn('go');
  ui.commit({ type: 'queued', text: 'later' });
  await ui.press(ctrl('q'));
  expect(draftOf(ui)).toBe('later');
});

describe('slash commands', () => {
  test.each([
    ['/confirm', { type: 'switch', confirm: false }],
    ['/auto-execute ON', { type: 'switch', autoExecute: true }],
    ['/model big', { type: 'use_model', model: 'big' }],
    ['/run /srv/a.md', { type: 'run_plan', path: '/srv/a.md', save: true }],
    ['/comp', { type: 'compact' }],
    ['/compact', { type: 'compact' }],
  ])('%s', async (line, intent) => {
    const ui = await dashboard();
    await ui.press(line, KEYS.enter);
    expect(ui.sent).toEqual([intent]);
  });

  test('a wrong one gets the nearest, and goes nowhere', async () => {
    const ui = await dashboard();
    expect(await ui.press('/udno', KEYS.enter)).toContain('Did you mean /undo');
    expect(ui.sent).toEqual([]);
  });

  test('/undo previews, and applies only on a yes', async () => {
    const ui = await dashboard({ replies: { undo: () => ({ ok: true, text: 'restore a.txt' }) } });
    expect(await ui.press('/undo', KEYS.enter)).toMatch(/restore a\.txt\n.*Undo this\?/);
    await ui.press('n', KEYS.enter, '/undo 2.1', KEYS.enter, 'y', KEYS.enter);
    expect(ui.sent.map(({ toStep, apply }) => [toStep, apply])).toEqual([
      [undefined, false],
      ['2.1', false],
      ['2.1', true],
    ]);
  });

  test('/diff opens a sheet', async () => {
    const ui = await dashboard({ replies: { diff: () => ({ ok: true, text: 'a.txt\n@@ -1 +1 @@\n-old\n+new' }) } });
    expect(await ui.press('/diff', KEYS.enter)).toMatch(/Changes[^]*1 - old\n.*1 \+ new/);
  });

  test('/history searches commands with their outcomes, and runs one again', async () => {
    const ui = await dashboard();
    ui.turn('go');
    ui.call('Shell(make)', { command: 'make all', summary: 'exit 2' }, {}, 'FAIL');
    ui.call('Shell(ls)', { command: 'ls', summary: 'exit 0' });
    expect(await ui.press('/history', KEYS.enter, 'mak')).toMatch(/newest first\n.*› ✗ make all {2}exit 2\n.*› mak/);
    await ui.press(KEYS.enter, KEYS.enter);
    expect(ui.sent).toEqual([{ type: 'run_command', command: 'make all' }]);
  });
});

describe('the first message with no model', () => {
  const mode = { model: undefined, connected: false };
  const list_models = () => ({ ok: true, items: ['small', 'large'] });

  test('contacts nothing until a server is chosen, then lists its models, and is sent', async () => {
    const ui = await dashboard({ mode, replies: { list_models } });
    expect(await ui.press('hello', KEYS.enter)).toMatch(
      /OpenAI[^]*Ollama[^]*llama\.cpp[^]*LM Studio[^]*OpenRouter[^]*Anthropic[^]*Gemini[^]*Another/,
    );
    expect(ui.sent).toEqual([]);
    await ui.press(KEYS.down, KEYS.enter, 'lar', KEYS.enter);
    const server = { baseUrl: 'http://localhost:11434/v1' };
    expect(ui.sent).toEqual([
      { type: 'list_models', server },
      { type: 'use_model', model: 'large', server },
      { type: 'prompt', text: 'hello' },
    ]);
  });

  test('a name that starts with what is typed comes first', async () => {
    const ui = await dashboard({ mode, replies: { list_models } });
    await ui.press('hello', KEYS.enter, 'llama', KEYS.enter);
    expect(ui.sent).toEqual([{ type: 'list_models', server: { baseUrl: 'http://localhost:8080/v1' } }]);
  });

  test("takes another address and the key's variable, and after a fault offers the servers again", async () => {
    const ui = await dashboard({
      mode,
      replies: { list_models: () => ({ ok: false, text: 'Nothing answers there.' }) },
    });
    const screen = await ui.press(
      'hello',
      KEYS.enter,
      KEYS.up,
      KEYS.enter,
      'box:8000/v1',
      KEYS.enter,
      '$MY_KEY',
      KEYS.enter,
    );
    expect(ui.sent).toEqual([{ type: 'list_models', server: { baseUrl: 'http://box:8000/v1', apiKeyEnv: 'MY_KEY' } }]);
    expect(screen).toMatch(/Nothing answers there[^]*Where does yours run/);
    await ui.press('escape');
    expect(draftOf(ui)).toBe('hello');
  });
});

test('a space does not begin a draft, which would look empty and keep the keys', async () => {
  const ui = await dashboard();
  expect(await ui.press(' ', '?')).toContain('While the input is empty');
});

test('a line that is taken for a wrong command stays in the input', async () => {
  const ui = await dashboard();
  await ui.press('/udno 2.1', KEYS.enter);
  expect(draftOf(ui)).toBe('/udno 2.1');
});

test("the set-up asks again for a key's variable that is no name, and keeps the address", async () => {
  const ui = await dashboard({ mode: { connected: false } });
  expect(await ui.press('hi', KEYS.enter, KEYS.up, KEYS.enter, 'box', KEYS.enter, 'sk-1', KEYS.enter)).toContain(
    "not the key's value",
  );
  await ui.press(ctrl('u'), KEYS.enter);
  expect(ui.sent[0]).toEqual({ type: 'list_models', server: { baseUrl: 'http://box' } });
});

test('a paste past the limit is refused, and the draft is kept', async () => {
  const ui = await dashboard();
  await ui.press('see');
  ui.app.key({ name: 'paste', text: 'x'.repeat(1_000_000) });
  expect([await ui.shot(), draftOf(ui)]).toEqual([expect.stringContaining('1M characters at most'), 'see']);
});

test('a dialog that follows another is drawn with no further key', async () => {
  const ui = await dashboard({ mode: { connected: false } });
  await ui.press('hi', KEYS.enter, KEYS.up, KEYS.enter, 'box');
  ui.terminal.type(KEYS.enter);
  await expect.poll(() => ui.terminal.screen()).toContain("The key's variable");
});

test("/model shows the engine's doubt about a name", async () => {
  const ui = await dashboard({ replies: { use_model: () => ({ ok: true, text: 'The server has no model "x".' }) } });
  expect(await ui.press('/model x', KEYS.enter)).toContain('⚠ The server has no model "x".');
});
