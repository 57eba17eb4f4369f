// The viewer imports this before its first frame, so it stays light.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { UsageError } from '../../text/errors.ts';
import { oneLine } from '../../text/sanitise.ts';

const TRIAL_MS = 10_000;
const SYSTEM_PATH = '/usr/bin:/bin';

/** None of the machine's processes or privileges, and everything read-only. */
export const ISOLATION = '--unshare-all --unshare-user --die-with-parent --cap-drop ALL --ro-bind / /'.split(' ');
export const OWN_DEVICES = ['--dev', '/dev', '--proc', '/proc'];

/** What bubblewrap says where AppArmor lets it make a user namespace, but do nothing in it. */
const APPARMOR_SYMPTOM = /RTM_NEWADDR|RTM_NEWLINK|setting up [ug]id map: Permission denied/;
const APPARMOR_REMEDY =
  'On Ubuntu 24.04, AppArmor stops it until its profile is loaded: sudo apt install apparmor-profiles && ' +
  'sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && ' +
  'sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict';
const GENERAL_REMEDY =
  "It needs unprivileged user namespaces: allow them (on Ubuntu, with AppArmor's bwrap-userns-restrict profile), or run without the sandbox.";

/** Their full paths. All but the first come with the system. */
export type SandboxPrograms = Record<'bwrap' | 'nsenter' | 'mount' | 'mknod', string>;

/** Found once, before any command has run, so that none can put its own on PATH. */
let programs: SandboxPrograms | undefined;

function requireProgram(name: string, systemPackage: string, path: string): string {
  const isProjects = (folder: string): boolean => !isAbsolute(folder) || `${folder}/`.startsWith(`${process.cwd()}/`);
  const folders = path.split(':').filter((folder) => !isProjects(folder));
  const found = folders.map((folder) => join(folder, name)).find((file) => existsSync(file));
  if (found) return found;
  throw new UsageError(
    `The sandbox needs ${systemPackage}, and ${name} is not on PATH. Install it, such as with "sudo apt install ${systemPackage}".`,
  );
}

/** Gives the programs of a sandbox that works here, or throws a UsageError that says what to do. */
export function requireSandbox({ PATH = '' }: Record<string, string>): SandboxPrograms {
  if (programs) return programs;
  if (process.platform !== 'linux') {
    throw new UsageError(
      'The sandbox needs Linux and bubblewrap. Run Wilk in a Linux container or virtual machine, or without the sandbox.',
    );
  }
  const bwrap = requireProgram('bwrap', 'bubblewrap', PATH);
  const trial = [...ISOLATION, ...OWN_DEVICES, '/bin/sh', '-c', ':'];
  const { status, stderr, error } = spawnSync(bwrap, trial, { env: {}, encoding: 'utf8', timeout: TRIAL_MS });
  if (status !== 0) {
    const cause = oneLine(error?.message ?? stderr);
    const remedy = APPARMOR_SYMPTOM.test(cause) ? APPARMOR_REMEDY : GENERAL_REMEDY;
    throw new UsageError(`bubblewrap can't make a sandbox here (${cause}). ${remedy}`);
  }
  const system = `${SYSTEM_PATH}:${PATH}`;
  const nsenter = requireProgram('nsenter', 'util-linux', system);
  const mknod = requireProgram('mknod', 'coreutils', system);
  return (programs = { bwrap, nsenter, mknod, mount: requireProgram('mount', 'mount', system) });
}
