import { TextBuffer } from '../../../widgets/editor/buffer.ts';
import type { Panes } from '../panes/panes.ts';
import type { Dialog } from './dialogs.ts';

/** Searches the focused pane as the user types, from its newest end. The cursor stays on the match afterwards. */
export function searchDialog(panes: Panes, close: () => void): Dialog {
  const pane = panes.focused;
  const buffer = new TextBuffer();
  const inward = pane === panes.tasks || pane === panes.log ? -1 : 1;
  const collapseAgain = pane.rememberExpanded();
  const find = (direction: 1 | -1, skip: boolean): void => {
    panes.query = buffer.text;
    const isMissing = buffer.text !== '' && !pane.find(buffer.text, direction, skip);
    dialog.label = isMissing ? `Not in ${pane.name}:` : `Search ${pane.name}:`;
  };
  const dialog: Dialog = {
    label: `Search ${pane.name}:`,
    buffer,
    keys: [
      {
        keys: ['up', 'down'],
        about: 'The match above or below',
        hint: 'other matches',
        run: (_, key) => find(key === 'up' ? -1 : 1, true),
      },
      { keys: ['enter'], about: 'Stay on this match', hint: 'done', run: close },
    ],
    onEdit() {
      // What a part of the query matched must not stay open.
      collapseAgain();
      find(inward, false);
    },
    onClose: () => (panes.query = ''),
  };
  return dialog;
}
