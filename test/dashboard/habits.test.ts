import { describe, expect, test } from 'vitest';
import { dashboard } from '../support/dashboard.ts';
import { KEYS, ctrl } from '../support/emulator.ts';

const draftOf = (ui) => ui.app.composer.buffer.text;

test.each([
  ['!git status', { type: 'run_command', command: 'git status' }],
  ['![shot](a.png) is off', { type: 'prompt', text: '![shot](a.png) is off' }],
  ['/tmp is full, why?', { type: 'prompt', text: '/tmp is full, why?' }],
  ['/models returns a 500', { type: 'prompt', text: '/models returns a 500' }],
  ['/red', { type: 'redo', apply: false }],
  ['/exi', { type: 'stop' }],
  ['/rename Date parser', { type: 'rename', title: 'Date parser' }],
  [
    '/init be brief',
    { type: 'prompt', text: "Write this project's AGENTS.md. be brief", attached: expect.any(String) },
  ],
])('%s', async (line, intent) => {
  const ui = await dashboard();
  await ui.press(line, KEYS.enter);
  await expect.poll(() => ui.sent).toEqual([intent]);
});

test.each(['/plna add a flag', '/tmp', '/new page is broken', '/co'])('%s goes nowhere, and stays', async (line) => {
  const ui = await dashboard();
  await ui.press(line, KEYS.enter);
  expect([ui.sent, draftOf(ui)]).toEqual([[], line]);
});

test('Esc closes what is open, and only then interrupts, keeping the draft', async () => {
  const ui = await dashboard();
  await ui.press('escape');
  ui.turn('go');
  ui.call('Read(a)');
  await ui.press(KEYS.up, ctrl('o'), '?', '/', 'escape', 'escape', 'escape', 'escape');
  expect(ui.sent).toEqual([]);
  await ui.press('escape');
  expect([ui.sent, draftOf(ui)]).toEqual([[{ type: 'interrupt' }], '/']);
});

describe('the list', () => {
  const known = ['src/date.ts', 'src/data/', 'test/update.ts'];
  const replies = {
    complete: ({ prefix }) => ({ ok: true, items: known.filter((item) => item.includes(prefix)) }),
    find_command: ({ name }) => ({ ok: true, text: name === 'comp' ? name : undefined }),
    list_commands: () => ({ ok: true, commands: [{ name: 'comp', description: 'Compare', argumentHint: '<a> <b>' }] }),
  };

  test('of paths narrows with each key, and Tab takes what is certain, and then the first', async () => {
    const ui = await dashboard({ replies });
    expect(await ui.press('see @', 'dat')).toMatch(/src\/date\.ts\n.*src\/data\/\n.*test\/update\.ts\n/);
    expect(await ui.press('e')).not.toContain('src/data/');
    await ui.press(KEYS.up, KEYS.enter, '@sr', KEYS.tab);
    expect(draftOf(ui)).toBe('see @test/update.ts @src/dat');
    await ui.press(KEYS.tab);
    expect(draftOf(ui)).toBe('see @test/update.ts @src/date.ts ');
  });

  test('does not keep Enter from sending', async () => {
    const ui = await dashboard({ replies });
    await ui.press('see @src/date.ts', KEYS.enter);
    expect(ui.sent.at(-1)).toEqual({ type: 'prompt', text: 'see @src/date.ts' });
  });

  test("of commands matches any part, has the project's own, and runs the one that is picked", async () => {
    const ui = await dashboard({ replies });
    expect(await ui.press('/omp')).toMatch(/\/compact .*\n.*\/comp <a> <b> +Compare/);
    await ui.press(KEYS.down, KEYS.enter, '/comp 1 2', KEYS.enter);
    expect(ui.sent).toEqual([{ type: 'compact' }, { type: 'prompt', text: '/comp 1 2' }]);
  });
});

test('/rewind picks a message, previews, and puts the message in the input', async () => {
  const previewed = { history: '', files: [] };
  const ui = await dashboard({
    replies: {
      list_messages: () => ({ ok: true, items: ['add tests', 'fix the parser'] }),
      rewind: ({ take }) => (take ? { ok: true, draft: 'fix the parser' } : { ok: true, text: 'Delete: a', previewed }),
    },
  });
  expect(await ui.press('/rewind', KEYS.enter, 'pars', KEYS.enter)).toMatch(
    /Delete: a\n.*\(y\/n\/conversation\/files\)/,
  );
  await ui.press('c', KEYS.enter);
  expect([ui.sent.at(-1), draftOf(ui)]).toEqual([
    { type: 'rewind', back: 2, take: 'conversation', previewed },
    'fix the parser',
  ]);
});

test('/copy sends the last reply to the clipboard, also after a command', async () => {
  const ui = await dashboard();
  ui.turn('go');
  ui.say('Use `é`.');
  ui.end();
  ui.turn('run: ls');
  await ui.press('/copy', KEYS.enter);
  expect(ui.terminal.bytes).toContain(`\x1b]52;c;${Buffer.from('Use `é`.').toString('base64')}\x07`);
});

test('a sentence at a question declines with it as the reason, but only on a second Enter', async () => {
  const ui = await dashboard({ columns: 80, rows: 24 });
  ui.turn('go');
  const id = ui.ask('npm install');
  expect(await ui.press('yes but', KEYS.enter, ' use pnpm', KEYS.enter)).toContain('as the reason; ^U clears it.');
  expect(ui.sent).toEqual([]);
  await ui.press(KEYS.enter);
  expect(ui.sent).toEqual([{ type: 'answer', id, answer: { kind: 'no', reason: 'yes but use pnpm' } }]);
});
