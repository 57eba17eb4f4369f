import { stepsOf } from '../plan/items.ts';
import type { Change } from '../protocol/changes.ts';
import type { Event } from '../protocol/events.ts';
import { MAIN } from '../protocol/conversations.ts';
import { fileOf, type TreeNode } from '../session/tree.ts';
import type { Recorder } from './recorder.ts';
import { isBeingJudged } from '../session/run.ts';

const LOST = 'Wilk stopped while this was running. It may or may not have taken effect: look before you repeat it.';
const NOT_BEGUN = 'Wilk stopped before this began, so it was not done.';
const MID_TURN = 'The engine stopped in mid-turn. Nothing was run again.';

function endingsOf({ id, kind, status, command, answers }: TreeNode): Change[] {
  const move = { type: 'move_node', id } as const;
  // An earlier turn is open only if its last line was damaged.
  if (kind === 'task') return [{ ...move, move: 'LOSE' }];
  if (kind === 'subtask') return [{ ...move, move: 'INTERRUPT' }];
  if (status !== 'running') return [{ ...move, move: 'INTERRUPT', summary: 'Never began', result: NOT_BEGUN }];
  const lost: Change = { ...move, move: 'LOSE', summary: 'Outcome unknown', result: LOST };
  if (answers || command === undefined) return [lost];
  // A `run:` line, a check or a job answers no call, so the model would never hear of it.
  return [lost, { type: 'message', agent: MAIN, role: 'note', text: `$ ${command}\n${LOST}` }];
}

/** A call that was writing files never got to its checkpoint, which an undo of its turn must say. */
function lostCheckpointOf(node: TreeNode): Change[] {
  const isFileWrite = node.toolName === 'file_write' || node.toolName === 'file_edit';
  if (node.status !== 'running' || !(isFileWrite || node.toolName === 'apply_patch' || node.writes === 'tracked'))
    return [];
  const missing = `Wilk stopped during ${isFileWrite ? `the write of ${fileOf(node)}` : node.name}`;
  return [{ type: 'checkpoint', node: node.id, revisions: [], missing }];
}

/** Closes whatever a dead engine left open. It runs nothing. */
export function recover(recorder: Recorder): void {
  const { state, latest } = recorder;
  // Dated at the last event, so that durations leave out the time that the engine was dead.
  const commit = (change: Change): Event => recorder.commit(change, state.updatedAt);

  // A queued message enters the conversation first, and leaves the queue second.
  const said = latest?.type === 'message' && latest.role === 'user' ? latest.text : undefined;
  const delivered = state.queue.find(({ text }) => text === said);
  if (delivered) commit({ type: 'unqueued', entry: delivered.seq });
  for (const id of state.questions.keys()) commit({ type: 'settle', id, move: { type: 'WITHDRAW' } });
  const nodes = [...state.tree.unfinished].filter((node) => node !== state.turn?.node).reverse();
  const unrecorded = nodes.filter(({ id }) => !state.checkpoints.some((event) => 'node' in event && event.node === id));
  for (const change of [...unrecorded.flatMap(lostCheckpointOf), ...nodes.flatMap(endingsOf)]) commit(change);
  // A check that was running gave no verdict, so its step is open again.
  for (const step of state.plan?.tasks.flatMap(stepsOf) ?? [])
    if (step.state === 'checking') commit({ type: 'move_step', id: step.id, moves: ['ABANDON'] });
  for (const [id, attempt] of Object.entries(state.run.attempts)) {
    if (isBeingJudged(attempt)) commit({ type: 'move_run', move: { type: 'ABANDON', id } });
    if (attempt.conversation) commit({ type: 'move_run', move: { type: 'RELEASE', id } });
  }
  if (state.run.status === 'running') commit({ type: 'move_run', move: { type: 'END' } });
  if (state.isWorking) commit({ type: 'move_turn', move: 'INTERRUPT', reason: MID_TURN });
}
