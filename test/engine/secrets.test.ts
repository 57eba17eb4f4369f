import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFAULTS } from '../../src/config/settings.ts';
import { Secrets } from '../../src/runtime/secrets.ts';
import { oneLine } from '../../src/text/sanitise.ts';

const KEY = 'sk-test-0123456789abcdefs';

function knowing(key: string) {
  const secrets = new Secrets();
  secrets.learn({ settings: DEFAULTS, env: { OPENAI_API_KEY: key } });
  return secrets;
}

test('a key shows in no stream, however it is split, and the rest of the text does', () => {
  const parts = fc.array(fc.constantFrom(KEY, 'sk-te', 's', ' and ', '\n'), { minLength: 1 });
  fc.assert(
    fc.property(parts, fc.infiniteStream(fc.integer({ min: 1, max: 9 })), (words, sizes) => {
      const text = `${words.join('')}.`;
      const mask = knowing(KEY).streamMasker();
      let shown = '';
      for (let at = 0; at < text.length;) shown += mask(text.slice(at, (at += sizes.next().value)));
      const withoutLeadIn = (masked: string) => masked.replace(/(?:sk?-?)+(?=\[key)/g, '');
      expect(withoutLeadIn(shown)).toBe(withoutLeadIn(text.replaceAll(KEY, '[key hidden]')));
    }),
  );
});

test('output that has got half-way through a key stops short of it', () => {
  expect(knowing(KEY).maskUnfinished(`KEY=${KEY.slice(0, -1)}`)).toBe('KEY=sk-');
  expect(knowing(KEY).maskUnfinished('two cats')).toBe('two cats');
});

test('a key that a title cuts off is hidden too', () => {
  const line = knowing(KEY).encodeLine({ name: `Shell(${oneLine(`echo ${KEY}`, 26)})` });
  expect(JSON.parse(line).name).toBe('Shell(echo [key hidden]…)');
});

test.each([
  ['170000000000', { time: 1_700_000_000_000, text: 'x' }],
  ['not-needed-key', { text: '\not-needed-key' }],
])('the key %s breaks no line that only seems to hold it', (key, value) => {
  expect(JSON.parse(knowing(key).encodeLine(value))).toEqual(value);
});

test('a key with characters that JSON escapes is hidden', () => {
  expect(knowing('a"b\\c-0123456789').encodeLine({ deep: ['<a"b\\c-0123456789>'] })).toBe(
    '{"deep":["<[key hidden]>"]}\n',
  );
});
