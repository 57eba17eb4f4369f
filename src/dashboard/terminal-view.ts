// A job's terminal across the whole screen, with every key but one going to its program.
import type { Scene } from '../../widgets/display.ts';
import { Group, LinesPanel } from '../../widgets/element.ts';
import { TerminalPane } from '../../widgets/panes/terminal-pane.ts';
import type { Key } from '../../widgets/terminal/keyboard.ts';
import { muted, span } from '../../widgets/text/line.ts';
import { THEME } from '../../widgets/text/style.ts';
import type { TerminalFrame } from '../protocol/live.ts';
import { isBusy, type TreeNode } from '../session/tree.ts';
import { footer } from './bars.ts';
import type { Controls } from './controls.ts';

export const TERMINAL_KEY = 'ctrl+]';

/** The selected job if it has a terminal, or else the newest that has. */
export function terminalJob({ screen }: Controls): TreeNode | undefined {
  const { live, tree } = screen.view.state;
  const selected = screen.panes.focused.selected?.node;
  if (selected && live.terminals.has(selected.id)) return selected;
  return tree.nodes.get([...live.terminals.keys()].at(-1) ?? '');
}

export class TerminalView {
  private frame?: TerminalFrame;
  private sizeSent = '';
  private readonly pane: TerminalPane;
  private readonly footer: LinesPanel;
  private readonly root: Group;

  constructor(
    private readonly controls: Controls,
    private readonly job: TreeNode,
  ) {
    const screen = controls.screen.loop.blessedScreen;
    this.pane = new TerminalPane(screen).place({ top: 0, bottom: 1 }, 'rule');
    this.footer = new LinesPanel(screen);
    this.root = new Group(screen, [this.pane, this.footer]);
  }

  /** It stays open when the job ends, so that the rest of a password is never typed into a message. */
  key({ name, text = '', sequence }: Key): void {
    const { controls, job } = this;
    if (name === TERMINAL_KEY || (!isBusy(job) && name === 'escape')) controls.terminal = undefined;
    else if (isBusy(job) && name !== 'mouse') {
      const keys = name === 'paste' ? `\x1b[200~${text.replaceAll('\n', '\r')}\x1b[201~` : sequence;
      void controls.request({ type: 'terminal', node: job.id, keys }).then(() => controls.screen.loop.drawNow());
    }
  }

  scene(columns: number, rows: number): Scene {
    const { job } = this;
    const { state } = this.controls.screen.view;
    const [width, height] = [Math.max(2, columns - 2), Math.max(1, rows - 2)];
    this.fitTo(width, height);
    const frame = (this.frame = state.live.terminals.get(job.id) ?? this.frame);
    const note = state.question
      ? span('a question waits for you', THEME.attention)
      : muted(isBusy(job) ? 'your keys go to it' : `ended: ${job.summary ?? job.status}`);
    const cursor = frame && isBusy(job) ? frame.cursor : undefined;
    this.pane.program = {
      name: job.name,
      note: [note],
      text: frame?.text ?? '',
      columns: frame?.columns ?? width,
      cursor,
    };
    this.footer.stackOn(0, { lines: [footer([['^]', 'back to the dashboard']], width)] });
    return { root: this.root, windowTitle: `wilk · job ${job.jobId}` };
  }

  private fitTo(columns: number, rows: number): void {
    if (this.sizeSent === `${columns}x${rows}` || !isBusy(this.job)) return;
    this.sizeSent = `${columns}x${rows}`;
    void this.controls.request({ type: 'terminal', node: this.job.id, size: { columns, rows } });
  }
}
