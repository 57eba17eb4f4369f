// Moving a branch under a checkout would show there as changes that undo the new commit, so none is moved meanwhile.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Repository } from '../../git/repository.ts';
import { CapReached, reachedCap } from '../../runtime/caps.ts';
import { inform, warn } from '../../runtime/notices.ts';
import { UsageError } from '../../text/errors.ts';
import type { Branch } from './branch.ts';

const POLL_MS = 1000;

/** Throws a `UsageError` for one that the user has checked out. */
export async function branchToAddTo(repository: Repository, name: string): ReturnType<Repository['branch']> {
  const found = await repository.branch(name);
  if (!found?.checkedOutIn) return found;
  throw new UsageError(
    `The branch ${name} is checked out in ${found.checkedOutIn}, so Wilk can't add to it. Switch away from it there, or name another with --branch.`,
  );
}

/** A run waits until the user has switched away, and other work throws. True if it had to wait. */
export async function waitsForCheckout({ repository, name, session, planner }: Branch): Promise<boolean> {
  const checkedOutIn = async (): Promise<string | undefined> => (await repository.branch(name))?.checkedOutIn;
  const signal = planner.run?.turn.signal;
  if (!signal) return branchToAddTo(repository, name).then(() => false);
  const folder = await checkedOutIn();
  if (!folder) return false;
  warn(
    session,
    `${name} is checked out in ${folder}, so nothing can land until you switch away. To look meanwhile: git switch --detach`,
  );
  do {
    const cap = reachedCap(session);
    if (cap) throw new CapReached(`${cap} ${name} was checked out in ${folder}.`);
    await sleep(POLL_MS, undefined, { signal });
  } while (await checkedOutIn());
  inform(session, `${name} is free again, so the run goes on.`);
  return true;
}
