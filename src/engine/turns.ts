import { setMaxListeners } from 'node:events';
import { settleSubtasks } from '../run/subtasks.ts';
import { MAIN } from '../protocol/conversations.ts';
import { converse, superviseTurn, type TurnWork } from '../run/supervise.ts';
import { CapReached } from '../runtime/caps.ts';
import { unsavedFileErrors } from '../runtime/notices.ts';
import { messageOf } from '../text/errors.ts';
import { oneLine } from '../text/sanitise.ts';
import type { Ending, Session, Turn } from '../runtime/context.ts';
import { outcomeOf } from '../session/outcome.ts';
import type { Planner } from '../run/planner.ts';

interface Running {
  turn: Turn;
  controller: AbortController;
  /** Work that joined the turn, which doesn't end before it. */
  joined: Promise<unknown>[];
}

const ENDINGS = { completed: 'COMPLETE', failed: 'FAIL', stopped: 'STOP_SHORT' } as const;

/** Runs one turn at a time, and ends it however its work ends. */
export class Turns {
  private running?: Running;
  /** Resolves once the newest turn has ended. */
  ended: Promise<void> = Promise.resolve();

  constructor(
    private readonly planner: Planner,
    private readonly beforeEnd: () => void,
  ) {}

  private get session(): Session {
    return this.planner.session;
  }

  /** Refused while another is under way. */
  start(title: string, work: TurnWork): void {
    this.startUnsupervised(title, (turn) =>
      superviseTurn(this.planner, turn, (inside) => {
        // Work that joins the turn goes to the same workspace.
        if (this.running) this.running.turn = inside;
        return work(inside);
      }),
    );
  }

  /** For work that sees to the plan and the branch itself, or touches neither. */
  startUnsupervised(title: string, work: TurnWork): void {
    const { session } = this;
    session.secrets.learnFiles(session.project.root);
    const parent = String(session.commit({ type: 'open_turn', title: oneLine(title) }).seq);
    unsavedFileErrors(session).clear();
    const controller = new AbortController();
    setMaxListeners(0, controller.signal);
    const { signal } = controller;
    const turn = { session, workspace: session.project, conversation: MAIN, parent, signal, spent: { requests: 0 } };
    this.running = { turn, controller, joined: [] };
    this.ended = this.run(this.running, work);
  }

  /** For the user's own commands and ticks, which needn't wait: in the turn under way, or else in their own. */
  join(title: string, work: TurnWork): void {
    if (!this.running) return this.start(title, work);
    const { turn, joined } = this.running;
    const report = (error: unknown): void => {
      if (!turn.signal.aborted) this.session.commit({ type: 'notice', level: 'error', text: messageOf(error) });
    };
    joined.push(work(turn).catch(report));
  }

  /** Resolves once the turn has ended. */
  interrupt(): Promise<void> {
    this.running?.controller.abort();
    return this.ended;
  }

  private async run({ turn, controller, joined }: Running, work: TurnWork): Promise<void> {
    const { session } = this;
    let ending = await work(turn).catch((error: unknown): Ending => ({
      status: error instanceof CapReached ? 'stopped' : 'failed',
      reason: messageOf(error),
    }));
    for (const other of joined) await other;
    const wasInterrupted = turn.signal.aborted;
    // Cancels whatever the turn left pending, such as a question.
    controller.abort();
    this.running = undefined;

    settleSubtasks(session, wasInterrupted ? 'INTERRUPT' : 'SET_ASIDE');
    this.beforeEnd();
    if (ending.status === 'completed' && unsavedFileErrors(session).size)
      ending = { status: 'failed', reason: 'The work is done, but a file could not be saved.' };
    const { status, reason, stopReason, ...steps } = outcomeOf(
      session.state,
      {
        status: ending.status,
        reason: ending.reason,
        stopReason: ending.stopReason,
        cannotStart: ending.cannotStart,
      },
      ending.isHandedOver,
    );
    if (wasInterrupted) session.commit({ type: 'move_turn', move: 'INTERRUPT', ...steps });
    else session.commit({ type: 'move_turn', move: ENDINGS[status], reason, stopReason, ...steps });

    const [next] = session.state.queue;
    if (next && !wasInterrupted) this.start(next.text, (following) => converse(this.planner, following));
  }
}
