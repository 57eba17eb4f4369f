// Signs a branch's commits where git is set to sign. A key that is locked must not cost the night.
import type { Commit } from '../../git/log.ts';
import type { Tree } from '../../git/objects.ts';
import { warn } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import type { Branch } from './branch.ts';

export class Signer {
  private hasFailed = false;

  constructor(private readonly branch: Branch) {}

  /** Once signing has failed, the user is told, and the launch's commits go unsigned. */
  async commit(tree: Tree, parent: string, message: string, author?: Commit['author']): Promise<string> {
    const { repository, session, planner, name } = this.branch;
    const unsigned = (): Promise<string> => repository.commit(tree, [parent], message, { author, forKeeping: true });
    // Outside a run the user is there, and would rather try again.
    if (!planner.run && !session.invocation.unattended) return repository.commit(tree, [parent], message, { author });
    if (this.hasFailed || !(await repository.signs())) return unsigned();
    try {
      return await repository.commit(tree, [parent], message, { author, isUnasked: session.invocation.unattended });
    } catch (error) {
      // If this fails too, signing was not the fault.
      const commit = await unsigned();
      this.hasFailed = true;
      warn(
        session,
        `Git can't sign unasked, so commits on ${name} go unsigned (${messageOf(error)}). Unlock the key for as long as the run takes, or sign them later with "git rebase -S -f".`,
      );
      return commit;
    }
  }

  /** Signs a commit that no branch gets. */
  async rehearse(): Promise<void> {
    const { repository, tip, tipTree } = this.branch;
    if (await repository.signs()) await this.commit(tipTree, tip, 'Try signing');
  }
}
