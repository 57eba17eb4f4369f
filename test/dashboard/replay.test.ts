import { expect, test } from 'vitest';
import { DEFAULTS } from '../../src/config/settings.ts';
import { Player, Replay } from '../../src/dashboard/replay.ts';
import { recording, rendered } from '../support/dashboard.ts';
import { KEYS } from '../support/emulator.ts';

async function replay(then = (_session) => {}) {
  const session = recording();
  const events = [] as never[];
  session.recorder.onEvent((event) => events.push(event as never));
  for (const name of ['first', 'second']) {
    session.turn(name);
    session.wait(1000);
    session.call(`Shell(${name})`);
    session.end();
    session.wait(3_600_000);
  }
  then(session);
  return { ...(await rendered((loop) => new Replay(loop, DEFAULTS, new Player(events, 1)))), wait: session.wait };
}

test('plays by the recorded clock, shortens a long wait, and stays open at the end', async () => {
  const ui = await replay();
  ui.wait(900);
  expect(await ui.shot()).not.toContain('Shell(first)');
  ui.wait(300);
  expect(await ui.shot()).toContain('✓ Shell(first)');
  ui.wait(3200);
  expect(await ui.shot()).toMatch(/✓ Shell\(second\)[^]*Replay ended/);
  expect(ui.app.tickMs()).toBeUndefined();
});

test('pauses, and changes speed', async () => {
  const ui = await replay();
  await ui.press(' ');
  ui.wait(9000);
  expect(await ui.press('+', '+', ' ')).not.toContain('Shell(first)');
  ui.wait(300);
  expect(await ui.shot()).toMatch(/Shell\(first\)[^]*Replay 4x/);
});

test('steps by event and jumps by turn, both ways', async () => {
  const ui = await replay();
  expect(await ui.press(']')).toMatch(/✓ Task\(first\)[^]*⋯ Task\(second\)/);
  expect(await ui.press(',', ',', ',')).toContain('⋯ Shell(first)');
  expect(await ui.press('.')).toContain('✓ Shell(first)');
  expect(await ui.press('[')).not.toContain('Shell(first)');
});

test('a long question scrolls, as its hint says', async () => {
  const ui = await replay((session) => {
    session.turn('third');
    session.ask('echo\n'.repeat(60));
  });
  ui.wait(60_000);
  expect(await ui.press(KEYS.pagedown)).toContain('more lines above');
});
