import type { Progress } from './nodes.ts';

export interface Retry {
  reason: string;
  /** When the next try starts. */
  at: number;
  attempt: number;
  /** Absent when only `--max-time` ends the tries. */
  attempts?: number;
  /** `at` is when `--max-time` stops the work, with no further try. */
  endsWork?: boolean;
}

/** The screen of a job's terminal, with colour sequences. A line that wraps at `columns` is one line of `text`. */
export interface TerminalFrame {
  text: string;
  cursor: { x: number; y: number };
  columns: number;
  rows: number;
}

/** What viewers see but the journal doesn't keep. */
export type Live =
  /** A request has begun, or begun again: whatever that agent had streamed is discarded. */
  | { type: 'request'; agent: string; since: number; retry?: Retry }
  | { type: 'delta'; agent: string; text: string; reasoning: string }
  /** The last lines of a command's output as they now stand. `firstLine` counts the lines before them. */
  | { type: 'output'; node: string; text: string; firstLine: number }
  | ({ type: 'terminal'; node: string } & TerminalFrame)
  | { type: 'progress'; node: string; progress: Progress }
  | { type: 'expand_all' };
