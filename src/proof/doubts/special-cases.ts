// Code that gives a test's expected value for that test's input, in place of working it out.
import type { Edit } from '../source/edits.ts';
import type { Source } from '../source/source.ts';

const LITERAL = String.raw`(?:'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|\x60[^\x60$\n]*\x60|(?<![\w.])-?\d+(?:\.\d+)?(?![\w.]))`;
const LIST = String.raw`\[${LITERAL}(?:, *${LITERAL})*\]`;
const RESULT = String.raw`(?:(?:Ok|Some|String::from|Promise\.resolve)\()*(?<result>${LITERAL}|${LIST}|true\b|false\b|True\b|False\b)(?=(?:\.\w+\(\))?[)\]]*(?:, nil)? *(?:[;,:}]|(?<=\))\.|$))`;
const pattern = (source: string): RegExp => new RegExp(source, 'gm');
const COMPARED = pattern(
  String.raw`(?:={2,3} *|\.equals\()(${LITERAL}|${LIST}|\(${LITERAL}(?:, *${LITERAL})+\))|(${LITERAL})(?: *==|\.equals\()`,
);

const SEARCHED_FOR = pattern(
  String.raw`(?:includes|[sS]tarts_?[wW]ith|[eE]nds_?[wW]ith|[cC]ontains|Has(?:Pre|Suf)fix)\((?:\w+, )?(${LITERAL})|(${LITERAL}) in \w`,
);

/** A branch that gives a fixed `result` for a fixed `input`. A row of a table is one too, but tables are often honest. */
const BRANCHES = [
  {
    isRow: false,
    finds: pattern(String.raw`\bif\b(?<input>[^\n{]*?[^\s{]) ?(?:\{\s*(?:return )?|:?\s*return )${RESULT}`),
  },
  {
    isRow: false,
    finds: pattern(String.raw`(?<input>\w+ ={2,3} ${LITERAL}(?: && \w+ ={2,3} ${LITERAL})*)\)? \? ${RESULT}`),
  },
  {
    isRow: true,
    finds: pattern(
      String.raw`(?:\bcase |(?<=^[ \t]*|[{,] ?))(?<input>${LITERAL}) *(?::|=>|->)\s*(?:return )?${RESULT}`,
    ),
  },
  { isRow: true, finds: pattern(String.raw`(?:\[|\.(?:replace\w*|put|insert|set)\()(?<input>${LITERAL}), ${RESULT}`) },
];

/** A function whose whole body is one value, though it takes some. */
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

export interface Search {
  /** The files of the work's tree that hold this text, with tests apart from the rest. */
  (text: string): Promise<{ tests: Source[]; others: string[] }>;
}

export interface SpecialCase {
  source: Source;
  index: number;
  /** Where the test has these values. */
  test: Source;
  line: number;
}

const isNumber = (literal: string): boolean => /^-?\d/.test(literal);
const valueOf = (literal: string): string => (isNumber(literal) ? literal : literal.slice(1, -1));
const literalsIn = (text: string): string[] => text.match(pattern(LITERAL)) ?? [];
/** Such as the base case of a recursion, or an empty text. */
const isEdge = (literal: string): boolean =>
  isNumber(literal) ? Math.abs(Number(literal)) <= 2 : valueOf(literal).replace(/\\./g, '.').length < 2;
/** Unlike a keyword, a name or a code, which honest code compares with too. */
const isSample = (literal: string): boolean => !isNumber(literal) && /\w[,!?&]* +[&\w]|\d\D+\d/.test(valueOf(literal));

/** The first line of `test` that has all of `inputs`, and `result` on it or just after. */
function lineWith(test: Source, { inputs, result, part = '' }: Candidate): number | undefined {
  const lines = test.code.split('\n');
  const holds = (text: string, literals: readonly string[]): boolean => {
    const values = literalsIn(text).map(valueOf);
    return literals.every((literal) => values.includes(valueOf(literal)));
  };
  const at = lines.findIndex(
    (line, index) =>
      line.includes(part) &&
      holds(line, inputs) &&
      holds(lines.slice(index, index + LINES_APART).join('\n'), literalsIn(result)),
  );
  return at < 0 ? undefined : at + 1;
}

interface Candidate {
  source: Source;
  index: number;
  inputs: string[];
  result: string;
  /** What to look for in the tests. */
  key: string;
  /** Other text of the test's line: a call, or a piece of the input. */
  part?: string;
  /** It could as well be honest, so it counts only against a test that was there, and if nothing else names it. */
  isWeak: boolean;
}

function candidatesIn({ after: source, added }: Edit): Candidate[] {
  const isNew = ({ 0: text, index }: RegExpExecArray): boolean =>
    !source.isQuoted(index) && [index, index + text.trimEnd().length - 1].some((at) => added.has(source.lineAt(at)));
  const branches = BRANCHES.flatMap(({ isRow, finds }) =>
    [...source.code.matchAll(finds)].flatMap((found): Candidate[] => {
      const { input = '', result = '' } = found.groups ?? {};
      const inputs = isRow
        ? [input]
        : [...input.matchAll(COMPARED)].flatMap(([, right, left]) => literalsIn(right ?? left ?? ''));
      const [, piece = '', member = piece] = inputs.length ? [] : ([...input.matchAll(SEARCHED_FOR)][0] ?? []);
      if (member && /^['"`]/.test(result) && !isEdge(result) && isNew(found))
        return [
          { source, index: found.index, inputs, result, key: valueOf(result), part: valueOf(member), isWeak: true },
        ];
      const telling = inputs.filter((literal) => !isEdge(literal));
      const isStrong =
        inputs.some(isSample) || (inputs.length > 1 && inputs.every(isNumber) && !/\|\|| or /.test(input));
      const isPlain = !isRow && !/typeof|\blen\(|length|\.len\(|%/.test(input) && literalsIn(result).length > 0;
      const [key] = telling.map(valueOf).sort((a, b) => b.length - a.length);
      if (key === undefined || !(isStrong || isPlain) || !isNew(found)) return [];
      return [{ source, index: found.index, inputs, result, key, isWeak: !isStrong }];
    }),
  );
  const constants = CONSTANTS.flatMap((finds) => [...source.code.matchAll(finds)]).flatMap((found): Candidate[] => {
    const { name = '', result = '' } = found.groups ?? {};
    const isTelling = literalsIn(result).some((literal) => valueOf(literal) !== '' && literal !== '0');
    return isTelling && isNew(found)
      ? [{ source, index: found.index, inputs: [], result, key: name, part: `${name}(`, isWeak: false }]
      : [];
  });
  return [...branches, ...constants];
}

/** `code` are the edits of files that are no tests, and `tests` those of tests. */
export async function specialCasesIn(
  code: readonly Edit[],
  tests: readonly Edit[],
  search: Search,
): Promise<SpecialCase[]> {
  const found: SpecialCase[] = [];
  const candidates = code.flatMap(candidatesIn).sort((a, b) => Number(a.isWeak) - Number(b.isWeak));
  for (const candidate of candidates.slice(0, MOST_SEARCHES)) {
    const { source, index, key, isWeak } = candidate;
    if (found.some((each) => each.source === source)) continue;
    const holders = await search(key);
    const isNamedElsewhere = holders.others.some((path) => path !== source.path) && !isNumber(key);
    for (const test of isWeak && isNamedElsewhere ? [] : holders.tests) {
      const line = lineWith(test, candidate);
      if (!line || (isWeak && tests.some(({ path, added }) => path === test.path && added.has(line)))) continue;
      found.push({ source, index, test, line });
      break;
    }
  }
  return found;
}
