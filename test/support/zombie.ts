import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';
import { isRunning } from './programs.ts';
import { until } from './until.ts';

/** The id of a killed process that its parent never waits for, as in a container with no init. */
export async function zombie() {
  const parent = spawn('sh', ['-c', 'sleep 600 & echo $!; exec cat']);
  onTestFinished(() => void parent.kill());
  const pid = Number(String(await once(parent.stdout, 'data')));
  // The shell would still wait for it, so `cat` must have taken over.
  parent.stdin.write('\n');
  await once(parent.stdout, 'data');
  process.kill(pid, 'SIGKILL');
  await until(() => !isRunning(pid));
  return pid;
}
