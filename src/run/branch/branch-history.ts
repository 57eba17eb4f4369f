import { relative } from 'node:path';
import type { Commit } from '../../git/log.ts';
import { trailersIn, type StepNotes } from '../../git/trailers.ts';
import { History, earlierOf, type Work } from '../../proof/history.ts';
import { matcherOf } from '../../proof/test-files.ts';
import { findStep } from '../session-plan.ts';
import type { Branch } from './branch.ts';

/** What a branch's commits have changed since its base, and by whom. */
export class BranchHistory extends History {
  /** How many works there were after each commit. */
  private readonly counts = new Map<string, number>();

  constructor(private readonly branch: Branch) {
    super();
  }

  /** The works that led up to one of its commits. */
  upTo(commit: string): Work[] {
    return this.works.slice(0, this.counts.get(commit) ?? 0);
  }

  /**
   * A change to a test stays held against later checks, unless it was allowed or reported, or is the user's own. `ids`
   * has the id that each step's key now stands for.
   */
  addCommit(
    { commit, changes, message }: Pick<Commit, 'commit' | 'changes' | 'message'>,
    step: StepNotes | undefined,
    ids: ReadonlyMap<string, string>,
  ): void {
    const { plan, repository, session } = this.branch;
    const files = earlierOf(changes.filter(({ path }) => path !== plan));
    const id = step && ids.get(step.key);
    this.add(id ?? null, files);
    this.counts.set(commit, this.works.length);
    const allowed = (id && findStep(session, id)?.changes) || [];
    const isAllowed = matcherOf(allowed);
    const isAccepted = (near: string): boolean => isAllowed(near) || step?.testsChanged?.includes(near) === true;
    if (!step && !trailersIn(message, 'Session').length) this.accept((path) => files.has(path));
    else if (allowed.length || step?.testsChanged) this.accept((path) => isAccepted(relative(repository.prefix, path)));
  }
}
