import { resolve } from 'node:path';
import { requireFreeName } from '../../run/draft/new-file.ts';
import { UsageError } from '../../text/errors.ts';
import type { SessionFlags } from '../flags.ts';
import { openSession } from '../open-session.ts';

/** A file that is in the way is refused here, so that it leaves no session behind. */
export function newPlan(
  words: string[],
  { output = 'plan.md', ...flags }: SessionFlags & { output?: string },
): Promise<void> {
  const goal = words.join(' ').trim();
  if (!goal) throw new UsageError('Say what the plan is for, as in: wilk plan new "add a --json flag"');
  requireFreeName(resolve(output), output, 'Name another file with --output.');
  return openSession({ flags, intent: { type: 'new_plan', goal, output: resolve(output) } });
}
