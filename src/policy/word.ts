import type { Assignment, Word as Syntax, WordPart } from 'unbash';

/** A word of a command, as far as it can be known without running anything. */
export interface Word {
  /** Without its quotes. Expansions stay as they were written. */
  text: string;
  /** A `pattern` stands for names of files. An `unknown` word can become anything that begins with `start`. */
  kind: 'literal' | 'pattern' | 'unknown';
  start: string;
  /** It can become several words, or none. */
  splits: boolean;
}

const HOME = /^\$(?:HOME|\{HOME\})$/;

export function literal(text: string): Word {
  return { text, kind: 'literal', start: text, splits: false };
}

function fixedText(part: WordPart): string | undefined {
  return part.type === 'Literal' || part.type === 'SingleQuoted' || part.type === 'AnsiCQuoted'
    ? part.value
    : undefined;
}

export function wordOf(syntax: Syntax | Assignment): Word {
  if (syntax.type === 'Assignment') {
    const name = `${syntax.name}=`;
    const value = syntax.value.type === 'Word' && !syntax.index ? wordOf(syntax.value) : undefined;
    if (!value) return { text: syntax.text, kind: 'unknown', start: name, splits: false };
    return { ...value, text: name + value.text, start: name + value.start, splits: false };
  }
  const outer = syntax.parts ?? [];
  const parts = outer.flatMap((part): readonly WordPart[] => (part.type === 'DoubleQuoted' ? part.parts : [part]));
  const open = parts.filter((part) => fixedText(part) === undefined);
  if (!open.length) return literal(syntax.value);

  const known = parts.map((part, index) => (index === 0 && HOME.test(part.text) ? '~' : fixedText(part)));
  const start = known.slice(0, known.includes(undefined) ? known.indexOf(undefined) : undefined).join('');
  const isPattern = open.every(({ type }) => type === 'Glob' || type === 'ExtendedGlob');
  const splits = open.some((part) => outer.includes(part) || part.text.includes('@'));
  return { text: syntax.value, kind: isPattern ? 'pattern' : 'unknown', start, splits };
}

export function isOption({ start }: Word): boolean {
  return start.startsWith('-') && start !== '-';
}

export function operandsOf(words: Word[]): Word[] {
  const end = words.findIndex(({ text }) => text === '--');
  return words.filter((word, index) => (end >= 0 && index > end) || !isOption(word));
}

/** The program's name, without its folder. */
export function programOf([name]: Word[]): string {
  return name?.text.slice(name.text.lastIndexOf('/') + 1) ?? '';
}

/** False for a path such as `./cat`, which could be any program. */
export function isSystemProgram([name]: Word[]): boolean {
  return name?.kind === 'literal' && /^(?:(?:\/usr)?\/bin\/)?[^/]+$/.test(name.text);
}
