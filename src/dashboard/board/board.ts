import { handleKey, hintsOf, type Binding } from '../../../widgets/bindings.ts';
import type { Scene } from '../../../widgets/display.ts';
import { TextBuffer } from '../../../widgets/editor/buffer.ts';
import { Group, LinesPanel } from '../../../widgets/element.ts';
import { TablePane } from '../../../widgets/panes/table-pane.ts';
import type { RenderLoop, Screen } from '../../../widgets/render-loop.ts';
import type { Key } from '../../../widgets/terminal/keyboard.ts';
import { clip, joinLines, muted, span, spread, type Line } from '../../../widgets/text/line.ts';
import { THEME, bold } from '../../../widgets/text/style.ts';
import { isInFolder, type ListedSession } from '../../journal/catalogue.ts';
import { shortFolder } from '../../plain/session-table.ts';
import type { NextSession } from '../../session/slash.ts';
import { isBusy } from '../../session/tree.ts';
import { describeNeeds } from '../../session/wording.ts';
import { messageOf } from '../../text/errors.ts';
import { DOT, footer } from '../bars.ts';
import { Dialogs } from '../input/dialogs.ts';
import { inboxOf, type BranchStanding, type InboxRow } from './inbox.ts';
import { INBOX_STYLES, boardTable } from './table.ts';

/** A question leaves the list at least this many rows. */
const ROWS_FOR_LIST = 8;

export const BOARD_KEYS: Binding<Board>[] = [
  { keys: ['up', 'down'], about: 'Move', run: (board, key) => board.move(key === 'up' ? -1 : 1) },
  {
    keys: ['pageup', 'pagedown'],
    about: 'Move by a page',
    run: (board, key) => board.move(key === 'pageup' ? -10 : 10),
  },
  {
    keys: ['home', 'end'],
    about: 'Go to the first or last',
    run: (board, key) => board.move(key === 'home' ? -Infinity : Infinity),
  },
  {
    keys: ['enter'],
    about: "Attach, or open a branch's report. Leaving comes back to the board",
    hint: ({ selected }) => (selected?.branch && !isBusy(selected) ? 'report' : 'attach'),
    when: ({ selected }) => selected !== undefined,
    run: (board) => board.leave({ resume: board.selected?.id }),
  },
  {
    keys: ['a'],
    about: "Read the session's question, and answer it",
    hint: 'answer',
    when: ({ selected }) => selected?.status === 'waiting',
    run: (board) => board.act('answerOnBoard'),
  },
  {
    keys: ['x', 'ctrl+x'],
    about: 'Stop the session, after asking',
    hint: 'stop',
    when: ({ selected }) => Boolean(selected?.pid),
    run: (board) => board.act('stopOnBoard'),
  },
  { keys: ['n'], about: 'Start a session in this folder', hint: 'new', run: (board) => board.leave({}) },
  {
    keys: ['tab'],
    about: "Show only this folder's sessions, or all again",
    hint: ({ isOnlyHere }) => (isOnlyHere ? 'all folders' : 'this folder'),
    run: (board) => (board.isOnlyHere = !board.isOnlyHere),
  },
  {
    keys: ['/', 'ctrl+f'],
    about: 'Filter by folder, title, branch or state',
    hint: 'filter',
    run: (board) => board.editFilter(),
  },
  {
    keys: ['escape'],
    about: 'Drop the filter',
    hint: 'unfilter',
    when: ({ filter }) => filter.text !== '',
    run: ({ filter }) => filter.set(''),
  },
  { keys: ['ctrl+l'], about: 'Repaint', run: ({ loop }) => loop.repaint() },
  { keys: ['ctrl+z'], about: 'Suspend', run: ({ loop }) => loop.terminal.suspend() },
  { keys: ['q', 'escape', 'ctrl+c', 'ctrl+d'], about: 'Quit', hint: 'quit', run: (board) => board.leave(undefined) },
];

/** Every branch, and every session that has none, with those that want the user first. */
export class Board implements Screen {
  readonly dialogs = new Dialogs();
  readonly filter = new TextBuffer();
  isOnlyHere = false;
  /** Replaces the footer until the next key. */
  flash?: string;
  leave = (_next: NextSession | undefined): void => {};
  private all: InboxRow[] = [];
  private readonly isHere: (session: ListedSession) => boolean;
  /** By id, since the order changes under the cursor. */
  private selectedId?: string;
  private readonly header: LinesPanel;
  private readonly list: TablePane<InboxRow>;
  private readonly input: LinesPanel;
  private readonly root: Group;

  constructor(
    readonly loop: RenderLoop,
    private readonly cwd: string,
  ) {
    this.isHere = isInFolder(cwd);
    const screen = loop.blessedScreen;
    this.header = new LinesPanel(screen).place({ top: 0, height: 1 });
    this.list = new TablePane(screen);
    this.input = new LinesPanel(screen);
    this.root = new Group(screen, [this.header, this.list, this.input]);
  }

