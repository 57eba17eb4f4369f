import { Duplex } from 'node:stream';
import { setImmediate as settle } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { View } from '../../src/client/view.ts';
import { Recorder } from '../../src/engine/recorder.ts';
import { Viewers } from '../../src/engine/viewers.ts';
import { WILK_VERSION } from '../../src/protocol/version.ts';
import { until } from '../support/until.ts';

/** A viewer's end of a socket, which can stop reading. */
function join(viewers: Viewers, version = WILK_VERSION) {
  const [view, kinds, writes] = [new View(), [] as string[], [] as string[]];
  let [isStalled, resume] = [false, () => {}];
  const socket = new Duplex({
    highWaterMark: 100,
    read() {},
    write(lines, _encoding, done) {
      writes.push(String(lines));
      for (const frame of String(lines)
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line))) {
        kinds.push(frame.kind);
        view.take(frame);
      }
      if (isStalled) resume = done;
      else done();
    },
  });
  const send = viewers.admit(socket, { version, watching: true });
  const stall = (wanted: boolean) => {
    const held = resume;
    isStalled = wanted;
    resume = wanted ? held : () => {};
    if (!wanted) held();
  };
  return { view, kinds, writes, socket, stall, send };
}

function engine() {
  const recorder = new Recorder();
  const viewers = new Viewers(recorder);
  return { recorder, viewers, notice: (text = 'n') => recorder.commit({ type: 'notice', level: 'info', text }) };
}

test('a viewer that stalls at any moment gets every event, and ends with the text that is in flight', async () => {
  const steps = fc.array(
    fc.constantFrom('request', 'delta', 'delta', 'output', 'notice', 'reply', 'flush', 'stall', 'resume'),
    {
      maxLength: 60,
      size: 'max',
    },
  );
  await fc.assert(
    fc.asyncProperty(steps, async (names) => {
      const { recorder, viewers, notice } = engine();
      const slow = join(viewers);
      for (const [index, name] of [...names, 'resume', 'notice', 'flush'].entries()) {
        if (name === 'request') viewers.live({ type: 'request', agent: 'main', since: index });
        if (name === 'delta') viewers.live({ type: 'delta', agent: 'main', text: `${index} `, reasoning: '' });
        if (name === 'output') viewers.live({ type: 'output', node: '1', text: `${index}`, firstLine: index });
        if (name === 'reply') recorder.commit({ type: 'message', agent: 'main', role: 'assistant', text: 'done' });
        if (name === 'notice') notice();
        if (name === 'flush') viewers.flush();
        if (name === 'stall' || name === 'resume') slow.stall(name === 'stall');
        await settle();
      }
      expect(slow.kinds.filter((kind) => kind === 'event')).toHaveLength(recorder.state.seq);
      expect(slow.view.state.live.snapshot()).toEqual(recorder.state.live.snapshot());
    }),
  );
});

test('a viewer that falls far behind is dropped, and the others go on', async () => {
  const { viewers, notice } = engine();
  const [slow, quick] = [join(viewers), join(viewers)];
  slow.stall(true);
  for (let count = 0; count < 6; count++) {
    notice('x'.repeat(1 << 20));
    viewers.flush();
  }
  await settle();
  expect([slow.socket.destroyed, quick.view.state.seq, viewers.count]).toEqual([true, 6, 1]);
});

test('a burst of events is one write, and a reply comes at once, behind the events before it', async () => {
  const { viewers, notice } = engine();
  const { kinds, writes, send } = join(viewers);
  for (let count = 0; count < 3; count++) notice();
  await until(() => kinds.length === 5);
  expect(writes).toHaveLength(3);
  notice();
  send!({ kind: 'reply', id: 1, reply: { ok: true } });
  expect(kinds.slice(5)).toEqual(['event', 'reply']);
});

test("a viewer of another version is told the engine's, and is not counted", () => {
  const { viewers, notice } = engine();
  const other = join(viewers, '99.0.0');
  notice();
  viewers.flush();
  expect([other.kinds, viewers.count]).toEqual([['hello'], 0]);
});
