import { firstOpen, stepsOf, type Item } from '../plan/items.ts';
import type { Step } from '../plan/model.ts';
import type { Ending, Session } from '../runtime/context.ts';
import { warn } from '../runtime/notices.ts';
import { oneLine } from '../text/sanitise.ts';
import { planOf, recordPlan, stepAtRest } from './session-plan.ts';
import type { StepFailure } from './workers/worker.ts';

const HELD_NAMED = 3;

function nameOf({ id, description }: Step): string {
  return `Step ${id} (${oneLine(description, 80)})`;
}

/** Says which step is next, and when the run is over. */
export class Schedule {
  /** Each step is handed out once, so that one which resets the file, as `git checkout .` does, can't cause a loop. */
  private readonly handedOut = new Map<string, string>();

  constructor(
    private readonly session: Session,
    private readonly fileName: string,
  ) {}

  async next(): Promise<Item | undefined> {
    for (;;) {
      const item = firstOpen(planOf(this.session), ({ id, description }) => this.handedOut.get(id) !== description);
      if (item?.step.state === 'checking') await stepAtRest(this.session, item.step.id);
      else {
        if (item) this.handedOut.set(item.step.id, item.step.description);
        return item;
      }
    }
  }

  /** Gives the run's ending if it can't go on past this step. */
  async after({ task, step }: Item, failure: StepFailure | undefined): Promise<Ending | undefined> {
    const now = await stepAtRest(this.session, step.id);
    if (!now || now.status === 'COMPLETED') return undefined;
    const ending = (status: StepFailure['status'], ...words: (string | undefined)[]): Ending => ({
      status,
      reason: [nameOf(now), ...words].filter(Boolean).join(' '),
    });
    // A step that failed in an earlier run, and was not tried in this one, has not failed again.
    const hasFailed = now.status === 'FAILED' && failure?.status !== 'stopped';
    if (!hasFailed && now.status !== 'BLOCKED')
      return ending(failure?.status ?? 'stopped', 'is not done.', failure?.reason);
    this.holdAfter(now);
    if (hasFailed) return ending('failed', 'failed.', failure?.reason, `Fix that, and run ${this.fileName} again.`);
    const isMarked = step.state === 'blocked' || [now.checkbox, task.checkbox].includes('B');
    return ending(
      'stopped',
      'is blocked.',
      isMarked ? `Clear its [B] in ${this.fileName} to go on.` : 'The reply says why.',
    );
  }

  /** For when `next` has nothing left. */
  ending(): Ending {
    const reopened = firstOpen(planOf(this.session))?.step;
    if (!reopened) return { status: 'completed' };
    return {
      status: 'stopped',
      reason: `${nameOf(reopened)} was reopened after it ran. Run ${this.fileName} again to redo it.`,
    };
  }

  private holdAfter({ id }: Step): void {
    recordPlan(this.session, { type: 'hold_steps', after: id });
    const held = planOf(this.session)
      .tasks.flatMap(stepsOf)
      .filter(({ state }) => state === 'held');
    const named = held.slice(0, HELD_NAMED).map((step) => `${step.id} ${oneLine(step.description, 60)}`);
    const more = held.length > HELD_NAMED ? `, and ${held.length - HELD_NAMED} more` : '';
    if (held.length) warn(this.session, `Now blocked: ${named.join('; ')}${more}`);
  }
}
