import { LocalLink } from '../../client/local-link.ts';
import { errorOf } from '../../client/requests.ts';
import { exitCodeOf } from '../../plain/result.ts';
import { UsageError } from '../../text/errors.ts';
import { agrees } from '../agrees.ts';
import { sessionOnBranch } from '../branch-session.ts';
import type { SessionFlags } from '../flags.ts';
import { startedWith } from '../invocation.ts';
import { openSession } from '../open-session.ts';
import { printError, printLine } from '../stdio.ts';

export async function land(
  name: string | undefined,
  given: SessionFlags & { yes?: boolean; pr?: boolean },
): Promise<void> {
  const { id, branch, agent, pid, status } = await sessionOnBranch('land', name ?? given.branch);
  if (pid !== null && (status === 'running' || status === 'waiting'))
    throw new UsageError(`Session ${id} is working on ${branch}. See it with "wilk attach ${id}".`);
  const flags = { ...given, branch, resume: id, plain: true };
  const link = new LocalLink(startedWith({ id, cwd: process.cwd(), agent }, flags));
  try {
    const preview = await link.send({ type: 'land', pr: flags.pr, apply: false });
    if (!preview.ok) throw errorOf(preview);
    (preview.isHeld || flags.json ? printError : printLine)(preview.text ?? '');
    if (preview.isHeld) process.exitCode = exitCodeOf('stopped');
    else if (flags.yes || (preview.previewed && (await agrees('land'))))
      await openSession({ flags, intent: { type: 'land', pr: flags.pr, apply: true, previewed: preview.previewed } });
  } finally {
    link.close();
  }
}
