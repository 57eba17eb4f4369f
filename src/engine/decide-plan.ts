import { stepsOf } from '../plan/items.ts';
import type { Recorder } from './recorder.ts';

export { propose as decidePlan } from '../plan/proposals.ts';

/** After a crash: a check that was running gave no verdict, so its step is open again. */
export function abandonChecks(recorder: Pick<Recorder, 'state' | 'commit'>): void {
  for (const { id, state } of recorder.state.plan?.tasks.flatMap(stepsOf) ?? []) {
    if (state === 'checking') recorder.commit({ type: 'move_step', id, moves: ['ABANDON'] });
  }
}
