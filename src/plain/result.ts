import type { RecordedTurn } from '../session/turn.ts';

const EXIT_CODES = { completed: 0, failed: 1, usage: 2, stopped: 3, interrupted: 130 } as const;

export type RunResult = keyof typeof EXIT_CODES;

export function exitCodeOf(result: RunResult): number {
  return EXIT_CODES[result];
}

/** Of a turn that has ended. */
export function resultOf({ status, cannotStart }: RecordedTurn): RunResult {
  if (cannotStart) return 'usage';
  return status === 'running' || status === 'waiting' ? 'failed' : status;
}
