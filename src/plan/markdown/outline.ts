import { isKnownMarker } from '../markers.ts';
import { indentOf, type Block } from './blocks.ts';
import { WrittenCommand } from './commands.ts';
import { CriteriaTracker, takeStatedCheck } from './criteria.ts';
import { wordsOf, type Criteria } from './headings.ts';
import { expectedOutcome, fieldOf, fileCheck, type ChoiceField, type Field } from './fields.ts';
import { splitBoldStep, splitItemLine } from './item-line.ts';
import { isCommandLabel, quotedCommand, readLabel, type Label } from './labels.ts';
import { stopAtFirstFailure } from './shell.ts';
import { commandThatPasses } from './stated-checks.ts';
import type { Warning } from './warnings.ts';
import { tidy, unescapeText } from './wording.ts';

/** A heading or an item, with all that is written under it. */
export interface OutlineEntry {
  /** A `step` is one in no list: a bold `Step 1:` line, a heading or a to-do. A `task` is a `<task>` or a heading. */
  kind: 'heading' | 'numbered' | 'bullet' | 'step' | 'task';
  line: number;
  /** For a heading, its level. */
  indent: number;
  checkbox: string | null;
  text: string;
  /** The number that a numbered item was given. */
  number?: string;
  isOptional?: boolean;
  isManual?: boolean;
  isCheckOnly?: boolean;
  /** It has no marker, but the file says in another way that it is done. */
  isDone?: boolean;
  criteria?: Criteria;
  /** Whether a heading has anything of its own under it. */
  hasBody?: boolean;
  /** False if its line has no place for a marker. */
  isMarkable?: boolean;
  notes: string[];
  commands: WrittenCommand[];
  fields: Field[];
  children: OutlineEntry[];
}

export interface Outline {
  /** Headings, and the items that are under no other item. */
  entries: OutlineEntry[];
  warnings: Warning[];
}

/** Kiro marks an optional item as `[ ]*`. */
const OPTIONAL = /^\\?\* /;
/** compound-engineering also writes a unit as a bullet with no box, and unindented prose after it. */
const UNIT = /^U\d+[a-z]?\. \*\*/;
const TASK_HEADING = /^Tasks?\b/i;

export function newEntry(head: Omit<OutlineEntry, 'notes' | 'commands' | 'fields' | 'children'>): OutlineEntry {
  return { notes: [], commands: [], fields: [], children: [], ...head };
}

export function noteEntry({ line, text }: { line: number; text: string }): OutlineEntry {
  return newEntry({ kind: 'bullet', line, indent: 0, checkbox: null, text });
}

/** Nests by indentation alone, as the eye does. CommonMark would unnest three spaces under `10.`. */
class Outliner implements Outline {
  readonly entries: OutlineEntry[] = [];
  readonly warnings: Warning[] = [];
  /** The newest heading and those above it. */
  private headings: OutlineEntry[] = [];
  /** The newest item and its ancestors. */
  private open: OutlineEntry[] = [];
  /** The newest step under this heading, which unindented prose is about. */
  private step?: OutlineEntry;
  /** The last line that belonged to the newest item. */
  private lastLine = -2;
  /** The item whose own words may go on in the next line. */
  private wrapping?: OutlineEntry;
  /** The command that the next block may be more of. */
  private command?: WrittenCommand;
  /** A `Run:` in prose, which an `Expected:` may follow. */
  private proseRun?: WrittenCommand;

  private readonly criteria = new CriteriaTracker();
  readonly amongCriteria: OutlineEntry[] = [];

  constructor(private readonly stepLines?: ReadonlySet<number>) {}

  /** All that follows a step in no list is its prose. */
  private get isInProse(): boolean {
    return this.step?.kind === 'step' || this.step?.kind === 'heading';
  }

