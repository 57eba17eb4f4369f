export type PlanStatus = 'TODO' | 'IN_PROGRESS' | 'COMPLETED' | 'FAILED' | 'BLOCKED';
export type Phase = 'PLAN' | 'DO' | 'CHECK' | 'ACT';

export interface FileLink {
  displayText: string;
  filePath: string;
}

export interface Step {
  id: string;
  description: string;
  status: PlanStatus;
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
  checkbox: string | null;
  steps: Step[];
  createdAt: number;
  updatedAt: number;
}

export interface Plan {
  tasks: Task[];
}
