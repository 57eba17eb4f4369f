import { dispatch, type Binding } from '../bindings.ts';
import type { Key } from '../terminal/keyboard.ts';
import type { TextBuffer } from './buffer.ts';

function editing(keys: string[], about: string, run: (buffer: TextBuffer) => unknown): Binding<TextBuffer> {
  return { keys, about, run };
}

export const EDITOR_KEYS: Binding<TextBuffer>[] = [
  editing(['alt+enter', 'ctrl+j'], 'Start a new line', (buffer) => buffer.insert('\n')),
  editing(['left'], 'Back a character', (buffer) => (buffer.cursor = buffer.previousAt)),
  editing(['right', 'ctrl+f'], 'Forward a character', (buffer) => (buffer.cursor = buffer.nextAt)),
  editing(['alt+b', 'ctrl+left', 'alt+left'], 'Back a word', (buffer) => (buffer.cursor = buffer.wordStartAt)),
  editing(['alt+f', 'ctrl+right', 'alt+right'], 'Forward a word', (buffer) => (buffer.cursor = buffer.wordEndAt)),
  editing(['home', 'ctrl+a'], "To the line's start", (buffer) => (buffer.cursor = buffer.lineStartAt)),
  editing(['end', 'ctrl+e'], "To the line's end", (buffer) => (buffer.cursor = buffer.lineEndAt)),
  editing(['up'], 'Up a line', (buffer) => buffer.moveLine(-1)),
  editing(['down'], 'Down a line', (buffer) => buffer.moveLine(1)),
  editing(['backspace'], 'Delete the character before', (buffer) => buffer.deleteTo(buffer.previousAt)),
  editing(['delete', 'ctrl+d'], 'Delete the character after', (buffer) => buffer.deleteTo(buffer.nextAt)),
  editing(['ctrl+w'], 'Cut back to a space', (buffer) => buffer.killTo(buffer.tokenStartAt)),
  editing(['alt+backspace'], 'Cut the word before', (buffer) => buffer.killTo(buffer.wordStartAt)),
  editing(['alt+d'], 'Cut the word after', (buffer) => buffer.killTo(buffer.wordEndAt)),
  editing(['ctrl+u'], "Cut to the line's start", (buffer) =>
    buffer.killTo(Math.min(buffer.lineStartAt, buffer.previousAt)),
  ),
  editing(['ctrl+k'], "Cut to the line's end", (buffer) => buffer.killTo(Math.max(buffer.lineEndAt, buffer.nextAt))),
  editing(['ctrl+y'], 'Put back what was cut', (buffer) => buffer.yank()),
];

export function edit(buffer: TextBuffer, key: Key): void {
  if (key.text === undefined) dispatch(EDITOR_KEYS, buffer, key);
  else buffer.insert(key.text);
}
