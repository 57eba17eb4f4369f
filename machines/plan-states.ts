// Apart from their machines, so that the types of `wilk/plan` need no XState where it is installed.

/** `held` is blocked only by what comes before it. `completed` was claimed, and `verified` was proved. */
export type StepState =
  | 'todo'
  | 'doing'
  | 'checking'
  | 'mending'
  | 'completed'
  | 'verified'
  | 'failed'
  | 'blocked'
  | 'held';

export type TaskStatus = 'TODO' | 'IN_PROGRESS' | 'COMPLETED' | 'FAILED' | 'BLOCKED';
export type Phase = 'PLAN' | 'DO' | 'CHECK' | 'ACT';
