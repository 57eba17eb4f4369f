import { TextBuffer } from '../../../widgets/editor/buffer.ts';
import { blank, clip, muted, selectedLine, span, textOf, type Line } from '../../../widgets/text/line.ts';
import { bold } from '../../../widgets/text/style.ts';
import type { Dialogs } from './dialogs.ts';

const MOST_ROWS = 10;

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
    return { value, line, text: textOf(line).toLowerCase() };
  });
  const buffer = new TextBuffer();
  let matches = all;
  let chosen = 0;

  const narrow = (): void => {
    const words = buffer.text.toLowerCase().split(/\s+/);
    matches = all.filter(({ text }) => words.every((word) => text.includes(word)));
    chosen = 0;
  };
  const move = (_: void, key: string): void => {
    if (matches.length) chosen = (chosen + (key === 'up' ? -1 : 1) + matches.length) % matches.length;
  };
  const above = (width: number, height: number): Line[] => {
    const rows = Math.max(1, Math.min(MOST_ROWS, height - 2));
    const top = Math.max(0, Math.min(chosen - Math.floor(rows / 2), matches.length - rows));
    const list = matches
      .slice(top, top + rows)
      .map(({ line }, row) =>
        top + row === chosen ? selectedLine([span('› '), ...line], width) : clip([blank(2), ...line], width),
      );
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
