import { moveConfirmation, propose, type Confirmation } from '../../machines/confirmation.ts';
import { NEW_NODE, moveNode } from '../../machines/node.ts';
import { Refusal } from '../../machines/refusal.ts';
import { moveRun } from '../../machines/run.ts';
import { NEW_TURN, moveTurn } from '../../machines/turn.ts';
import { deltaBetween } from '../plan/delta.ts';
import { applyProposal } from '../plan/proposals.ts';
import type { Change } from '../protocol/changes.ts';
import type { EventBody } from '../protocol/events.ts';
import type { QuestionSpec } from '../protocol/questions.ts';
import type { SessionState } from '../session/state.ts';

export function confirmationOf({ kind, subject, always }: QuestionSpec): Confirmation {
  return propose({
    text: subject,
    takesText: kind === 'command' || kind === 'choice' || kind === 'plan',
    offersAlways: always !== undefined,
  });
}

function refuse(reason: string): never {
  throw new Refusal(reason);
}

/** Turns a change into its event by asking the machine in charge. A new turn, node or question gets `seq` as its id. */
export function decide(state: SessionState, change: Change, time: number): EventBody {
  const id = String(state.seq + 1);
  switch (change.type) {
    case 'open_turn':
      if (state.isWorking) refuse('A turn is under way. Wait for it, or interrupt it.');
      return { type: 'turn_opened', id, status: NEW_TURN, title: change.title };
    case 'move_turn': {
      const { move, ...facts } = change;
      const turn = state.turn ?? refuse('There is no turn.');
      return { ...facts, type: 'turn', id: turn.node.id, status: moveTurn(turn.status, move) };
    }
    case 'move_run': {
      const { status, attempts } = moveRun(state.run, change.move);
      const [step] = Object.entries(attempts).filter(([stepId, attempt]) => attempt !== state.run.attempts[stepId]);
      return { type: 'run', status, move: change.move.type, step: step && { id: step[0], attempt: step[1] } };
    }
    case 'open_node':
      return { ...change, type: 'node_opened', id, status: NEW_NODE };
    case 'move_node': {
      const { move, ...facts } = change;
      const node = state.tree.nodes.get(change.id) ?? refuse(`There is no node ${change.id}.`);
      return { ...facts, type: 'node', status: moveNode(node.status, move) };
    }
    case 'ask':
      return { ...change, type: 'question', id };
    case 'settle': {
      const question = state.questions.get(change.id) ?? refuse('That question has been answered already.');
      const { value } = moveConfirmation(moveConfirmation(confirmationOf(question), { type: 'ASK' }), change.move);
      const status = value === 'approved' || value === 'declined' ? value : 'withdrawn';
      return { type: 'answer', id: change.id, status, answer: change.answer };
    }
    case 'session':
    case 'renamed':
    case 'rewound':
    case 'mode':
    case 'message':
    case 'usage':
    case 'acp_session':
    case 'compaction':
    case 'queued':
    case 'unqueued':
    case 'notice':
    case 'reopened':
    case 'branch':
    case 'branch_work':
    case 'step_work':
    case 'checkpoint':
    case 'restoring':
    case 'restored':
      return change;
    case 'load_plan':
    case 'revise_plan':
    case 'adopt_checks':
    case 'move_step':
    case 'hold_steps': {
      const { plan: old } = state;
      const changed = applyProposal(old, change, time);
      if (changed.type === 'plan_item' || !old || change.type === 'load_plan') return changed;
      return { type: 'plan_revised', delta: deltaBetween(old, changed.plan) };
    }
  }
}
