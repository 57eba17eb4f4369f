import { clipboardSequence } from '../../widgets/terminal/clipboard.ts';
import type { Link } from '../client/link.ts';
import type { Mode } from '../protocol/events.ts';
import type { Intent, IntentResult } from '../protocol/intents.ts';
import { describeMode } from '../protocol/mode.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import {
  SLASH_COMMANDS,
  customSlashCommands,
  initIntent,
  planIntent,
  switchIntent,
  runSlashCommand,
  type NextSession,
  type SlashCommand,
  type SlashTable,
} from '../session/slash.ts';
import { isExit, messageIntent, parseAnswer, parseBang } from '../session/typed.ts';
import { REWIND_QUESTION, messagesBack, rewindScopeOf } from '../session/rewind.ts';
import { promptOf } from '../session/wording.ts';
import { messageOf } from '../text/errors.ts';
import { oneLine, sanitise } from '../text/sanitise.ts';
import { askLine, askYesOrNo } from './ask.ts';
import type { InputLines } from './input-lines.ts';
import type { PlainViewer } from './viewer.ts';
import { exitCodeOf } from './result.ts';

const say = (text: string): void => void process.stderr.write(`${sanitise(text)}\n`);
const modeLine = (mode: Mode): string =>
  [mode.agent ?? mode.model ?? (mode.connected ? "the server's model" : 'no model'), ...describeMode(mode)].join(' · ');

function banner(mode: Mode): string {
  return [
    `Wilk ${WILK_VERSION} · ${modeLine(mode)}`,
    '  <message>        ask the agent',
    '  run: <command>   run a command of your own',
    '  /help            list the other commands',
    '  exit, quit       end the session',
  ].join('\n');
}

function helpText(commands: Record<string, SlashCommand>): string {
  return Object.entries(commands)
    .map(([name, { argument = '', about }]) => `  ${`/${name} ${argument} `.padEnd(24)}${oneLine(about)}`)
    .join('\n');
}

const MOST_SESSIONS_LISTED = 20;

export interface ChatHost {
  cwd: string;
  /** The mode that an engine would start in. */
  firstMode: Mode;
  /** Gives a line that says where the session was written. */
  exportTo(file: string): Promise<string>;
}

/** Plain mode with no prompt: a message a line. */
export class Chat {
  private readonly commands: SlashTable<keyof typeof SLASH_COMMANDS> = {
    isCustom: async (name) => Boolean((await this.ask({ type: 'find_command', name })).text),
    handlers: {
      help: async () => say(helpText({ ...SLASH_COMMANDS, ...(await this.customCommands()) })),
      model: (model) => (model ? this.change({ type: 'use_model', model }) : this.show({ type: 'list_models' })),
      'auto-execute': (word) => this.change(switchIntent('autoExecute', word, this.mode.autoExecute)),
      confirm: (word) => this.change(switchIntent('confirm', word, this.mode.confirm)),
      undo: (step) => this.previewThenApply({ type: 'undo', toStep: step || undefined, apply: false }),
      redo: () => this.previewThenApply({ type: 'redo', apply: false }),
      rewind: (count) => this.rewind(count ? messagesBack(count) : 1),
      new: () => (this.next = {}),
      clear: () => (this.next = {}),
      resume: (name) => this.resume(name),
      rename: async (title) => {
        await this.ask({ type: 'rename', title });
        say(`This session is now "${this.viewer.view.state.title}".`);
      },
      export: async (file) => say(await this.host.exportTo(file)),
      copy: () => this.copy(),
      init: (wishes) => this.work(initIntent(wishes)),
      diff: (step) => this.show({ type: 'diff', step: step || undefined }),
      plan: (goal) => this.viewer.work(planIntent(goal)),
      compact: () => this.viewer.work({ type: 'compact' }),
      loaded: () => this.show({ type: 'list_loaded' }),
    },
  };

  /** Set when it has ended by /new or /resume. */
  next?: NextSession;
  private exitCode = 0;

  constructor(
    private readonly viewer: PlainViewer,
    private readonly link: Link,
    private readonly input: InputLines,
    private readonly host: ChatHost,
  ) {}

  private get mode(): Mode {
    return (this.viewer.view.hasEngine && this.viewer.view.state.mode) || this.host.firstMode;
  }

