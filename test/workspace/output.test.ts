import fc from 'fast-check';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { excerpt, latest, lineCount } from '../../src/workspace/output/screen.ts';
import { countLineEnds, Output } from '../../src/workspace/output/output.ts';
import { saveLog } from '../../src/workspace/output/logs.ts';
import { scratchFolder } from '../support/scratch.ts';

const ROOM = { head: 6000, tail: 10_000 };

function outputOf(text: string | Buffer, chunkBytes = 65_536) {
  const [output, bytes] = [new Output(), Buffer.from(text)];
  for (let at = 0; at < bytes.length; at += chunkBytes) output.add(bytes.subarray(at, at + chunkBytes));
  return output;
}

const numbered = (count: number) => Array.from({ length: count }, (_, index) => `${index + 1}\n`).join('');

test.each([
  ['a\r\nb\r\n', 'a\nb'],
  ['10%\r50%\r100%\n', '100%'],
  ['abcdef\rXY', 'XYcdef'],
  ['downloading\r\x1b[Kdone', 'done'],
  ['abc\x1b[2K\x1b[1Gx', 'x'],
  ['|\b/\b-', '-'],
  ['a 1\nb 1\n\x1b[2Aa 2\nb 2\n', 'a 2\nb 2'],
  ['keep\nold\nold\n\x1b[2F\x1b[Jnew\n', 'keep\nnew'],
  ['kept\n\x1b[2J\x1b[Halso', 'kept\nalso'],
  ['\x1b[1;31mred\nstill\x1b[22m thin\x1b[m.', '\x1b[1;31mred\x1b[0m\n\x1b[1;31mstill\x1b[0m\x1b[31m thin\x1b[0m.'],
  ['\x1b[38;5;1;48:2::255:0:0ma\x1b[39;49mb', '\x1b[31;48;5;196ma\x1b[0mb'],
  ['\x1b[4:3;58;5;1;92ma', '\x1b[4;92ma\x1b[0m'],
  ['\x1b[32mabc\x1b[0m\rX', 'X\x1b[32mbc\x1b[0m'],
  ['\x1b[8mshown\x1b]0;title\x07\x1b]52;c;eA==\x1b\\\x1b[?1049h\x07\u202e', 'shown'],
  ['żółć 🐺\ta\0b', 'żółć 🐺\ta␀b'],
])('%j is drawn as %j, however it is split', (written, drawn) => {
  for (const chunkBytes of [1, 3, 999])
    expect(excerpt(outputOf(written, chunkBytes).render(), ROOM, true).text).toBe(drawn);
});

test('no bytes leave anything but text and colours', () => {
  const piece = fc.oneof(
    fc.uint8Array(),
    fc.constantFrom('\x1b', '\x1b[', '\x1b]', '31m', '9A', '\r', '\n', '🐺', '\b'),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 40, size: 'max' }), (pieces) => {
      const screen = outputOf(Buffer.concat(pieces.map((bytes) => Buffer.from(bytes))), 7).render();
      for (const { text } of [latest(screen), excerpt(screen, ROOM, true)])
        expect(text.replace(/\x1b\[[\d;]+m|[\n\t]/g, '')).not.toMatch(/[\p{Cc}\p{Cs}]/u);
    }),
  );
});

describe('long output', () => {
  test.each([3000, 15_000, 1_000_000])('of %i lines keeps its head, its tail and an exact count', (count) => {
    const screen = outputOf(numbered(count)).render();
    const { text, isCut } = excerpt(screen, ROOM, false);
    const [, before, cut, after] = /(\d+)\n\[… (\d+) lines cut …\]\n(\d+)/.exec(text)!.map(Number);
    expect([isCut, lineCount(screen), before + cut + 1]).toEqual([true, count, after]);
    expect(text).toMatch(new RegExp(`^1\n2\n[^]{8000,16000}\n${count}$`));
    expect(latest(screen)).toEqual({ firstLine: count - 39, text: expect.stringMatching(`^${count - 38}\n`) });
  });

  test('on one line keeps both of its ends', () => {
    const screen = outputOf(`start${'x'.repeat(5_000_000)}end`).render();
    expect(excerpt(screen, ROOM, false).text).toMatch(/^startx{5000,6000}…\n.*\n…x{9000,10000}end$/);
    expect(latest(screen).text.length).toBeLessThan(1100);
  });

  test('is kept whole up to three megabytes, and then by its ends', () => {
    expect([...outputOf(numbered(400_000)).buffer.text()].join('') === numbered(400_000)).toBe(true);
    const all = numbered(1_000_000);
    const kept = `${all.slice(0, 1_000_000)}\n[… 3.9 MB not kept …]\n${all.slice(-2_000_000)}`;
    expect([...outputOf(all, 50_001).buffer.text()].join('') === kept).toBe(true);
  });

  test("of earlier commands makes room in the session's folder", () => {
    const folder = scratchFolder();
    for (const node of ['1', '2', '3']) saveLog(folder, node, ['x'.repeat(11_000_000)]);
    expect(readdirSync(join(folder, 'output'))).toEqual([expect.anything(), '3.log']);
  });
});

test('line ends are counted exactly', () => {
  const bytes = fc.array(fc.oneof(fc.constantFrom(0x0a, 0x0b, 0x8a), fc.nat(255)), { maxLength: 99, size: 'max' });
  fc.assert(fc.property(bytes, (all) => countLineEnds(Buffer.from(all)) === all.filter((byte) => byte === 10).length));
});
