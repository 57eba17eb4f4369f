import { Refusal } from '../../../machines/refusal.ts';
import type { Draft } from '../../plan/draft.ts';
import { describeCheckChanges, revise, type Revision } from '../../plan/revise.ts';
import type { Call, ConfirmRequest, Place } from '../context.ts';
import { planOf } from './session-plan.ts';

interface Redrafting {
  /** Who wants it, to begin a sentence with. */
  author: string;
  afresh?: boolean;
  /** Throws to refuse the whole, before the user is asked anything. */
  vet?: (revision: Revision) => void;
}

async function approval(place: Place | Call, subject: string, author: string): Promise<string> {
  // No setting waives this question: --no-confirm is about commands, and unattended is when checks matter most.
  const request: ConfirmRequest = {
    kind: 'action',
    ruling: 'ask',
    prompt: 'Allow this change to the checks?',
    warnings: [`${author} would change what proves a step`],
    subject,
  };
  const verdict = await ('confirm' in place ? place.confirm(request) : place.session.confirm(request, place.signal));
  place.signal.throwIfAborted();
  if (verdict.status === 'approved') return verdict.approval.text;
  const reason = verdict.reason ? ` Their reason: ${verdict.reason}` : '';
  throw new Refusal(`That changes or removes a check, and the user did not allow it.${reason}\n${subject}`);
}

/** Makes a draft the plan, asking first if a check would change. Gives the ticked steps that have yet to be claimed. */
export async function redraft(
  place: Place | Call,
  draft: Draft,
  { author, afresh, vet }: Redrafting,
): Promise<string[]> {
  const plan = planOf(place.session);
  const revision = revise(place.session.state.plan, draft, Date.now(), afresh);
  vet?.(revision);
  const { checkChanges, claims } = revision;
  const approved = checkChanges.length ? await approval(place, describeCheckChanges(checkChanges), author) : undefined;
  plan.change({ type: 'revise_plan', draft, afresh, approved });
  return claims;
}
