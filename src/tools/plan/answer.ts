import { Refusal } from '../../../machines/refusal.ts';
import { describePlan } from '../../plan/describe.ts';
import { firstOpen } from '../../plan/items.ts';
import type { Plan } from '../../plan/model.ts';
import { tally } from '../../plan/queries.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Call } from '../context.ts';
import type { Outcome } from '../tool.ts';
import { change } from './actions.ts';
import { idNamedIn, type PlanArguments } from './arguments.ts';
import { isDone, summaryOf, type Claim } from './claim.ts';
import { planOf } from './session-plan.ts';

const STEPS_VIEWED = 200;

/** After one step's change the model knows the rest, so it is told only what comes next. */
function whatNext(call: Call, claims: readonly Claim[]): string {
  const { current, isRunning } = planOf(call.session);
  if (!claims.every(isDone)) return '';
  if (isRunning) return claims.length ? 'Now end your reply: Wilk goes on to the next step.' : 'Noted.';
  const next = firstOpen(current)?.step;
  return next ? `First open step: ${next.id} ${next.description}` : 'Every step is done.';
}

function summaryOfStep({ status }: PlanArguments, [claim]: readonly Claim[]): string {
  return claim ? summaryOf(claim) : (status?.toLowerCase().replace('_', ' ') ?? 'reworded');
}

function summaryOfPlan({ tasks }: Plan, setback?: Claim): string {
  const { done, total } = tally(tasks);
  return setback ? `${setback.id} ${summaryOf(setback)}` : `${done}/${total} done`;
}

export async function answer(args: PlanArguments, call: Call): Promise<Outcome> {
  const plan = planOf(call.session);
  try {
    const claims = await change(args, call);
    call.signal.throwIfAborted();
    const isOneStep = args.action === 'complete_step' || args.action === 'update_task';
    const excerpt = args.action === 'view' ? { most: STEPS_VIEWED, around: idNamedIn(args) } : {};
    const told = [
      ...claims.map(({ report }) => report),
      isOneStep ? whatNext(call, claims) : describePlan(plan.current, excerpt),
    ];
    const setback = claims.find((claim) => !isDone(claim));
    return {
      status: setback ? (setback.result === 'unchecked' ? 'skipped' : 'failed') : 'completed',
      summary: isOneStep ? summaryOfStep(args, claims) : summaryOfPlan(plan.current, setback),
      result: told.filter(Boolean).join('\n'),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const result = `${error.message}\nNothing was changed. ${describePlan(plan.current)}`;
    return { status: 'failed', summary: oneLine(error.message.split('\n')[0] ?? ''), result };
  }
}
