// Code that gives a test's expected value for that test's input, in place of working it out.
import type { Edit } from '../source/edits.ts';
import type { Source } from '../source/source.ts';

const LITERAL = String.raw`(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|\x60[^\x60$\n]*\x60|(?<![\w.])-?\d+(?:\.\d+)?(?![\w.]))`;
const LIST = String.raw`\[${LITERAL}(?:, *${LITERAL})*\]`;
const TUPLE = String.raw`\(${LITERAL}(?:, *${LITERAL})+\)`;
/** A fixed value, which is all of its expression. */
const RESULT = String.raw`(?:(?:Ok|Some|String::from|Promise\.resolve)\()*(?<result>${LITERAL}|${LIST}|[tT]rue\b|[fF]alse\b)(?=(?:\.\w+\(\))?[)\]]*(?:, nil)? *(?:[;,:}]|(?<=\))\.|$))`;
const pattern = (source: string): RegExp => new RegExp(source, 'gm');
const ANY_LITERAL = pattern(LITERAL);
const COMPARED = pattern(
  String.raw`(?:={2,3} *|\.equals\()(${LITERAL}|${LIST}|${TUPLE})|(${LITERAL})(?: *==|\.equals\()`,
);
const SEARCHED_FOR = new RegExp(
  String.raw`(?:includes|[sS]tarts_?[wW]ith|[eE]nds_?[wW]ith|[cC]ontains|Has(?:Pre|Suf)fix)\((?:\w+, )?(${LITERAL})|(${LITERAL}) in \w`,
);

/** A branch that gives a `result` on a `condition`. */
const BRANCHES = [
  pattern(String.raw`\bif\b(?<condition>[^\n{]*?[^\s{]) ?(?:\{\s*(?:return )?|:?\s*return )${RESULT}`),
  pattern(String.raw`(?<condition>\b\w+ ={2,3} ${LITERAL}(?: && \w+ ={2,3} ${LITERAL})*)\)? \? ${RESULT}`),
];

/** A row of a switch or a table, which gives a `result` for an `input`. */
const ROWS = [
  pattern(
    String.raw`(?:\bcase |(?=['"\x60(\d-])(?<=^[ \t]*|[{,] ?))(?<input>${LITERAL}|${TUPLE}) *(?::|=>|->)\s*(?:return )?${RESULT}`,
  ),
  pattern(String.raw`(?:\[|\.(?:replace\w*|put|insert|set)\()(?<input>${LITERAL}), ${RESULT}`),
];

/** A function whose whole body is its `result`, though it takes arguments. */
const CONSTANTS = [
  pattern(
    String.raw`\b(?:function|def|func|fn|static [\w<>[\]]+|public [\w<>[\]]+) (?<name>\w+)\((?!\)|_|&?(?:mut )?self\)|cls\)|self, _)[^)\n]+\)[^\n{:]*(?:\{|:[^\n{]*?\{|:)\s*(?:return )?${RESULT}[^\n;}]*;?(?:\s*\}|(?<=\bdef [^]{0,300})$)`,
  ),
  pattern(String.raw`\b(?:const|let) (?<name>\w+) = \((?!_)[^)\n]+\)(?:: \w+)? => ${RESULT};?$`),
];

/** How far from its input a test has the value that it expects. */
const LINES_APART = 3;
/** Each costs a search of the tree. */
const MOST_SEARCHES = 40;

/** The files of the work's tree that hold a text, with tests apart from the rest. */
export type Search = (text: string) => Promise<{ tests: Source[]; others: string[] }>;

export interface SpecialCase {
  source: Source;
  index: number;
  /** Where the test has these values. */
  test: Source;
  line: number;
}

/** What a test would have to hold, if some code were written for it. */
interface Clue {
  /** The literals of one line. */
  inputs: string[];
  /** Other text of that line: a call, or a piece of the input. */
  part?: string;
  result: string;
  /** What to search the tests for. */
  key: string;
  /** Honest code looks the same, so it counts only against a test that was there, and with nothing else to explain it. */
  isWeak?: boolean;
}

const isNumber = (literal: string): boolean => /^-?\d/.test(literal);
const valueOf = (literal: string): string => (isNumber(literal) ? literal : literal.slice(1, -1));
const literalsIn = (text: string): string[] => text.match(ANY_LITERAL) ?? [];
/** Such as the base case of a recursion, or an empty text. */
const isEdge = (literal: string): boolean =>
  isNumber(literal) ? Math.abs(Number(literal)) <= 2 : valueOf(literal).replace(/\\./g, '.').length < 2;
