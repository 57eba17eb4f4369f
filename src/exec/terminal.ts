import { createRequire } from 'node:module';
import type { Approval } from '../../machines/confirmation.ts';
import { messageOf } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import { startService } from './service.ts';
import { shellExitCode, type Exit, type Shell, type ShellOptions } from './shell.ts';

/**
 * Holds the pty in a process of its own. node-pty leaves its descriptor open in every later child, so from the engine
 * any command could type into the terminal, unasked. A binary that crashes also takes only this process with it.
 * It reads a line of JSON for each order, and writes the terminal's output.
 */
const HOST = `
const fs = require('node:fs');
let pty, unsent = Buffer.alloc(0), retry;
function type() {
  clearTimeout(retry);
  try { unsent = unsent.subarray(fs.writeSync(pty.fd, unsent)); } catch {}
  if (unsent.length) retry = setTimeout(type, 10);
}
function start({ library, argv: [program, ...args], cwd, env, columns, rows }) {
  pty = require(library).spawn(program, args, { cwd, env: { ...env, ...process.env }, cols: columns, rows });
  // While this end is open too, the last output is not lost to a hang-up.
  fs.openSync(pty.ptsName, fs.constants.O_RDWR | fs.constants.O_NOCTTY);
  pty.onData((text) => fs.writeFileSync(1, text));
  pty.onExit(({ exitCode, signal }) => process.exit(signal ? 128 + signal : exitCode));
}
process.on('uncaughtException', (error) => (fs.writeSync(2, error.message.split('\\n')[0]), process.exit(1)));
require('node:readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const order = JSON.parse(line);
  if (order.argv) start(order);
  else if (order.columns) pty.resize(order.columns, order.rows);
  else (unsent = Buffer.concat([unsent, Buffer.from(order.keys)])), type();
});`;

export interface TerminalSize {
  columns: number;
  rows: number;
}

export interface TerminalOptions extends Omit<ShellOptions, 'onData'> {
  size: TerminalSize;
  /** No more output is read until this resolves, so a flood waits for its reader. */
  onData: (chunk: Buffer) => Promise<void>;
}

export interface TerminalShell extends Shell {
  type(keys: string): void;
  resize(size: TerminalSize): void;
}

function unavailable(why: string): Error {
  return new Error(`This install of Wilk can't open a terminal (${oneLine(why, 200)}). Run the command without tty.`);
}

function libraryPath(): string {
  try {
    return createRequire(import.meta.url).resolve('@lydell/node-pty');
  } catch (error) {
    throw unavailable(messageOf(error).split('\n', 1).join());
  }
}

/** Ctrl+C reaches every process on the terminal, and must end only the program, not the sandbox around it. */
function shielded(sandbox: string[]): string[] {
  return ['/bin/sh', '-c', 'trap "" INT QUIT; exec "$@"', 'sh', ...sandbox, 'env', '--default-signal=INT,QUIT'];
}

/** Runs an approved text in bash, on a terminal of its own. All that it started ends when it does. */
export function startTerminal(
  { text }: Approval,
  { cwd, env, prefix = [], size, onData }: TerminalOptions,
): TerminalShell {
  const argv = [...(prefix.length ? shielded(prefix) : []), 'bash', '-c', '--', text];
  const library = libraryPath();
  // The host is never confined, so it gets none of the command's environment, such as NODE_OPTIONS.
  const service = startService(process.execPath, ['-e', HOST], '/', {});
  const { child } = service;
  const order = (message: object): void => void child.stdin.write(`${JSON.stringify(message)}\n`);
  order({ library, argv, cwd, env, ...size });
  let fault = '';
  child.stderr.on('data', (chunk: Buffer) => (fault += chunk.toString()));
  child.on('error', (error) => (fault = error.message));
  const closed = new Promise((resolve) => child.once('close', resolve));

  async function awaitExit(): Promise<Exit> {
    for await (const chunk of child.stdout as AsyncIterable<Buffer>) await onData(chunk);
    await closed;
    await service.kill();
    if (fault || child.signalCode === 'SIGSEGV') throw unavailable(fault || 'its binary crashed');
    const signal = child.signalCode ?? undefined;
    return { code: shellExitCode(child.exitCode ?? undefined, signal), signal, lingers: false };
  }

  const exit = awaitExit();
  return {
    exit,
    gone: closed.then(() => service.kill()),
    stop: () => service.kill(),
    type: (keys) => order({ keys }),
    resize: order,
  };
}
