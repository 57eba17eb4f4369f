// The patch format that OpenAI's models are trained on: files between "*** Begin Patch" and "*** End Patch".
import { oneLine } from '../text/sanitise.ts';
import { lineEnding } from './edit.ts';
import { differenceOf, inStyleOfMatch, keyOfLine } from './near-match.ts';

export interface Hunk {
  /** From its `@@` lines: lines that come before it in the file, in order. */
  anchors: string[];
  /** Each begins with a space, `-` or `+`. */
  lines: string[];
  isAtEnd?: boolean;
}

export type FilePatch = { path: string } & (
  | { kind: 'add'; content: string }
  | { kind: 'delete' }
  | { kind: 'update'; moveTo?: string; hunks: Hunk[] }
);

const FILE_HEADER = /^\*\*\* (Add|Delete|Update) File: *(\S.*?) *$/;
const MOVE = /^\*\*\* Move to: *(\S.*?) *$/;
/** Models that know `diff` write its line numbers. */
const HUNK_HEADER = /^@@(?: -\d+(?:,\d+)? \+\d+(?:,\d+)? @@.*| ?(.*?)(?: @@)?)$/;

function malformed(why: string, line?: string): Error {
  return new Error(`The patch ${why}, so nothing changed${line === undefined ? '.' : `: ${oneLine(line, 100)}`}`);
}

function hunksOf(body: string[]): Hunk[] {
  const hunks: Hunk[] = [{ anchors: [], lines: [] }];
  for (const line of body) {
    const header = HUNK_HEADER.exec(line);
    if (header && hunks.at(-1)?.lines.length) hunks.push({ anchors: [], lines: [] });
    const hunk = hunks.at(-1) as Hunk;
    if (header) hunk.anchors.push(...(header[1]?.trim() ? [header[1]] : []));
    else if (line.trim() === '*** End of File') hunk.isAtEnd = true;
    else if (/^[ +-]|^$/.test(line)) hunk.lines.push(line || ' ');
    else if (!line.startsWith('\\ No newline')) throw malformed('has a line that begins with no space, + or -', line);
  }
  return hunks.filter(({ lines }) => lines.length);
}

function filePatchOf([header = '', ...body]: string[]): FilePatch {
  const [, verb, path = ''] = FILE_HEADER.exec(header) ?? [];
  while (body.at(-1) === '') body.pop();
  if (verb === 'Delete') return { kind: 'delete', path };
  if (verb === 'Add') {
    const stray = body.find((line) => line && !line.startsWith('+'));
    if (stray) throw malformed('adds a file with a line that begins with no +', stray);
    return { kind: 'add', path, content: body.map((line) => `${line.slice(1)}\n`).join('') };
  }
  const [, moveTo] = MOVE.exec(body[0] ?? '') ?? [];
  const hunks = hunksOf(body.slice(moveTo ? 1 : 0));
  if (!hunks.length && !moveTo) throw malformed(`has no lines for ${path}`);
  return { kind: 'update', path, moveTo, hunks };
}

/** What stands around the patch, such as a fence or a heredoc, is ignored. */
export function parsePatch(input: string): FilePatch[] {
  const lines = input.split(/\r?\n/);
  const starts = lines.flatMap((line, at) => (FILE_HEADER.test(line) ? [at] : []));
  const ends = lines.flatMap((line, at) => (line.startsWith('*** End Patch') ? [at] : []));
  if (!starts.length)
    throw malformed('has no "*** Update File: path", "*** Add File: path" or "*** Delete File: path"');
  // Half of a patch may apply, and do something else than the whole.
  if ((ends.at(-1) ?? 0) < (starts.at(-1) ?? 0) || !ends.length) throw malformed('lacks its "*** End Patch"');
  const bounds = [...starts, ...ends].sort((a, b) => a - b);
  return starts.map((start) => filePatchOf(lines.slice(start, bounds[bounds.indexOf(start) + 1])));
}

const sideOf = ({ lines }: Hunk, without: '+' | '-'): string[] =>
  lines.filter((line) => !line.startsWith(without)).map((line) => line.slice(1));

