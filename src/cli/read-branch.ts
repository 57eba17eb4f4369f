import type { Link } from '../client/link.ts';
import type { BranchReader } from '../run/branch/facts.ts';

/** For the viewers, which run no git themselves. Its code loads only for a session on a branch. */
export function lazyBranchReader(): BranchReader {
  let reader: Promise<BranchReader> | undefined;
  return async (state) => {
    if (!state.record.branch) return undefined;
    reader ??= import('../run/branch/facts.ts').then(({ branchReader }) => branchReader());
    return (await reader)(state);
  };
}

/** For a session on another machine, whose relay reads git there. */
export function branchReaderOver(link: Link): BranchReader {
  return async ({ record }) => {
    const reply = record.branch ? await link.send({ type: 'read_branch' }) : undefined;
    return reply?.ok ? reply.branch : undefined;
  };
}
