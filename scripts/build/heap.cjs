// V8 is tuned for throughput. A process that sits beside others for days is better off with a young generation that
// stays small, and without the collections that V8 runs on a small heap once it falls idle.
// A code cache is valid only under the flags that it was made with, so Node's own are used up first.
for (const builtin of ['node:child_process', 'node:crypto', 'node:fs/promises', 'node:tty']) require(builtin);
require('node:v8').setFlagsFromString('--semi-space-growth-factor=1 --no-memory-reducer-for-small-heaps');
