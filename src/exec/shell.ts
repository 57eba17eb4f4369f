import { execa } from 'execa';
import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Approval } from '../../machines/confirmation.ts';
import { ProcessTree } from './process-tree.ts';
import { openPipe } from './pipes.ts';

/** How long output may trail the exit. A child in the background can hold the pipe open for good. */
const TRAILING_MS = 100;

export interface ShellOptions {
  cwd: string;
  env: Record<string, string>;
  /** The host's program and arguments, which go before the shell. */
  prefix?: string[];
  isConfined?: boolean;
  /** It has not exited while anything that it put in the background still runs. */
  awaitsBackground?: boolean;
  onlyReads?: boolean;
  /** Both streams, in the order written. The chunk is valid only during the call. */
  onData: (chunk: Buffer) => void;
}

export interface Exit {
  /** For a signal, 128 and its number, as shells report it. */
  code: number;
  signal?: NodeJS.Signals;
  /** It left processes running in the background. */
  lingers: boolean;
}

export interface Shell {
  exit: Promise<Exit>;
  /** Resolves when nothing that the command started is left. */
  gone: Promise<void>;
  /** Ends all that the command started. */
  stop(): Promise<void>;
}

export function shellExitCode(code: number | undefined, signal: NodeJS.Signals | undefined): number {
  return code ?? 128 + (signal ? constants.signals[signal] : 0);
}

/** Runs an approved text in bash, with no input and no terminal. */
export function startShell({ text }: Approval, options: ShellOptions): Shell {
  const { cwd, env, prefix = [], isConfined, awaitsBackground, onlyReads, onData } = options;
  let isListening = true;
  const { writeEnd, reader, drain } = openPipe((chunk) => isListening && onData(chunk));
  const closed = new Promise((resolve) => reader.once('close', resolve));
  const [program, ...args] = [...prefix, 'bash', '-c', '--', text];
  // execa's types allow only the standard descriptors, but it hands any to the child.
  const stdio = ['ignore', writeEnd as 1, writeEnd as 2] as const;
  const tree = new ProcessTree();
  const subprocess = tree.start({ argv: [program, ...args], cwd, env, onlyReads }, (file, rest, place) =>
    execa(file, rest, { ...place, extendEnv: false, stdio, detached: true, reject: false }),
  );
  closeSync(writeEnd);

  async function awaitExit(): Promise<Exit> {
    const { exitCode, signal, originalMessage } = await subprocess;
    if (!subprocess.pid) throw new Error(`Could not start ${program}, so nothing ran: ${originalMessage}`);
    await (awaitsBackground ? tree.whenGone() : tree.ending);
    drain();
    await Promise.race([closed, sleep(TRAILING_MS).then(() => nextTurn())]);
    // The pipe stays open for what lingers, which would die of writing to a closed one.
    isListening = false;
    // A sandbox takes all its processes with it, though the last may still be dying.
    return { code: shellExitCode(exitCode, signal), signal, lingers: !isConfined && tree.isAlive };
  }

  const exit = awaitExit();
  const whenGone = (): Promise<void> => tree.whenGone().then(drain);
  return { exit, gone: exit.then(whenGone, whenGone), stop: () => tree.end() };
}