/** Each line from `from` on at which `wanted` begins: exactly, or if nowhere, as lines that look the same. */
function placesOf(lines: string[], wanted: string[], from: number): number[] {
  const search = (all: string[], sought: string[]): number[] =>
    all.flatMap((_, at) => (at >= from && sought.every((line, index) => all[at + index] === line) ? [at] : []));
  const exact = search(lines, wanted);
  return exact.length ? exact : search(lines.map(keyOfLine), wanted.map(keyOfLine));
}

/** Where a hunk may go, first choice first. More than one only if nothing in the hunk tells them apart. */
function placeHunk(lines: string[], hunk: Hunk, after: number, name: string): number[] {
  let from = after;
  let lastAnchor: number | undefined;
  for (const anchor of hunk.anchors) {
    const within = (): number =>
      lines.findIndex((line, at) => at >= from && keyOfLine(line).includes(keyOfLine(anchor)));
    const at = placesOf(lines, [anchor], from)[0] ?? within();
    // One that the previous hunk has passed, such as the class that both are in, tells nothing.
    if (at >= 0) from = lastAnchor = at;
  }
  const wanted = sideOf(hunk, '+');
  if (!wanted.length) {
    if (hunk.anchors.length && lastAnchor === undefined) throw new Error(`The @@ line of ${name} is not in the file`);
    return [lastAnchor === undefined || hunk.isAtEnd ? lines.length : lastAnchor + 1];
  }
  const places = placesOf(lines, wanted, from);
  if (!places.length) {
    const absent = wanted.find((line) => !placesOf(lines, [line], 0).length);
    const why =
      absent === undefined ? 'its lines are not together and in order' : `no line is ${JSON.stringify(absent)}`;
    throw new Error(`In ${name}, ${why}. Read the file again`);
  }
  return hunk.isAtEnd ? places.slice(-1) : lastAnchor === undefined ? places : places.slice(0, 1);
}

/** Every byte outside the changed lines stays as it was. `note` hears how a hunk differed from the file. */
export function applyHunks(file: string, old: string, hunks: Hunk[], note: (difference: string) => void): string {
  const bom = old.startsWith('\ufeff') ? '\ufeff' : '';
  const ending = lineEnding(old) ?? '\n';
  const lacksLastEnding = old !== bom && !old.endsWith('\n');
  const raw: string[] = (old.slice(bom.length) + (lacksLastEnding ? ending : '')).match(/[^\n]*\n/g) ?? [];
  const lines = raw.map((line) => line.replace(/\r?\n$/, ''));
  const nameOf = (index: number): string => `hunk ${index + 1} of ${file}`;

  let after = 0;
  const placed = hunks.map((hunk, index) => {
    const [at = 0, rival] = placeHunk(lines, hunk, after, nameOf(index));
    after = at + sideOf(hunk, '+').length;
    return { hunk, at, rival };
  });

  let [text, done] = [bom, 0];
  for (const [index, { hunk, at, rival }] of placed.entries()) {
    // Hunks come in order, so a second match after the next hunk is no rival.
    if (rival !== undefined && rival < (placed[index + 1]?.at ?? Infinity))
      throw new Error(
        `The lines of ${nameOf(index)} are at line ${at + 1} and at ${rival + 1}. Add the lines around them`,
      );
    const wanted = sideOf(hunk, '+');
    const actual = lines.slice(at, at + wanted.length);
    const difference = differenceOf(wanted, actual);
    const styled = difference ? inStyleOfMatch(sideOf(hunk, '-'), wanted, actual) : sideOf(hunk, '-');
    if (!styled)
      throw new Error(`The file has ${nameOf(index)} at line ${at + 1}, with other ${difference}. Read it again`);
    if (difference) note(`${nameOf(index)} differed from the file in ${difference}`);
    text += raw.slice(done, at).join('');
    done = at;
    for (const [sign] of hunk.lines) {
      const line = sign === '-' ? '' : styled.shift();
      if (sign !== '-') text += sign === '+' ? line + ending : raw[done];
      if (sign !== '+') done++;
    }
  }
  text += raw.slice(done).join('');
  return lacksLastEnding ? text.replace(/\r?\n$/, '') : text;
}
