import type { Objects, Tree } from '../git/objects.ts';
import type { TestCase } from './results/cases.ts';

/** Why a check is run: on the work itself, with the earlier tests, without the work, or with the work spoilt. */
export type Purpose = 'check' | 'earlier_tests' | 'earlier_code' | 'spoilt_code';

export interface CheckRun {
  /** `none` is a check that was declined, not allowed or interrupted. `unprepared` never ran, since its set-up failed. */
  verdict: 'passed' | 'failed' | 'unprepared' | 'none';
  /** As it ran, which is not as it was asked for if the user edited it. */
  command: string;
  /** A few words, such as `exit 1`. */
  summary: string;
  output: string;
  ms: number;
  /** Absent where no test runner is recognised. */
  tests?: TestCase[];
  /** It was run in a worktree, after it had failed in a clean checkout. */
  failsInClean?: boolean;
}

export interface RunOptions {
  purpose: Purpose;
  /** For a check that has passed on other files: how long it took there. */
  usualMs?: number;
  /** In a clean checkout, even for files that are otherwise checked where they were made. */
  isClean?: boolean;
}

/** Runs commands on any tree that git can build: in a clean checkout, or in the user's own folder. */
export interface Trees {
  readonly objects: Objects;
  /** The folder that commands run in, from the top of a tree. Empty, or with a closing slash. */
  readonly prefix: string;
  /** Whether a command finds nothing of a worker's but the tree. */
  readonly isClean: boolean;
  run(tree: Tree, command: string, options: RunOptions): Promise<CheckRun>;
}

export const isFailure = ({ verdict }: CheckRun): boolean => verdict === 'failed' || verdict === 'unprepared';

/** The checks that have passed, by their files and command. A failure is tried again, since it may have been chance. */
export class Passes {
  private readonly runs = new Map<string, CheckRun>();

  find(tree: Tree, command: string): CheckRun | undefined {
    return this.runs.get(`${tree} ${command}`);
  }

  add(tree: Tree, run: CheckRun): CheckRun {
    if (run.verdict === 'passed') this.runs.set(`${tree} ${run.command}`, run);
    return run;
  }
}