  add(block: Block, next?: Block): void {
    const heading = this.headings.at(-1);
    if (heading && block.kind !== 'heading') heading.hasBody = true;
    const { command, wrapping, proseRun } = this;
    const owner = this.ownerOf(block);
    this.wrapping = undefined;
    if (command?.take(block, owner !== undefined)) {
      if (command !== proseRun && block.kind !== 'fence') this.lastLine = block.line;
      return;
    }
    this.command = this.proseRun = undefined;
    if (block.kind === 'fence') return;

    const { source, line } = block;
    const follows = line === this.lastLine + 1;
    const { prefix, checkbox, text } = splitItemLine(source);
    const isItem = block.kind === 'item' || isKnownMarker(checkbox) || prefix.includes('•');
    const written = (isItem ? text : source.replace(/^[\s>]*/, '')).trim();
    const label = this.labelOf(written);
    // A rule straight after a label underlines it, but makes no heading of it.
    if (block.kind === 'heading' && !(label && follows)) return this.addHeading(block);
    if (!isItem) this.criteria.readProse(written, indentOf(source));
    if (!owner && !isItem && this.addBoldStep(block, next)) return;
    if (label?.key === 'expected' && proseRun && checkbox === null) this.addExpectation(proseRun, label);

    const target = follows && !(isItem && owner) ? this.newestBesidesNotes(owner) : owner;
    const isCommand = label && isCommandLabel(label);
    if (isCommand && checkbox === null && (owner || follows || !isItem)) return this.addCommand(target, label, block);
    const field = label && checkbox === null ? this.fieldOf(label, line, written) : undefined;
    // A bullet under a numbered task is a step, whatever it says, so it gets the check itself.
    const isStep = isItem && owner?.kind === 'numbered' && owner === this.open[0];
    const isOwnCheck = isStep && field?.key === 'file check';
    if (field?.key === 'choice') {
      if (this.addChoice(target, field, written)) return;
    } else if (field && !isOwnCheck && this.addField(target, field)) return;

    if (isItem) {
      const kind = /^[\s>]*\d/.test(prefix) ? 'numbered' : !owner && UNIT.test(written) ? 'step' : 'bullet';
      const entry = this.addItem(this.entryOf(block, kind));
      if (isOwnCheck) entry.fields.push(field);
      if (isCommand && label.isExplicit) this.addCommand(entry, label, block);
      else this.wrapping = entry;
    } else if (owner) {
      if (follows && owner === wrapping)
        [owner.text, this.wrapping] = [`${owner.text} ${unescapeText(written)}`, owner];
      else owner.notes.push(unescapeText(written));
      if (owner === this.open.at(-1)) this.lastLine = line;
    } else this.addProse(line, unescapeText(written));
  }

  /** Under a heading, "Check: the page loads" is how a sentence starts. */
  private labelOf(written: string): Label | undefined {
    const label = readLabel(written);
    if (!label?.key.startsWith('check') || label.isLowerCase || this.step?.kind !== 'heading') return label;
    const quoted = quotedCommand(label.value);
    return commandThatPasses(label.value) || (quoted && /^\.?$/.test(quoted.remark)) ? label : undefined;
  }

  /** What a heading that is a step says, in its place among that step's lists. */
  private addProse(line: number, text: string): void {
    if (this.step?.kind === 'heading' && /[\p{L}\d]/u.test(text)) this.entries.push(noteEntry({ line, text }));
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
      .every(({ checkbox, commands }) => checkbox === null && !commands.some(({ key }) => key === 'run'));
    return (isStep || owner?.kind === 'step') && areNotes ? owner : this.open.at(-1);
  }

  private entryOf({ source, line }: Block, kind: OutlineEntry['kind']): OutlineEntry {
    const { prefix, box, checkbox, text } = splitItemLine(source);
    // In a heading, `[1]` or `[a]` is a label.
    const isLabel = kind === 'heading' && !isKnownMarker(checkbox);
    const isOptional = !isLabel && box !== '' && OPTIONAL.test(text);
    const words = unescapeText(isLabel ? box + text : text.replace(isOptional ? OPTIONAL : '', ''));
    const [indent, number] = [indentOf(source), /\d+(?:\.\d+)*/.exec(prefix)?.[0]];
    return newEntry({ kind, line, indent, checkbox: isLabel ? null : checkbox, text: words, isOptional, number });
  }

