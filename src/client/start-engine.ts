import { spawn } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { lineSplitter } from '../protocol/frames.ts';

/** Resolves once the session has an engine: true if that is this one, false if another got there first. */
export function startEngine(id: string, cwd: string): Promise<boolean> {
  if (!existsSync(cwd)) throw new Error(`This session's folder, ${cwd}, is gone. Restore it to carry on.`);
  const program = realpathSync(process.argv[1] ?? '');
  // Detached, it has no terminal to lose.
  const engine = spawn(process.execPath, [program, '--engine', id], {
    cwd,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return new Promise<boolean>((resolve, reject) => {
    const fail = (why: string): void => reject(new Error(`The engine could not start: ${why}`));
    engine.stdout.setEncoding('utf8').on(
      'data',
      lineSplitter((line) => (line ? fail(line) : resolve(true))),
    );
    engine.on('error', ({ message }) => fail(message));
    engine.on('close', (code, signal) => (code === 0 ? resolve(false) : fail(`it ended with ${signal ?? code}.`)));
  }).finally(() => {
    engine.stdout.destroy();
    engine.unref();
  });
}
