import type { QuestionSpec } from '../protocol/questions.ts';
import { Semaphore } from '../exec/semaphore.ts';
import { perSession, type NodeContext } from '../runtime/context.ts';
import { notApproved, type Outcome } from '../runtime/outcome.ts';

export interface Action extends Pick<QuestionSpec, 'prompt' | 'subject' | 'notes' | 'warnings'> {
  /** What "always" allows for the rest of the session, in words. The same words are the same grant. */
  always: string;
  /** What a plain yes allows for the rest of the session, if that is more than this call. */
  yes?: string;
}

const grantsOf = perSession(() => ({ given: new Set<string>(), asking: new Map<string, Semaphore>() }));

/**
 * Confirms a web request or an MCP call as a command would be, even in sandbox mode, which confines neither.
 * Gives the call's outcome if it may not go ahead.
 */
export function confirmAction(
  context: NodeContext,
  { always, yes, notes = [], ...question }: Action,
): Promise<Outcome | undefined> {
  const { given, asking } = grantsOf(context.session);
  const topic = yes ?? always;
  // Calls that one answer could settle wait for that answer, and don't each ask.
  const lock = asking.get(topic) ?? new Semaphore(1);
  asking.set(topic, lock);
  return lock.run(async () => {
    const isGranted = !context.session.invocation.settings['commands.confirm'] || given.has(always) || given.has(topic);
    const verdict = await context.confirm({
      ...question,
      kind: 'action',
      notes: yes ? [...notes, `"yes" allows ${yes} for this session`] : notes,
      always: `${always} for this session`,
      ruling: isGranted ? 'allow' : 'ask',
    });
    if (verdict.status !== 'approved') return notApproved(verdict);
    if (verdict.always) given.add(always);
    else if (yes && !isGranted) given.add(yes);
    return undefined;
  }, context.signal);
}
