import { stateOfSession } from '../../journal/catalogue.ts';
import { findItem } from '../../plan/items.ts';
import { UsageError } from '../../text/errors.ts';
import { oneLine } from '../../text/sanitise.ts';
import { quotesHint, sessionOnBranch } from '../branch-session.ts';
import type { SessionFlags } from '../flags.ts';
import { openSession } from '../open-session.ts';

/** What can be refused here is, so that no dashboard opens for it. */
export async function reply(
  step: string | undefined,
  words: string | undefined,
  flags: SessionFlags & { accept?: boolean; pr?: boolean },
): Promise<void> {
  const { accept, pr } = flags;
  if (pr ? (step ?? accept) : !step)
    throw new UsageError(`Give either a step, as in: wilk reply 2.1 "Use the comma", or --pr. ${quotesHint('reply')}`);
  const { id, branch } = await sessionOnBranch('reply', flags.branch);
  if (!step) return openSession({ flags: { ...flags, branch, resume: id, plain: true }, intent: { type: 'reply_pr' } });
  if (!accept && !findItem(stateOfSession(id)?.plan, step))
    throw new UsageError(
      `The run on ${branch} has no step "${oneLine(step, 40)}". "wilk tasks report" lists them. ${quotesHint('reply')}`,
    );
  if (Boolean(words?.trim()) === Boolean(accept))
    throw new UsageError(`Give either words, as in: wilk reply ${oneLine(step, 40)} "Use the comma", or --accept.`);
  await openSession({
    flags: { ...flags, branch, resume: id, ...(accept && { plain: true, detach: false }) },
    intent: { type: 'reply', replies: [{ step, words, accept }] },
  });
}
