import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { TextBuffer, edit } from '../../widgets/editor/buffer.ts';
import { editorView } from '../../widgets/editor/view.ts';
import { keyDecoder } from '../../widgets/terminal/keyboard.ts';
import { plainText, span } from '../../widgets/text/line.ts';
import { KEYS, ctrl } from '../support/emulator.ts';

function typed(bytes: string) {
  const buffer = new TextBuffer();
  keyDecoder((key) => edit(buffer, key))(bytes);
  return buffer;
}

test.each([
  [`one two${ctrl('a')}>${ctrl('e')}<`, '>one two<|'],
  [`one two/three${ctrl('w')}`, 'one |'],
  ['one two/three\x1b\x7f', 'one two/|'],
  ['one two\x1bb\x1bb\x1bd', '| two'],
  [`one two\x1bb${ctrl('k')}${ctrl('a')}${ctrl('y')}`, 'two|one '],
  [`a👨‍👩‍👧é${KEYS.left}${KEYS.backspace}`, 'a|é'],
  [`first\nse${KEYS.up}`, 'fi|rst\nse'],
  [`first\nse${KEYS.up}${KEYS.end}${KEYS.down}`, 'first\nse|'],
  [`a\nb${ctrl('u')}${ctrl('u')}`, 'a|'],
  [`ab${KEYS.home}${ctrl('d')}`, '|b'],
])('%j leaves %j', (bytes, expected) => {
  const { text, cursor } = typed(bytes);
  expect(`${text.slice(0, cursor)}|${text.slice(cursor)}`).toBe(expected);
});

describe('the decoder', () => {
  const names = (...chunks: (string | Buffer)[]) => {
    const keys = [] as string[];
    const decode = keyDecoder(({ name, text }) => keys.push(name === 'paste' ? `paste ${text}` : name));
    for (const chunk of chunks) decode(chunk);
    return keys;
  };

  test('joins sequences and characters that arrive in pieces', () => {
    const emoji = Buffer.from('👍');
    expect(names('\x1b', '[', 'A', emoji.subarray(0, 2), emoji.subarray(2), '\r', '\x1b\r')).toEqual([
      'up',
      '👍',
      'enter',
      'alt+enter',
    ]);
  });

  test('ends a paste whose closing mark was held up halfway', async () => {
    const keys: unknown[] = [];
    const decode = keyDecoder((key) => keys.push(key));
    decode('\x1b[200~a~b\x1b');
    // Longer than a lone Esc waits, and timers fire in order.
    await sleep(60);
    decode('[201~c');
    expect(keys).toEqual([
      { name: 'paste', text: 'a~b' },
      { name: 'c', text: 'c', sequence: 'c' },
    ]);
  });

  test('gives a paste as one key, whatever is in it', () => {
    expect(names('\x1b[200~y\r\nrm\r\x03', '\x1b[201~')).toEqual(['paste y\nrm\n\x03']);
  });
});

test('the view wraps under its label', () => {
  const { lines, cursor } = editorView(typed('one 漢字 three four five'), [span('> ')], 14, 3);
  expect([lines.map((line) => plainText(line).trimEnd()), cursor]).toEqual([
    ['> one 漢字', '  three four', '  five'],
    { x: 6, y: 2 },
  ]);
});

test('of a huge paste, only the part near the cursor is laid out', () => {
  expect(editorView(new TextBuffer('x'.repeat(5_000_000)), [span('> ')], 80, 1000).lines.length).toBeLessThan(100);
});

test('a draft that is too long keeps its label and its cursor in sight, and says how long it is', () => {
  const { lines, cursor } = editorView(typed('a\nb\nc\nd'), [span('> ')], 40, 2);
  expect([lines.map((line) => plainText(line).trimEnd()), cursor]).toEqual([
    ['> … more above, 4 lines in all', '  d'],
    { x: 3, y: 1 },
  ]);
});
