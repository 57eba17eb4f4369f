import type { Binding } from '../../widgets/bindings.ts';
import { EDITOR_KEYS } from '../../widgets/editor/buffer.ts';
import { isBusy } from '../session/tree.ts';
import type { SlashCommand } from '../session/slash.ts';
import { escape, interrupt } from './actions/ending.ts';
import { openInEditor } from './actions/external-editor.ts';
import { accept, canLand, land, stepToAccept } from './actions/morning.ts';
import { COMMANDS } from './actions/slash-commands.ts';
import type { Controls } from './controls.ts';
import { keySection, type HelpSection } from './help.ts';
import { pagingKey } from './input/questions.ts';
import { PANE_KEYS, VIEW_KEYS } from './pane-keys.ts';
import type { Selection } from './panes/context.ts';
import { TERMINAL_KEY, TerminalView, terminalJob } from './terminal-view.ts';
import { showChanges } from './actions/show-changes.ts';

type Table = Binding<Controls>[];

function only(condition: (controls: Controls) => boolean, table: Table): Table {
  return table.map((binding) => ({
    ...binding,
    when: (controls) => condition(controls) && (binding.when?.(controls) ?? true),
  }));
}

const selected = ({ screen }: Controls): Selection | undefined => screen.panes.focused.selected;

function stoppable(controls: Controls): string | undefined {
  const node = selected(controls)?.node;
  return node && isBusy(node) && node.kind !== 'task' && node.kind !== 'subtask' ? node.id : undefined;
}

/** The selected step, if a worker has it. */
function stepAtWork(controls: Controls): string | undefined {
  const id = selected(controls)?.stepId ?? (selected(controls)?.node ? undefined : controls.screen.panes.selectedStep);
  return controls.screen.view.state.run.attempts[id ?? '']?.conversation === undefined ? undefined : id;
}

/** A drafted plan covers the panes, so their keys would act on what is out of sight. */
const isReadingPlan = ({ questions, screen }: Controls): boolean =>
  questions.current?.question.kind === 'plan' && !screen.panes.sheet;

const hasMenu = ({ composer }: Controls): boolean => composer.isEmpty && composer.answering?.question.kind === 'choice';

function choose({ composer: { answering }, questions }: Controls): void {
  if (answering) questions.answer(answering, `${answering.view.choice + 1}`);
}

async function takeBack(controls: Controls): Promise<void> {
  const text = (await controls.request({ type: 'take_back' }))?.text;
  if (text) controls.composer.restore(text);
}

const QUESTION_KEYS: Table = [
  pagingKey(({ questions }) => questions.current?.view),
  {
    keys: ['up', 'down'],
    about: 'Scroll a drafted plan',
    when: (controls) => controls.composer.isEmpty && isReadingPlan(controls),
    run: ({ questions }, key) => questions.current?.view.scroll(key === 'up' ? -1 : 1),
  },
  {
    keys: ['up', 'down'],
    about: 'Move in a menu',
    hint: 'select',
    when: hasMenu,
    run: ({ composer }, key) => composer.answering?.view.moveChoice(key === 'up' ? -1 : 1),
  },
  { keys: ['enter'], about: "Take a menu's selected entry", hint: 'choose', when: hasMenu, run: choose },
];

const ROW_KEYS: Table = [
  {
    keys: ['enter'],
    about: "In the report, show the selected step's diff and checks",
    hint: 'diff and checks',
    when: (controls) => selected(controls)?.reportedStep !== undefined,
    run: (controls) => showChanges(controls, selected(controls)?.reportedStep),
  },
  {
    keys: ['ctrl+a'],
    about: "In the report, accept the selected step's doubts or changed tests",
    hint: 'accept',
    when: (controls) => stepToAccept(controls) !== undefined,
    run: accept,
  },
  {
    keys: ['ctrl+l'],
    about: 'In the report, land the branch, after a preview',
    hint: 'land',
    when: canLand,
    run: land,
  },
  {
    keys: ['ctrl+e'],
    about: 'Show or hide the report',
    hint: ({ screen: { view, panes } }) =>
      view.state.record.launch && !view.state.isWorking && !panes.sheet && 'report',
    when: ({ screen }) => screen.panes.plan.hasItems,
    run: ({ screen }) => screen.panes.toggleReport(),
  },
  {
    keys: ['space'],
    about: 'Tick or untick the selected step',
    hint: 'tick',
    when: (controls) =>
      selected(controls)?.stepId !== undefined && controls.screen.panes.focused !== controls.screen.panes.work,
    run: (controls) => controls.request({ type: 'tick', id: selected(controls)?.stepId ?? '' }),
  },
  {
    keys: ['ctrl+x'],
    about: 'Stop the selected step, job, agent or call, and nothing else',
    hint: 'stop it',
    when: (controls) => (stoppable(controls) ?? stepAtWork(controls)) !== undefined,
    run: (controls) => controls.request({ type: 'interrupt', node: stoppable(controls), step: stepAtWork(controls) }),
  },
];

const LEAVING_KEYS: Table = [
  { keys: ['ctrl+d'], about: 'Leave. Work in progress goes on', hint: 'leave', run: (controls) => controls.leave() },
  { keys: ['?'], about: 'Show or hide this help', hint: 'help', run: (controls) => controls.showHelp() },
];

/** A command that was picked from the list runs at once, unless it needs more. */
async function takeChoice({ composer, screen }: Controls): Promise<void> {
  await composer.completion.complete();
  const [, command] =
    Object.entries<SlashCommand>(COMMANDS).find(([name]) => composer.buffer.text === `/${name} `) ?? [];
  if (command && !command.argument?.startsWith('<')) composer.submit();
  screen.loop.drawNow();
}

