import { appendFileSync, fdatasyncSync, ftruncateSync, openSync } from 'node:fs';

export interface Journal {
  append(line: string): void;
  /** Returns once all that was appended is on the disk. */
  sync(): void;
}

/** Opens a journal for appending, and drops a torn last line: whatever lies past `wholeLength`. */
export function openJournal(file: string, wholeLength: number): Journal {
  const descriptor = openSync(file, 'a', 0o600);
  ftruncateSync(descriptor, wholeLength);
  return { append: (line) => appendFileSync(descriptor, line), sync: () => fdatasyncSync(descriptor) };
}
