import type { Binding } from '../../widgets/bindings.ts';
import { TextBuffer } from '../../widgets/editor/buffer.ts';
import { plural } from '../text/format.ts';
import type { Dialog } from './input/dialogs.ts';
import type { Panes } from './panes/panes.ts';
import type { SessionScreen } from './session-screen.ts';

/** Searches as the user types, from the newest end of the focused pane. The cursor stays on the match afterwards. */
function searchDialog(panes: Panes, close: () => void): Dialog {
  const pane = panes.focused;
  const buffer = new TextBuffer();
  const inward = pane === panes.tasks || pane === panes.log ? -1 : 1;
  const collapseAgain = panes.rememberExpanded();
  const find = (direction: 1 | -1, skip: boolean): void => {
    panes.query = buffer.text;
    const isMissing = buffer.text !== '' && !panes.find(buffer.text, direction, skip);
    dialog.label = isMissing ? `Not in ${panes.sheet?.name ?? 'any pane'}:` : `Search ${panes.focused.name}:`;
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
      // Collapse whatever was expanded for the shorter query.
      collapseAgain();
      find(inward, false);
    },
    onClose: () => (panes.query = ''),
  };
  return dialog;
}

interface HasScreen {
  screen: SessionScreen;
}

const directionOf = (key: string): 1 | -1 => (/up$|left$|^shift/.test(key) ? -1 : 1);

function open({ screen }: HasScreen): void {
  const { panes } = screen;
  const stepId = panes.focused.selected?.stepId;
  if (stepId === undefined) panes.focused.toggleSelected();
  else if (!panes.showCallsOf(stepId)) screen.flash = `No tool has been used for step ${stepId} yet.`;
}

function copy({ screen }: HasScreen): void {
  const text = screen.panes.focused.selected?.text ?? '';
  screen.loop.copy(text);
  screen.flash = `Sent ${plural(text.split('\n').length, 'line')} to the terminal's clipboard.`;
}

export async function toggleStatistics({ screen }: HasScreen): Promise<void> {
  const { statistics } = await import('./statistics.ts');
  const { panes, view, requests, loop } = screen;
  panes.toggleText({
    name: 'Statistics',
    lines: (width, height) => statistics(view.state, requests, width, height),
    revision: () => [requests.length, view.state.status, Object.keys(view.state.run.attempts)],
  });
  loop.drawNow();
}

/** Keys for the panes, which they get while the input is empty. */
export const PANE_KEYS: Binding<HasScreen>[] = [
  {
    keys: ['up', 'down'],
    about: 'Move in the focused pane. Moving up stops following new output',
    hint: 'select',
    run: ({ screen }, key) => screen.panes.focused.moveOne(directionOf(key)),
  },
  {
    keys: ['pageup', 'pagedown'],
    about: 'Move by a page',
    run: ({ screen: { panes } }, key) =>
      panes.focused.viewport.move(directionOf(key) * Math.max(2, panes.focused.viewport.height - 1)),
  },
  { keys: ['home'], about: 'Go to the start', run: ({ screen }) => screen.panes.focused.toStart() },
  { keys: ['end'], about: 'Follow new output again', run: ({ screen }) => screen.panes.focused.toEnd() },
  {
    keys: ['left', 'right'],
    about: 'Focus the previous or next pane',
    hint: 'pane',
    run: ({ screen }, key) => screen.panes.moveFocus(directionOf(key)),
  },
  {
    keys: ['tab', 'shift+tab'],
    about: 'Select the next or previous expandable row',
    hint: ({ screen: { panes } }) => !panes.sheet && !panes.focused.viewport.cursor && 'next',
    run: ({ screen }, key) => screen.panes.focused.selectExpandable(directionOf(key)),
  },
  {
    keys: ['enter'],
    about: 'Expand or collapse the selected row; on a step, show its tool uses',
    hint: ({ screen: { panes } }) => panes.focused.canToggle && (panes.focused === panes.plan ? 'open' : 'toggle'),
    run: open,
  },
  {
    keys: ['ctrl+f'],
    about: 'Search all panes, the focused one first',
    run: ({ screen: { dialogs, panes } }) => dialogs.open(searchDialog(panes, () => dialogs.close())),
  },
  {
    keys: ['ctrl+y'],
    about: 'Copy the selected row, over ssh too',
    when: ({ screen }) => screen.panes.focused.viewport.cursor !== undefined,
    run: copy,
  },
];

/** Keys for the view, whatever is in the input. */
export const VIEW_KEYS: Binding<HasScreen>[] = [
  {
    keys: ['ctrl+r'],
    about: 'Expand all rows, or collapse them again',
    hint: ({ screen: { panes } }) => !panes.sheet && (panes.tasks.tree.isAllExpanded ? 'collapse all' : 'expand all'),
    run: ({ screen }) => screen.panes.expandAll(),
  },
  {
    keys: ['ctrl+o'],
    about: 'Zoom the focused pane',
    run: ({ screen: { panes } }) => (panes.isZoomed = !panes.isZoomed),
  },
  { keys: ['ctrl+t'], about: 'Fold the plan to a strip, or unfold it', run: ({ screen }) => screen.panes.foldPlan() },
  { keys: ['ctrl+s'], about: 'Show statistics', run: toggleStatistics },
  {
    keys: ['escape'],
    about: 'Go back: close a sheet, end a zoom, drop the selection',
    run: ({ screen }) => screen.panes.back(),
  },
  { keys: ['ctrl+l'], about: 'Repaint', run: ({ screen }) => screen.loop.repaint() },
  { keys: ['ctrl+z'], about: 'Suspend; fg comes back', run: ({ screen }) => screen.loop.terminal.suspend() },
];
