// A `run:` or `check:`, which may go on in a fence or in the lines below its label.
import { indentOf, type Block } from './blocks.ts';
import { splitItemLine } from './item-line.ts';
import { isCommandLabel, readLabel, quotedCommand, type Label } from './labels.ts';
import {
  endsInBackground,
  isUnfinished,
  joinCommands,
  runsNothing,
  scriptOfFence,
  syntaxErrorIn,
  withoutLastComment,
  withoutPrompt,
} from './shell.ts';

/** Each line has the whole command parsed again, so a longer one belongs in a fence. */
const MOST_LINES = 100;
const OPERATOR = /^`?(?:&&|\|)/;
const TABLE_ROW = /^\|.*[^|]\|$/;
const OPTION = /^(?:--?[a-z]|\d>)/i;
const SENTENCE = /^(?:[(*_]|[> ]*\p{Lu}\p{Ll}*[ :,]|[^\p{ASCII}]|<\/|#)/u;

export class WrittenCommand {
  readonly key: string;
  readonly line: number;
  /** Its label is, so it was hardly meant as a sentence. */
  readonly isLowerCase: boolean;
  /** Whether backticks or a fence set it apart from prose. */
  isQuoted = false;
  /** The last command as written so far, and any that came before it. */
  private text: string;
  private readonly earlier: string[] = [];
  private isFenced = false;
  private lastLine: number;
  private readonly indent: number;
  private readonly labelSource: string;
  /** The indent of the lines below the label, once there is one. */
  private bodyIndent?: number;
  private isBelowLabel = false;
  /** A line that may be a note, or the rest of the command. */
  private unclearLine?: number;

  constructor({ key, value, isLowerCase }: Label, { line, source }: Block) {
    [this.key, this.text, this.line, this.lastLine, this.indent] = [key, value, line, line, indentOf(source)];
    this.isLowerCase = isLowerCase;
    this.isQuoted = quotedCommand(value) !== undefined;
    this.labelSource = source;
  }

  /** Takes the next block if it is more of this command. `isInStep` says whether it is indented under an item. */
  take(block: Block, isInStep: boolean): boolean {
    if (block.kind === 'fence') return this.takeFence(block.content);
    const { checkbox, text } = splitItemLine(block.source);
    const label = readLabel(text.trim());
    if (this.isFenced || (label && (isCommandLabel(label) || label.isLowerCase))) return false;
    if (checkbox !== null || block.line - this.line > MOST_LINES) return false;
    const isTaken = this.takeLine(block, text.trim(), isInStep);
    if (isTaken) this.lastLine = block.line;
    return isTaken;
  }

  /** What to run, or null for nothing. Where that may not be what was meant, `problem` says so. */
  read(): { command: string | null; problem?: { line: number; text: string } } {
    const command = joinCommands([...this.earlier, this.current]);
    const name = this.key === 'run' ? 'run:' : 'check';
    const problem = (text: string, line = this.line): { line: number; text: string } => ({ line, text });
    if (command === null) {
      if (this.current) return { command, problem: problem(`this ${name} is only a comment, so it is left out.`) };
      const text = 'this check has no command. Put one after the colon.';
      return { command, problem: this.key === 'run' ? undefined : problem(text) };
    }
    const error = syntaxErrorIn(command);
    if (error) return { command, problem: problem(`the shell can't read this ${name} (${error}), so it will fail.`) };
    const doubt = this.doubtAbout(command, name);
    if (!doubt) return { command };
    if (this.key === 'run') return { command, problem: problem(doubt, this.unclearLine) };
    // The shell would run it and might exit 0, which would prove nothing.
    return {
      command: `false # not a whole check: ${command.replace(/\s+/g, ' ')}`,
      problem: problem(`${doubt} Until then the check fails.`, this.unclearLine),
    };
  }

  private doubtAbout(command: string, name: string): string | undefined {
    if (isUnfinished(command)) return `this ${name} stops in the middle. Finish it.`;
    if (this.unclearLine !== undefined) {
      return `this may be a note, or more of the ${name} above. Make it a bullet, or end the line above with "\\".`;
    }
    const isNotAwaited = this.key !== 'run' && endsInBackground(command);
    return isNotAwaited ? 'nothing waits for a check that ends in "&". Take that off.' : undefined;
  }

  private get quoteMarks(): RegExp {
    return new RegExp(`^(?:\\s*>){0,${/^[\s>]*/.exec(this.labelSource)?.[0].match(/>/g)?.length ?? 0}}`);
  }

  private get current(): string {
    return this.isFenced ? this.text : withoutPrompt(quotedCommand(this.text)?.command ?? this.text);
  }

  private takeFence(content: string): boolean {
    if (this.text || this.isFenced) return false;
    [this.text, this.isFenced, this.isQuoted] = [scriptOfFence(content), true, true];
    return true;
  }

  private takeLine(block: Block, withoutBullet: string, isInStep: boolean): boolean {
    const source = block.source.replace(this.quoteMarks, '');
    const [line, indent] = [source.trim(), indentOf(block.source)];
    const isNext = block.line === this.lastLine + 1;
    const isOwnText = block.kind === 'text' && isInStep;
    if (!this.text) {
      if (isOwnText) [this.text, this.bodyIndent, this.isBelowLabel] = [line, indent, indent > this.indent];
      return isOwnText;
    }
    if (!isNext && !isInStep) return false;
    if (this.text.startsWith('`') && this.goesOnInBackticks(line)) return this.append(`${this.text} ${line}`);
    const { current } = this;
    if (isUnfinished(current)) {
      const endsInOperator = /(?:\\|&&|\|)$/.test(current);
      if (endsInOperator && (isNext || isOwnText)) return this.append(`${current}\n${line}`);
      // Inside quotes or a here-document, indentation can matter.
      this.bodyIndent ??= indent;
      return isOwnText && this.append(`${current}\n${' '.repeat(Math.max(0, indent - this.bodyIndent))}${line}`);
    }
    const rest = block.kind === 'item' ? withoutBullet : line;
    const isDeeper = block.kind === 'text' && isNext && indent > this.indent;
    if ((OPERATOR.test(rest) && !TABLE_ROW.test(rest)) || (isDeeper && OPTION.test(rest))) {
      const unquoted = rest.replace(/^((?:&&|\|\|?)\s*)?`([^`]+)`$/, '$1$2');
      return this.append(`${withoutLastComment(current)} ${unquoted}`);
    }
    if (isDeeper && SENTENCE.test(line) && !runsNothing(line)) return false;
    if (isDeeper && indent === this.bodyIndent && this.isBelowLabel) {
      this.earlier.push(current);
      return this.append(line);
    }
    const mayGoOn = (isDeeper && !runsNothing(line)) || (isNext && OPTION.test(line));
    if (mayGoOn && !this.text.startsWith('`')) this.unclearLine = block.line;
    return false;
  }

  /** A code span that is wrapped, or a list of them that is. */
  private goesOnInBackticks(line: string): boolean {
    const remark = quotedCommand(this.text)?.remark;
    if (remark === undefined) return line.includes('`') || !/^[-*+#]\s/.test(line);
    if (/(?:`\s*(?:&&|\|\|?|,)|\band|\bthen)$/.test(this.text)) return line.startsWith('`');
    return remark === '' && /^(?:and|then|and then) `/.test(line);
  }

  private append(text: string): true {
    this.text = text;
    return true;
  }
}
