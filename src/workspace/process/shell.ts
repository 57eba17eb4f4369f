import { execa } from 'execa';
import { closeSync } from 'node:fs';
import { constants } from 'node:os';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Approval } from '../../../machines/confirmation.ts';
import { livingGroups, signalGroup, watchFamily } from './family.ts';
import { openPipe } from './pipes.ts';

/** How long output may trail the exit. A child in the background can hold the pipe open for good. */
const TRAILING_MS = 100;
/** Between SIGTERM and SIGKILL. */
const GRACE_MS = 2000;
const DYING_POLL_MS = 20;
const LINGERING_POLL_MS = 5000;

export interface ShellOptions {
  cwd: string;
  env: Record<string, string>;
  /** The program and arguments that confine the shell. */
  sandbox?: string[];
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

async function endFamily(leader: number): Promise<void> {
  for (const group of livingGroups(leader)) signalGroup(group, 'SIGTERM');
  const deadline = Date.now() + GRACE_MS;
  while (livingGroups(leader).length && Date.now() < deadline) await sleep(DYING_POLL_MS);
  for (const group of livingGroups(leader)) signalGroup(group, 'SIGKILL');
}

/** Runs an approved text in bash, with no input and no terminal. */
export function startShell({ text }: Approval, { cwd, env, sandbox = [], onData }: ShellOptions): Shell {
  let isListening = true;
  const { writeEnd, reader } = openPipe((chunk) => isListening && onData(chunk));
  const closed = new Promise((resolve) => reader.once('close', resolve));
  const [program, ...args] = [...sandbox, 'bash', '-c', '--', text];
  // execa's types allow only the standard descriptors, but it hands any to the child.
  const stdio = ['ignore', writeEnd as 1, writeEnd as 2] as const;
  const subprocess = execa(program, args, { cwd, env, extendEnv: false, stdio, detached: true, reject: false });
  closeSync(writeEnd);
  const leader = subprocess.pid;
  const unwatch = leader === undefined ? undefined : watchFamily(leader);
  let isGone = false;
  let stopping: Promise<void> | undefined;

  async function awaitExit(): Promise<Exit> {
    const { exitCode, signal, originalMessage } = await subprocess;
    if (leader === undefined) throw new Error(`Could not start ${program}: ${originalMessage}. Is it installed?`);
    await stopping;
    await Promise.race([closed, sleep(TRAILING_MS).then(() => nextTurn())]);
    // The pipe stays open for what lingers, which would die of writing to a closed one.
    isListening = false;
    const lingers = (!reader.closed || signalGroup(leader, 0)) && livingGroups(leader).length > 0;
    return { code: exitCode ?? 128 + (signal ? constants.signals[signal] : 0), signal, lingers };
  }

  async function awaitFamily({ lingers }: Exit): Promise<void> {
    while (lingers && livingGroups(leader as number).length) await sleep(LINGERING_POLL_MS, 0, { ref: false });
  }

  // Once the family is gone its number can be given to a stranger, who must get no signal.
  function forget(): void {
    isGone = true;
    unwatch?.();
  }

  const exit = awaitExit();
  return {
    exit,
    gone: exit.then(awaitFamily).then(forget, forget),
    stop: () => (stopping ??= isGone || leader === undefined ? Promise.resolve() : endFamily(leader)),
  };
}
