import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { oneLine, reveal, sanitise } from '../../src/text/sanitise.ts';
import { gauge } from '../../widgets/gauge.ts';
import { colouredLines } from '../../widgets/text/ansi.ts';
import { diffLines, highlight } from '../../widgets/text/code.ts';
import { fit, plainText, span, widthOf } from '../../widgets/text/line.ts';
import { StreamingMarkdown, markdown } from '../../widgets/text/markdown.ts';
import { PLAIN, THEME } from '../../widgets/text/style.ts';
import { graphemes } from '../../widgets/text/width.ts';
import { wrap } from '../../widgets/text/wrap.ts';

const PIECES = [
  '\x1b',
  '[',
  ']',
  '8m',
  '2;t',
  '\x07',
  '\x9b',
  '\r',
  '\n',
  '\u202e',
  '\u200b',
  ' ',
  'a',
  'word',
  '漢',
  '👍🏽',
  'é',
  '&#27;',
  '`',
  '*',
  '\\',
];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 60, size: 'max' });
const UNSAFE = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/;
const texts = (lines) => lines.map((line) => plainText(line).trimEnd());

describe('outside text', () => {
  test('keeps no control character, by any way to the screen', () => {
    const ways = [
      sanitise,
      reveal,
      oneLine,
      (text) => texts(markdown(text, 20)).join(),
      (text) => texts(colouredLines(text)).join(),
    ];
    fc.assert(fc.property(hostile, (text) => ways.every((way) => !UNSAFE.test(way(text)))));
  });

  test('is unchanged when it is harmless', () => {
    for (const way of [sanitise, reveal]) expect(way('a\t{b} 漢 👨‍👩‍👧 ❤️\n')).toBe('a\t{b} 漢 👨‍👩‍👧 ❤️\n');
  });

  test("keeps a command's colours, but can't conceal", () => {
    expect(colouredLines('\x1b[31mred\n\x1b[39;8mseen\x1b]0;title\x07')).toEqual([
      [span('red', THEME.bad)],
      [span('seen', PLAIN)],
    ]);
  });

  test('shows where a link leads', () => {
    expect(texts(markdown('[docs](http://a.example) <http://b.example>', 80))).toEqual([
      'docs (http://a.example) http://b.example',
    ]);
  });
});

describe('lines', () => {
  const width = fc.integer({ min: 2, max: 30 });

  test('wrap within the width, and lose nothing', () => {
    const holds = (text: string, room: number) => {
      const rows = wrap([span(text)], room);
      expect(rows.map(plainText).join('')).toBe(span(text).text);
      for (const row of rows) expect(widthOf([span(plainText(row).replace(/ $/, ''))])).toBeLessThanOrEqual(room);
    };
    fc.assert(fc.property(hostile, width, holds));
  });

  test('fit exactly', () => {
    fc.assert(fc.property(hostile, width, (text, room) => widthOf(fit([span(text)], room)) === room));
  });

  test('are segmented in pieces without splitting a grapheme', () => {
    expect(new Set(graphemes('👨‍👩‍👧‍👦'.repeat(200)))).toEqual(new Set(['👨‍👩‍👧‍👦']));
  });

  test('a gauge is empty only at nothing, and full only at all', () => {
    expect([0, 0.001, 0.999, 1].map((fraction) => plainText(gauge(fraction, 4)))).toEqual([
      '░░░░',
      '█░░░',
      '███░',
      '████',
    ]);
  });
});

describe('Markdown', () => {
  const REPLY =
    '# Title\n\nSome *text* here.\n\n9. nine\n\n10. ten\n    - inner\n\n```ts\nconst a = "<b>";\n\nlet c;\n```\n\n| a | long heading |\n|-:|-|\n| 100 | x |\n\n> quoted\n';

  test('renders lists, code, tables and quotes', () => {
    expect(texts(markdown(REPLY, 16)).join('\n')).toMatchInlineSnapshot(`
      "Title

      Some text here.

       9. nine
      10. ten
          • inner

      │ const a =
      │ "<b>";
      │
      │ let c;

        a │ long
          │ heading
      ────┼───────────
      100 │ x

      ▎ quoted"
    `);
  });

  test('looks the same at every point of streaming as if it had come whole', () => {
    const growing = new StreamingMarkdown();
    for (let end = 1; end <= REPLY.length; end++)
      expect(growing.render(REPLY.slice(0, end), 30)).toEqual(markdown(REPLY.slice(0, end), 30));
  });

  test('of a long fence, streaming lays out only the end again', () => {
    const reply = `Here:\n\n\`\`\`js\n${Array.from({ length: 300 }, (_, n) => `let a${n} = ${n};\n\n`).join('')}\`\`\`\n\nDone.`;
    const growing = new StreamingMarkdown();
    const frames = [2000, 2001, 4000, reply.length].map((end) => growing.render(reply.slice(0, end), 30));
    expect(frames[1][100]).toBe(frames[0][100]);
    expect(texts(frames[3])).toEqual(texts(markdown(reply, 30)));
  });
});

test('highlighting colours code and changes none of it', () => {
  const code = 'const a = "<&>\'"; /* two\nlines */';
  const lines = highlight(code, 'JS');
  expect(lines.map(plainText).join('\n')).toBe(code);
  expect(lines[0]).toContainEqual(span('"<&>\'"', THEME.good));
});

test("a diff tells a removed line from the next file's header", () => {
  const lines = diffLines('@@ -5,1 +5,0 @@\n--- note\n--- a/next\n+++ b/next\n@@ -0,0 +1 @@\n+new\n', 40);
  expect(texts(lines)).toEqual([
    '@@ -5,1 +5,0 @@',
    '  5 - -- note',
    '--- a/next',
    '+++ b/next',
    '@@ -0,0 +1 @@',
    '  1 + new',
  ]);
});
