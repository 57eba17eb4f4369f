import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { Recorder } from '../../src/engine/recorder.ts';
import type { Event } from '../../src/protocol/events.ts';

export const FORMAT_3 = 'test/fixtures/journal-format-3.jsonl';
export const FORMAT_2 = 'test/fixtures/journal-format-2.jsonl';
export const FORMAT_1 = 'test/fixtures/journal-format-1.jsonl';

export const readEvents = (file: string): Event[] =>
  fs
    .readFileSync(file, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

export const linesOf = (events: object[]) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** Stamps event bodies, a millisecond apart. */
export const stamped = (bodies: object[], start = 1_700_000_000_000) =>
  bodies.map((body, index) => ({ seq: index + 1, time: start + index, ...body }) as Event);

export function saveJournal(sessionsFolder: string, id: string, text: string | Buffer) {
  const file = join(sessionsFolder, id, 'journal.jsonl');
  fs.mkdirSync(dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

/** Saves a session of one finished turn, with `more` inside that turn, whose id is 2. */
export function saveSession(
  { sessionsFolder, cwd },
  id: string,
  { title = 'go', start = Date.now(), more = [] as object[] } = {},
) {
  const bodies = [
    { type: 'session', version: 1, id, cwd, wilk: '0.1.0' },
    { type: 'turn_opened', id: '2', status: 'running', title },
    ...more,
    { type: 'turn', id: '2', status: 'completed' },
  ];
  return saveJournal(sessionsFolder, id, linesOf(stamped(bodies, start)));
}

/** Event bodies for `saveSession`: `count` commands, the nth of which prints `output(n)`. */
export const echoCalls = (count: number, output = (n: number) => `call ${n}`) =>
  Array.from({ length: count }).flatMap((_, n) => {
    const [id, command] = [`${4 + n * 4}`, `echo call ${n}`];
    const calls = [{ id, name: 'shell_exec', arguments: JSON.stringify({ command }) }];
    const spec = { parent: '2', kind: 'tool_use', name: `Shell(${command})`, toolArgs: { command } };
    return [
      { type: 'message', agent: 'main', role: 'assistant', text: '', calls },
      { type: 'node_opened', id, status: 'pending', ...spec },
      { type: 'node', id, status: 'running', command },
      { type: 'node', id, status: 'completed', summary: 'exit 0', result: output(n), view: 'output' },
    ];
  });

export function folded(events: Event[]) {
  const recorder = new Recorder();
  for (const event of structuredClone(events)) recorder.fold(event);
  return recorder;
}
