import { setFlagsFromString } from 'node:v8';

/**
 * V8 is tuned for throughput. A process that sits beside others for days is better off with a young generation that
 * stays small, and without the collections that V8 runs on a small heap once it falls idle.
 * A code cache, Node's own too, is valid only under the flags that it was made with.
 */
export function keepHeapSmall() {
  setFlagsFromString('--semi-space-growth-factor=1 --no-memory-reducer-for-small-heaps');
}
