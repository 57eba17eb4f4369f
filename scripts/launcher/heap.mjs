import { setFlagsFromString } from 'node:v8';

/**
 * V8 is tuned for throughput. A process that sits beside others for days is better off with a young generation that
 * stays small, with an old one that is collected before it is mostly garbage, and without the collections that V8 runs
 * on a small heap once it falls idle. A code cache, Node's own too, is valid only under the flags it was made with.
 */
export function keepHeapSmall() {
  setFlagsFromString('--semi-space-growth-factor=1 --heap-growing-percent=50 --no-memory-reducer-for-small-heaps');
}
