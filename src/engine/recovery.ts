import type { Recorder } from './recorder.ts';

const LOST = 'Wilk stopped while this was running. It may or may not have taken effect: look before you repeat it.';
const NOT_BEGUN = 'Wilk stopped before this began, so it was not done.';

/** Closes whatever a dead engine left open. It runs nothing. */
export function recover(recorder: Recorder): void {
  const { state } = recorder;
  for (const id of state.questions.keys()) recorder.commit({ type: 'settle', id, move: { type: 'WITHDRAW' } });
  for (const { id, kind, status } of [...state.tree.unfinished].reverse()) {
    if (kind === 'task') continue;
    const isLost = status === 'running' && kind !== 'subtask';
    const facts = isLost ? { summary: 'Outcome unknown', result: LOST } : { result: NOT_BEGUN };
    recorder.commit({ type: 'move_node', id, move: isLost ? 'LOSE' : 'INTERRUPT', ...facts });
  }
  if (state.isWorking) {
    recorder.commit({
      type: 'move_turn',
      move: 'INTERRUPT',
      reason: 'The engine stopped in mid-turn. Nothing was run again.',
    });
  }
}
