import type { ConfirmationMove } from '../../machines/confirmation.ts';
import type { NodeMove } from '../../machines/node.ts';
import type { RunMove } from '../../machines/run.ts';
import type { TurnMove } from '../../machines/turn.ts';
import type { Fact, TurnFacts } from './events.ts';
import type { NodeFacts, NodeSpec } from './nodes.ts';
import type { PlanProposal } from './plan-events.ts';
import type { Answer, QuestionSpec } from './questions.ts';

/** What `commit` takes. A change names a move and never a status: the machine gives that. */
export type Change =
  | Fact
  | PlanProposal
  | { type: 'move_run'; move: RunMove }
  | { type: 'open_turn'; title: string }
  | ({ type: 'move_turn'; move: TurnMove } & TurnFacts)
  | ({ type: 'open_node' } & NodeSpec)
  | ({ type: 'move_node'; id: string; move: NodeMove } & NodeFacts)
  | ({ type: 'ask' } & QuestionSpec)
  | { type: 'settle'; id: string; move: ConfirmationMove; answer?: Answer };
