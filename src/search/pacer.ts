import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MS = 8;

/** Lets long work share the engine: `if (pacer.isDue) await pacer.pause()`. */
export class Pacer {
  private until = performance.now() + SLICE_MS;

  constructor(private readonly signal: AbortSignal) {}

  get isDue(): boolean {
    return performance.now() > this.until;
  }

  async pause(): Promise<void> {
    await nextTurn();
    this.signal.throwIfAborted();
    this.until = performance.now() + SLICE_MS;
  }
}
