import type { NodeContext } from '../../runtime/context.ts';
import { inform } from '../../runtime/notices.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { TerminalScreen } from '../../workspace/output/terminal-screen.ts';
import { terminalEnvironment } from '../../exec/environment.ts';
import { startTerminal, type TerminalShell, type TerminalSize } from '../../exec/terminal.ts';
import type { Launcher } from './execute.ts';

const FIRST_SIZE: TerminalSize = { columns: 100, rows: 30 };
const SHOW_MS = 15;
/** While output keeps coming. */
const BUSY_SHOW_MS = 100;
const MOST_BYTES_READ = 12_000;
const PASSWORD_PROMPT = /\b(?:pass(?:word|phrase)|PIN)\b.*: *$/i;
const FOR_THE_USER =
  '[It asks for a password. The user can type it in the dashboard, unseen by you: wait for that, and never ask for it in a message.]';

/** A job's terminal: what it shows to the model and to viewers, and what they type into it. */
export class JobTerminal implements Launcher {
  readonly environment = terminalEnvironment;
  /** How many bytes the program has written. */
  written = 0;
  isConfined = false;
  /** What the model has sent since its last Enter. */
  unfinishedLine = '';
  /** When the user last typed, if they are in the middle of a line. */
  userTypedAt?: number;
  private readonly screen = new TerminalScreen(FIRST_SIZE, (reply) => this.shell?.type(reply));
  private shell?: TerminalShell;
  private lastKeys = '';
  private timer?: NodeJS.Timeout;
  private shownAt = 0;
  private wasAsking = false;

  constructor(private readonly job: NodeContext) {}

  readonly start: Launcher['start'] = (approval, options) => {
    const onData = async (chunk: Buffer): Promise<void> => {
      await this.screen.write(chunk);
      this.written += chunk.length;
      this.timer ??= setTimeout(() => this.show(), Math.max(SHOW_MS, this.shownAt + BUSY_SHOW_MS - Date.now()));
    };
    const shell = (this.shell = startTerminal(approval, { ...options, size: this.screen.size, onData }));
    this.isConfined = options.isConfined === true;
    this.show();
    // What the terminal showed becomes the job's output, as any command has one.
    const exit = shell.exit.finally(() => {
      this.show();
      this.shell = undefined;
      options.onData(Buffer.from(`${this.screen.transcript()}\n`));
    });
    return { ...shell, exit };
  };

  type(keys: string): void {
    this.screen.noteInput();
    this.lastKeys = keys;
    // The echo is shown at once.
    this.shownAt = 0;
    this.shell?.type(this.screen.encode(keys));
  }

  resize(size: TerminalSize): void {
    this.screen.resize(size);
    this.shell?.resize(size);
    this.show();
  }

  /** For the model. */
  read(): string {
    const text = withoutMiddle(this.screen.read(), MOST_BYTES_READ) || '[the screen is empty]';
    return this.asksForPassword && !this.job.session.invocation.unattended ? `${text}\n${FOR_THE_USER}` : text;
  }

  /** What the program has shown since the last keys, without their echo. */
  answer(): string {
    const typed = this.lastKeys.split('\r').filter((line) => line.trim());
    return typed.reduce((text, line) => text.replace(`${line}\n`, '\n'), `${this.screen.sinceInput()}\n`).slice(0, -1);
  }

  private get asksForPassword(): boolean {
    return this.shell !== undefined && PASSWORD_PROMPT.test(this.screen.cursorLine);
  }

  private show(): void {
    const { session, node } = this.job;
    const { screen, asksForPassword } = this;
    clearTimeout(this.timer);
    Object.assign(this, { timer: undefined, shownAt: Date.now() });
    session.live({ type: 'terminal', node, text: screen.painted(), cursor: screen.cursor, ...screen.size });
    if (asksForPassword && !this.wasAsking) {
      const id = session.state.tree.nodes.get(node)?.jobId;
      inform(
        session,
        `Job ${id} asks for a password. In the dashboard, Ctrl+] lets you type it, and it is not recorded.`,
      );
    }
    this.wasAsking = asksForPassword;
  }
}
