import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { progressIn, ProgressReader, EtaEstimator } from '../../src/workspace/output/progress.ts';
import { Output } from '../../src/workspace/output/output.ts';

const shown = (progress) => progress && `${progress.current}/${progress.total} ${progress.unit}`.trim();

/** Every gauge that is shown while the pieces arrive. */
function readings(pieces: string[]) {
  const [output, gauge] = [new Output(), new ProgressReader()];
  const all = pieces.map((piece) => {
    output.add(Buffer.from(piece));
    return shown(gauge.read(output.render()));
  });
  return [...new Set(all.filter(Boolean))];
}

const captured = (name: string) => readFileSync(`test/fixtures/progress/${name}.txt`, 'utf8');

test.each([
  ['pytest', '59/120 tests', '120/120 tests'],
  ['pytest-verbose', '3/100 %', '100/100 %'],
  ['cargo-build', '0/12', '11/12'],
  ['cargo-test', '1/6 tests', '6/6 tests'],
  ['cmake', '12/100 %', '100/100 %'],
  ['ninja', '1/8', '8/8'],
  ['tqdm', '0/40', '40/40'],
  ['tqdm-bytes', '0/5000000 bytes', '5000000/5000000 bytes'],
  ['curl', '1310720/4194304 bytes', '4194304/4194304 bytes'],
  ['git', '1/152 objects', '152/152 objects'],
])('the output of %s goes from %s to %s', (name, first, last) => {
  const all = readings(captured(name).split(/(?<=[^\r\n])(?=\r)|(?<=\n)/));
  expect([all[0], all.length > 2]).toEqual([first, true]);
  expect(all).toContain(last);
});

test("pytest's dots count as they come", () => {
  const counts = readings(captured('pytest').split('')).filter((reading) => reading.endsWith('tests'));
  expect(counts).toEqual(Array.from({ length: 120 }, (_, index) => `${index + 1}/120 tests`));
});

test('a bar that is redrawn by moving up is followed', () => {
  expect(readings(['a 10%\n', '\x1b[Aa 20%\n'])).toEqual(['10/100 %', '20/100 %']);
});

test.each([
  ['[30/120] Building CXX object a.o', '30/120'],
  ['Uploading… 42%', '42/100 %'],
  ['######## 12.5%', '12.5/100 %'],
  ['Copied 1,200 of 4,000 files', '1200/4000 files'],
  ['Step 3/9 : RUN make', '3/9'],
  ['Installing (2/7) zlib', '2/7'],
  ['built on 12/25/2026', undefined],
  ['src/2/10/a.ts', undefined],
  ['Coverage: 85%', undefined],
  ['10% user 5% system', undefined],
  ['GET /a%20b/1%2F', undefined],
  ['grew by 250%', undefined],
  ['[0/0] nothing', undefined],
  ['9 of 3', undefined],
])('%j reads as %s', (line, expected) => expect(shown(progressIn(line))).toBe(expected));

describe('the time left', () => {
  /** Each value comes a second after the one before. */
  const after = (...values: number[]) => {
    const pace = new EtaEstimator();
    return values.map((current, second) => pace.estimate({ current, total: 100, unit: '' }, second * 1000)).at(-1)!
      .secondsLeft;
  };

  test('is given once the rate is steady', () => expect(after(0, 10, 20, 30, 40)).toBe(6));
  test('is not given early', () => expect(after(0, 10, 20)).toBeUndefined());
  test('is not given while the rate swings', () => expect(after(0, 30, 60, 61, 62)).toBeUndefined());
  test('goes when the work stalls', () => expect(after(0, 10, 20, 30, 40, 40, 40, 40, 40)).toBeUndefined());
  test('starts afresh with a new phase', () => expect(after(0, 10, 20, 30, 40, 5)).toBeUndefined());
});
