import { isKnownMarker } from '../markers.ts';
import type { Block } from './blocks.ts';
import { commandLineOf, goesOn, type CommandKind, type CommandLine } from './commands.ts';
import { splitItemLine } from './item-line.ts';
import { unescapeText } from './wording.ts';

/** A heading or a list item, with all that is written under it. */
export interface OutlineEntry {
  kind: 'heading' | 'numbered' | 'bullet';
  line: number;
  indent: number;
  checkbox: string | null;
  text: string;
  notes: string[];
  commands: Record<CommandKind, string[]>;
  children: OutlineEntry[];
}

export interface Outline {
  /** Headings, and the items that are under no other item. */
  entries: OutlineEntry[];
  /** Lines that hold a `check:` which is under no item. */
  strayChecks: number[];
  /** Lines that hold a `check:` with no command. */
  emptyChecks: Set<number>;
}

/** Kiro marks an optional item as `[ ]*`. */
const OPTIONAL = /^\\?\* (.*)/;

function indentOf(source: string): number {
  let column = 0;
  for (const char of /^[\s>]*/.exec(source)?.[0] ?? '') column += char === '\t' ? 4 - (column % 4) : 1;
  return column;
}

/** Nests by indentation alone, as the eye does. CommonMark would unnest three spaces under `10.`. */
class Outliner implements Outline {
  readonly entries: OutlineEntry[] = [];
  readonly strayChecks: number[] = [];
  readonly emptyChecks = new Set<number>();
  /** The newest item and its ancestors. */
  private open: OutlineEntry[] = [];
  /** The last line that belonged to the newest item. */
  private last = -2;
  /** The item whose own words may go on in the next line. */
  private wrapping?: OutlineEntry;
  /** Commands whose last one awaits its fence, or its next line. */
  private unfinished?: string[];

  take(block: Block): void {
    const { unfinished, wrapping } = this;
    this.unfinished = this.wrapping = undefined;
    if (block.kind === 'fence') {
      if (unfinished?.at(-1) === '') this.complete(unfinished, block.content.trim());
      return;
    }
    const { source, line } = block;
    const follows = line === this.last + 1;
    const { prefix, checkbox, text } = splitItemLine(source);
    if (unfinished && checkbox === null && !commandLineOf(text.trim())) {
      const continues = unfinished.at(-1) ? follows : block.kind === 'text' && this.ownerOf(block);
      if (continues) return this.continueCommand(unfinished, block);
    }
    const isItem = block.kind === 'item' || isKnownMarker(checkbox) || prefix.includes('•');
    const written = (isItem ? text : source.replace(/^[\s>]*/, '')).trim();
    const command = commandLineOf(written);
    const owner = this.ownerOf(block);

    // A rule straight after a command underlines it, but makes no heading of it.
    if (block.kind === 'heading' && !(command && follows)) this.addHeading(block);
    else if (command && checkbox === null && (owner || follows || !isItem)) {
      const target = follows && !(isItem && owner) ? this.newestBesidesNotes(owner) : owner;
      if (target) this.addCommand(target, command, line);
      else if (command.kind === 'check') this.strayChecks.push(line);
    } else if (isItem) {
      const entry = this.addItem(block, /^[\s>]*\d/.test(prefix) ? 'numbered' : 'bullet');
      if (command?.isExplicit) this.addCommand(entry, command, line);
      else this.wrapping = entry;
    } else if (owner) {
      if (follows && owner === wrapping)
        [owner.text, this.wrapping] = [`${owner.text} ${unescapeText(written)}`, owner];
      else owner.notes.push(unescapeText(written));
      if (owner === this.open.at(-1)) this.last = line;
    }
  }

  private ownerOf({ source }: Block): OutlineEntry | undefined {
    const indent = indentOf(source);
    return this.open.findLast((entry) => entry.indent < indent);
  }

  /** A command that is flush with a step's bulleted notes is the step's, not the last note's. */
  private newestBesidesNotes(owner?: OutlineEntry): OutlineEntry | undefined {
    const at = owner ? this.open.indexOf(owner) : -1;
    const isStep = owner?.kind === 'bullet' && (owner.checkbox !== null || this.open[at - 1]?.kind === 'numbered');
    const areNotes = this.open
      .slice(at + 1)
      .every(({ checkbox, commands }) => checkbox === null && !commands.run.length);
    return isStep && areNotes ? owner : this.open.at(-1);
  }

  private entryOf({ source, line }: Block, kind: OutlineEntry['kind']): OutlineEntry {
    const { box, checkbox, text } = splitItemLine(source);
    // In a heading, `[1]` or `[a]` is a label.
    const isLabel = kind === 'heading' && !isKnownMarker(checkbox);
    const named = box ? text.replace(OPTIONAL, '$1 (optional)') : text;
    const words = { checkbox: isLabel ? null : checkbox, text: unescapeText(isLabel ? box + text : named) };
    return {
      kind,
      line,
      indent: indentOf(source),
      ...words,
      notes: [],
      commands: { run: [], check: [] },
      children: [],
    };
  }

  private addHeading(block: Block): void {
    const entry = this.entryOf(block, 'heading');
    this.entries.push({ ...entry, text: entry.text.replace(/ #+$/, '') });
    [this.open, this.last] = [[], -2];
  }

  private addItem(block: Block, kind: OutlineEntry['kind']): OutlineEntry {
    const entry = this.entryOf(block, kind);
    // One space more is a slip, not a level, unless it sets a bullet under a number.
    const isUnder = (above: OutlineEntry): boolean => entry.indent - above.indent >= (above.kind === kind ? 2 : 1);
    this.open.length = this.open.findLastIndex(isUnder) + 1;
    (this.open.at(-1)?.children ?? this.entries).push(entry);
    this.open.push(entry);
    this.last = block.line;
    return entry;
  }

  private addCommand({ commands }: OutlineEntry, { kind, command }: CommandLine, line: number): void {
    commands[kind].push(command);
    if (command === '' || goesOn(command)) this.unfinished = commands[kind];
    if (command === '' && kind === 'check') this.emptyChecks.add(line);
    this.last = line;
  }

  private continueCommand(commands: string[], { source, line }: Block): void {
    const begun = commands.at(-1);
    const command = begun ? `${begun}\n${source.trim()}` : (commandLineOf(`run: ${source}`)?.command ?? '');
    this.complete(commands, command);
    if (goesOn(source.trimEnd())) this.unfinished = commands;
    this.last = line;
  }

  private complete(commands: string[], command: string): void {
    commands.splice(-1, 1, command);
    if (command) this.emptyChecks.delete(this.last);
  }
}

export function outlineOf(blocks: readonly Block[]): Outline {
  const outliner = new Outliner();
  for (const block of blocks) outliner.take(block);
  return outliner;
}
