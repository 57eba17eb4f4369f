import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { build } from 'rolldown';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { startKept } from '../../src/exec/kept.ts';
import { ProcessTree } from '../../src/exec/process-tree.ts';
import { startService } from '../../src/exec/service.ts';
import { startShell } from '../../src/exec/shell.ts';
import { isRunning } from '../support/programs.ts';
import { scratchFolder } from '../support/scratch.ts';
import { until } from '../support/until.ts';

const env = { PATH: process.env.PATH! };
const PATIENT = { timeout: 10_000 };
const SLEEPER = "sh -c 'echo $$ > pid; exec sleep 30'";
/** Its parent has gone, and it has neither the session nor the environment that it began with. */
const DAEMON = `setsid -f env -i ${SLEEPER} >log 2>&1; until [ -s pid ]; do :; done`;
const ESCAPES = [
  `timeout 30 ${SLEEPER} >log 2>&1 &`,
  `nohup ${SLEEPER} >log 2>&1 &`,
  `setsid ${SLEEPER} >log 2>&1 &`,
  `(setsid -f ${SLEEPER} >log 2>&1 &)`,
  `setsid timeout 30 env -i ${SLEEPER} >log 2>&1 &`,
  `set -m; env -i ${SLEEPER} >log 2>&1 &`,
  DAEMON,
  `ulimit -Sx unlimited; setsid -f ${SLEEPER} >log 2>&1`,
];

async function sleeperIn(folder: string) {
  const file = join(folder, 'pid');
  const pid = await until(() => existsSync(file) && Number(readFileSync(file, 'utf8')), 'it never started');
  onTestFinished(() => {
    if (isRunning(pid)) process.kill(pid, 'SIGKILL');
  });
  return pid;
}

const shell = (text: string, cwd: string) => startShell({ text }, { cwd, env, onData() {} });

describe.runIf(process.platform === 'linux')('descendants', () => {
  test.each(ESCAPES)('of %j end when it is stopped, and those of another command do not', async (command) => {
    const [mine, other] = [scratchFolder(), scratchFolder()];
    const [started, bystander] = [shell(command, mine), shell(command, other)];
    const pids = [await sleeperIn(mine), await sleeperIn(other)];
    expect((await started.exit).lingers).toBe(true);
    await started.stop();
    await expect.poll(() => isRunning(pids[0]), PATIENT).toBe(false);
    expect(isRunning(pids[1])).toBe(true);
    await bystander.stop();
  });

  test('of a service end when it exits by itself', async () => {
    const folder = scratchFolder();
    const { child } = startService('bash', ['-c', `${ESCAPES[2]} read line`], folder, env);
    const pid = await sleeperIn(folder);
    child.stdin.write('\n');
    await expect.poll(() => isRunning(pid), PATIENT).toBe(false);
  });

  test('of a kept job are found by its name, and by no other', async () => {
    const folder = scratchFolder();
    const log = join(folder, 'kept.log');
    const job = startKept({ text: DAEMON }, { cwd: folder, env, onData() {} }, log);
    const pid = await sleeperIn(folder);
    job.leave();
    await expect.poll(() => isRunning(job.pid), PATIENT).toBe(false);
    expect(ProcessTree.findKept(`${log}2`).isAlive).toBe(false);
    await ProcessTree.findKept(log).end();
    await expect.poll(() => isRunning(pid), PATIENT).toBe(false);
  });

  test('still start where the limit of file locks is capped', async () => {
    const folder = scratchFolder();
    const argv = [process.execPath, '--input-type=module', '-e', starter, 'ulimit -x > limit', folder];
    const engine = spawn('prlimit', ['--locks=100', ...argv], { env });
    onTestFinished(() => void engine.kill('SIGKILL'));
    await expect.poll(() => readFileSync(join(folder, 'limit'), 'utf8'), PATIENT).toBe('100\n');
  });

  let starter: string;
  beforeAll(async () => {
    const input = resolve('src/exec/service.ts');
    const { output } = await build({ input, platform: 'node', external: ['execa'], write: false });
    starter = `${output[0].code}; startService('bash', ['-c', process.argv[1]], process.argv[2], process.env); setInterval(() => {}, 1000);`;
  });

  test.each(ESCAPES)('of %j end when the engine is killed', async (command) => {
    const folder = scratchFolder();
    const engine = spawn(process.execPath, ['--input-type=module', '-e', starter, `${command}\nsleep 30`, folder], {
      env,
    });
    onTestFinished(() => void engine.kill('SIGKILL'));
    const pid = await sleeperIn(folder);
    expect(isRunning(pid)).toBe(true);
    engine.kill('SIGKILL');
    await once(engine, 'exit');
    await expect.poll(() => isRunning(pid), PATIENT).toBe(false);
  });
});
