import { parse } from 'unbash';
import type { SimpleCommand } from './analysis.ts';
import { isOption, literal, programOf, wordOf, type Word } from './word.ts';

/** The leading words of a command. */
export type Rule = string[];

export type Match = 'yes' | 'maybe' | 'no';

/** Undefined for a text that is not the start of one simple command. A trailing `*` is dropped, since every rule is a prefix. */
export function parseRule(text: string): Rule | undefined {
  const { commands, errors } = parse(text.replace(/[ :]\*$/, ''));
  const command = commands[0]?.command;
  if (errors?.length || commands.length !== 1 || command?.type !== 'Command' || command.redirects.length)
    return undefined;
  const variables = command.prefix.filter((item) => item.type === 'Assignment');
  const words = [...variables, ...(command.name ? [command.name] : []), ...command.args].map(wordOf);
  return words.every(({ kind }) => kind === 'literal') ? words.map((word) => word.text) : undefined;
}

/** What web pages and word processors put in place of typed characters, and what each may stand for. */
const PASTED: [found: RegExp, typed: string[]][] = [
  [/[^\P{Z} ]|[\v\f\r\x85\u2800]/u, [' ']],
  [/[‘’‚‛′]/u, ["'"]],
  [/[“”„‟″«»]/u, ['"']],
  [/(?<=\s)(?:[^\P{Pd}-]|−)(?![\p{Pd}−])/u, ['-', '--']],
  [/[^\P{Pd}-]|−/u, ['-']],
  [/(?<=[!-~])(?:[^\P{C}\n\t]|\p{DI})+(?=[!-~])/u, ['', ' ']],
  [/[^\P{C}\n\t]|\p{DI}/u, ['']],
];
const MAX_READINGS = 256;

export function hasPastedCharacters(text: string): boolean {
  return PASTED.some(([found]) => found.test(text));
}

/**
 * Every rule that a text may mean. It has several if it was pasted with a dash that could be `-` or `--`, or an
 * invisible character that could be a space. Empty if it is no rule.
 */
export function readingsOfRule(text: string): Rule[] {
  let texts = [text.replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'))];
  for (const [found, typed] of PASTED) {
    const retype = (each: string): string[] => (found.test(each) ? typed.map((to) => each.replace(found, to)) : [each]);
    while (texts.length <= MAX_READINGS && texts.some((each) => found.test(each))) texts = texts.flatMap(retype);
  }
  if (texts.length > MAX_READINGS) return [];
  const withoutPrompt = texts.map((each) => each.trim().replace(/^\$ +/, ''));
  if (!withoutPrompt.some(parseRule)) return [];
  // The characters may also be meant as they are, in a file's name.
  return [...new Set([...withoutPrompt, text])].map(parseRule).filter((rule) => rule !== undefined);
}

function quoted(word: string): string {
  if (/^[\w@%+=:,./~-]+$/.test(word)) return word;
  return word.includes("'") && !/["$`\\!]/.test(word) ? `"${word}"` : `'${word.replaceAll("'", "'\\''")}'`;
}

export function ruleText(rule: Rule): string {
  return rule.map(quoted).join(' ');
}

/** The words that an allow rule is compared with. */
export function wordsOf({ variables, words }: SimpleCommand): Word[] {
  return [...variables, ...words];
}

/** Allow rules match strictly: these words, in this order, at the start. */
export function startsWithRule(words: Word[], rule: Rule): boolean {
  return rule.every((text, index) => words[index]?.kind === 'literal' && words[index].text === text);
}

export function isExactly(words: Word[], rule: Rule): boolean {
  return rule.length === words.length && startsWithRule(words, rule);
}

const best = (found: Match[]): Match => (found.includes('yes') ? 'yes' : found.includes('maybe') ? 'maybe' : 'no');
const worst = (found: Match[]): Match => (found.includes('no') ? 'no' : found.includes('maybe') ? 'maybe' : 'yes');

function hasOption(args: Word[], option: string): Match {
  const end = args.findIndex(({ text }) => text === '--');
  const isLetter = option.length === 2;
  const match = ({ text, kind, start }: Word): Match => {
    if (text === option || start.startsWith(`${option}=`)) return 'yes';
    if (isLetter && /^-[A-Za-z0-9]*/.exec(start)?.[0].includes(option.charAt(1))) return 'yes';
    // Many programs take any unambiguous beginning of a long option.
    if (kind === 'literal')
      return /^--[^=]/.test(text) && option.startsWith(text.replace(/=[^]*/, '')) ? 'maybe' : 'no';
    return kind === 'unknown' && option.startsWith(start.replace(/=[^]*/, '')) ? 'maybe' : 'no';
  };
  return best(args.slice(0, end < 0 ? undefined : end).map(match));
}

/** `-rf` is also there as `-f -r`. */
function hasOptions(args: Word[], option: string): Match {
  const letters = /^-[A-Za-z]{2,4}$/.test(option) ? option.slice(1).split('') : [];
  const apart = letters.length ? worst(letters.map((letter) => hasOption(args, `-${letter}`))) : 'no';
  return best([hasOption(args, option), apart]);
}

function beginsWithOperands(args: Word[], wanted: string[]): Match {
  let found = 0;
  for (const [index, word] of args.entries()) {
    const next = wanted[found];
    if (next === undefined) break;
    const before = args[index - 1];
    const mayBeValue = before && isOption(before) && !before.text.includes('=');
    if (word.text === next) found++;
    else if (word.kind !== 'literal' && next.startsWith(word.start) && (word.splits || !mayBeValue)) return 'maybe';
    else if (!isOption(word) && !mayBeValue) return 'no';
  }
  return found === wanted.length ? 'yes' : 'no';
}

/** Deny rules and risks match loosely: the program by any path, its options anywhere and in any grouping. */
export function matchesLoosely(words: Word[], [name = '', ...rest]: Rule): Match {
  // On macOS, `RM` finds rm.
  if (programOf(words).toLowerCase() !== programOf([literal(name)]).toLowerCase()) return 'no';
  const args = words.slice(1);
  const options = rest.filter((text) => isOption(literal(text)));
  const operands = rest.filter((text) => !options.includes(text));
  return worst([beginsWithOperands(args, operands), ...options.map((option) => hasOptions(args, option))]);
}

/** For the policy's own tables, whose `patterns` are rules without quotes, separated by commas. */
export function matchesAny(words: Word[], patterns: string): Match {
  if (!patterns.includes(programOf(words))) return 'no';
  return best(patterns.split(/,\s+/).map((pattern) => matchesLoosely(words, pattern.split(' '))));
}
