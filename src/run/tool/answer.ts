import { Refusal } from '../../../machines/refusal.ts';
import { describePlan } from '../../plan/describe.ts';
import { firstOpen } from '../../plan/items.ts';
import type { Plan } from '../../plan/model.ts';
import { tally } from '../../plan/queries.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { NodeContext } from '../../runtime/context.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { isDone, summaryOf, type ClaimResult } from '../attempt.ts';
import { planOf } from '../session-plan.ts';
import { changePlan } from './actions.ts';
import { idNamedIn, type PlanArguments } from './arguments.ts';
import type { Planner } from '../planner.ts';

const STEPS_VIEWED = 200;

/** After one step's change the model knows the rest, so it is told only what comes next. */
function whatNext(call: NodeContext, results: readonly ClaimResult[]): string {
  if (!results.every(isDone)) return '';
  if (call.session.state.run.status === 'running')
    return results.length ? '' : 'Noted. If you gave no reason, say it now, and end your reply.';
  const next = firstOpen(planOf(call.session))?.step;
  return next ? `First open step: ${next.id} ${next.description}` : 'Every step is done.';
}

function summaryOfStep({ status }: PlanArguments, [first]: readonly ClaimResult[]): string {
  return first ? summaryOf(first) : (status?.toLowerCase().replace('_', ' ') ?? 'reworded');
}

function summaryOfPlan({ tasks }: Plan, failure?: ClaimResult): string {
  const { done, total } = tally(tasks);
  return failure ? `${failure.id} ${summaryOf(failure)}` : `${done}/${total} done`;
}

export async function answerPlanCall(planner: Planner, args: PlanArguments, call: NodeContext): Promise<Outcome> {
  try {
    const results = await changePlan(planner, args, call);
    call.signal.throwIfAborted();
    const isOneStep = args.action === 'complete_step' || args.action === 'update_task';
    const excerpt = args.action === 'view' ? { most: STEPS_VIEWED, around: idNamedIn(args) } : {};
    const told = [
      ...results.map(({ report }) => report),
      isOneStep ? whatNext(call, results) : describePlan(planOf(call.session), excerpt),
    ];
    const failure = results.find((result) => !isDone(result));
    return {
      status: failure ? (failure.outcome === 'no_verdict' ? 'skipped' : 'failed') : 'completed',
      summary: isOneStep ? summaryOfStep(args, results) : summaryOfPlan(planOf(call.session), failure),
      result: told.filter(Boolean).join('\n'),
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const result = `${error.message}\nNothing was changed. ${describePlan(planOf(call.session))}`;
    return { status: 'failed', summary: oneLine(error.message.split('\n')[0] ?? ''), result };
  }
}
