// Which checks have been seen to pass or fail on the branch's files. A landing runs all but those that have passed.
import type { Tree } from '../../git/objects.ts';
import type { Session } from '../../runtime/context.ts';
import type { Branch } from './branch.ts';

export type CheckResults = Record<'passed' | 'failed', string[]>;

export function resultsOn({ state }: Session, tree?: Tree): CheckResults {
  const { provedTree, passed = [], failed = [] } = state.record.onBranch;
  return provedTree === tree ? { passed, failed } : { passed: [], failed: [] };
}

/** Adds to what is known of the tip's files. */
export function recordResults({ session, tipTree }: Branch, { passed = [], failed = [] }: Partial<CheckResults>): void {
  const known = resultsOn(session, tipTree);
  const isNew = new Set([...passed, ...failed]);
  const kept = (commands: string[]): string[] => commands.filter((command) => !isNew.has(command));
  session.commit({
    type: 'branch_work',
    provedTree: tipTree,
    passed: [...kept(known.passed), ...passed],
    failed: [...kept(known.failed), ...failed],
  });
}
