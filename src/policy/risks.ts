import type { Part } from './reading.ts';
import { resemblesAny } from './rule.ts';
import { operandsOf, programOf, type Word } from './word.ts';
import { SHELLS, unwrap } from './wrappers.ts';

const FORCE_PUSH = 'force-pushes, which can overwrite commits on the remote';
const REMOTE_DELETE = 'deletes branches or tags on the remote';
const DISCARD = 'discards uncommitted changes';

/** What is said of a command, and the commands that it is said of. */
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
  [DISCARD, 'git checkout -f, git checkout --force, git switch -f, git switch --discard-changes'],
  ['deletes files that git does not track', 'git clean -f, git clean --force'],
  ['deletes work that git keeps nowhere else', 'git branch -D, git stash drop, git stash clear, git reflog expire'],
  ["rewrites the repository's history", 'git filter-branch, git filter-repo'],
  ['changes permissions or owners recursively', 'chmod -R, chmod --recursive, chown -R, chown --recursive, chgrp -R'],
  ['destroys data beyond recovery', 'shred, wipefs, mkfs, mkswap, fdisk, sfdisk, parted, diskutil eraseDisk'],
  ['ends processes by name, whoever started them', 'pkill, killall'],
  ['shuts down or restarts the machine', 'shutdown, reboot, halt, poweroff, systemctl reboot, systemctl poweroff'],
  ['removes all scheduled jobs', 'crontab -r'],
  ['publishes a package', 'npm publish, pnpm publish, yarn publish, cargo publish, twine upload, gem push'],
  [
    'deletes remote or stored resources',
    `terraform destroy, kubectl delete, gh repo delete, dropdb, docker system prune, docker volume prune,
      docker volume rm, aws s3 rm --recursive`,
  ],
];

const INTERPRETER = /^(?:python[\d.]*|node|deno|bun|perl|ruby|php|lua|awk|eval|source|\.)$/;

export function isInterpreter(program: string): boolean {
  return SHELLS.includes(program) || INTERPRETER.test(program);
}

function runsDownload({ words, takesDownload }: Part): boolean {
  if (!takesDownload || !isInterpreter(programOf(words))) return false;
  if (unwrap(words).runsInput) return true;
  const [, script] = operandsOf(words);
  return script?.kind !== 'literal' || words.some(({ text }) => /^(?:-s?|\/dev\/stdin)$/.test(text));
}

/** Git's risks that are written as operands. */
function gitRisks(words: Word[]): (string | false)[] {
  const is = (patterns: string): boolean => resemblesAny(words, patterns) === 'yes';
  const onlyUnstages = is('git restore --staged, git restore -S') && !is('git restore --worktree, git restore -W');
  const has = (operand: RegExp): boolean => words.some(({ text }) => operand.test(text));
  return [
    is('git push') && has(/^\+/) && FORCE_PUSH,
    is('git push') && has(/^:./) && REMOTE_DELETE,
    is('git checkout') && has(/^(?:--|\.)$/) && DISCARD,
    is('git restore') && !onlyUnstages && DISCARD,
  ];
}

export function risksOf(part: Part): string[] {
  const { words } = part;
  const found = [
    ...RISKS.map(([reason, patterns]) => resemblesAny(words, patterns) === 'yes' && reason),
    ...gitRisks(words),
    programOf(words).startsWith('mkfs.') && 'formats a disk',
    runsDownload(part) && 'runs a download as a program, unseen',
  ];
  return found.filter((reason) => reason !== false);
}

/** A risk that hangs on an argument that is known only once the command runs. */
export function possibleRiskOf({ words }: Part): string | undefined {
  return RISKS.find(([, patterns]) => resemblesAny(words, patterns) === 'maybe')?.[0];
}
