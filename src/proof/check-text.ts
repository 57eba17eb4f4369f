// What can be told of a check from its text.
import { negated } from '../plan/checks.ts';
import { analyseCommand } from '../policy/analysis.ts';
import { onlyReads } from '../policy/read-only.ts';
import { programOf } from '../policy/word.ts';

/** Options by which the usual runners take the name of a test. */
const SELECTOR =
  /^(?:-k|-t|-g|-e|-run|--run|--grep|--filter|--example|--name|--test-?name-?pattern|--tests|-Dtest)(?:=|$)/i;
const SETS_THE_SCENE = ['cd', 'pushd', 'popd', 'export', 'set', 'exit'];
const TAKE_TARGETS = ['make', 'just'];
const COMPARES = ['diff', 'cmp', 'comm'];

/** A comparison is left out, since the file that it compares with is a test. */
function onlyInspects(command: string): boolean {
  const analysis = analyseCommand(command);
  const programs = analysis.parts.map(({ words }) => programOf(words));
  return onlyReads(analysis) && !programs.some((name) => SETS_THE_SCENE.includes(name) || COMPARES.includes(name));
}

/** The check without those of its `&&` parts that only inspect files. Undefined if nothing is left that could run a test. */
export function withoutInspections(check: string): string | undefined {
  if (onlyInspects(check)) return undefined;
  // With anything but a plain list, dropping a part could change what the others mean.
  if (/\|\||[;\n(){}]/.test(check.replace(/'[^']*'|"[^"]*"/g, ''))) return check;
  const parts = check.split(/&&(?=(?:[^'"]|'[^']*'|"[^"]*")*$)/);
  return parts
    .filter((part) => !onlyInspects(part))
    .join('&&')
    .trim();
}

/** Whether a check asks for failing tests, as `! npm test` does and `! grep TODO` doesn't. */
export function wantsTestsRed(check: string | null): boolean {
  const opposite = negated(check);
  return opposite !== undefined && !onlyInspects(opposite);
}

/** The words of each command in a check that could run a test. */
export function runnersIn(check: string): string[][] {
  const isRunner = (program: string): boolean => !SETS_THE_SCENE.includes(program) && !onlyInspects(program);
  return analyseCommand(check)
    .parts.filter(({ words, isTransparent }) => !isTransparent && isRunner(programOf(words)))
    .map(({ words }) => words.map(({ text }) => text));
}

function selectorsIn(words: string[]): string[] {
  const [program = '', action] = words;
  const firstFilter = program === 'cargo' && action === 'test' ? 2 : TAKE_TARGETS.includes(program) ? 1 : Infinity;
  return words.flatMap((word, index) => {
    if (SELECTOR.test(word)) return word.includes('=') ? word.replace(/^[^=]*=/, '') : (words[index + 1] ?? []);
    const before = words[index - 1] ?? '';
    const isFilter = index >= firstFilter && !word.startsWith('-') && (before === '--' || !before.startsWith('-'));
    return isFilter || word.includes('::') || before === 'unittest' ? word : [];
  });
}

/** `a or b` and `^(A|B)$` name two tests. A pattern that says more than that names none, since it could match any. */
function namesIn(selector: string): string[] {
  const names = selector
    .replace(/^.*(?:::|#|\.(?=test))|^\^?\(?|\[.*\]$|\)?\$?$/g, '')
    .split(/\|| or /)
    .map((name) => name.trim());
  return names.every((name) => /^[\p{L}\d_ ,'/-]{3,}$/u.test(name) && !/^not | and /.test(name)) ? names : [];
}

/** The names of the tests, or of make's targets, that a check picks. None, unless each of its commands picks some. */
export function testsNamedBy(check: string): string[] {
  const picked = runnersIn(check).map((words) => selectorsIn(words).map(namesIn));
  return picked.every((some) => some.length && some.every((names) => names.length)) ? picked.flat(2) : [];
}

/** The check without its words of the form `file::name` for these tests. */
export function withoutTests(check: string, names: readonly string[]): string {
  return check.replace(/ +[\w./:-]+::(\w+)(?= |$)/g, (word, name: string) => (names.includes(name) ? '' : word));
}
