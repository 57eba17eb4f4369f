import { setFlagsFromString } from 'node:v8';

// V8 is tuned for throughput. A process that sits beside others for days is better off with a young generation that
// stays small, and without the collections that V8 runs on a small heap once it falls idle.
const SMALL_HEAP = '--semi-space-growth-factor=1 --no-memory-reducer-for-small-heaps';
const STOCK_HEAP = '--semi-space-growth-factor=2 --memory-reducer-for-small-heaps';

/** A code cache, Node's own too, is valid only under the flags that it was made with. The heap is small afterwards. */
export function withStockFlags(compile) {
  setFlagsFromString(STOCK_HEAP);
  try {
    return compile();
  } finally {
    setFlagsFromString(SMALL_HEAP);
  }
}