  get selected(): InboxRow | undefined {
    const { sessions } = this;
    return sessions.find(({ id }) => id === this.selectedId) ?? sessions[0];
  }

  private get sessions(): InboxRow[] {
    const words = this.filter.text.toLowerCase().split(/\s+/);
    const matches = ({ cwd, title, branch = '', state }: InboxRow): boolean =>
      words.every((word) => !word || `${cwd} ${title} ${branch} ${state}`.toLowerCase().includes(word));
    return this.all.filter((session) => (!this.isOnlyHere || this.isHere(session)) && matches(session));
  }

  /** The session that the user opens next, or undefined if they quit. */
  nextChoice(): Promise<NextSession | undefined> {
    return new Promise((resolve) => (this.leave = resolve));
  }

  show(sessions: readonly ListedSession[], standings: ReadonlyMap<string, BranchStanding> = new Map()): void {
    this.all = inboxOf(sessions, standings);
    this.loop.drawSoon();
  }

  move(rows: number): void {
    const { sessions, selected } = this;
    const cursor = sessions.findIndex((session) => session === selected);
    this.selectedId = sessions[Math.max(0, Math.min(sessions.length - 1, cursor + rows))]?.id;
  }

  editFilter(): void {
    const keep = { keys: ['enter'], about: 'Keep it', hint: 'keep', run: () => this.dialogs.close() };
    const drop = (): void => {
      this.filter.set('');
      this.dialogs.close();
    };
    this.dialogs.open({
      label: 'Filter:',
      placeholder: 'part of a folder, title, branch or state',
      buffer: this.filter,
      keys: [keep, { keys: ['escape'], about: 'Drop it', hint: 'drop', run: drop }],
    });
  }

  /** The actions load on first use, since a question brings in the highlighter. */
  async act(action: 'answerOnBoard' | 'stopOnBoard'): Promise<void> {
    const { selected } = this;
    if (!selected) return;
    this.selectedId = selected.id;
    // Until then, the keys that follow must not reach the list.
    this.dialogs.open({ label: '', buffer: new TextBuffer(), keys: [] });
    const actions = await import('./actions.ts');
    this.dialogs.close();
    this.flash = await actions[action](this, selected).catch(messageOf);
    this.loop.drawNow();
  }

  key(key: Key): void {
    this.flash = undefined;
    if (!this.dialogs.current && key.pointer) this.move(Math.sign(key.pointer.wheel));
    else if (!this.dialogs.current) handleKey(BOARD_KEYS, this, key);
    else if (key.name === 'ctrl+c') this.dialogs.close();
    else this.dialogs.key(key);
  }

  tickMs(): undefined {
    return undefined;
  }

  scene(columns: number, rows: number): Scene {
    const { lines: input = [], cursor } = this.dialogs.view(columns - 2, Math.max(3, rows - ROWS_FOR_LIST)) ?? {};
    const hints = this.dialogs.current ? this.dialogs.hints : hintsOf(BOARD_KEYS, this);
    const bottom = this.flash ? clip([span(this.flash, THEME.attention)], columns - 2) : footer(hints, columns - 2);
    const narrowedBy = [this.isOnlyHere && shortFolder(this.cwd), this.filter.text].filter(Boolean).join(' · ');
    const { sessions, selected } = this;
    this.header.setLines({ lines: [spread([span('wilk', bold(THEME.accent))], this.summary(), columns - 2)] });
    this.list.place({ top: 1, bottom: this.input.stackOn(0, { lines: [...input, bottom], cursor }) });
    this.list.table = {
      title: [span('Inbox', bold(THEME.accent)), ...(narrowedBy ? [muted(` ${narrowedBy}`)] : [])],
      rows: sessions,
      selected,
      columns: (width) => boardTable(sessions, width),
      whenEmpty: this.all.length ? 'No session matches.' : 'No sessions yet. n starts one.',
    };
    const waiting = this.all.filter(({ status }) => status === 'waiting').length;
    return { root: this.root, windowTitle: `wilk · ${waiting ? `${waiting} waiting` : 'sessions'}` };
  }

  private summary(): Line {
    const { sessions } = this;
    const counts = (['waiting', 'working', 'needs you', 'conflicts', 'ready'] as const).map((wanted) => {
      const { length } = sessions.filter(({ state }) => state === wanted);
      const words = { 'needs you': describeNeeds(length), conflicts: `${length} in conflict` }[wanted as string];
      return length ? [span(words ?? `${length} ${wanted}`, INBOX_STYLES[wanted])] : [];
    });
    const total = `${this.all.length} in all`;
    return joinLines(
      [...counts, [muted(sessions.length < this.all.length ? `${sessions.length} of ${total}` : total)]],
      DOT,
    );
  }
}
