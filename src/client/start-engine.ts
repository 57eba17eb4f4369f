import { spawn } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { lineSplitter } from '../protocol/frames.ts';

/** Resolves once the session has an engine: this one, or one that got there first. */
export function startEngine(id: string, cwd: string): Promise<void> {
  if (!existsSync(cwd)) throw new Error(`This session's folder, ${cwd}, is gone. Restore it to carry on.`);
  const program = realpathSync(process.argv[1] ?? '');
  // Detached, it has no terminal to lose.
  const engine = spawn(process.execPath, [program, '--engine', id], {
    cwd,
    detached: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return new Promise<void>((resolve, reject) => {
    const fail = (why: string): void => reject(new Error(`The engine could not start: ${why}`));
    engine.stdout.setEncoding('utf8').on(
      'data',
      lineSplitter((line) => (line ? fail(line) : resolve())),
    );
    engine.on('error', ({ message }) => fail(message));
    engine.on('close', (code, signal) => (code === 0 ? resolve() : fail(`it ended with ${signal ?? code}.`)));
  }).finally(() => {
    engine.stdout.destroy();
    engine.unref();
  });
}
