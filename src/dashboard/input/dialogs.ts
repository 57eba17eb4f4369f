import { dispatch, hintsOf, type Binding, type Hint } from '../../../widgets/bindings.ts';
import { TextBuffer } from '../../../widgets/editor/buffer.ts';
import { edit } from '../../../widgets/editor/keys.ts';
import { editorView, type InputView } from '../../../widgets/editor/view.ts';
import type { Key } from '../../../widgets/terminal/keyboard.ts';
import { span, type Line } from '../../../widgets/text/line.ts';
import { THEME, bold } from '../../../widgets/text/style.ts';

/** So that a long command can't push its warnings off the screen. */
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
    if (!dialog || dispatch(this.table, undefined, key)) return;
    const before = dialog.buffer.text;
    edit(dialog.buffer, key);
    if (dialog.buffer.text !== before) dialog.onEdit?.();
  }

  view(width: number, height: number): InputView | undefined {
    const dialog = this.current;
    if (!dialog) return undefined;
    const input = editorView(
      dialog.buffer,
      [span(`${dialog.label} `, bold(THEME.accent))],
      width,
      Math.max(1, height - (dialog.above ? ROOM_ABOVE : 0)),
      dialog.placeholder,
    );
    const room = height - input.lines.length;
    return stack(room > 0 ? (dialog.above?.(width, room) ?? []).slice(-room) : [], input);
  }
}
