import { execa } from 'execa';
import fs from 'node:fs';
import { onTestFinished, vi } from 'vitest';
import { Sandbox } from '../../../src/exec/sandbox/sandbox.ts';
import { lacks } from '../../support/programs.ts';
import { folderWith, scratchFolder } from '../../support/scratch.ts';

export const hasNoSandbox = process.platform !== 'linux' || lacks('bwrap');
export const COMMIT = 'git add -A && git -c user.name=a -c user.email=a@a.test commit -qm first';

/** `files` are relative to the folder that holds `home`. Those that begin with `#!` can be run. */
export function machine(files = {}, project = 'project') {
  const folder = folderWith(scratchFolder(), { 'home/.keep': '', [`${project}/.keep`]: '', ...files });
  for (const [path, text] of Object.entries(files))
    if (String(text).startsWith('#!')) fs.chmodSync(folder.path(path), 0o755);
  const env = { PATH: process.env.PATH, HOME: folder.path('home') } as Record<string, string>;
  vi.stubEnv('HOME', env.HOME).stubEnv('XDG_STATE_HOME', '').stubEnv('XDG_CONFIG_HOME', '');
  onTestFinished(() => void vi.unstubAllEnvs());

  /** As the user, in the project. */
  const outside = async (command: string) =>
    (await execa('bash', ['-ec', command], { cwd: folder.path(project), env, extendEnv: false })).stdout;

  const open = async (settings = {}, place = { cwd: folder.path(project), binds: [] }) => {
    const sandbox = await Sandbox.open({ place, settings: () => ({ env, hosts: [], ...settings }), onLost() {} });
    onTestFinished(() => sandbox.close());
    const start = (command: string, options = {}) => {
      const refusals: string[] = [];
      const launch = sandbox.launch(env, { ...options, onRefusal: (message) => refusals.push(message) });
      const [program, ...args] = [...launch.argv, 'bash', '-c', command];
      const child = execa(program, args, { env: launch.env, extendEnv: false, all: true, reject: false });
      onTestFinished(() => void child.kill('SIGKILL'));
      return { child, refusals, launch };
    };
    const run = async (command: string, options = {}) => {
      await sandbox.ready();
      const { child, refusals, launch } = start(command, options);
      const { exitCode: code, all: output } = await child;
      return {
        code,
        output,
        refusals,
        causes: [...launch.release(), ...(code ? launch.causesIn(output, command) : [])],
      };
    };
    return {
      sandbox,
      start,
      run,
      output: async (command: string) => (await run(command)).output,
      causes: async (command: string) => (await run(command)).causes.join(' '),
    };
  };
  return { ...folder, env, open, outside };
}