  /** Gives the exit code of the last turn, or of an undo or redo that failed after it. */
  async run(): Promise<number> {
    say(banner(this.mode));
    this.exitCode = this.viewer.view.state.isWorking ? await this.viewer.work({ type: 'switch' }) : 0;
    while (!this.viewer.hasQuit && !this.next) {
      if (this.input.isTyped) process.stderr.write('> ');
      const line = await this.input.next();
      if (line === undefined) break;
      if (isExit(line)) return this.input.isTyped ? 0 : this.exitCode;
      if (line.trim()) await this.actOn(line).catch((error: unknown) => say(messageOf(error)));
    }
    return this.viewer.hasQuit ? 0 : this.exitCode;
  }

  private async work(intent: Intent): Promise<void> {
    this.exitCode = await this.viewer.work(intent);
  }

  private async actOn(line: string): Promise<void> {
    // A piped line that begins with `!` stays a message, since a script may pipe in text that is not its own.
    const bang = this.input.isTyped ? parseBang(line) : undefined;
    if (bang?.takesTerminal) {
      const { runOnTerminal } = await import('../client/hand-over.ts');
      return say(await this.input.lend(() => runOnTerminal(bang.command, this.host.cwd)));
    }
    if (bang) return this.work({ type: 'run_command', command: bang.command });
    if (!(await runSlashCommand(this.commands, line))) await this.work(messageIntent(line));
  }

  private async customCommands(): Promise<Record<string, SlashCommand>> {
    return customSlashCommands((await this.ask({ type: 'list_commands' })).commands ?? [], SLASH_COMMANDS);
  }

  private async show(intent: Intent): Promise<void> {
    const { text, items } = await this.ask(intent);
    say(items?.join('\n') ?? text ?? '');
  }

  private async resume(name: string): Promise<void> {
    const { findSession, otherSessions } = await import('../journal/catalogue.ts');
    if (name) return void (this.next = { resume: findSession(name, this.host.cwd).id });
    const sessions = await otherSessions(this.viewer.view.state.id, this.host.cwd);
    if (!sessions.length) return say('There is no earlier session to carry on.');
    const { sessionTable } = await import('./session-table.ts');
    const table = sessionTable(sessions.slice(0, MOST_SESSIONS_LISTED), Date.now(), process.stderr.columns);
    say(`${table}Name one, as in: /resume ${sessions[0]?.id}`);
  }

  private copy(): void {
    const { lastReply } = this.viewer;
    if (!lastReply) return say('There is no reply to copy yet.');
    if (!process.stderr.isTTY) return say('Copying needs a terminal. /export writes the session to a file.');
    process.stderr.write(clipboardSequence(lastReply));
    say("Sent the last reply to the terminal's clipboard.");
  }

  private async rewind(back: number): Promise<void> {
    const { text = '', previewed } = await this.ask({ type: 'rewind', back });
    say(text);
    await this.input.dropTypedAhead();
    const take = rewindScopeOf(
      parseAnswer((await askLine(promptOf(REWIND_QUESTION), this.input)) ?? '', REWIND_QUESTION),
    );
    if (!take) return say('Nothing was changed.');
    const { draft } = await this.apply({ type: 'rewind', back, take, previewed });
    if (draft) say(`That message was:\n${draft}`);
  }

  private async ask(intent: Intent): Promise<IntentResult> {
    const reply = await this.link.send(intent);
    if (!reply.ok) throw new Error(reply.text);
    return reply;
  }

  private async change(intent: Intent): Promise<void> {
    const { text } = await this.ask(intent);
    if (text) say(text);
    say(modeLine(this.mode));
  }

  private async previewThenApply(intent: Extract<Intent, { apply: boolean }>): Promise<void> {
    const { text = '', previewed } = await this.ask(intent);
    say(text);
    await this.input.dropTypedAhead();
    if (await askYesOrNo('Go ahead?', this.input)) await this.apply({ ...intent, apply: true, previewed });
  }

  private async apply(intent: Intent): Promise<IntentResult> {
    // It stays a failure if the engine refuses, or dies.
    const before = this.exitCode;
    this.exitCode = exitCodeOf('failed');
    const result = await this.ask(intent);
    if (!result.isPartial) this.exitCode = before;
    return result;
  }
}
