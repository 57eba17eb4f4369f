// Which commands must write to a git directory, and so can't do their work in the sandbox.
import type { Analysis, CdHistory, SimpleCommand } from './analysis.ts';
import { isReadOnlyForm } from './read-only.ts';
import { matchesAny } from './rule.ts';
import { isSystemProgram, operandsOf, programOf, type Word } from './word.ts';

/** Also `git clean -x`, which would trip over the placeholders that the sandbox mounts in the project. */
const WRITES = `git add, git am, git apply --index, git apply --cached, git apply --3way, git apply -3, git bisect, git branch,
  git checkout, git cherry-pick, git clean -x, git clean -X, git commit, git config, git fetch, git gc, git merge, git mv,
  git notes, git prune, git pull, git push, git rebase, git reflog expire, git reflog delete, git remote, git repack,
  git reset, git restore, git revert, git rm, git sparse-checkout, git stash, git submodule, git switch, git tag,
  git update-index, git update-ref, git worktree, git lfs install, git lfs checkout, git lfs fetch, git lfs pull`;
/** The forms of those that write nothing. */
const ONLY_SHOWS = `git branch -l, git branch --list, git branch --show-current, git branch --contains, git branch --merged,
  git branch --no-merged, git branch --points-at, git tag -l, git tag --list, git tag --contains, git tag --points-at,
  git config --get, git config --get-all, git config --get-regexp, git config get, git config list, git remote get-url,
  git remote show, git stash list, git stash show, git submodule status, git worktree list, git notes show, git notes list,
  git bisect log, git sparse-checkout list, git clean -n, git clean --dry-run`;
/** With at most this many operands, these only list. */
const LISTS_WITH: Record<string, number> = { branch: 0, tag: 0, remote: 0, submodule: 0, notes: 0, config: 1 };
const CHANGES_ANYWAY =
  'git config --unset, git config --unset-all, git config --remove-section, git branch -u, git branch --set-upstream-to, git branch --unset-upstream';
const RUNS_PROGRAM = `git rebase -x, git rebase --exec, git bisect run, git submodule foreach, git fetch --upload-pack,
  git pull --upload-pack, git push --receive-pack, git push --exec`;
const HARMLESS_SETTING = /^(?:user\.(?:name|email)=|commit\.gpgsign=false$|core\.(?:editor=true|pager=cat)$)/i;
/** These open no file, whatever their words are. */
const WORDS_ONLY = /^(?:cd|echo|printf|pwd|true|false|exit|:)$/;
/** Nor do these, with no operand but a number. */
const FILTERS = /^(?:cat|head|tail|wc)$/;

/** One call of git. */
export interface GitCall {
  subcommand: string;
  operands: Word[];
  /** With its own `-C`. */
  cds: CdHistory;
  writes: boolean;
  /** One that its arguments name. */
  runsProgram: boolean;
}

/** Undefined if it has an option before its subcommand that could make git run anything. */
function gitCallOf({ words, cds: outer }: SimpleCommand): GitCall | undefined {
  const [git, ...rest] = words;
  let cds = outer;
  while (rest[0]?.text.startsWith('-')) {
    const option = rest.shift()?.text;
    if (option === '--no-pager') continue;
    const value = rest.shift();
    if (option === '-C' && value) cds = { to: value, after: cds };
    else if (option !== '-c' || !HARMLESS_SETTING.test(value?.start ?? '')) return undefined;
  }
  const [subcommand, ...args] = rest;
  if (!git || subcommand?.kind !== 'literal') return undefined;
  const is = (patterns: string): boolean => matchesAny([git, ...rest], patterns) === 'yes';
  const operands = operandsOf(args);
  const lists = operands.length <= (LISTS_WITH[subcommand.text] ?? -1) && !is(CHANGES_ANYWAY);
  if (!is(WRITES) && !isReadOnlyForm([git, ...rest])) return undefined;
  const writes = is(WRITES) && !is(ONLY_SHOWS) && !lists;
  return { subcommand: subcommand.text, operands, cds, writes, runsProgram: is(RUNS_PROGRAM) };
}

function opensNoFile({ words }: SimpleCommand): boolean {
  const program = programOf(words);
  return (
    WORDS_ONLY.test(program) ||
    (FILTERS.test(program) && words.slice(1).every(({ text }) => /^(?:-[ncl]?)?\d*$/.test(text)))
  );
}

/**
 * The calls of a command that must write to a git directory, if it runs nothing but git. With any other program it stays
 * in the sandbox, since that program may be a worker's.
 */
export function gitWritesOf({ parts, inputs, blindSpots }: Analysis): GitCall[] | undefined {
  if (inputs.length || blindSpots.some(({ hidesCommands }) => hidesCommands)) return undefined;
  if (parts.some(({ words, variables }) => variables.length || !isSystemProgram(words))) return undefined;
  const calls = parts
    .filter((part) => !opensNoFile(part))
    .map((part) => (programOf(part.words) === 'git' ? gitCallOf(part) : undefined));
  return calls.every((call) => call !== undefined) && calls.some(({ writes }) => writes) ? calls : undefined;
}
