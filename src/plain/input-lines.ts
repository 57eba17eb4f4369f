import { createInterface, type Interface } from 'node:readline';
import { setImmediate } from 'node:timers/promises';

const LATE_SIGNAL_MS = 200;

/** Standard input, a line at a time, read only once somebody asks. */
export class InputLines {
  /** Another program has the terminal, so a Ctrl+C is meant for that. */
  isLent = false;
  private reader?: Interface;
  private readonly unread: string[] = [];
  private hasEnded = false;
  private wake?: () => void;

  /** Without a stream, such as when `@-` has used it up, there are no lines. */
  constructor(private readonly stream?: NodeJS.ReadStream) {
    this.hasEnded = !stream;
    // A person may type while the agent works, and those lines must be told apart from an answer.
    if (stream?.isTTY) this.listen(stream);
  }

  get isTyped(): boolean {
    return this.stream?.isTTY === true;
  }

  /** Undefined at the end of input, or once `signal` aborts. */
  async next(signal?: AbortSignal): Promise<string | undefined> {
    if (this.stream && !this.reader && !this.hasEnded) this.listen(this.stream);
    signal?.addEventListener('abort', () => this.wake?.());
    while (!this.unread.length && !this.hasEnded && !signal?.aborted)
      await new Promise<void>((resolve) => (this.wake = resolve));
    return signal?.aborted ? undefined : this.unread.shift();
  }

  /** Drops what was typed before now, a line that is only begun too. True if there was any. */
  async dropTypedAhead(): Promise<boolean> {
    if (!this.stream?.isTTY || this.hasEnded) return false;
    // A terminal holds back an unfinished line, except in raw mode. Two event-loop turns guarantee one read.
    this.stream.setRawMode(true);
    await setImmediate();
    await setImmediate();
    this.stream.setRawMode(false);
    if (!this.hasEnded) this.reader?.write('\n');
    return this.unread.splice(0).some(Boolean);
  }

  /** Reads nothing while another program has the terminal. */
  async lend<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.hasEnded || !this.isTyped) return work();
    this.reader?.pause();
    this.isLent = true;
    return work().finally(() => {
      // Its Ctrl+C may be reported after its exit.
      setTimeout(() => (this.isLent = false), LATE_SIGNAL_MS).unref();
      this.reader?.resume();
    });
  }

  end(): void {
    this.hasEnded = true;
    this.unread.length = 0;
    this.reader?.close();
  }

  private listen(input: NodeJS.ReadStream): void {
    this.reader = createInterface({ input, terminal: false, crlfDelay: Infinity });
    this.reader.on('line', (line) => {
      this.unread.push(line);
      this.wake?.();
    });
    this.reader.on('close', () => {
      this.hasEnded = true;
      this.wake?.();
    });
  }
}
