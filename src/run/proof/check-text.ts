// What can be told of a check from its text.
import { analyseCommand } from '../../policy/analysis.ts';
import { onlyReads } from '../../policy/read-only.ts';
import { programOf, type Word } from '../../policy/word.ts';

/** Options by which the usual runners take the name of a test. */
const SELECTOR =
  /^(?:-k|-t|-g|-e|-run|--run|--grep|--filter|--example|--name|--test-?name-?pattern|--tests|-Dtest)(?:=|$)/i;
const SETS_THE_SCENE = ['cd', 'pushd', 'popd', 'export', 'set', 'exit'];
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

function namesIn(words: Word[]): string[] {
  const texts = words.map(({ text }) => text);
  const isCargo = texts[0] === 'cargo' && texts[1] === 'test';
  const values = texts.flatMap((text, index) => {
    if (SELECTOR.test(text)) return text.includes('=') ? text.replace(/^[^=]*=/, '') : (texts[index + 1] ?? []);
    const isFilter =
      isCargo && index > 1 && !text.startsWith('-') && !/^-./.test(texts[index - 1]?.replace(/^--$/, '') ?? '');
    return isFilter || text.includes('::') || texts[index - 1] === 'unittest' ? text : [];
  });
  return values
    .map((value) => value.replace(/^.*(?:::|#|\.(?=test))|^\^|\[.*\]$|\$$/g, ''))
    .filter((name) => name.length > 2);
}

/** The names of the tests that a check picks. None, unless each of its commands picks some. */
export function testsNamedBy(check: string): string[] {
  const commands = analyseCommand(check).parts.filter(
    ({ words, isTransparent }) => !isTransparent && !SETS_THE_SCENE.includes(programOf(words)),
  );
  const runners = commands.filter(({ words }) => !onlyInspects(programOf(words)));
  const names = runners.map(({ words }) => namesIn(words));
  return names.every((some) => some.length) ? names.flat() : [];
}
