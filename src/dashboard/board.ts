import { handleKey, hintsOf, type Binding } from '../../widgets/bindings.ts';
import type { Area, Scene } from '../../widgets/display.ts';
import { gauge } from '../../widgets/gauge.ts';
import type { RenderLoop, Screen } from '../../widgets/render-loop.ts';
import type { Key } from '../../widgets/terminal/keyboard.ts';
import { blank, fit, joinLines, muted, selectedLine, span, spread, type Line } from '../../widgets/text/line.ts';
import { PLAIN, THEME, bold } from '../../widgets/text/style.ts';
import { shortFolder } from '../report/session-table.ts';
import type { SessionSummary } from '../session/summary.ts';
import { isBusy } from '../session/tree.ts';
import { formatAge, plural } from '../text/format.ts';
import { DOT, footer } from './bars.ts';
import { STATUS_STYLES, statusMark } from './marks.ts';

const URGENCY = ['waiting', 'running'];
const rankOf = ({ status }: SessionSummary): number =>
  URGENCY.includes(status) ? URGENCY.indexOf(status) : URGENCY.length;

const KEYS: Binding<Board>[] = [
  { keys: ['up', 'down'], about: 'Move', hint: 'select', run: (board, key) => board.move(key === 'up' ? -1 : 1) },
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
  { keys: ['enter'], about: 'Attach', hint: 'attach', run: (board) => board.attach() },
  { keys: ['ctrl+l'], about: 'Repaint', run: ({ loop }) => loop.repaint() },
  { keys: ['ctrl+z'], about: 'Suspend', run: ({ loop }) => loop.terminal.suspend() },
  { keys: ['q', 'escape', 'ctrl+c', 'ctrl+d'], about: 'Quit', hint: 'quit', run: (board) => board.leave(undefined) },
];

function columnWidths(width: number): number[] {
  const [id, plan, age] = [width >= 100 ? 12 : 6, width >= 100 ? 16 : 11, 4];
  const rest = Math.max(12, width - id - plan - age - 10);
  const [folder, activity] = [Math.floor(rest * 0.26), Math.floor(rest * 0.36)];
  return [id, rest - folder - activity, folder, plan, activity, age];
}

function cellsOf({ id, title, cwd, status, steps, activity, updatedAt }: SessionSummary, widths: number[]): Line[] {
  const [idWidth = 0, , folderWidth = 0, planWidth = 0] = widths;
  const plan = steps?.total
    ? [...gauge(steps.done / steps.total, planWidth - 6, THEME.good), muted(` ${steps.done}/${steps.total}`)]
    : [];
  return [
    [statusMark(status), muted(id.slice(0, idWidth - 2))],
    [span(title, isBusy({ status }) ? bold() : PLAIN)],
    [muted(shortFolder(cwd, folderWidth))],
    plan,
    [span(activity ?? status, status === 'completed' ? THEME.muted : STATUS_STYLES[status])],
    [muted(formatAge(Date.now() - updatedAt).padStart(4))],
  ];
}

/** All sessions, those that wait for an answer first. */
export class Board implements Screen {
  /** The session to attach to, or undefined if the user quit. */
  readonly left: Promise<string | undefined>;
  leave = (_id: string | undefined): void => {};
  private sessions: SessionSummary[] = [];
  /** By id, since the order changes under the cursor. */
  private selectedId?: string;
  private top = 0;

  constructor(readonly loop: RenderLoop) {
    this.left = new Promise((resolve) => (this.leave = resolve));
  }

  private get cursor(): number {
    const index = this.sessions.findIndex(({ id }) => id === this.selectedId);
    return Math.max(0, index);
  }

  show(sessions: readonly SessionSummary[]): void {
    this.sessions = sessions.toSorted((a, b) => rankOf(a) - rankOf(b));
    this.loop.drawSoon();
  }

  move(rows: number): void {
    this.selectedId = this.sessions[Math.max(0, Math.min(this.sessions.length - 1, this.cursor + rows))]?.id;
  }

  attach(): void {
    const session = this.sessions[this.cursor];
    if (session) this.leave(session.id);
  }

  key(key: Key): void {
    if (key.pointer) this.move(Math.sign(key.pointer.wheel));
    else handleKey(KEYS, this, key);
  }

  tickMs(): undefined {
    return undefined;
  }

  scene(columns: number, rows: number): Scene {
    const { sessions, cursor } = this;
    const [width, height] = [columns - 4, Math.max(1, rows - 5)];
    const widths = columnWidths(width);
    const fitted = (cell: Line, column: number): Line => fit(cell, widths[column] ?? 0);
    const row = (cells: Line[]): Line => joinLines(cells.map(fitted), blank(2));
    this.top = Math.min(cursor, Math.max(this.top, cursor - height + 1));
    const list = sessions.slice(this.top, this.top + height).map((session, index) => {
      const line = row(cellsOf(session, widths));
      return this.top + index === cursor ? selectedLine(line, width) : line;
    });
    const head = row(['  ID', 'TITLE', 'FOLDER', 'PLAN', 'NOW', ' AGE'].map((name) => [muted(name)]));
    const countOf = (status: string): number => sessions.filter((session) => session.status === status).length;
    const counts = (['waiting', 'running'] as const).map((status) =>
      countOf(status) ? [span(`${countOf(status)} ${status}`, STATUS_STYLES[status])] : [],
    );
    const summary = joinLines([...counts, [muted(plural(sessions.length, 'session'))]], DOT);
    const band = (y: number, lines: number): Area => ({ x: 0, y, width: columns, height: lines });
    return {
      panels: [
        { area: band(0, 1), lines: [spread([span('wilk', bold(THEME.accent))], summary, columns - 2)] },
        {
          area: band(1, rows - 2),
          frame: rows >= 5 ? 'box' : undefined,
          title: [span('Sessions', bold(THEME.accent))],
          isFocused: true,
          lines: sessions.length
            ? [head, ...list]
            : [[muted('No sessions yet. Start one with: wilk "fix the failing test"')]],
        },
        { area: band(rows - 1, 1), lines: [footer(hintsOf(KEYS, this), columns - 2)] },
      ],
      windowTitle: `wilk · ${countOf('waiting') ? `${countOf('waiting')} waiting` : 'sessions'}`,
    };
  }
}
