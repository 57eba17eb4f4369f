/** Runs jobs one at a time, in the order they came. */
export class Mutex {
  private last: Promise<unknown> = Promise.resolve();

  /** Aborting `signal` gives up the place in the queue. A job that has begun sees to that itself. */
  run<Value>(job: () => Promise<Value>, signal?: AbortSignal): Promise<Value> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const giveUp = (): void => reject(signal?.reason as Error);
      signal?.addEventListener('abort', giveUp);
      this.last = this.last
        .then(() => {
          signal?.removeEventListener('abort', giveUp);
          return signal?.aborted ? undefined : job().then(resolve);
        })
        .catch(reject);
    });
  }
}