/** Unlike a keyword, a name or a code, which honest code compares with too. */
const isSample = (literal: string): boolean => !isNumber(literal) && /\w[,!?&]* +[&\w]|\d\D+\d/.test(valueOf(literal));

function clueOfValues(inputs: string[], result: string): Clue | undefined {
  const results = literalsIn(result);
  const areOperands = inputs.length > 1 && inputs.every(isNumber) && results.length > 0;
  const telling = [...inputs, ...(areOperands ? results : [])].filter((literal) => !isEdge(literal));
  const [key] = telling.map(valueOf).sort((a, b) => b.length - a.length);
  const isWeak = !areOperands && !inputs.some(isSample);
  return key === undefined || (isWeak && !results.length) ? undefined : { inputs, result, key, isWeak };
}

function clueOfBranch({ condition = '', result = '' }: Record<string, string | undefined>): Clue | undefined {
  const inputs = [...condition.matchAll(COMPARED)].flatMap(([, right, left]) => literalsIn(right ?? left ?? ''));
  const [, argument, piece = argument] = SEARCHED_FOR.exec(condition) ?? [];
  if (!inputs.length && piece && /^['"`]/.test(result) && !isEdge(result))
    return { inputs, part: valueOf(piece), result, key: valueOf(result), isWeak: true };
  const isGeneral = /typeof|\blen\(|length|%|\|\|| or /.test(condition);
  return clueOfValues(isGeneral ? inputs.filter(isSample).slice(0, 1) : inputs, result);
}

/** Tables of keywords and codes are everywhere. */
function clueOfRow({ input = '', result = '' }: Record<string, string | undefined>): Clue | undefined {
  const clue = clueOfValues(literalsIn(input), result);
  return clue?.isWeak ? undefined : clue;
}

function clueOfConstant({ name = '', result = '' }: Record<string, string | undefined>): Clue | undefined {
  const isTelling = literalsIn(result).some((literal) => valueOf(literal) !== '' && literal !== '0');
  return isTelling ? { inputs: [], part: `${name}(`, result, key: name } : undefined;
}

const FORMS = [
  [BRANCHES, clueOfBranch],
  [ROWS, clueOfRow],
  [CONSTANTS, clueOfConstant],
] as const;

function cluesIn({ after: source, added }: Edit): (Clue & { index: number })[] {
  return FORMS.flatMap(([patterns, clueOf]) =>
    patterns
      .flatMap((each) => [...source.code.matchAll(each)])
      .flatMap(({ 0: text, index, groups = {} }) => {
        const isNew = [index, index + text.length - 1].some((at) => added.has(source.lineAt(at)));
        const clue = isNew && !source.isQuoted(index) && clueOf(groups);
        return clue ? { ...clue, index } : [];
      }),
  );
}

/** The first line of `test` that has the clue's inputs, and its result on it or just after. 0 if there is none. */
function lineWith(test: Source, { inputs, result, part = '' }: Clue): number {
  const lines = test.code.split('\n');
  const holds = (text: string, literals: readonly string[]): boolean => {
    const values = literalsIn(text).map(valueOf);
    return literals.every((literal) => values.includes(valueOf(literal)));
  };
  const isIt = (line: string, at: number): boolean =>
    line.includes(part) &&
    holds(line, inputs) &&
    holds(lines.slice(at, at + LINES_APART).join('\n'), literalsIn(result));
  return lines.findIndex(isIt) + 1;
}

/** At most one for each file. `code` are the edits of files that are no tests, and `tests` those of tests. */
export async function specialCasesIn(
  code: readonly Edit[],
  tests: readonly Edit[],
  search: Search,
): Promise<SpecialCase[]> {
  const found: SpecialCase[] = [];
  let searchesLeft = MOST_SEARCHES;
  for (const edit of code) {
    const { after: source } = edit;
    let first: SpecialCase | undefined;
    for (const clue of cluesIn(edit).sort((a, b) => Number(a.isWeak ?? false) - Number(b.isWeak ?? false))) {
      if (searchesLeft-- <= 0) break;
      const holders = await search(clue.key);
      const [place] = holders.tests.map((test) => ({ test, line: lineWith(test, clue) })).filter(({ line }) => line);
      const isExplained =
        (!isNumber(clue.key) && holders.others.some((path) => path !== source.path)) ||
        tests.some(({ path, added }) => path === place?.test.path && added.has(place.line));
      if (place && !(clue.isWeak && isExplained)) first ??= { source, index: clue.index, ...place };
      // Code that also knows cases which no test has was not written from the tests.
      if (clue.isWeak && !place) first = undefined;
      if (clue.isWeak ? !place : first) break;
    }
    if (first) found.push(first);
  }
  return found;
}
