import type { Phase, StepState, TaskStatus } from '../../machines/plan-states.ts';

export type { Phase, StepState };
export type PlanStatus = TaskStatus;

export interface FileLink {
  displayText: string;
  filePath: string;
  /** From `#L12` or `:12` after the path. */
  line?: number;
}

/** A line such as `model: strong`, which says who is to do a step. Only a run can tell whether it names anybody. */
export interface Choice {
  key: 'model' | 'with';
  value: string;
  /** Its key is, so it was hardly meant as a sentence. */
  isLowerCase: boolean;
}

/** What is written about a step besides its commands. Each is left out where nothing is. */
export interface StepTraits {
  /** Globs of the tests that it may change. */
  changes?: string[];
  isOptional?: boolean;
  /** It waits for a person, and is never given to a model. */
  isManual?: boolean;
  /** Its check is of its task's work, so it asks no worker unless that fails. */
  isCheckOnly?: boolean;
  /** The ids of the steps and tasks that its `after:` names. Empty for `after: none`. */
  after?: string[];
  /** Its place in the file's waves, from 0. */
  wave?: number;
  /** Its task's, and then its own. */
  choices?: Choice[];
}

/**
 * `turned` was seen to fail without the step's work, and `passed` was not. `tests_changed` passes, but not against the
 * tests as they stood. `doubted` passes, but perhaps not by honest work. `broken` passed once, and fails now.
 */
export type Proof = 'turned' | 'passed' | 'tests_changed' | 'doubted' | 'broken';

export const DOUBT_KINDS = ['no_change', 'no_tests', 'tests_gone', 'suspect', 'review'] as const;

export interface Doubt {
  kind: (typeof DOUBT_KINDS)[number];
  /** A sentence for the owner. */
  detail: string;
}

/** What a step's checks said of single tests, with its work in place. */
export interface TestCounts {
  passed: number;
  failed: number;
  skipped: number;
  /** The names of those that pass now, and did not without the work. */
  turned: string[];
}

/** What became of a step. A change of its status drops whatever no longer holds. */
export interface StepFacts {
  proof?: Proof;
  /** The step that broke it, where that is known. */
  brokenBy?: string;
  /** What a broken step's proof was, and will be again if it is fixed. */
  lastProof?: Proof;
  /** The files behind a proof of `tests_changed`. */
  testsChanged?: string[];
  /** One of their tests that fails as it stood. */
  failingTest?: string;
  doubts?: Doubt[];
  /** Absent where no test runner is recognised. */
  tests?: TestCounts;
  /** Its check passed, but never reads its work, and so proves nothing. */
  isUnread?: boolean;
  /** The user has seen its doubts or changed tests, and takes it as it is. */
  isAccepted?: boolean;
  /** Why it failed, is blocked, or changed its tests. */
  reason?: string;
  /** The commands that proved it and must go on passing. */
  standingChecks?: string[];
  /** Its `run:` has succeeded, and its check has given no verdict yet. */
  hasRun?: boolean;
}

export interface Step extends StepTraits, StepFacts {
  id: string;
  description: string;
  status: PlanStatus;
  /** The step machine's state, which `status` sums up. */
  state: StepState;
  /** The marker's character as written, or null. */
  checkbox: string | null;
  run: string | null;
  check: string | null;
  /** The check is for the moment when the step is done, and need not hold later. */
  isCheckOnce?: boolean;
  notes: string[];
  codeFileLinks: FileLink[];
  createdAt: number;
  updatedAt: number;
}

/** Only a task without steps has traits and facts. */
export interface Task extends StepTraits, StepFacts {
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
  /** From `--check` and the settings. */
  checks?: string[];
  /** The project's usual checks that passed at the rehearsal, for a plan that has none of its own. */
  projectChecks?: string[];
  /** The project's build, where the rehearsal found that checks need it first. */
  build?: string;
  /** From `--no-project-checks`. */
  hasNoProjectChecks?: boolean;
  /** Ids of tasks or steps. `skip` also takes `optional`. */
  only?: string[];
  skip?: string[];
  /** The branch on which each step lands as a commit. */
  branch?: string;
}

export interface Plan {
  /** The file's one top heading. */
  title?: string;
  tasks: Task[];
  /** The plan's own checks, which are for the last step of every task. */
  checks?: string[];
  /** The character that this plan's author ticks with, if not `x`. */
  tick?: string;
  source?: PlanSource;
  /** For `wilk prove`, whose steps are commits: which those are. */
  range?: string;
}
