// What a command reads, for the few commands of which all of that can be told from their words.
import type { Analysis, SimpleCommand } from './analysis.ts';
import { onlyReads } from './read-only.ts';
import { isOption, programOf, type Word } from './word.ts';

/** A search of all the files in some folders. */
export interface Search {
  /** Its operands, of which any may be a folder. */
  words: Word[];
  /** It may have been given no path, and so search the folder that it runs in. */
  mayLackPath: boolean;
  /** Whether it passes over hidden and ignored files, as ripgrep does. */
  skipsIgnored: boolean;
  /** If there are any, only files with such names are read. */
  globs: string[];
}

export interface Reads {
  /** Every word that may name a file. */
  words: Word[];
  /** Where it goes by `cd`, in order. */
  cds: Word[];
  searches: Search[];
  /** It prints tracked files, as they are or as last committed. */
  showsTracked: boolean;
}

const GREP_LONG = 'line-number ignore-case count files-with-matches fixed-strings word-regexp only-matching color';

/**
 * The letters and long options that each command may have. None of them names a file, follows links or reads a list of
 * files, and any other option means a question.
 */
const OPTIONS = new Map<string, [letters: string, long?: string]>([
  ['cat', ['AbeEnsTtv']],
  ['head', ['cnqv', 'lines bytes']],
  ['tail', ['cnqv', 'lines bytes']],
  ['wc', ['clmwL']],
  ['nl', ['ab']],
  ['sed', ['n']],
  ['ls', ['aAdFhilprRSt', 'color']],
  ['tree', ['adfIL']],
  ['du', ['acdhs', 'max-depth']],
  ['stat', ['c']],
  ['cut', ['bcdfs']],
  ['sort', ['bfhknrtuV']],
  ['uniq', ['cdiu']],
  ['tr', ['cds']],
  ['echo', ['en']],
  ['pwd', ['']],
  ['true', ['']],
  ['cd', ['']],
  ['grep', ['ABCEFHILPcehilmnoqrsvwx', `${GREP_LONG} recursive include exclude-dir`]],
  ['rg', ['ABCFHINSTcegilmnoqstvwx', `${GREP_LONG} files glob type no-heading smart-case`]],
  ['git status', ['bsu', 'short branch porcelain']],
  ['git ls-files', ['cmo', 'cached modified others exclude-standard']],
  ['git log', ['n', 'oneline stat name-only name-status graph decorate all since author max-count no-merges']],
  ['git diff', ['Uw', 'cached staged stat numstat name-only name-status check no-color']],
]);
const FIND_OPTIONS =
  /^-(?:i?name|i?path|type|maxdepth|mindepth|size|empty|mtime|mmin|not|o|a|or|and|prune|print0?|\d+)$/;
/** The word after one of these is its value, and neither the pattern nor a file. */
const SEARCH_VALUE_FOLLOWS = /^(?:-[a-zA-Z]*[ABCTgmt]|--(?:glob|type|include|exclude-dir|color))$/;

function isKnownOption(name: string, { kind, text }: Word): boolean {
  if (name === 'find') return FIND_OPTIONS.test(text);
  const [letters = '', long = ''] = OPTIONS.get(name) ?? [];
  const [, longName, value] = /^--([a-z-]*)(=.*)?$/.exec(text) ?? [];
  if (longName === undefined) return kind === 'literal' && new RegExp(`^-[${letters}\\d,:]+$`).test(text);
  return (kind === 'literal' || value !== undefined) && (!longName || long.split(' ').includes(longName));
}

function searchOf(name: string, args: Word[], words: Word[]): Search | undefined {
  const has = (option: RegExp): boolean => args.some(({ text }) => option.test(text));
  if (name === 'rg' ? args[0]?.text === '--files' : name !== 'grep' || !has(/^(?:-\w*r|--recursive)/)) return undefined;
  const operands = args.filter((word, at) => !isOption(word) && !SEARCH_VALUE_FOLLOWS.test(args[at - 1]?.text ?? ''));
  const includes = args
    .filter(({ text }) => text.startsWith('--include'))
    .map(({ text }) => /=([\w*.-]+)$/.exec(text)?.[1]);
  // Where an option may be another's value or the pattern, the whole folder counts.
  const isUnsure = has(/^(?:--$|-[a-zA-Z]*e|--exclude-dir$)/);
  return {
    words,
    mayLackPath: isUnsure || operands.length < 2,
    skipsIgnored: name === 'rg' && !has(/^(?:-\w*[gt]|--glob|--type)/),
    globs: !isUnsure && includes.every((glob) => glob !== undefined) ? includes : [],
  };
}

/** False if the part does anything that `reads` can't hold. */
function note({ words, isTransparent }: SimpleCommand, reads: Reads): boolean {
  const length = programOf(words) === 'git' ? 2 : 1;
  const name = length === 2 ? `git ${words[1]?.text}` : programOf(words);
  const args = words.slice(length);
  if (isTransparent || !(OPTIONS.has(name) || name === 'find')) return false;
  if (args.some((word) => word.kind === 'unknown' || (isOption(word) && !isKnownOption(name, word)))) return false;
  const end = args.findIndex(({ text }) => text === '--');
  const operands = args.filter((word, at) => !isOption(word) || (end >= 0 && at > end));
  reads.words.push(...operands);
  const search = searchOf(name, args, operands);
  if (search) reads.searches.push(search);
  if (name === 'cd') reads.cds.push(...operands);
  if (name === 'git diff') reads.showsTracked = true;
  // An older commit may hold a secret that has since been removed.
  const revisions =
    name === 'git diff' ? args.slice(0, end < 0 ? undefined : end).filter((word) => !isOption(word)) : [];
  return (name !== 'cd' || operands.length === 1) && revisions.every(({ text }) => text === 'HEAD');
}

/** Undefined unless the command changes nothing, and reads no more than this. */
export function readsOf(analysis: Analysis): Reads | undefined {
  const reads: Reads = { words: analysis.inputs.map(({ file }) => file), cds: [], searches: [], showsTracked: false };
  const isKnown =
    onlyReads(analysis) && !analysis.blindSpots.length && analysis.parts.every((part) => note(part, reads));
  return isKnown && analysis.parts.length ? reads : undefined;
}
