import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LoggedView } from '../../src/client/view.ts';
import { Recorder } from '../../src/engine/recorder.ts';
import { recover } from '../../src/engine/recovery.ts';
import { JournalReader } from '../../src/journal/reader.ts';
import { openJournal } from '../../src/journal/writer.ts';
import type { Event } from '../../src/protocol/events.ts';
import { isBusy } from '../../src/session/tree.ts';
import { FORMAT_1, folded, readEvents, stamped } from '../support/journals.ts';
import { scratchFolder } from '../support/scratch.ts';

const recorded = readEvents(FORMAT_1);

function recovered(events: Event[]) {
  const recorder = folded(events);
  const added: Event[] = [];
  recorder.onEvent((event) => added.push(event));
  recover(recorder);
  return { recorder, added };
}

const stepsOf = ({ state }: Recorder) => state.plan?.tasks.flatMap(({ steps }) => steps) ?? [];

function expectSettled(recorder: Recorder) {
  const { state } = recorder;
  expect([state.isWorking, state.questions.size, [...state.tree.nodes.values()].filter(isBusy)]).toEqual([
    false,
    0,
    [],
  ]);
  expect(stepsOf(recorder).filter((step) => step.state === 'checking')).toEqual([]);
}

test('a journal that is cut at any record, or inside one, recovers on disk and needs no second recovery', () => {
  const bytes = fs.readFileSync(FORMAT_1);
  const ends = [0, ...[...bytes.keys()].filter((index) => bytes[index] === 0x0a).map((index) => index + 1)];
  const file = join(scratchFolder(), 'journal.jsonl');
  for (const [count, end] of ends.entries()) {
    const next = ends[count + 1];
    for (const cut of next ? [end, (end + next) >> 1, next - 1] : [end]) {
      fs.writeFileSync(file, bytes.subarray(0, cut));
      const [reader, recorder] = [new JournalReader(file), new Recorder()];
      reader.read((event) => recorder.fold(event));
      expect(recorder.state.seq).toBe(count);
      recorder.journal = { ...openJournal(file, reader.offset), sync() {} };
      recover(recorder);
      expectSettled(recorder);

      const [again, events] = [new JournalReader(file), [] as Event[]];
      again.read((event) => events.push(event));
      expect([again.damaged, events.length, recovered(events).added]).toEqual([[], recorder.state.seq, []]);
      expect(fs.readFileSync(file).subarray(0, end).equals(bytes.subarray(0, end))).toBe(true);
    }
  }
});

test('wherever it is cut, what ran is unknown, what waited never began, and nothing is ticked or said twice', () => {
  const fates = { running: 'unknown', waiting: 'interrupted', pending: 'interrupted' };
  const seen = new Set<string>();
  for (const count of recorded.keys()) {
    const before = folded(recorded.slice(0, count));
    const { recorder: after } = recovered(recorded.slice(0, count));
    for (const { id, status } of [...before.state.tree.nodes.values()].filter(({ kind }) => kind === 'tool_use')) {
      seen.add(status);
      expect(after.state.tree.nodes.get(id)!.status).toBe(fates[status] ?? status);
    }
    const ticks = (recorder: Recorder) => stepsOf(recorder).map(({ status }) => status === 'COMPLETED');
    expect(ticks(after)).toEqual(ticks(before));
    expect(after.state.updatedAt).toBe(before.state.updatedAt);

    const messages = after.conversations.messagesOf('main');
    const calls = messages.flatMap((message) =>
      message.role === 'assistant' ? message.calls.map(({ id }) => id) : [],
    );
    expect(messages.flatMap((message) => (message.role === 'tool' ? [message.callId] : []))).toEqual(calls);
    const steering = [...after.conversations.instructionsOf('main'), ...after.state.queue.map(({ text }) => text)];
    expect(steering.filter((text) => text === 'leave a note too')).toHaveLength(
      recorded.slice(0, count).filter(({ type }) => type === 'queued').length,
    );
  }
  expect([...seen]).toEqual(expect.arrayContaining(Object.keys(fates)));
});

test('with any lines lost, the folds hold, recovery settles the rest, and a viewer agrees with the engine', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.nat(recorded.length), { maxLength: 25 }), fc.nat(recorded.length), (lost, end) => {
      const kept = recorded.slice(0, end).filter((_event, index) => !lost.includes(index));
      const { recorder, added } = recovered(kept);
      expectSettled(recorder);
      const view = new LoggedView();
      for (const event of structuredClone([...kept, ...added])) view.take({ kind: 'event', event });
      expect(view.state).toEqual(recorder.state);
    }),
  );
});

test('the model hears of a lost command that answered no call', () => {
  const { recorder } = recovered(
    stamped([
      { type: 'turn_opened', id: '1', status: 'running', title: 'run: ./deploy' },
      { type: 'node_opened', id: '2', status: 'pending', parent: '1', kind: 'tool_use', name: 'Shell(./deploy)' },
      { type: 'node', id: '2', status: 'running', command: './deploy' },
    ]),
  );
  expect(recorder.conversations.messagesOf('main')[0].text).toMatch(/\$ .\/deploy\n.*may or may not/);
});

test('once the journal fails, nothing starts, nothing more is written, and nobody is told what was not kept', () => {
  const recorder = new Recorder();
  const [told, faults] = [[] as string[], [] as string[]];
  let appends = 0;
  const append = () => {
    if (++appends === 3) throw new Error('no space left on device');
  };
  recorder.journal = { length: 0, append, sync() {} };
  recorder.onFault = ({ message }) => faults.push(message);
  recorder.onEvent(({ type }) => told.push(type));
  recorder.commit({ type: 'open_turn', title: 'go' });
  recorder.commit({ type: 'open_node', parent: '1', kind: 'tool_use', name: 'Shell(x)' });
  expect(() => recorder.commit({ type: 'move_node', id: '2', move: 'START', command: 'x' })).toThrow('no space left');
  recorder.commit({ type: 'move_node', id: '2', move: 'FAIL' });
  expect([told, appends, faults.length]).toEqual([['turn_opened', 'node_opened'], 3, 1]);
});
