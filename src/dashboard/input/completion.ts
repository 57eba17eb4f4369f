import type { TextBuffer } from '../../../widgets/editor/buffer.ts';
import { clip, muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME } from '../../../widgets/text/style.ts';
import { wrap } from '../../../widgets/text/wrap.ts';
import type { SlashCommand } from '../../session/slash.ts';

const COMMAND = /^\/([a-z-]*)$/;
const MENTION = /(?:^|\s)@((?:\\ |\S)*)$/;
const MAX_ROWS = 4;

function commonStart([first = '', ...others]: readonly string[]): string {
  let length = first.length;
  while (length && others.some((other) => !other.startsWith(first.slice(0, length)))) length--;
  return first.slice(0, length);
}

/** Completes `/commands`, `@agents` and `@paths` as a shell does: as far as is certain, then with a list. */
export class Completion {
  private offered?: { text: string; items: string[] };

  constructor(
    private readonly buffer: TextBuffer,
    private readonly commands: Record<string, SlashCommand>,
    private readonly mentions: (prefix: string) => Promise<string[]>,
  ) {}

  async complete(): Promise<void> {
    const { buffer } = this;
    const command = COMMAND.exec(buffer.text)?.[1];
    const prefix = command ?? MENTION.exec(buffer.before)?.[1];
    if (prefix === undefined) return;
    const { text, cursor } = buffer;
    const items = command === undefined ? await this.mentions(prefix) : this.commandsFrom(prefix);
    if (buffer.text !== text || buffer.cursor !== cursor) return;
    const certain = commonStart(items);
    if (certain.length >= prefix.length && items.length) {
      buffer.deleteTo(cursor - prefix.length);
      buffer.insert(items.length === 1 && !certain.endsWith('/') ? `${certain} ` : certain);
    }
    this.offered = items.length === 1 ? undefined : { text: buffer.text, items };
  }

  lines(width: number, height: number): Line[] {
    const command = COMMAND.exec(this.buffer.text)?.[1];
    if (command !== undefined) {
      const names = this.commandsFrom(command).slice(0, height);
      return names.map((name) => {
        const { argument = '', about = '' } = this.commands[name] ?? {};
        return clip([span(`  /${name} `, THEME.active), muted(argument.padEnd(22 - name.length)), muted(about)], width);
      });
    }
    if (this.offered?.text !== this.buffer.text) return [];
    const { items } = this.offered;
    const list = items.length ? span(items.join('  '), THEME.active) : muted('No agent or path begins like that.');
    const rows = wrap([list], width);
    const most = Math.min(MAX_ROWS, height);
    return rows.length > most ? [...rows.slice(0, most - 1), [muted(`… ${items.length} in all`)]].slice(0, most) : rows;
  }

  private commandsFrom(prefix: string): string[] {
    return Object.keys(this.commands).filter((name) => name.startsWith(prefix));
  }
}
