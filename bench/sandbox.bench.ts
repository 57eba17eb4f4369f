import { spawnSync } from 'node:child_process';
import { test as bench, expect } from 'vitest';
import { COMMIT, machine } from '../test/exec/sandbox/machine.ts';
import { percentile, report } from './measure.ts';

const HOME =
  '.nvm/alias .pyenv/version .rustup/settings.toml .cargo/credentials.toml .npm/a .cache/pip/a .ssh/id .gitconfig';

bench('a sandboxed command', async () => {
  const { open, outside, path, env } = machine(Object.fromEntries(HOME.split(' ').map((file) => [`home/${file}`, ''])));
  await outside(`git init -q; ${COMMIT}; cp -r . ../copy`);
  const checkout = { cwd: path('project'), binds: [{ source: path('copy'), path: path('project'), isWritable: true }] };
  const msIn = ({ sandbox }) => {
    const times = Array.from({ length: 40 }, () => {
      const start = performance.now();
      const launch = sandbox.launch(env);
      const [program, ...args] = [...launch.argv, '/bin/true'];
      expect(spawnSync(program, args, { env: launch.env }).status).toBe(0);
      launch.release();
      return performance.now() - start;
    });
    return percentile(times, 0.5);
  };
  const sandboxes = [await open(), await open({}, checkout)];
  await report({ 'Starting a program in the sandbox: ms': '', 'The same in a worktree: ms': '' }, async () =>
    sandboxes.map(msIn),
  );
});
