import { findItem, stepsOf } from '../../plan/items.ts';
import type { Step } from '../../plan/model.ts';
import type { History } from '../../proof/history.ts';
import type { Subject } from '../../proof/prove.ts';
import type { Session } from '../../runtime/context.ts';
import { planOf } from '../session-plan.ts';

/**
 * What a step is judged by beyond its own change. Its work includes that of the steps with no check just before it, so
 * that a last step "see that the tests pass" is proved by what came before.
 */
export function termsOfStep(
  session: Session,
  step: Step,
  history: History,
): Pick<Subject, 'alsoOwn' | 'mayChange' | 'tests'> {
  const item = findItem(planOf(session), step.id);
  const steps = item ? stepsOf(item.task) : [];
  const before = steps.slice(
    0,
    steps.findIndex(({ id }) => id === step.id),
  );
  const shared = step.isCheckOnly ? before : before.slice(before.findLastIndex(({ check }) => check !== null) + 1);
  return {
    alsoOwn: history.before([...shared, step].map(({ id }) => id)),
    mayChange: step.changes,
    tests: session.invocation.settings['proof.tests'],
  };
}
