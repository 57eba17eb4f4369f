import type { TextBuffer } from '../../../widgets/editor/buffer.ts';
import { markMatches, muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME, bold } from '../../../widgets/text/style.ts';
import type { Intent, IntentResult } from '../../protocol/intents.ts';
import { customSlashCommands, type SlashCommand } from '../../session/slash.ts';
import { oneLine } from '../../text/sanitise.ts';
import { listLines } from './dialogs.ts';

const COMMAND = /^\/([\w.:-]*)$/;
const MENTION = /(?:^|[\s([])@((?:\\ |\S)*)$/;
const MAX_ROWS = 8;
const USAGE_WIDTH = 24;

export interface CompletionHost {
  commands: Record<string, SlashCommand>;
  /** Undefined if the engine refuses. No error is shown, since the list is only a convenience. */
  query(intent: Intent): Promise<IntentResult | undefined>;
  redraw(): void;
}

function commonStart([first = '', ...others]: readonly string[]): string {
  let length = first.length;
  while (length && others.some((other) => !other.startsWith(first.slice(0, length)))) length--;
  return first.slice(0, length);
}

/** The list of `/commands`, or of `@agents` and `@paths`, which narrows as the user types. */
export class Completer {
  /** Nothing is selected at first, so that Enter sends what was typed. */
  private chosen = -1;
  private seenText = '';
  private isDismissed = false;
  private commands: Record<string, SlashCommand>;
  private hasAskedForCommands = false;
  private mentions?: { typed: string; items: string[] };
  private asking?: Promise<void>;

  constructor(
    private readonly buffer: TextBuffer,
    private readonly host: CompletionHost,
  ) {
    this.commands = host.commands;
  }

  get isOpen(): boolean {
    return this.items.length > 0;
  }

  get hasChoice(): boolean {
    return this.items[this.chosen] !== undefined;
  }

  private get command(): string | undefined {
    return COMMAND.exec(this.buffer.text)?.[1]?.toLowerCase();
  }

  private get mention(): string | undefined {
    return MENTION.exec(this.buffer.before)?.[1];
  }

  /** Until the engine answers, the last mentions stay, so that the list doesn't flicker. */
  private get items(): string[] {
    const { command } = this;
    if (this.isDismissed) return [];
    if (command === undefined) return this.mention === undefined ? [] : (this.mentions?.items ?? []);
    const names = Object.keys(this.commands).filter((name) => name.includes(command));
    return [...new Set([...names.filter((name) => name.startsWith(command)), ...names])];
  }

  /** Call after each key. */
  update(): void {
    if (this.buffer.text !== this.seenText)
      Object.assign(this, { seenText: this.buffer.text, chosen: -1, isDismissed: false });
    if (this.command === undefined) this.hasAskedForCommands = false;
    else if (!this.hasAskedForCommands) void this.askForCommands();
    if (this.mention === undefined) this.mentions = undefined;
    else this.asking ??= this.askForMentions().finally(() => (this.asking = undefined));
  }

  dismiss(): void {
    Object.assign(this, { seenText: this.buffer.text, isDismissed: true });
  }

  move(direction: 1 | -1): void {
    const { length } = this.items;
    this.chosen = this.chosen < 0 && direction < 0 ? length - 1 : (this.chosen + direction + length) % length;
  }

  /** Takes the selected entry. With none selected, it takes the entries' common prefix, or else the first entry. */
  async complete(): Promise<void> {
    const { buffer } = this;
    const { text } = buffer;
    this.isDismissed = false;
    if (!this.hasChoice) await this.asking;
    const { items, chosen } = this;
    const typed = this.command ?? this.mention;
    if (typed === undefined || !items.length || buffer.text !== text) return;
    const shared = commonStart(items.filter((item) => item.startsWith(typed)));
    const isPartial =
      chosen < 0 && shared.length > typed.length && items.filter((item) => item.startsWith(shared)).length > 1;
    const taken = isPartial ? shared : (items[Math.max(0, chosen)] ?? '');
    if (this.command !== undefined) buffer.cursor = text.length;
    buffer.deleteTo(buffer.cursor - typed.length);
    buffer.insert(isPartial || taken.endsWith('/') ? taken : `${taken} `);
    this.update();
    this.host.redraw();
  }

  lines(width: number, height: number): Line[] {
    const { items, command } = this;
    const typed = command ?? this.mention ?? '';
    const marked = (name: string): Line =>
      typed ? markMatches([span(name, THEME.active)], typed, bold(THEME.active)) : [span(name, THEME.active)];
    const describe = (name: string): Line => {
      if (command === undefined) return marked(name);
      const { argument = '', about = '' } = this.commands[name] ?? {};
      return [
        ...marked(`/${name}`),
        muted(` ${oneLine(argument)} `.padEnd(USAGE_WIDTH - name.length)),
        muted(oneLine(about)),
      ];
    };
    const rows = Math.min(MAX_ROWS, height);
    if (items.length <= rows || rows < 2) return listLines(items, describe, this.chosen, width, rows);
    const position = this.chosen < 0 ? '… type to narrow the list' : `${this.chosen + 1} of ${items.length}`;
    return [...listLines(items, describe, this.chosen, width, rows - 1), [muted(`  ${position}`)]];
  }

  private async askForCommands(): Promise<void> {
    const { host } = this;
    this.hasAskedForCommands = true;
    const custom = (await host.query({ type: 'list_commands' }))?.commands ?? [];
    this.commands = { ...host.commands, ...customSlashCommands(custom, host.commands) };
    host.redraw();
  }

  /** One request at a time, for what is typed by then, so that quick typing leaves no backlog. */
  private async askForMentions(): Promise<void> {
    for (let typed = this.mention; typed !== undefined && typed !== this.mentions?.typed; typed = this.mention) {
      const items = (await this.host.query({ type: 'complete', prefix: typed }))?.items ?? [];
      this.mentions = { typed, items };
      this.chosen = -1;
      this.host.redraw();
    }
  }
}
