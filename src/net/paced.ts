import type { Readable } from 'node:stream';

/** A body that is over sooner than this is not slowed at all. */
const UNPACED_MS = 250;
const PAUSE_MS = 70;
/** With this much in one batch, more is waiting, and a pause would only slow the sender. */
const BACKLOG_CHARACTERS = 32_000;
/** How long a body that is no longer wanted gets to end by itself, which lets its connection be used again. */
const LINGER_MS = 1000;

/**
 * Gives a body's text to `take` until that returns true, or the body ends in whatever way. A long one is read in
 * batches, since waking up for each token costs several times more than handling it.
 */
export function readPaced(body: Readable, take: (text: string) => boolean): Promise<void> {
  const pacedFrom = Date.now() + UNPACED_MS;
  let timer: NodeJS.Timeout | undefined;
  let isWanted = true;
  let batch = 0;

  return new Promise((resolve, reject) => {
    const deliver = (text: string | null): void => {
      try {
        if (!isWanted || text === null || !take(text)) return;
        clearTimeout(timer);
        timer = setTimeout(() => body.destroy(), LINGER_MS).unref();
        resolve();
      } catch (error) {
        reject(error as Error);
        body.destroy();
      }
      isWanted = false;
    };
    const pause = (): void => {
      if (!isWanted) return;
      const hasBacklog = batch >= BACKLOG_CHARACTERS;
      batch = 0;
      timer = undefined;
      if (hasBacklog) return;
      body.pause();
      timer = setTimeout(() => {
        timer = undefined;
        body.resume();
      }, PAUSE_MS);
    };
    body.setEncoding('utf8').on('data', (text: string) => {
      batch += text.length;
      deliver(text);
      // After a millisecond, so that what piled up during the last pause is read first.
      if (Date.now() > pacedFrom) timer ??= setTimeout(pause, 1);
    });
    body.on('close', () => {
      // A connection that breaks during a pause leaves its last bytes in the buffer.
      deliver(body.read() as string | null);
      clearTimeout(timer);
      resolve();
    });
  });
}
