import type { SimpleCommand, Analysis } from './analysis.ts';
import { matchesAny, type Match } from './rule.ts';
import { isSystemProgram, operandsOf, programOf, type Word } from './word.ts';

const names = (text: string): Set<string> => new Set(text.split(/\s+/));

/** These write no file and run no program, but for what `UNSAFE_OPTIONS` lists. */
const PROGRAMS = names(`: [ basename cat cd cksum cmp column comm cut date df diff dirname du echo egrep exit false
  fgrep file find fold grep head hexdump id jq ls md5sum nl nproc od paste popd printenv printf ps pushd pwd readlink
  realpath rev rg seq sha1sum sha256sum sleep sort stat strings tac tail test tr tree true type uname wait wc which
  whoami yes`);
const GIT_COMMANDS = names(`blame cat-file describe diff grep log ls-files ls-tree merge-base rev-list rev-parse
  shortlog show status`);

/** Options by which a read-only command writes a file or runs a program after all. */
const UNSAFE_OPTIONS = `git --output, git grep -O, git grep --open-files-in-pager, rg --pre, rg --hostname-bin, sort -o,
  sort --output, sort --compress-program, tree -o, file -C, date -s, date --set, find -delete, find -fprint,
  find -fprint0, find -fprintf, find -fls`;

/** How many leading words name a read-only command: one for `cat`, two for `git log`, and none for anything else. */
export function readOnlyLength(words: Word[]): number {
  const program = programOf(words);
  if (program === 'git') return GIT_COMMANDS.has(words[1]?.text ?? '') ? 2 : 0;
  return PROGRAMS.has(program) ? 1 : 0;
}

/** A `--` is not trusted to end the options: `find` reads on after it, and it may be another option's value. */
function unsafeOptionIn(words: Word[]): Match {
  const withoutEnd = words.filter(({ text }) => text !== '--');
  return matchesAny(withoutEnd, UNSAFE_OPTIONS);
}

/** Whether a read-only command has an option, in full or abbreviated, that makes it more than that. */
export function hasUnsafeOption(words: Word[]): boolean {
  return readOnlyLength(words) > 0 && unsafeOptionIn(words.filter(({ start }) => start)) !== 'no';
}

/** A read-only command, none of whose words can turn out to be an unsafe option. */
export function isReadOnlyForm(words: Word[]): boolean {
  return isSystemProgram(words) && readOnlyLength(words) > 0 && unsafeOptionIn(words) === 'no';
}

function partOnlyReads({ words, variables, isTransparent }: SimpleCommand): boolean {
  if (isTransparent || !words.length) return true;
  if (variables.length || !isSystemProgram(words)) return false;
  const [program, ...args] = words.map(({ text }) => text);
  if (program === 'sed') return args[0] === '-n' && /^[\d,$]+p$/.test(args[1] ?? '') && !args.slice(2).some(isDashed);
  if (program === 'uniq') return operandsOf(words).length === 1;
  return isReadOnlyForm(words);
}

const isDashed = (text: string): boolean => text.startsWith('-');

/** True only when it is known that the command changes no file. */
export function onlyReads({ parts, outputs, blindSpots }: Analysis): boolean {
  return !outputs.length && !blindSpots.some(({ hidesCommands }) => hidesCommands) && parts.every(partOnlyReads);
}
