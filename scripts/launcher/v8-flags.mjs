import { setFlagsFromString } from 'node:v8';

const FLAGS = [
  // A young generation that stays small, and an old one that is collected before it is mostly garbage.
  '--semi-space-growth-factor=1',
  '--heap-growing-percent=50',
  // No collections on a small heap once it falls idle.
  '--no-memory-reducer-for-small-heaps',
  // In code that mostly waits, inlining costs the compiler more time than it saves.
  '--no-turbo-inlining',
];

/**
 * V8 is tuned for throughput, and Wilk sits beside other processes for days. A code cache, Node's own too, is valid only
 * under the flags it was made with.
 */
export function tuneV8() {
  setFlagsFromString(FLAGS.join(' '));
}
