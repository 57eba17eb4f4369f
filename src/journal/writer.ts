import { appendFileSync, fdatasyncSync, fstatSync, ftruncateSync, openSync } from 'node:fs';

export interface Journal {
  /** In bytes. */
  readonly length: number;
  append(line: string): void;
  /** Returns once all that was appended is on the disk. */
  sync(): void;
}

/** Opens a journal for appending, and drops a torn last line: whatever lies past `wholeLength`. */
export function openJournal(file: string, wholeLength: number): Journal {
  const descriptor = openSync(file, 'a', 0o600);
  ftruncateSync(descriptor, wholeLength);
  let length = wholeLength;
  return {
    get length() {
      return length;
    },
    append(line) {
      // The lock can't see an engine whose socket is out of reach, such as in another container.
      const { size, nlink } = fstatSync(descriptor);
      if (size !== length || nlink === 0) throw new Error('something else has changed or removed it');
      appendFileSync(descriptor, line);
      length += Buffer.byteLength(line);
    },
    sync: () => fdatasyncSync(descriptor),
  };
}
