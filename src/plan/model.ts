import type { Phase, StepState, TaskStatus } from '../../machines/plan-states.ts';

export type { Phase, StepState };
export type PlanStatus = TaskStatus;

export interface FileLink {
  displayText: string;
  filePath: string;
  /** From `#L12` or `:12` after the path. */
  line?: number;
}

export interface Step {
  id: string;
  description: string;
  status: PlanStatus;
  /** The step machine's state, which `status` and `verified` sum up. */
  state: StepState;
  /** The marker's character as written, or null. */
  checkbox: string | null;
  /** True only once the step's check has exited 0. */
  verified: boolean;
  run: string | null;
  check: string | null;
  notes: string[];
  codeFileLinks: FileLink[];
  createdAt: number;
  updatedAt: number;
}

export interface Task {
  id: string;
  title: string;
  status: PlanStatus;
  phase: Phase;
  /** A task without steps is worked as if it were one. Null for any other. */
  state: StepState | null;
  checkbox: string | null;
  notes: string[];
  steps: Step[];
  createdAt: number;
  updatedAt: number;
}

export interface PlanSource {
  /** Absolute. */
  path: string;
  /** Whether marks are written back. */
  save: boolean;
}

export interface Plan {
  tasks: Task[];
  /** The character that this plan's author ticks with, if not `x`. */
  tick?: string;
  source?: PlanSource;
}
