import { write, writeSync } from 'node:fs';
import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { codeOf } from '../../src/text/errors.ts';
import type { Terminal } from '../render-loop.ts';
import { keyDecoder, type Key } from './keyboard.ts';

// Save the title, use the alternate screen, don't wrap, mark pastes.
const ENTER = '\x1b[22;0t\x1b[?1049h\x1b[?7l\x1b[?2004h';
// Tell Shift+Enter from Enter, by kitty's protocol or else xterm's. A terminal ignores the one that it lacks.
const [MODIFIERS_ON, MODIFIERS_OFF] = ['\x1b[>5u\x1b[>4;1m', '\x1b[<u\x1b[>4m'];
const MOUSE_ON = '\x1b[?1000h\x1b[?1006h';
const LEAVE = '\x1b[?2026l\x1b[0m\x1b[?1006l\x1b[?1000l\x1b[?2004l\x1b[?7h\x1b[2J\x1b[?1049l\x1b[?25h\x1b[23;0t';
const ENDING_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;
const TYPED_AHEAD_MS = 50;
const LATE_SIGNAL_MS = 200;

const writeSome = promisify(write);

/** `process.stdout` blocks on a terminal, and would freeze the program whenever that stops reading. */
async function writeAll(text: string): Promise<void> {
  for (let rest = Buffer.from(text); rest.length;) {
    try {
      rest = rest.subarray((await writeSome(1, rest)).bytesWritten);
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') process.exit(128 + constants.signals.SIGHUP);
      await sleep(10);
    }
  }
}

/** The process's own terminal. However the process ends, it is left as it was found. */
export class Tty implements Terminal {
  private isTaken = false;
  private lentUntil = 0;
  private written = Promise.resolve();
  private onRepaint = (): void => {};
  private readonly removals: (() => void)[] = [];

  constructor(private readonly usesMouse: boolean) {}

  get columns(): number {
    return process.stdout.columns || 80;
  }

  get rows(): number {
    return process.stdout.rows || 24;
  }

  open(onKey: (key: Key) => void, onRepaint: () => void): void {
    this.onRepaint = onRepaint;
    const decode = keyDecoder(onKey);
    let cookedUntil = Date.now() + TYPED_AHEAD_MS;
    this.listen(process.stdin, 'data', (bytes: Buffer) => {
      // Enter, pressed before the terminal was raw, has been turned into a line feed.
      decode(Date.now() < cookedUntil ? Buffer.from(bytes.map((byte) => (byte === 0x0a ? 0x0d : byte))) : bytes);
      cookedUntil = 0;
    });
    for (const lost of ['end', 'error'])
      this.listen(process.stdin, lost, () => process.exit(128 + constants.signals.SIGHUP));
    for (const signal of ENDING_SIGNALS) this.listen(process, signal, () => this.endBy(signal));
    for (const ending of ['exit', 'uncaughtExceptionMonitor']) this.listen(process, ending, () => this.release());
    this.listen(process, 'SIGCONT', () => this.retake());
    this.listen(process.stdout, 'resize', onRepaint);
    // Node prints its warnings, such as the charts' use of `new Buffer`, right over the screen.
    process.removeAllListeners('warning');
    this.take();
    setImmediate(() => (cookedUntil &&= Date.now() + TYPED_AHEAD_MS));
  }

  write(text: string): Promise<void> {
    return (this.written = this.written.then(() => (this.isTaken ? writeAll(text) : undefined)));
  }

  async lend(work: () => Promise<unknown>): Promise<void> {
    this.lentUntil = Infinity;
    await this.drainAndRelease();
    try {
      await work();
    } finally {
      // The Ctrl+C that ended the other program may be reported after its exit.
      this.lentUntil = Date.now() + LATE_SIGNAL_MS;
      this.take();
      // A resize while it was lent was reported to another process.
      process.kill(process.pid, 'SIGWINCH');
      this.onRepaint();
    }
  }

  suspend(): Promise<void> {
    // With no shell to stop for, the signal is discarded and no SIGCONT comes, so this doesn't wait for one.
    return this.lend(() => sleep(50, process.kill(0, 'SIGTSTP')));
  }

  async close(): Promise<void> {
    await this.drainAndRelease();
    for (const remove of this.removals.splice(0)) remove();
  }

  private listen<Args extends unknown[]>(
    emitter: NodeJS.EventEmitter,
    event: string,
    listener: (...args: Args) => void,
  ): void {
    const handler = listener as (...args: unknown[]) => void;
    emitter.on(event, handler);
    this.removals.push(() => emitter.off(event, handler));
  }

  private endBy(signal: (typeof ENDING_SIGNALS)[number]): void {
    const isForOtherProgram = Date.now() < this.lentUntil && (signal === 'SIGINT' || signal === 'SIGQUIT');
    if (!isForOtherProgram) process.exit(128 + constants.signals[signal]);
  }

  private take(): void {
    this.isTaken = true;
    process.stdin.setRawMode(true).resume();
    void this.write(ENTER + MODIFIERS_ON + (this.usesMouse ? MOUSE_ON : ''));
  }

  /** After a stop from outside, the shell has had the terminal. */
  private retake(): void {
    if (!this.isTaken) return;
    process.stdin.setRawMode(false).setRawMode(true);
    this.onRepaint();
  }

  private drainAndRelease(): Promise<void> {
    return (this.written = this.written.then(() => this.release()));
  }

  private release(): void {
    if (!this.isTaken) return;
    this.isTaken = false;
    try {
      writeSync(1, MODIFIERS_OFF + LEAVE);
      process.stdin.setRawMode(false).pause();
    } catch {
      // The terminal is gone, so there is nothing to restore.
    }
  }
}