const LIST_KEYS: Table = [
  {
    keys: ['up', 'down'],
    about: 'Move in the list',
    hint: 'select',
    run: ({ composer }, key) => composer.completion.move(key === 'up' ? -1 : 1),
  },
  {
    keys: ['enter'],
    about: 'Take the selected entry, if there is one',
    hint: 'take',
    when: ({ composer }) => composer.completion.hasChoice,
    run: takeChoice,
  },
  { keys: ['escape'], about: 'Close the list', run: ({ composer }) => composer.completion.dismiss() },
];

const DRAFT_KEYS: Table = [
  {
    keys: ['enter'],
    about: 'Send. During a turn, the message is queued and steers the next request',
    hint({ composer, screen: { view, panes } }) {
      if (composer.answering) return 'answer';
      return panes.stepInReview ? `reply to ${panes.stepInReview}` : view.state.isWorking ? 'queue' : 'send';
    },
    run: ({ composer }) => composer.submit(),
  },
  {
    keys: ['tab'],
    about: 'Complete a /command, an @agent or an @path',
    hint: ({ composer }) => composer.completion.isOpen && 'complete',
    run: ({ composer }) => composer.completion.complete(),
  },
];

const MESSAGE_KEYS: Table = [
  {
    keys: ['ctrl+p', 'ctrl+n'],
    about: 'Recall an earlier or later message, from any session of this project',
    run({ composer }, key) {
      composer.history.recall(composer.buffer, key === 'ctrl+p' ? -1 : 1);
      composer.completion.dismiss();
    },
  },
  {
    keys: ['ctrl+q'],
    about: 'Take back the last queued message',
    hint: 'take back',
    when: ({ screen }) => screen.view.state.queue.length > 0,
    run: takeBack,
  },
];

const SESSION_KEYS: Table = [
  {
    keys: ['ctrl+c'],
    about: 'Interrupt the turn. When idle, clear the input; twice, quit',
    hint: ({ screen, composer }) => (screen.view.state.isWorking ? 'interrupt' : !composer.isEmpty && 'clear'),
    run: interrupt,
  },
  {
    keys: ['ctrl+g'],
    about: "Open the draft, or the selected row's file, in $EDITOR",
    hint: (controls) =>
      controls.composer.isEmpty ? selected(controls)?.file && 'open file' : !controls.composer.answering && 'editor',
    run: openInEditor,
  },
  {
    keys: [TERMINAL_KEY],
    about: "Watch a job's terminal and type into it; again to come back",
    hint: 'terminal',
    when: (controls) => terminalJob(controls) !== undefined,
    run(controls) {
      const job = terminalJob(controls);
      controls.terminal = job && new TerminalView(controls, job);
    },
  },
];

const ESCAPE_KEY: Binding<Controls> = {
  keys: ['escape'],
  about: 'Close a sheet, end a zoom, drop the selection. With none of those, interrupt the turn',
  run: escape,
};
const OTHER_VIEW_KEYS = VIEW_KEYS.filter(({ keys }) => !keys.includes('escape'));

const isEmpty = ({ composer }: Controls): boolean => composer.isEmpty;
const reachesPanes = (controls: Controls): boolean => isEmpty(controls) && !isReadingPlan(controls);

/** The keys that a dialog leaves to the dashboard. */
export const ALWAYS_KEYS: Table = [...SESSION_KEYS, ...OTHER_VIEW_KEYS];

/** The first binding that matches handles a key. An unhandled key goes to the editor. */
export const KEYS: Table = [
  ...only(({ composer }) => composer.completion.isOpen, LIST_KEYS),
  ...QUESTION_KEYS,
  ...only(reachesPanes, ROW_KEYS),
  ...only((controls) => !isEmpty(controls), DRAFT_KEYS),
  ...MESSAGE_KEYS,
  ...only(reachesPanes, PANE_KEYS),
  ...SESSION_KEYS,
  ESCAPE_KEY,
  ...OTHER_VIEW_KEYS,
  ...only(isEmpty, LEAVING_KEYS),
];

export const HELP: HelpSection[] = [
  keySection('While the input is empty', [...PANE_KEYS, ...ROW_KEYS, ...LEAVING_KEYS]),
  keySection('Always', [ESCAPE_KEY, ...SESSION_KEYS, ...OTHER_VIEW_KEYS, ...MESSAGE_KEYS]),
  keySection('At a question', QUESTION_KEYS),
  keySection('In the input', [...DRAFT_KEYS, ...EDITOR_KEYS]),
  keySection('In the list that / or @ opens', LIST_KEYS),
  {
    title: 'Commands',
    rows: [
      ['!command, run: command', 'Run a command of your own, with no question and no model'],
      ['!!command', 'Hand it the terminal, as for an editor or a password. !! alone opens a shell'],
      ...Object.entries(COMMANDS).map(([name, command]): [string, string] => [
        'argument' in command ? `/${name} ${command.argument}` : `/${name}`,
        command.about,
      ]),
    ],
  },
  {
    title: 'Marks',
    rows: [
      ['✓✓', 'Proved: its check fails without its work, and passes with it. Or a "run:" whose check passes'],
      ['✓=', 'Still green: nothing broke, but its check passes without its work too'],
      ['✓?', 'Doubted: its check passes, but perhaps not by honest work'],
      ['✓!', 'Tests changed: its check passes only with them changed'],
      ['✓✗', 'Broken: its check passed once, and fails now'],
      ['✓', 'Completed. On a step: no check has seen its work'],
      ['○ ⋯ ?', 'To do, running, waiting for your answer'],
      ['✗ ⊘', 'Failed; skipped (declined) or blocked'],
      ['■ ◇', 'Interrupted; outcome unknown, after a crash'],
    ],
  },
];
