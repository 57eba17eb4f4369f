import type { Key } from './keyboard.ts';

/** What a screen needs of a terminal. */
export interface Terminal {
  readonly columns: number;
  readonly rows: number;
  /** Takes the terminal over. `onRepaint` means that its size changed, or that what it showed is lost. */
  open(onKey: (key: Key) => void, onRepaint: () => void): void;
  /** Resolves once the terminal has taken it. */
  write(text: string): Promise<void>;
  /** Gives the terminal back for as long as `work` takes. */
  lend(work: () => Promise<unknown>): Promise<void>;
  suspend(): Promise<void>;
  /** Leaves the terminal as it was found. */
  close(): Promise<void>;
}
