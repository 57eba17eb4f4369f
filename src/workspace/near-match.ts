// Models can't see trailing space, a tab, a curly quote or a no-break space, so they copy text without them.

const LOOKALIKES: [name: string, characters: RegExp, plain: string][] = [
  ['curly quotes', /[\u2018-\u201b]/g, "'"],
  ['curly quotes', /[\u201c-\u201f]/g, '"'],
  ['dashes', /[\u2010-\u2015\u2212]/g, '-'],
  ['unusual spaces', /[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, ' '],
];

/** With each lookalike as its plain character. The length stays the same. */
export function withPlainCharacters(text: string): string {
  return LOOKALIKES.reduce((plain, [, characters, instead]) => plain.replace(characters, instead), text);
}

/** The same for lines that look alike. */
export const keyOfLine = (line: string): string => withPlainCharacters(line).trim();

const indentOf = (line: string): string => line.slice(0, line.length - line.trimStart().length);
const trailOf = (line: string): string => line.slice(line.trimEnd().length);

/** How the file's `actual` lines differ from the `wanted` ones that they look like, in words. */
export function differenceOf(wanted: string[], actual: string[]): string {
  const differsIn = (part: (line: string) => unknown): boolean =>
    wanted.some((line, at) => part(line) !== part(actual[at] ?? ''));
  const names = [
    differsIn((line) => line.trim() && indentOf(line)) && 'indentation',
    differsIn(trailOf) && 'trailing space',
    ...LOOKALIKES.map(([name, characters]) => differsIn((line) => line.match(characters)?.join()) && name),
  ];
  return [...new Set(names.filter(Boolean))].join(' and ');
}

/** Undefined for an indent that it doesn't apply to. */
type Reindent = (indent: string) => string | undefined;

const UNITS: [from: string, to: string][] = [
  ['    ', '\t'],
  ['  ', '\t'],
  ['\t', '    '],
  ['\t', '  '],
  ['    ', '  '],
  ['  ', '    '],
];

/** The one rule that gives each wanted line its actual indent: a shift, or another unit. */
function reindentFor(wanted: string[], actual: string[]): Reindent | undefined {
  const pairs = wanted.flatMap((line, at) => (line.trim() ? [[indentOf(line), indentOf(actual[at] ?? '')]] : []));
  const [from = '', to = ''] = pairs[0] ?? [];
  const [added, removed] = [
    to.slice(0, Math.max(0, to.length - from.length)),
    from.slice(0, Math.max(0, from.length - to.length)),
  ];
  const rules: Reindent[] = [
    (indent) => (indent.startsWith(removed) ? added + indent.slice(removed.length) : undefined),
    ...UNITS.map(
      ([unit, other]): Reindent =>
        (indent) =>
          indent.replaceAll(unit, other),
    ),
  ];
  return rules.find((rule) => pairs.every(([indent = '', real]) => rule(indent) === real));
}

/** `line` is an edit of `wanted`. What it left alone at each end is taken from `actual`, lookalikes and all. */
function withKeptEnds(line: string, wanted: string, actual: string): { text: string; kept: number } {
  const most = Math.min(line.length, wanted.length);
  let [head, tail] = [0, 0];
  while (head < most && line[head] === wanted[head]) head++;
  while (head + tail < most && line.at(-1 - tail) === wanted.at(-1 - tail)) tail++;
  const text = actual.slice(0, head) + line.slice(head, line.length - tail) + actual.slice(actual.length - tail);
  return { text, kept: head + tail };
}

/**
 * `lines` were written to replace `wanted`. Gives them as they should replace `actual`: with its indentation, and its own
 * characters wherever nothing was changed. Undefined if there is no telling how to indent them.
 */
export function inStyleOfMatch(lines: string[], wanted: string[], actual: string[]): string[] | undefined {
  const reindent = reindentFor(wanted, actual);
  const odd = wanted
    .map((line, at) => [line.trim(), actual[at]?.trim() ?? ''] as const)
    .filter(([text, real]) => text !== real);
  let next = 0;
  const styled = lines.map((line, at) => {
    if (at === lines.length - 1 && line === wanted.at(-1)) return actual.at(-1);
    const same = wanted.indexOf(line, next);
    if (same >= 0 && (line.trim() || same === next)) return actual[(next = same + 1) - 1];
    if (!line.trim()) return line;
    const [closest] = odd.map(([text, real]) => withKeptEnds(line.trim(), text, real)).sort((a, b) => b.kept - a.kept);
    const indent = reindent?.(indentOf(line));
    // Trailing space that the model only imagined is not brought in.
    const trail =
      wanted.some((other) => trailOf(other) === trailOf(line)) && !actual.some(trailOf) ? '' : trailOf(line);
    return indent === undefined ? undefined : indent + (closest?.text ?? line.trim()) + trail;
  });
  return styled.every((line) => line !== undefined) ? styled : undefined;
}

export interface NearMatch {
  offset: number;
  /** The file's text there, a line for each of the wanted text's. */
  actual: string[];
}

/** The part of `line` that stands for `wanted[at]`, whose first line may begin, and last line end, in mid-line. */
function partOf(line: string, wanted: string[], keys: string[], at: number): string | undefined {
  const [key, wantedKey = ''] = [keyOfLine(line), keys[at]];
  if (at > 0 && at === wanted.length - 1) {
    if (!wantedKey) return wanted[at] && indentOf(line);
    return key.startsWith(wantedKey) ? line.slice(0, indentOf(line).length + wantedKey.length) : undefined;
  }
  if (at === 0 && !wantedKey) return trailOf(line);
  if (key === wantedKey) return line;
  const isEndOfLine = at === 0 && wanted.length > 1 && !indentOf(wanted[0] ?? '') && key.endsWith(wantedKey);
  return isEndOfLine ? line.slice(line.trimEnd().length - wantedKey.length) : undefined;
}

function matchesByLine(text: string, wanted: string[]): NearMatch[] {
  const [lines, keys] = [text.replace(/^\ufeff/, '').split('\n'), wanted.map(keyOfLine)];
  const matches: NearMatch[] = [];
  for (
    let first = 0, end = text.startsWith('\ufeff') ? 0 : -1;
    first + wanted.length <= lines.length && matches.length < 2;
    first++
  ) {
    end += (lines[first]?.length ?? 0) + 1;
    const actual: string[] = [];
    for (let part; actual.length < wanted.length; actual.push(part)) {
      part = partOf(lines[first + actual.length] ?? '', wanted, keys, actual.length);
      if (part === undefined) break;
    }
    if (actual.length < wanted.length) continue;
    // Text that was copied from its first word on has the right indent everywhere else.
    const isFromFirstWord = !indentOf(wanted[0] ?? '') && keys[0] && !reindentFor(wanted, actual);
    if (isFromFirstWord) actual[0] = actual[0]?.trimStart() ?? '';
    matches.push({ offset: end - (actual[0]?.length ?? 0), actual });
  }
  return matches;
}

/** The one place where `text` looks like `find`. Undefined if there is none, or more than one. */
export function findNear(text: string, find: string): NearMatch | undefined {
  if (!find.trim()) return undefined;
  const [plain, wanted] = [withPlainCharacters(text), withPlainCharacters(find)];
  const offset = plain.indexOf(wanted);
  if (offset >= 0)
    return plain.includes(wanted, offset + 1)
      ? undefined
      : { offset, actual: text.slice(offset, offset + find.length).split('\n') };
  const matches = matchesByLine(text, find.split('\n'));
  return matches.length === 1 ? matches[0] : undefined;
}
