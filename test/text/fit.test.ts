import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withoutMiddle, fitTogether, sizeOf } from '../../src/text/fit.ts';

const text = fc.tuple(fc.string({ unit: 'grapheme' }), fc.nat(60)).map(([piece, times]) => piece.repeat(times));

test('a clipped text keeps both ends, and no half of a character', () => {
  expect(withoutMiddle(`head${'é'.repeat(100)}tail`, 38)).toBe('headéé\n[… left out …]\néétail');
});

test('texts always fit, and are left whole when they can be', () => {
  fc.assert(
    fc.property(fc.array(text), fc.nat(4000), (texts, bytes) => {
      const whole = texts.join('\n\n');
      const fitted = fitTogether(texts, bytes);
      expect(sizeOf(fitted)).toBeLessThanOrEqual(bytes);
      expect(fitted === whole || sizeOf(whole) + 2 > bytes).toBe(true);
    }),
  );
});

test('the longest are cut first, and then the oldest but the first are dropped', () => {
  expect(fitTogether(['short', 'x'.repeat(900), 'brief'], 300)).toMatch(/^short\n\nx+\n.*\nx+\n\nbrief$/);
  const numbers = Array.from({ length: 100 }, (_, number) => `${number}`);
  expect(fitTogether(numbers, 12, ' ')).toBe('0 97 98 99');
});
