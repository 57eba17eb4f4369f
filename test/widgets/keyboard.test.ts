import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { keyDecoder, type Key } from '../../widgets/terminal/keyboard.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A number among the chunks is a pause, in milliseconds. */
function keysOf(...chunks: (string | number)[]) {
  const keys: Key[] = [];
  const decode = keyDecoder((key) => keys.push(key));
  for (const chunk of [...chunks, 5000]) {
    if (typeof chunk === 'number') vi.advanceTimersByTime(chunk);
    else decode(chunk);
  }
  return keys;
}
const names = (...chunks: (string | number)[]) => keysOf(...chunks).map(({ name }) => name);

test.each([
  ['\x1b[13;2u', 'shift+enter', '\r'],
  ['\x1b[27;2;13~', 'shift+enter', '\r'],
  ['\x1b[13;130u', 'shift+enter', '\r'],
  ['\x1b[57414u', 'enter', '\r'],
  ['\x1b[57419u', 'up', '\x1b[A'],
  ['\x1b[27u', 'escape', '\x1b'],
  ['\x1b[99;5u', 'ctrl+c', '\x03'],
  ['\x1b[1089::99;5u', 'ctrl+c', '\x03'],
  ['\x1b[27;5;106~', 'ctrl+j', '\n'],
  ['\x1b[93;5u', 'ctrl+]', '\x1d'],
  ['\x1b[98;3u', 'alt+b', '\x1bb'],
  ['\x1b[9;2u', 'shift+tab', '\x1b[Z'],
  ['\x1b[127;3u', 'alt+backspace', '\x1b\x7f'],
  ['\x1b[32;2u', 'space', ' '],
  ['\x1b[97:65;2u', 'A', 'A'],
  ['\x1b[1;5D', 'ctrl+left', '\x1b[1;5D'],
  ['\x1b\x1b[D', 'alt+left', '\x1b\x1b[D'],
  ['\x1bOH', 'home', '\x1bOH'],
  ['\x1b', 'escape', '\x1b'],
])('%j is %s, and is passed on as %j', (bytes, name, sequence) => {
  expect(keysOf(bytes)).toMatchObject([{ name, sequence }]);
});

test('what follows a real Esc is typed, but the late rest of a sequence is not', () => {
  expect(names('\x1b', 100, '[', 100, 'A')).toEqual(['escape', '[', 'A']);
  expect(names('\x1b', 300, '[A')).toEqual(['escape', 'up']);
  expect(names('\x1b[1;', 300, '5D')).toEqual(['ctrl+left']);
});

test('a sequence that is cut short does not swallow Ctrl+C', () => {
  expect(names('\x1b[12\x03')).toEqual(['unknown', 'ctrl+c']);
});

test('no escape sequence is typed as text, wherever it is split', () => {
  const sequence = fc
    .oneof(
      fc.stringMatching(/^\[[<=>?]?[0-9:;]{0,12}[A-LN-Za-tv-z~]$/).filter((rest) => !/^\[(?:200|27;.*)~$/.test(rest)),
      fc.stringMatching(/^\[\?[0-9;]{1,8}(?:\$y|u)$/),
      fc.stringMatching(/^\[573[5-8][0-9];[2-9]u$/),
      fc.stringMatching(/^(?:\[<[0-9]{1,2};[0-9]{1,3};[0-9]{1,3}[Mm]|\[M[ -~]{3}|\[\[[A-E]|\[[2-8][$^@]|O[A-Za-z])$/),
      fc.stringMatching(/^[\]P_][ -~]{0,30}$/).chain((body) => fc.constantFrom(`${body}\x07`, `${body}\x1b\\`)),
    )
    .map((rest) => `\x1b${rest}`);
  const parts = fc.array(fc.tuple(sequence, fc.stringMatching(/^[a-z0-9;[~é]{0,4}$/)), { maxLength: 6 });
  fc.assert(
    fc.property(parts, fc.integer({ min: 1, max: 20 }), (pairs, size) => {
      const chunks =
        pairs
          .flat()
          .join('')
          .match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [];
      const typed = keysOf(...chunks).map(({ text = '' }) => text);
      expect(typed.join('')).toBe(pairs.map(([, text]) => text).join(''));
    }),
    { numRuns: 500 },
  );
});
