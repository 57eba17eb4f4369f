import { handleKey, hintsOf, type Binding, type Hint } from '../../../widgets/bindings.ts';
import { TextBuffer, edit } from '../../../widgets/editor/buffer.ts';
import { editorView, type InputView } from '../../../widgets/editor/view.ts';
import type { Key } from '../../../widgets/terminal/keyboard.ts';
import { blank, clip, muted, plainText, selectedLine, span, type Line } from '../../../widgets/text/line.ts';
import { THEME, bold } from '../../../widgets/text/style.ts';

/** Rows kept free above the input, so that a long command can't push its warnings off the screen. */
const ROOM_ABOVE = 4;

/** A use of the input line for something other than a message. Esc always goes back. */
export interface Dialog {
  label: string;
  buffer: TextBuffer;
  keys: Binding<void>[];
  placeholder?: string;
  /** It is part of answering the question, and so doesn't hide it. */
  isAnswer?: boolean;
  above?(width: number, height: number): Line[];
  onEdit?(): void;
  onClose?(): void;
}

/** Puts lines above an input, and keeps its cursor with it. */
export function stack(above: readonly Line[], { lines, cursor }: InputView): InputView {
  return { lines: [...above, ...lines], cursor: cursor && { x: cursor.x, y: cursor.y + above.length } };
}

export class Dialogs {
  current?: Dialog;

  private get table(): Binding<void>[] {
    return [
      ...(this.current?.keys ?? []),
      { keys: ['escape'], about: 'Go back', hint: 'back', run: () => this.close() },
    ];
  }

  get hints(): Hint[] {
    return hintsOf(this.table, undefined);
  }

  open(dialog: Dialog): void {
    this.close();
    this.current = dialog;
  }

  close(): void {
    const dialog = this.current;
    this.current = undefined;
    dialog?.onClose?.();
  }

  /** Asks for some text. Undefined if the user goes back. */
  ask(
    label: string,
    options: { initial?: string; hint?: string } & Pick<Dialog, 'above' | 'placeholder' | 'isAnswer'> = {},
  ): Promise<string | undefined> {
    const buffer = new TextBuffer(options.initial);
    return new Promise((resolve) => {
      const accept = (): void => {
        resolve(buffer.text.trim());
        this.close();
      };
      const keys = [{ keys: ['enter'], about: 'Accept', hint: options.hint ?? 'accept', run: accept }];
      this.open({ ...options, label, buffer, keys, onClose: () => resolve(undefined) });
    });
  }

  key(key: Key): void {
    const dialog = this.current;
    if (!dialog || handleKey(this.table, undefined, key)) return;
    const before = dialog.buffer.text;
    edit(dialog.buffer, key);
    if (dialog.buffer.text !== before) dialog.onEdit?.();
  }

  view(width: number, height: number): InputView | undefined {
    const dialog = this.current;
    if (!dialog) return undefined;
    const label = [span(`${dialog.label} `, bold(THEME.accent))];
    const rows = Math.max(1, height - (dialog.above ? ROOM_ABOVE : 0));
    const input = editorView(dialog.buffer, label, width, rows, dialog.placeholder);
    const room = height - input.lines.length;
    return stack(room > 0 ? (dialog.above?.(width, room) ?? []).slice(-room) : [], input);
  }
}

/** At most `rows` of a list, around the chosen entry if there is one. */
export function listLines<Item>(
  items: readonly Item[],
  describe: (item: Item) => Line,
  chosen: number,
  width: number,
  rows: number,
): Line[] {
  const top = Math.max(0, Math.min(chosen - Math.floor(rows / 2), items.length - rows));
  return items
    .slice(top, top + rows)
    .map(describe)
    .map((line, row) =>
      top + row === chosen ? selectedLine([span('› '), ...line], width) : clip([blank(2), ...line], width),
    );
}

const MAX_PICKER_ROWS = 10;

/** Offers a list that typing narrows down. Undefined if the user goes back. */
export function pick<Value>(
  dialogs: Dialogs,
  title: string,
  values: readonly Value[],
  describe: (value: Value) => Line,
  verb = 'choose',
): Promise<Value | undefined> {
  const all = values.map((value) => {
    const line = describe(value);
    return { value, line, text: plainText(line).toLowerCase() };
  });
  const buffer = new TextBuffer();
  let matches = all;
  let chosen = 0;

  const narrow = (): void => {
    const words = buffer.text.toLowerCase().split(/\s+/);
    const rank = ({ text }: { text: string }): number => Number(!text.startsWith(words[0] ?? ''));
    matches = all.filter(({ text }) => words.every((word) => text.includes(word))).sort((a, b) => rank(a) - rank(b));
    chosen = 0;
  };
  const move = (_: void, key: string): void => {
    if (matches.length) chosen = (chosen + (key === 'up' ? -1 : 1) + matches.length) % matches.length;
  };
  const above = (width: number, height: number): Line[] => {
    const rows = Math.max(1, Math.min(MAX_PICKER_ROWS, height - 2));
    const list = listLines(matches, ({ line }) => line, chosen, width, rows);
    const count = matches.length > rows ? `  ${chosen + 1} of ${matches.length}` : '';
    return [
      [],
      clip([span(title, bold()), muted(count)], width),
      ...(list.length ? list : [[muted('  Nothing matches.')]]),
    ];
  };

  return new Promise((resolve) => {
    const accept = (): void => {
      if (!matches.length) return;
      resolve(matches[chosen]?.value);
      dialogs.close();
    };
    const keys = [
      { keys: ['up', 'down'], about: 'Move', hint: 'select', run: move },
      { keys: ['enter'], about: 'Choose', hint: verb, run: accept },
    ];
    dialogs.open({
      label: '›',
      placeholder: 'type to narrow the list',
      buffer,
      keys,
      above,
      onEdit: narrow,
      onClose: () => resolve(undefined),
    });
  });
}
