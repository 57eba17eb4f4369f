import { spawn } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { enginePid } from '../journal/lock.ts';
import { lineSplitter } from '../protocol/frames.ts';
import { codeOf } from '../text/errors.ts';

/** Resolves once the session has an engine: this one, or one that got there first. */
export function startEngine(id: string, cwd: string): Promise<void> {
  if (!existsSync(cwd))
    throw new Error(
      `This session's folder, ${cwd}, is gone. Restore it, or run "wilk --resume ${id}" where it is now.`,
    );
  const program = realpathSync(process.argv[1] ?? '');
  // Detached, so that it outlives this terminal.
  const engine = spawn(process.execPath, [program, '--engine', id], {
    cwd,
    detached: true,
    // glibc would give each of V8's threads a heap of its own, which costs an idle engine over half a megabyte.
    env: { MALLOC_ARENA_MAX: '1', ...process.env },
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return new Promise<void>((resolve, reject) => {
    const fail = (why: string): void => reject(new Error(`The engine could not start: ${why}`));
    const onOutput = lineSplitter((line) => (line ? fail(line) : resolve()));
    engine.stdout.setEncoding('utf8').on('data', onOutput);
    engine.on('error', ({ message }) => fail(message));
    engine.on('close', (code, signal) => (code === 0 ? resolve() : fail(`it ended with ${signal ?? code}.`)));
  }).finally(() => {
    engine.stdout.destroy();
    engine.unref();
  });
}

/** Longer than an engine gives its own work to end. */
const GRACE_MS = 10_000;
const POLL_MS = 25;

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

/** By signal, which an engine of any version understands, frozen or not. False if there was none. */
export async function stopEngine(id: string): Promise<boolean> {
  const pid = await enginePid(id);
  if (!pid) return false;
  signal(pid, 'SIGTERM');
  signal(pid, 'SIGCONT');
  for (const start = Date.now(); (await enginePid(id)) === pid; await sleep(POLL_MS)) {
    const waited = Date.now() - start;
    if (waited > 2 * GRACE_MS) throw new Error(`The engine (process ${pid}) does not end. See what it waits for.`);
    if (waited > GRACE_MS) signal(pid, 'SIGKILL');
  }
  return true;
}
