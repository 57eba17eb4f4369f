import { posix } from 'node:path';
import { oneLine } from '../text/sanitise.ts';
import type { SimpleCommand, CdHistory } from './analysis.ts';
import { matchesAny } from './rule.ts';
import { operandsOf, programOf, literal, type Word } from './word.ts';
import { SHELLS, unwrap } from './wrappers.ts';

const FORCE_PUSH = 'force-pushes, which can overwrite commits on the remote';
const REMOTE_DELETE = 'deletes branches or tags on the remote';
const DISCARD = 'discards uncommitted changes';
const PUBLISHES = 'npm publish, pnpm publish, yarn publish, cargo publish, twine upload, gem push';
const DELETES_RESOURCES = `terraform destroy, kubectl delete, gh repo delete, dropdb, docker system prune,
  docker volume prune, docker volume rm, aws s3 rm --recursive`;
/** The commands whose harm is on another machine or in a server. */
export const REMOTE_LOSSES = `${PUBLISHES}, ${DELETES_RESOURCES}`;

/** Each warning, and the commands that get it. */
const RISKS: [reason: string, patterns: string][] = [
  ['deletes files recursively', 'rm -r, rm -R, rm --recursive, find -delete, rimraf'],
  [
    'deletes files recursively at its destination',
    `rsync --delete, rsync --del, rsync --delete-before, rsync --delete-during, rsync --delete-delay,
      rsync --delete-after, rsync --delete-excluded`,
  ],
  ["runs with another user's rights, as sudo does", 'sudo, doas, su, pkexec'],
  [FORCE_PUSH, 'git push -f, git push --force, git push --force-with-lease, git push --mirror'],
  [REMOTE_DELETE, 'git push -d, git push --delete, git push --prune'],
  [`is a hard reset, which ${DISCARD}`, 'git reset --hard'],
  [
    DISCARD,
    `git checkout -f, git checkout --force, git switch -f, git switch --force, git switch --discard-changes, git rm -f,
      git rm --force, git worktree remove -f, git worktree remove --force, git submodule deinit -f,
      git submodule deinit --force`,
  ],
  ['deletes files that git does not track', 'git clean -f, git clean --force'],
  [
    'deletes work that git keeps nowhere else',
    `git branch -D, git branch -d -f, git branch -d --force, git branch --delete -f, git branch --delete --force,
      git stash drop, git stash clear, git reflog expire, git reflog delete, git update-ref -d, git prune`,
  ],
  [
    'can overwrite a branch or a tag',
    `git branch -f, git branch --force, git branch -M, git branch -C, git checkout -B, git switch -C,
      git switch --force-create, git tag -f, git tag --force`,
  ],
  ['deletes a tag or a remote', 'git tag -d, git tag --delete, git remote remove, git remote rm'],
  ["rewrites the repository's history", 'git filter-branch, git filter-repo'],
  ['changes permissions or owners recursively', 'chmod -R, chmod --recursive, chown -R, chown --recursive, chgrp -R'],
  ['destroys data beyond recovery', 'shred, wipefs, mkfs, mkswap, fdisk, sfdisk, parted, diskutil eraseDisk'],
  ['ends processes by name, whoever started them', 'pkill, killall'],
  ['shuts down or restarts the machine', 'shutdown, reboot, halt, poweroff, systemctl reboot, systemctl poweroff'],
  ['removes all scheduled jobs', 'crontab -r'],
  ['publishes a package', PUBLISHES],
  ['deletes remote or stored resources', DELETES_RESOURCES],
];

const INTERPRETER = /^(?:python[\d.]*|node|deno|bun|perl|ruby|php|lua|awk|eval|source|\.)$/;

export function isInterpreter(program: string): boolean {
  return SHELLS.includes(program) || INTERPRETER.test(program);
}

function runsDownload({ words, takesDownload }: SimpleCommand): boolean {
  if (!takesDownload || !isInterpreter(programOf(words))) return false;
  if (unwrap(words).runsInput) return true;
  const [, script] = operandsOf(words);
  return script?.kind !== 'literal' || words.some(({ text }) => /^(?:-s?|\/dev\/stdin)$/.test(text));
}

/** Git's risks that are written as operands. */
function gitRisks(words: Word[]): (string | false)[] {
  const is = (patterns: string): boolean => matchesAny(words, patterns) === 'yes';
  const onlyUnstages = is('git restore --staged, git restore -S') && !is('git restore --worktree, git restore -W');
  const has = (operand: RegExp): boolean => words.some(({ text }) => operand.test(text));
  return [
    is('git push') && has(/^\+/) && FORCE_PUSH,
    is('git push') && has(/^:./) && REMOTE_DELETE,
    is('git checkout') && has(/^(?:--|\.)$/) && DISCARD,
    is('git restore') && !onlyUnstages && DISCARD,
  ];
}

export function risksOf(part: SimpleCommand): string[] {
  const { words } = part;
  const found = [
    ...RISKS.map(([reason, patterns]) => matchesAny(words, patterns) === 'yes' && reason),
    ...gitRisks(words),
    programOf(words).startsWith('mkfs.') && 'formats a disk',
    runsDownload(part) && 'runs a download as a program, unseen',
  ];
  return found.filter((reason) => reason !== false);
}

/** A risk that depends on an argument that is known only once the command runs. */
export function possibleRiskOf({ words }: SimpleCommand): string | undefined {
  return RISKS.find(([, patterns]) => matchesAny(words, patterns) === 'maybe')?.[0];
}

/** Where a command would run. */
export interface PathContext {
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
export function pathsChangedBy({ words }: SimpleCommand): Word[] {
  const is = (patterns: string): boolean => matchesAny(words, patterns) === 'yes';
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

/** As much of the path as is known. Undefined if not even its beginning is, or with `isExact` not all of it. */
export function pathOf(
  { kind, text, start }: Word,
  cds: CdHistory,
  paths: PathContext,
  { isExact = false } = {},
): string | undefined {
  if (isExact && kind === 'unknown') return undefined;
  const path = (kind === 'unknown' ? start : text).replace(/^~(?=\/|$)/, () => paths.home);
  if (path.startsWith('/')) return posix.normalize(path);
  if (!path || path === '-') return undefined;
  const folder = cds ? pathOf(cds.to, cds.after, paths, { isExact }) : paths.project;
  return folder && posix.join(folder, path);
}

export function riskOfWriting(file: Word, cds: CdHistory, paths: PathContext): string | undefined {
  const path = pathOf(file, cds, paths);
  if (!path || HARMLESS_DEVICE.test(path)) return undefined;
  if (/^\/dev\/(?!shm\/)/.test(path)) return `writes to the device ${oneLine(path, 80)}`;
  const { path: real, isOutside } = paths.follow(path);
  if (isOutside) return `writes outside the project: ${oneLine(real, 80)}`;
  return paths.runsLater(real) ? `changes ${oneLine(real, 80)}, which decides what runs later` : undefined;
}

/** A plain word must name a file that is there: `process.env` is more often something to search for. */
export function secretRiskOf(file: Word, cds: CdHistory, paths: PathContext): string | undefined {
  if (!paths.isSecret(file.start)) return undefined;
  const path = file.kind === 'literal' ? pathOf(file, cds, paths) : undefined;
  return path && !paths.exists(path) ? undefined : `names ${oneLine(file.text, 80)}, which may hold secrets`;
}
