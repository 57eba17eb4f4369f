import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { ProcessTree } from './process-tree.ts';

/** How long it gets to exit by itself once its input is closed. */
const EXIT_MS = 500;

/** A long-lived program that is spoken to over its standard streams, such as an MCP server. */
export interface Service {
  /** Emits `error` if it can't be started, and `close` when it has gone. */
  child: ChildProcessWithoutNullStreams;
  /** Closes its input, and then ends it with all its descendants. */
  stop(): Promise<void>;
  /** The same, without time to exit by itself. */
  kill(): Promise<void>;
}

/** Whatever the program starts ends with it, and at the latest with the engine, even if that is killed. */
export function startService(program: string, args: string[], cwd: string, env: Record<string, string>): Service {
  const tree = new ProcessTree();
  const child = tree.start({ argv: [program, ...args], cwd, env }, (file, rest, place) =>
    spawn(file, rest, { ...place, detached: true }),
  );
  const closed = new Promise((resolve) => child.once('close', resolve)).then(() => tree.end());
  // A write to a program that has just exited fails, and `close` reports that.
  child.stdin.on('error', () => {});
  return {
    child,
    kill: () => tree.end(),
    async stop() {
      child.stdin.end();
      await Promise.race([closed, sleep(EXIT_MS, undefined, { ref: false })]);
      await tree.end();
    },
  };
}
