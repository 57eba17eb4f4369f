import { hasUnsafeOption, readOnlyLength } from './read-only.ts';
import type { SimpleCommand } from './analysis.ts';
import { isInterpreter } from './warnings.ts';
import { ruleText, wordsOf, type Rule } from './rule.ts';
import { isOption, operandsOf, programOf, type Word } from './word.ts';

const MAX_RULE_LENGTH = 100;
/** Their arguments only pick what is checked. */
const CHECKERS = /^(?:pytest|vitest|jest|mocha|rspec|phpunit|tsc|eslint|oxlint|mypy|shellcheck)$/;
const HAS_SUBCOMMANDS = /^(?:git|npm|pnpm|yarn|bun|npx|cargo|go|make|just|dotnet|mvn|gradlew?|uv|poetry|bundle|ruff)$/;
/** Subcommands that say little until the word after them. */
const RUNS_ANOTHER = /^(?:run|run-script|exec|x|dlx|tool|workspace|submodule|bisect|rebase|config|pip)$/;

/** How many leading words say what kind of command it is. Where that is not known, all of them. */
function lengthOfKind(words: Word[]): number {
  const program = programOf(words);
  const [, first, second] = words;
  if (program === 'cd' || program === 'pushd') return words.length;
  if (readOnlyLength(words) && !hasUnsafeOption(words)) return readOnlyLength(words);
  if (CHECKERS.test(program)) return 1;
  if (program.startsWith('python') && first?.text === '-m' && CHECKERS.test(second?.text ?? '')) return 3;
  if (!HAS_SUBCOMMANDS.test(program) || !first || isOption(first) || hasUnsafeOption(words)) return words.length;
  if (isInterpreter(first.text)) return words.length;
  if (!RUNS_ANOTHER.test(first.text)) return 2;
  return second && !isOption(second) && !isInterpreter(second.text) ? 3 : words.length;
}

/** A rule that ended here would allow any program or any subcommand. */
function isOpenEnded(words: Word[]): boolean {
  const operands = operandsOf(words).filter(({ text }) => text !== '-');
  const last = programOf(operands.slice(-1));
  if (operands.length === 1 && /^(?:git|npx|env|command|exec|rm|docker|ssh|sed)$/.test(last)) return true;
  return (isInterpreter(last) && (last !== '.' || operands.length === 1)) || RUNS_ANOTHER.test(last);
}

/** The rule that "always" saves for a part: enough for the same kind of command again, and little more. */
export function narrowRuleFor(part: SimpleCommand): Rule | undefined {
  const kept = wordsOf(part).slice(0, part.variables.length + lengthOfKind(part.words));
  const rule = kept.map(({ text }) => text);
  const isPlain = kept.every(({ kind, text }) => kind === 'literal' && !/\p{C}/u.test(text));
  const isNarrow = !isOpenEnded(kept.slice(part.variables.length));
  return isPlain && isNarrow && ruleText(rule).length <= MAX_RULE_LENGTH ? rule : undefined;
}
