import fc from 'fast-check';
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { StoredEvents } from '../../src/journal/stored-events.ts';
import { linesOf, saveJournal, stamped } from '../support/journals.ts';
import { scratchFolder } from '../support/scratch.ts';

const text = fc
  .tuple(fc.string({ unit: 'grapheme', maxLength: 3 }), fc.constantFrom(1, 300, 20_000, 200_000))
  .map(([piece, times]) => piece.repeat(times));
const damage = fc.constantFrom('', '', '\n', '{"seq":\n', '\xff\xe2\x82\n');

test('gives each event in any order, past damaged lines, and after the file is deleted', () => {
  const folder = scratchFolder();
  const holds = (lines: [string, string][]) => {
    const events = stamped(lines.map(([said]) => ({ type: 'notice', level: 'info', text: said })));
    const bytes = events.flatMap((event, at) => [Buffer.from(linesOf([event])), Buffer.from(lines[at][1], 'latin1')]);
    const file = saveJournal(folder, 'a', Buffer.concat([...bytes, Buffer.from('{"torn')]));
    const stored = new StoredEvents(file, () => {});
    rmSync(file);
    expect([stored.length, stored.at(events.length)]).toEqual([events.length, undefined]);
    for (const at of [...events.keys(), ...[...events.keys()].reverse()]) expect(stored.at(at)).toEqual(events[at]);
  };
  fc.assert(fc.property(fc.array(fc.tuple(text, damage), { maxLength: 6 }), holds), { numRuns: 25 });
});
