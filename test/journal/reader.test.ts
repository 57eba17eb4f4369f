import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { JournalReader } from '../../src/journal/reader.ts';
import { openJournal } from '../../src/journal/writer.ts';
import { linesOf, stamped } from '../support/journals.ts';
import { scratchFolder } from '../support/scratch.ts';

const notice = (text: string) => ({ type: 'notice', level: 'info', text });
const [one, two, three, four] = stamped(['a', 'b', 'c', 'd'].map(notice)).map((event) => linesOf([event]));

function journalOf(text: string) {
  const file = join(scratchFolder(), 'journal.jsonl');
  fs.writeFileSync(file, text);
  const reader = new JournalReader(file);
  const read = (limit?: number) => {
    const numbers: number[] = [];
    reader.read(({ seq }) => numbers.push(seq), limit);
    return numbers;
  };
  return { file, reader, read };
}

test.each([
  ['text that is no JSON', 'oops\n'],
  ['the zeros that a power cut leaves', `${'\0'.repeat(500)}\n`],
  ['JSON that is no event', 'null\n'],
  ['an event with a wrong field', two.replace('"info"', '7')],
  ['an event with no number', two.replace('"seq":2,', '')],
  ['a line that is there twice', one],
  ['a number that is far too high', two.replace('"seq":2', '"seq":92')],
])('%s is reported and skipped, and the rest is kept', (_name, damaged) => {
  const { reader, read } = journalOf(one + damaged + three + four);
  expect(read()).toEqual([1, 3, 4]);
  expect(reader.damageReport()).toMatch(/Skipped 1 damaged line of .*journal.jsonl \(line 2\)/);
});

test('a removed line, a blank one and CRLF are no damage', () => {
  const { reader, read } = journalOf(`${one}\n${three}${four}`.replaceAll('\n', '\r\n'));
  expect([read(), reader.damageReport()]).toEqual([[1, 3, 4], undefined]);
});

test('a limit holds later lines back for the next read', () => {
  const { read } = journalOf(one + two + three);
  expect([read(one.length), read(one.length), read()]).toEqual([[1], [], [2, 3]]);
});

test('a line longer than the read buffer is whole', () => {
  expect(journalOf(linesOf(stamped(['a', 'é'.repeat(1_500_000), 'c'].map(notice)))).read()).toEqual([1, 2, 3]);
});

test('a newer format is refused with the remedy', () => {
  const { read } = journalOf(linesOf(stamped([{ type: 'session', version: 99, id: 'a', cwd: '/', wilk: '9.0.0' }])));
  expect(read).toThrow(/Wilk 9.0.0, in a newer format. Upgrade/);
});

test('however the bytes arrive, each event is read once', () => {
  const { file } = journalOf('');
  fc.assert(
    fc.property(fc.array(fc.string({ unit: 'binary' })), fc.array(fc.nat(80)), (texts, sizes) => {
      const events = stamped(texts.map(notice));
      const bytes = Buffer.from(linesOf(events));
      const [reader, read] = [new JournalReader(file), [] as object[]];
      let end = 0;
      for (const size of [...sizes, bytes.length]) {
        fs.writeFileSync(file, bytes.subarray(0, (end += size)));
        reader.read((event) => read.push(event));
      }
      expect([read, reader.damaged]).toEqual([events, []]);
    }),
    { numRuns: 60 },
  );
});

test('the writer drops a torn last line, and no more', () => {
  const { file, reader, read } = journalOf(`${one}oops\n{"seq":`);
  read();
  const journal = openJournal(file, reader.offset);
  journal.append(two);
  expect([fs.readFileSync(file, 'utf8'), journal.length]).toEqual([`${one}oops\n${two}`, fs.statSync(file).size]);
});

test.each([
  ['written to', (file: string) => fs.appendFileSync(file, two)],
  ['removed', (file: string) => fs.rmSync(file)],
])('the writer refuses a journal that something else has %s', (_name, meddle) => {
  const { file } = journalOf(one);
  const journal = openJournal(file, one.length);
  meddle(file);
  expect(() => journal.append(two)).toThrow('something else');
});
