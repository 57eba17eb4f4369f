import type { SimpleCommand } from './analysis.ts';
import { harmlessFormsOf } from './harmless.ts';
import { hasPastedCharacters, isExactly, ruleText, startsWithRule, wordsOf, type Rule } from './rule.ts';
import { isInterpreter } from './warnings.ts';
import { operandsOf, programOf, type Word } from './word.ts';

const MAX_RULE_LENGTH = 100;
/** Alone, these say nothing about what will run. */
const NEEDS_ARGUMENTS = /^(?:git|npx|env|command|exec|rm|docker|ssh|sed)$/;
const RUNS_ANOTHER = /^(?:run|run-script|exec|x|dlx|tool|workspace|bisect|rebase|config|pip)$/;
/**
 * These remove something even with no argument. Wilk used to cut a rule after its subcommand, so a stored `git stash`
 * may have come from `git stash list`, and `cargo clean` from a dry run.
 */
const REMOVES_WHEN_BARE = /^(?:git|npm|pnpm|yarn|bun|cargo|go|uv|bundle) (?:stash|reset|clean|prune|gc|unpublish)$/;

function removesWhenBare(words: Word[]): boolean {
  return words.length === 2 && REMOVES_WHEN_BARE.test(`${programOf(words)} ${words[1]?.text}`);
}

/** Such a command takes its real work from its input, so the same words can do anything. */
function isOpenEnded(words: Word[]): boolean {
  const operands = operandsOf(words).filter(({ text }) => text !== '-');
  const last = programOf(operands.slice(-1));
  if (operands.length === 1 && NEEDS_ARGUMENTS.test(last)) return true;
  return (
    (isInterpreter(last) && (last !== '.' || operands.length === 1)) ||
    (operands.length <= 2 && RUNS_ANOTHER.test(last))
  );
}

/** A saved rule covers its own words. It covers more words only where the whole is known to be harmless. */
export function savedRuleCovers(rule: Rule, command: SimpleCommand): boolean {
  const words = wordsOf(command);
  if (!startsWithRule(words, rule)) return false;
  if (isExactly(words, rule)) return !removesWhenBare(command.words);
  const named = rule.length - command.variables.length;
  return named > 0 && harmlessFormsOf(command.words).some(({ length, onlyLists }) => onlyLists || named >= length);
}

/** The rule that "always" saves: the words that name a harmless form, or else the whole command. */
export function ruleToSave(command: SimpleCommand): Rule | undefined {
  const forms = harmlessFormsOf(command.words).filter(({ onlyLists }) => !onlyLists);
  const words = command.words.slice(0, forms.length ? Math.max(...forms.map(({ length }) => length)) : undefined);
  const kept = [...command.variables, ...words];
  const rule = kept.map(({ text }) => text);
  const isPlain = kept.every(
    ({ kind, text }) => kind === 'literal' && !/\p{C}/u.test(text) && !hasPastedCharacters(text),
  );
  const isNarrow = !isOpenEnded(words) && !removesWhenBare(words);
  return isPlain && isNarrow && ruleText(rule).length <= MAX_RULE_LENGTH ? rule : undefined;
}
