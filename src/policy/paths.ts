import { posix } from 'node:path';
import { oneLine } from '../text/sanitise.ts';
import type { Moves, Part } from './reading.ts';
import { resemblesAny } from './rule.ts';
import { literal, operandsOf, programOf, type Word } from './word.ts';

/** Where a command would run. */
export interface Surroundings {
  project: string;
  home: string;
  /** Where a path really leads: relative, if that is in the project. */
  follow(path: string): { path: string; isOutside: boolean };
  exists(path: string): boolean;
  isSecret(path: string): boolean;
  runsLater(path: string): boolean;
}

const CHANGE_EVERY_OPERAND = 'rm, rmdir, mv, touch, mkdir, tee, truncate, shred, unlink';
/** The first operand is a mode, an owner or a script. */
const CHANGE_LATER_OPERANDS = 'chmod, chown, chgrp, sed -i, sed --in-place, perl -i';
const CHANGE_LAST_OPERAND = 'cp, ln, install, rsync';
/** Options whose value is where the program writes. */
const DESTINATIONS = new Map([
  ...['cp', 'mv', 'install'].map((name): [string, RegExp] => [name, /^(?:-t|--target-directory)$/]),
  ['curl', /^(?:-[a-zA-Z]*o|--output)$/],
  ['wget', /^(?:-[a-z]*[OP]|--output-document|--directory-prefix)$/],
  ['unzip', /^-d$/],
  ['tar', /^(?:-C|--directory)$/],
  ['sort', /^(?:-o|--output)$/],
  ['dd', /^of$/],
]);
const HARMLESS_DEVICE = /^\/dev\/(?:null|zero|stdout|stderr|fd\/\d+|tcp\/.*|udp\/.*)$/;

function destinationsOf(words: Word[]): Word[] {
  const option = DESTINATIONS.get(programOf(words));
  return words.flatMap(({ start, text }, index) => {
    const [name = '', ...value] = start.split('=');
    if (!option?.test(name)) return [];
    return text.includes('=') ? [literal(value.join('='))] : words.slice(index + 1, index + 2);
  });
}

/** The paths that a well-known program is told to change. */
export function pathsChangedBy({ words }: Part): Word[] {
  const is = (patterns: string): boolean => resemblesAny(words, patterns) === 'yes';
  const operands = operandsOf(words.slice(1));
  // Unless it extracts, tar only reads in its folder.
  if (programOf(words) === 'tar' && !is('tar -x, tar --extract') && !operands[0]?.text.startsWith('x')) return [];
  const destinations = destinationsOf(words);
  if (is(CHANGE_EVERY_OPERAND)) return [...operands, ...destinations];
  if (is(CHANGE_LATER_OPERANDS)) return operands.slice(1);
  if (is('find -delete')) return operands.slice(0, 1);
  if (is('git clone')) return operands.slice(2).slice(-1);
  return is(CHANGE_LAST_OPERAND) && !destinations.length && operands.length > 1 ? operands.slice(-1) : destinations;
}

/** As much of the path as is known. Undefined if not even its beginning is. */
function locate({ kind, text, start }: Word, moves: Moves, around: Surroundings): string | undefined {
  const path = (kind === 'unknown' ? start : text).replace(/^~(?=\/|$)/, () => around.home);
  if (path.startsWith('/')) return posix.normalize(path);
  if (!path || path === '-') return undefined;
  const folder = moves ? locate(moves.to, moves.after, around) : around.project;
  return folder && posix.join(folder, path);
}

export function riskOfWriting(file: Word, moves: Moves, around: Surroundings): string | undefined {
  const path = locate(file, moves, around);
  if (!path || HARMLESS_DEVICE.test(path)) return undefined;
  if (/^\/dev\/(?!shm\/)/.test(path)) return `writes to the device ${oneLine(path, 80)}`;
  const { path: real, isOutside } = around.follow(path);
  if (isOutside) return `writes outside the project: ${oneLine(real, 80)}`;
  return around.runsLater(real) ? `changes ${oneLine(real, 80)}, which decides what runs later` : undefined;
}

/** A plain word must name a file that is there: `process.env` is more often something to search for. */
export function riskOfNaming(file: Word, moves: Moves, around: Surroundings): string | undefined {
  if (!around.isSecret(file.start)) return undefined;
  const path = file.kind === 'literal' ? locate(file, moves, around) : undefined;
  return path && !around.exists(path) ? undefined : `names ${oneLine(file.text, 80)}, which may hold secrets`;
}
