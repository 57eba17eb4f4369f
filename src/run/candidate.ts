// What passes along the line, and what its stations have to offer.
import type { Concern } from '../../machines/attempt.ts';
import type { Content } from '../git/objects.ts';
import type { Doubt, Step } from '../plan/model.ts';
import type { History, Work } from '../proof/history.ts';
import type { Pass, Subject } from '../proof/prove.ts';
import type { CheckRun, Trees } from '../proof/trees.ts';
import type { Review } from '../protocol/review.ts';
import type { Turn, WorkContext } from '../runtime/context.ts';
import type { ClaimResult, Claimant } from './attempt.ts';
import type { CheckTerms } from './check-runner.ts';
import type { Planner } from './planner.ts';

/** Somebody says that a step is done. */
export interface Claim {
  planner: Planner;
  context: WorkContext;
  /** As it was when it was claimed. */
  step: Step;
  claimant: Claimant;
  /** The claimant's own words about the work. */
  note?: string;
  /** Its own `run:` did the work, so its check runs where that ran, and is for that moment only. */
  isCommand: boolean;
  /** The checks that have been approved for it. */
  approved: Set<string>;
  /** Its next candidate goes on the tip, and takes a place in the queue only to land. So a slow gate holds nobody up. */
  isAside?: boolean;
  /** New files that are not the worker's to change. Each is in the candidate as it is here, or with null is left out. */
  pinned?: ReadonlyMap<string, Content>;
}

/** The files that checks are run on, and the work that led to them. */
export interface Checkable extends Subject {
  /** Oldest first. */
  works: readonly Work[];
  /** The steps whose work `head` holds, and that have not landed. */
  unlanded?: readonly string[];
  isInPlace: boolean;
  treesFor(terms: CheckTerms): Trees;
}

/** A step's work, on top of what is to land before it. If it lands, it does so with exactly the files of `head`. */
export interface Candidate extends Checkable {
  claim: Claim;
  /** The claim's, but it also ends when the candidate is no longer worth proving. */
  context: WorkContext;
  /** The steps that it is on top of, and that have not landed yet. */
  ahead: readonly Step[];
  /** Whether it stays off its target if it breaks a standing check. Otherwise the break is only reported. */
  isGuarded: boolean;
  /** What the worker has that `head` lacks, a line for each kind. */
  lacks(): Promise<string[]>;
}

/** A standing check that fails. */
export interface Break {
  command: string;
  steps: Step[];
  /** The steps that have changed files since it last ran. Null stands for other work. */
  suspects: (string | null)[];
  output: string;
}

export interface Round {
  passed: CheckRun[];
  breaks: Break[];
}

/** What the gates have found for a candidate. */
export interface Evidence extends Partial<Pick<Pass, 'proof' | 'changedTests' | 'trials' | 'tests'>> {
  /** Of its checks on the head. The step's own comes first. */
  runs: CheckRun[];
  doubts: Doubt[];
  standing: Round;
  /** An earlier claim's, with what has become of its findings. */
  review?: Review;
}

/** What keeps a step from landing. */
export interface Objection {
  /**
   * `no_verdict` is a check that was declined, not allowed or interrupted. `question` is asked once, and need not be
   * mended. `final` leaves no further try. `moved_on` is work that no longer fits the branch, on which others have landed.
   */
  kind: 'failed' | 'final' | 'no_verdict' | 'question' | 'moved_on';
  /** A few words for the user, such as `exit 1`. */
  cause: string;
  /** For the worker. */
  report: string;
  /** The step's own check as it ran. */
  check?: string;
  askedAbout?: Concern[];
  /** With `no_verdict`: no further try could get one. */
  blocks?: boolean;
}

export function isObjection(value: object): value is Objection {
  return 'kind' in value;
}

/** `moved` asks for a new candidate. */
export type Judgement = Evidence | Objection | 'moved';

export type Gate = (candidate: Candidate, evidence: Evidence) => Promise<Judgement> | Judgement;

/** Where steps land: in the folder that they were done in, or on a branch. */
export interface Target {
  /** What has landed so far. */
  readonly history: History;
  /** Gives a step a folder for as long as `work` takes. Whatever doesn't land is kept. */
  withWorkspace<Value>(turn: Turn, step: Step, work: (inside: Turn) => Promise<Value>): Promise<Value>;
  /** Whether the step's worker has changed any file. */
  hasChanges(context: WorkContext): Promise<boolean>;
  propose(claim: Claim): Promise<Candidate | Objection>;
  /** Calls `complete` at the moment when the work has landed. `moved` asks for a new candidate. */
  land(candidate: Candidate, evidence: Evidence, complete: () => ClaimResult): Promise<ClaimResult | 'moved'>;
  /** Gives the objection for the worker, or `moved` if the fault may be that of a step ahead. */
  reject(candidate: Candidate, objection: Objection): Promise<Objection | 'moved'>;
  /** Once a candidate's way has ended, however it did. */
  withdraw(candidate: Candidate): void;
  /** The last round of standing checks. */
  finish(context: WorkContext): Promise<void>;
}
