// The viewer imports this before its first frame, so it stays light.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { UsageError } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';

const TRIAL_MS = 10_000;

/** Everything read-only, and no network, processes or privileges of the machine's. */
export const ISOLATION = ['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL', '--ro-bind', '/', '/'];
export const OWN_DEVICES = ['--dev', '/dev', '--proc', '/proc'];

/** Found once, before any command has run, so that none can put its own `bwrap` on PATH. */
let bubblewrap: string | undefined;

function findBubblewrap({ PATH = '' }: Record<string, string>): string | undefined {
  const isProjects = (folder: string): boolean => !isAbsolute(folder) || `${folder}/`.startsWith(`${process.cwd()}/`);
  const folders = PATH.split(':').filter((folder) => !isProjects(folder));
  return folders.map((folder) => join(folder, 'bwrap')).find((path) => existsSync(path));
}

/** Gives the path of a bubblewrap that works here, or throws a UsageError that says what to do. */
export function requireSandbox(env: Record<string, string>): string {
  if (bubblewrap) return bubblewrap;
  if (process.platform !== 'linux') {
    throw new UsageError(
      'The sandbox needs Linux and bubblewrap. Run Wilk in a Linux container or virtual machine, or without the sandbox.',
    );
  }
  const found = findBubblewrap(env);
  if (!found) {
    throw new UsageError(
      'The sandbox needs bubblewrap, and bwrap is not on PATH. Install it, such as with "sudo apt install bubblewrap".',
    );
  }
  const trial = [...ISOLATION, ...OWN_DEVICES, '/bin/sh', '-c', ':'];
  const { status, stderr, error } = spawnSync(found, trial, { env: {}, encoding: 'utf8', timeout: TRIAL_MS });
  if (status !== 0) {
    throw new UsageError(
      `bubblewrap can't make a sandbox here (${oneLine(error?.message ?? stderr)}). It needs unprivileged user namespaces: allow them, or run without the sandbox.`,
    );
  }
  return (bubblewrap = found);
}