  private addHeading(block: Block & { kind: 'heading' }): void {
    const entry = this.entryOf(block, 'heading');
    const heading = { ...entry, indent: block.level, text: entry.text.replace(/ #+$/, '') };
    this.entries.push(heading);
    this.headings = [...this.headings.filter(({ indent }) => indent < block.level), heading];
    this.criteria.enterHeading(heading, this.headings.at(-2));
    [this.open, this.step, this.lastLine] = [[], this.headings.find(({ line }) => this.stepLines?.has(line)), -2];
  }

  private addBoldStep({ source, line }: Block, next?: Block): boolean {
    const step = splitBoldStep(source);
    if (!step || !this.headings.some(({ text }) => TASK_HEADING.test(wordsOf(text)))) return false;
    const below = next?.kind === 'item' ? splitItemLine(next.source) : undefined;
    const isTitleOfChecklist = below && below.checkbox !== null && !splitBoldStep(below.text);
    if (isTitleOfChecklist) return false;
    this.open = [];
    const text = tidy(step.opening + step.text);
    this.addItem(newEntry({ kind: 'step', line, indent: indentOf(source), checkbox: step.checkbox, text }));
    return true;
  }

  private addItem(entry: OutlineEntry): OutlineEntry {
    // One space more is a slip, not a level, unless it sets a bullet under a number.
    const isUnder = (above: OutlineEntry): boolean =>
      entry.indent - above.indent >= (above.kind === entry.kind ? 2 : 1);
    this.open.length = this.open.findLastIndex(isUnder) + 1;
    (this.open.at(-1)?.children ?? this.entries).push(entry);
    this.criteria.readItem(entry, this.open.at(-1));
    if (entry.criteria) this.amongCriteria.push(entry);
    this.open.push(entry);
    this.lastLine = entry.line;
    const isMarked = (item?: OutlineEntry): boolean => !!item && (item.checkbox !== null || item.kind === 'step');
    if (isMarked(entry) || (this.open[0]?.kind === 'numbered' && !isMarked(this.step) && !this.isInProse))
      this.step = entry;
    return entry;
  }

  private addCommand(under: OutlineEntry | undefined, label: Label, block: Block): void {
    // In prose, only what can't be a sentence is a command.
    const isInProse = this.isInProse && (!under || under === this.step || under.checkbox === null);
    const isCommand = label.key === 'run' ? label.isLowerCase : label.isExplicit;
    const target = isInProse ? (isCommand ? this.step : undefined) : under;
    const command = new WrittenCommand(label, block);
    if (target) {
      target.commands.push(command);
      [this.command, this.lastLine] = [command, block.line];
    } else if (label.key === 'run') {
      this.command = this.proseRun = command;
      if (under?.line !== block.line) this.addProse(block.line, tidy(`Run: ${label.value}`));
    } else this.warnings.push({ line: block.line, text: 'this check is under no step, so it never runs. Indent it.' });
  }

  private addExpectation(run: WrittenCommand, { value }: Label): void {
    const { command, problem } = run.read();
    if (!this.step || !run.isQuoted || command === null) return;
    const outcome = expectedOutcome(value);
    this.step.notes.push(
      tidy(`Run \`${command.replaceAll('\n', '; ')}\`. Expected: ${value || 'what the file shows'}`),
    );
    if (outcome && problem)
      this.warnings.push({ line: run.line, text: 'this command is not whole, so it is no check.' });
    if (!outcome || problem) return;
    const check = fileCheck(outcome === 'pass' ? stopAtFirstFailure(command) : command, run.line, outcome === 'fail');
    if (check) this.step.fields.push(check);
  }

  private fieldOf(label: Label, line: number, written: string): Field | undefined {
    const field = fieldOf(label, line, tidy(written));
    if (typeof field !== 'string') return field;
    if (this.open.length) this.warnings.push({ line, text: field });
    return undefined;
  }

  /** It may name nobody, so it is a note as well. With a capital, it is also read as any other line would be. */
  private addChoice(under: OutlineEntry | undefined, field: ChoiceField, written: string): boolean {
    (under ?? (this.isInProse ? this.step : this.step ? undefined : this.headings.at(-1)))?.fields.push(field);
    if (!under || !field.choice.isLowerCase) return false;
    under.notes.push(unescapeText(written));
    this.lastLine = field.line;
    return true;
  }

  /** Says whether that is all there is to the line. */
  private addField(under: OutlineEntry | undefined, field: Field): boolean {
    const isCheck = field.key === 'file check';
    const isInProse = isCheck || this.isInProse;
    const target = under ?? (isInProse ? this.step : this.step ? undefined : this.headings.at(-1));
    if (!target && !isCheck && this.step) {
      this.warnings.push({
        line: field.line,
        text: `this "${field.key}:" is under no step, so it is left out. Indent it.`,
      });
    }
    if (!target) return false;
    target.fields.push(field);
    if (under) this.lastLine = field.line;
    return true;
  }
}

/** `stepLines` are those of the headings that are steps, which only an outline without them can tell. */
export function outlineOf(blocks: readonly Block[], stepLines?: ReadonlySet<number>): Outline {
  const outliner = new Outliner(stepLines);
  for (const [index, block] of blocks.entries()) outliner.add(block, blocks[index + 1]);
  for (const item of outliner.amongCriteria) takeStatedCheck(item);
  return outliner;
}
