import { expect, test } from 'vitest';
import { dashboard } from '../support/dashboard.ts';
import { KEYS, ctrl } from '../support/emulator.ts';

test('at 80x24 a long reply takes rows from finished work, until the user selects in that', async () => {
  const ui = await dashboard({ columns: 80, rows: 24 });
  const logAt = (screen: string) => screen.split('\n').findIndex((line) => line.startsWith('─ Log'));
  ui.turn('go');
  ui.say(Array.from({ length: 30 }, (_, n) => `- point ${n}`).join('\n'));
  expect(logAt(await ui.shot())).toBe(12);
  ui.end();
  expect(logAt(await ui.shot())).toBe(7);
  expect(logAt(await ui.press(KEYS.up))).toBe(12);
});

test('a search goes through every pane, and round again', async () => {
  const ui = await dashboard();
  ui.turn('go');
  ui.plan('1. Work\n   - [ ] Find the needle\n');
  ui.call('Read(needle.ts)');
  ui.say('The needle is here, in a haystack.');
  const places = [await ui.press(ctrl('f'), 'needle')];
  for (let more = 0; more < 3; more++) places.push(await ui.press(KEYS.down));
  expect(places.map((screen) => /Search (\w+):/.exec(screen)[1])).toEqual(['Tasks', 'Log', 'Plan', 'Tasks']);
  expect(await ui.press(ctrl('u'), 'haystack')).toContain('Search Log:');
});

test('time spent waiting for an answer is in no duration', async () => {
  const ui = await dashboard();
  ui.turn('go');
  const parent = ui.start('Subtask(Build)', { kind: 'subtask' });
  const node = ui.open('Shell(make)', { parent });
  ui.wait(1000);
  ui.move(node, 'ASK');
  const question = ui.ask('make', { node });
  ui.wait(600_000);
  ui.settle(question);
  ui.move(node, 'START');
  ui.wait(2000);
  for (const id of [node, parent]) ui.move(id, 'COMPLETE');
  ui.end();
  expect(await ui.shot()).toMatch(
    /Task\(go\) +3\.0s[^]*Subtask\(Build\) +3\.0s[^]*Shell\(make\) +2\.0s[^]*Done in 3\.0s/,
  );
});

test("Python's special names keep their underscores", async () => {
  const ui = await dashboard();
  ui.turn('go');
  ui.say('See pkg/__init__.py, [__main__](a.md) and __two words__.');
  expect(await ui.shot()).toContain('See pkg/__init__.py, __main__ (a.md) and two words.');
});
