import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, fstatSync, ftruncateSync, mkdirSync, openSync, readSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Approval } from '../../machines/confirmation.ts';
import { ProcessTree } from './process-tree.ts';
import { shellExitCode, type Exit, type Shell, type ShellOptions } from './shell.ts';

const POLL_MS = 100;
const MOST_READ_AT_ONCE = 1_000_000;
/** Past this the log starts again, for as long as the engine follows it. */
const LARGEST_LOG = 20_000_000;

export interface KeptShell extends Shell {
  pid?: number;
  /** Stops following it, and lets it run on. `exit` then resolves with `lingers`. */
  leave(): void;
}

/** Gives a function that passes on what the file has gained since the last call. */
function follower(log: number, onData: (chunk: Buffer) => void): () => void {
  let position = 0;
  return () => {
    const { size } = fstatSync(log);
    if (size === position) return;
    const from = Math.max(size < position ? 0 : position, size - MOST_READ_AT_ONCE);
    const chunk = Buffer.allocUnsafe(size - from);
    onData(chunk.subarray(0, readSync(log, chunk, 0, chunk.length, from)));
    position = size > LARGEST_LOG ? 0 : size;
    if (!position) ftruncateSync(log);
  };
}

/**
 * Runs an approved text so that it can outlive the engine. It writes to a file, since it would die of writing to a pipe
 * that nobody reads. `ProcessTree.findKept(logFile)` finds it again.
 */
export function startKept(
  { text }: Approval,
  { cwd, env, prefix = [], onData }: ShellOptions,
  logFile: string,
): KeptShell {
  mkdirSync(dirname(logFile), { recursive: true, mode: 0o700 });
  const log = openSync(logFile, 'a+', 0o600);
  const tree = new ProcessTree(logFile);
  const [program, ...rest] = [...prefix, 'bash', '-c', '--', text];
  const child = tree.start({ argv: [program, ...rest], cwd, env }, (file, args, place) =>
    spawn(file, args, { ...place, stdio: ['ignore', log, log], detached: true }),
  );
  const readOn = follower(log, onData);
  const timer = setInterval(readOn, POLL_MS);

  async function awaitExit(): Promise<Exit> {
    await once(child, 'exit');
    await tree.whenGone();
    const signal = child.signalCode ?? undefined;
    return { code: shellExitCode(child.exitCode ?? undefined, signal), signal, lingers: false };
  }

  let leave!: () => void;
  const left = new Promise<Exit>((resolve) => (leave = () => resolve({ code: 0, lingers: true })));
  const exit = Promise.race([awaitExit(), left]).finally(() => {
    clearInterval(timer);
    readOn();
    closeSync(log);
  });
  return { pid: child.pid, exit, gone: tree.whenGone(), stop: () => tree.end(), leave };
}
