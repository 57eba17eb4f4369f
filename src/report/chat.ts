import type { Link } from '../client/link.ts';
import type { Mode } from '../protocol/events.ts';
import type { Intent, IntentResult } from '../protocol/intents.ts';
import { describeMode } from '../protocol/mode.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import {
  SLASH_COMMANDS,
  parseSlash,
  planIntent,
  switchIntent,
  unknownSlash,
  type SlashCommand,
} from '../session/slash.ts';
import { isExit, messageIntent } from '../session/typed.ts';
import { messageOf } from '../text/errors.ts';
import { sanitise } from '../text/sanitise.ts';
import { askYesOrNo } from './ask.ts';
import type { InputLines } from './input-lines.ts';
import type { PlainViewer } from './plain.ts';
import { exitCodeOf } from './result.ts';

const say = (text: string): void => void process.stderr.write(`${sanitise(text)}\n`);
const modeLine = (mode: Mode): string =>
  [mode.model ?? (mode.connected ? "the server's model" : 'no model'), ...describeMode(mode)].join(' · ');

function banner(mode: Mode): string {
  return [
    `Wilk ${WILK_VERSION} · ${modeLine(mode)}`,
    '  <message>        ask the agent',
    '  run: <command>   run a command of your own',
    '  /help            list the other commands',
    '  exit, quit       end the session',
  ].join('\n');
}

function helpText(): string {
  const commands: [string, SlashCommand][] = Object.entries(SLASH_COMMANDS);
  return commands
    .map(([name, { argument = '', about }]) => `  ${`/${name} ${argument}`.padEnd(24)}${about}`)
    .join('\n');
}

/** Plain mode with no prompt: a message a line. */
export class Chat {
  private exitCode = 0;

  constructor(
    private readonly viewer: PlainViewer,
    private readonly link: Link,
    private readonly input: InputLines,
    private readonly firstMode: Mode,
  ) {}

  private get mode(): Mode {
    return (this.viewer.view.hasEngine && this.viewer.view.state.mode) || this.firstMode;
  }

  /** Gives the exit code of the last turn, or of an undo or redo that failed after it. */
  async run(): Promise<number> {
    say(banner(this.mode));
    this.exitCode = this.viewer.view.state.isWorking ? await this.viewer.work({ type: 'switch' }) : 0;
    while (!this.viewer.hasQuit) {
      if (this.input.isTyped) process.stderr.write('> ');
      const line = await this.input.next();
      if (line === undefined) break;
      if (isExit(line)) return this.input.isTyped ? 0 : this.exitCode;
      const slash = parseSlash(line);
      if (slash) await this.command(slash.name, slash.argument).catch((error: unknown) => say(messageOf(error)));
      else if (line.trim()) this.exitCode = await this.viewer.work(messageIntent(line));
    }
    return this.viewer.hasQuit ? 0 : this.exitCode;
  }

  private async command(name: string, argument: string): Promise<void> {
    switch (name) {
      case 'help':
        return say(helpText());
      case 'model':
        if (!argument) return say((await this.ask({ type: 'list_models' })).items?.join('\n') ?? '');
        return this.change({ type: 'use_model', model: argument });
      case 'auto-execute':
        return this.change(switchIntent('autoExecute', argument, this.mode.autoExecute));
      case 'confirm':
        return this.change(switchIntent('confirm', argument, this.mode.confirm));
      case 'undo':
        return this.previewThenApply({ type: 'undo', toStep: argument || undefined, apply: false });
      case 'redo':
        return this.previewThenApply({ type: 'redo', apply: false });
      case 'diff':
        return say((await this.ask({ type: 'diff' })).text ?? '');
      case 'plan':
        await this.viewer.work(planIntent(argument));
        return;
      case 'compact':
        await this.viewer.work({ type: 'compact' });
        return;
      case 'loaded':
        return say((await this.ask({ type: 'list_loaded' })).text ?? '');
      default:
        if (!(await this.ask({ type: 'find_command', name })).text)
          throw unknownSlash(name, Object.keys(SLASH_COMMANDS));
        this.exitCode = await this.viewer.work({ type: 'prompt', text: `/${name} ${argument}`.trim() });
    }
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
    if (!(await askYesOrNo('Go ahead?', this.input))) return;
    // It stays a failure if the engine refuses, or dies.
    const before = this.exitCode;
    this.exitCode = exitCodeOf('failed');
    if (!(await this.ask({ ...intent, apply: true, previewed })).isPartial) this.exitCode = before;
  }
}
