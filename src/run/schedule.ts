import { isSkipped, stepsLeft } from '../plan/checks.ts';
import { graphOf, type PlanGraph } from '../plan/graph.ts';
import { findItem, stepsOf, type Item } from '../plan/items.ts';
import type { Step } from '../plan/model.ts';
import { displayTitle } from '../plan/title.ts';
import type { Event } from '../protocol/events.ts';
import { reachedCap } from '../runtime/caps.ts';
import type { Ending, Session } from '../runtime/context.ts';
import { warn } from '../runtime/notices.ts';
import { listOf } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { findStep, planOf } from './session-plan.ts';
import type { StepFailure } from './workers/worker.ts';

const STEPS_NAMED = 3;
const FRUITLESS_TASKS = 3;

export interface ScheduleOptions {
  /** For messages. */
  fileName: string;
  jobs: number;
  keepGoing: boolean;
  /** Steps that failed or were blocked in the last launch, and stay so. */
  settled?: readonly string[];
}

function nameOf(step: Step): string {
  return `Step ${step.id} (${oneLine(displayTitle(step), 80)})`;
}

/** A step whose text or command has changed is new work. */
const workOf = ({ description, run }: Step): string => `${description}\n${run}`;

interface Pending {
  graph: PlanGraph;
  /** The steps that have not been handed out, in the order for one job. */
  waiting: Set<string>;
  /** Those that may start now. The last has the longest chain behind it. */
  ready: string[];
  freedBy: (done: string) => string[];
}

/** Says which steps may start, and how the run ends. */
export class Schedule {
  readonly jobs: number;
  private readonly active = new Set<string>();
  /** Work is handed out once, so that a step which resets the file, as `git checkout .` does, can't cause a loop. */
  private readonly handedOut = new Map<string, string>();
  /** The steps that were tried and are not done, in the order in which that came out. */
  private readonly unfinished = new Map<string, StepFailure | undefined>();
  private readonly fruitless = new Set<string>();
  /** Set once no further step may start. */
  private stop?: Ending;
  private isCapped = false;
  /** Worked out again only when the plan changes its shape, or a step fails. */
  private pending?: Pending;
  readonly close: () => void;

  constructor(
    private readonly session: Session,
    private readonly options: ScheduleOptions,
  ) {
    this.jobs = options.jobs;
    for (const step of options.settled?.flatMap((id) => findStep(session, id) ?? []) ?? []) {
      this.unfinished.set(step.id, undefined);
      this.handedOut.set(step.id, workOf(step));
    }
    this.close = session.onEvent((event) => this.follow(event));
  }

  get hasStopped(): boolean {
    return this.stop !== undefined;
  }

  /** With one job, the steps go in the plan's order. With more, the one that has the longest chain behind it goes first. */
  next(): Item | undefined {
    if (this.stop || this.active.size >= this.jobs) return undefined;
    const { waiting, ready } = (this.pending ??= this.findPending());
    const [id] = this.jobs > 1 ? ready.splice(-1) : waiting;
    const item = id === undefined ? undefined : findItem(planOf(this.session), id);
    if (!item) return undefined;
    const cap = reachedCap(this.session);
    if (cap) {
      [this.stop, this.isCapped] = [{ status: 'stopped', reason: cap }, true];
      return undefined;
    }
    waiting.delete(item.step.id);
    this.active.add(item.step.id);
    this.handedOut.set(item.step.id, workOf(item.step));
    return item;
  }

  /** Takes note of how a step's work ended. */
  finish({ task, step }: Item, failure: StepFailure | undefined): void {
    this.active.delete(step.id);
    const now = findStep(this.session, step.id);
    if (now?.status === 'COMPLETED') {
      this.fruitless.clear();
      this.free(step.id);
    }
    if (!now || now.status === 'COMPLETED') return;
    this.pending = undefined;
    if (workOf(now) !== workOf(step) && now.status === 'TODO') return;
    this.unfinished.set(step.id, failure);
    if (
      !stepsOf(findItem(planOf(this.session), step.id)?.task ?? task).some(({ status }) => status === 'COMPLETED') &&
      step.state !== 'blocked' &&
      !step.isManual
    )
      this.fruitless.add(task.id);
    this.isCapped ||= failure?.endsRun === true;
    if (failure?.endsRun) this.stop ??= { status: 'stopped', reason: `${nameOf(now)} is not done. ${failure.reason}` };
    else if (!this.options.keepGoing)
      this.stop ??= this.endingAt(
        now,
        failure,
        step.state === 'blocked' || [now.checkbox, task.checkbox].includes('B'),
      );
    else if (this.fruitless.size >= FRUITLESS_TASKS && this.findPending().waiting.size)
      this.stop ??= {
        status: 'stopped',
        reason:
          `${FRUITLESS_TASKS} tasks in a row landed nothing, so the run has stopped. ${failure?.reason ?? ''}`.trim(),
      };
    if (this.options.keepGoing) this.hold(this.heldBack(graphOf(planOf(this.session))));
  }

  /** For when no step is active and `next` has none. */
  ending(): Ending {
    const { fileName, keepGoing } = this.options;
    const plan = planOf(this.session);
    const left = stepsLeft(plan);
    const failed = left.filter(
      ({ id, status }) =>
        status === 'FAILED' && this.unfinished.has(id) && this.unfinished.get(id)?.status !== 'stopped',
    );
    const [cause] = left.filter(
      ({ id, state }) => this.unfinished.has(id) && (failed.some((step) => step.id === id) || state === 'blocked'),
    );
    this.hold(
      keepGoing || !this.stop
        ? this.heldBack(graphOf(plan))
        : new Map(left.flatMap(({ id }) => (cause && !this.unfinished.has(id) ? [[id, cause.id]] : []))),
    );
    if (this.stop) return keepGoing && failed.length && !this.isCapped ? { ...this.stop, status: 'failed' } : this.stop;

    const named = (steps: Step[]): string =>
      listOf(
        steps.map(({ id }) => id),
        STEPS_NAMED * 3,
      );
    const undone = left.filter((step) => this.unfinished.has(step.id) && !failed.includes(step));
    const reason = [failed.length && `Failed: ${named(failed)}.`, undone.length && `Not done: ${named(undone)}.`]
      .filter(Boolean)
      .join(' ');
    if (reason) return { status: failed.length ? 'failed' : 'stopped', reason };
    const [reopened] = left;
    if (reopened)
      return {
        status: 'stopped',
        reason: `${nameOf(reopened)} was reopened after it ran. Run ${fileName} again to redo it.`,
      };
    return { status: 'completed' };
  }

  private endingAt(step: Step, failure: StepFailure | undefined, isMarkedBlocked: boolean): Ending {
    const { fileName } = this.options;
    const ending = (status: Ending['status'], ...words: (string | undefined)[]): Ending => ({
      status,
      reason: [nameOf(step), ...words].filter(Boolean).join(' '),
    });
    // A step that failed in an earlier run, and was not tried in this one, has not failed again.
    if (step.status === 'FAILED' && failure?.status !== 'stopped')
      return ending('failed', 'failed.', failure?.reason ?? step.reason, `Fix that, and run ${fileName} again.`);
    if (step.status !== 'BLOCKED') return ending('stopped', 'is not done.', failure?.reason);
    return ending('stopped', 'is blocked.', isMarkedBlocked ? `Clear its [B] in ${fileName} to go on.` : step.reason);
  }

  private heldBack(graph: PlanGraph): Map<string, string> {
    return this.unfinished.size ? graph.heldBack((id) => this.unfinished.has(id)) : new Map<string, string>();
  }

  private findPending(): Pending {
    const plan = planOf(this.session);
    const graph = graphOf(plan);
    const held = this.heldBack(graph);
    const isNew = (step: Step): boolean =>
      this.handedOut.get(step.id) !== workOf(step) && !this.active.has(step.id) && !held.has(step.id);
    const open = new Set(stepsLeft(plan).flatMap((step) => (isNew(step) ? step.id : [])));
    const isOpen = (id: string): boolean => open.has(id) || this.active.has(id);
    const ready = graph.ready(isOpen).filter((id) => open.has(id));
    return {
      graph,
      waiting: new Set(graph.order.filter((id) => open.has(id))),
      ready: ready.reverse().sort((a, b) => graph.chain(a) - graph.chain(b)),
      freedBy: graph.follow(isOpen),
    };
  }

  private free(done: string): void {
    if (!this.pending || this.jobs === 1) return;
    const { graph, waiting, ready, freedBy } = this.pending;
    for (const id of freedBy(done).filter((freed) => waiting.has(freed))) {
      const chain = graph.chain(id);
      const at = ready.findIndex((other) => graph.chain(other) >= chain);
      ready.splice(at < 0 ? ready.length : at, 0, id);
    }
  }

  private follow(event: Event): void {
    if (event.type === 'plan' || event.type === 'plan_revised') this.pending = undefined;
    if (event.type !== 'plan_item') return;
    const { id, status } = event.step ?? event.task;
    if (this.active.has(id)) return;
    // Not a worker's doing: the user's tick, a standing check, or a step that was taken off the branch.
    this.pending = undefined;
    if (status === 'COMPLETED') this.unfinished.delete(id);
    const step = findStep(this.session, id);
    if (step?.status !== 'FAILED' || step.reason === undefined) return;
    this.unfinished.set(id, undefined);
    this.handedOut.set(id, workOf(step));
  }

  private hold(causes: ReadonlyMap<string, string>): void {
    const plan = planOf(this.session);
    const steps = plan.tasks
      .flatMap(stepsOf)
      .filter(
        (step) =>
          causes.has(step.id) &&
          ['todo', 'doing'].includes(step.state) &&
          !this.active.has(step.id) &&
          !isSkipped(plan, step),
      );
    if (!steps.length) return;
    this.session.commit({
      type: 'hold_steps',
      causes: Object.fromEntries(steps.map(({ id }) => [id, causes.get(id) ?? ''])),
    });
    const named = steps.slice(0, STEPS_NAMED).map((step) => `${step.id} ${oneLine(displayTitle(step), 60)}`);
    const more = steps.length > STEPS_NAMED ? `, and ${steps.length - STEPS_NAMED} more` : '';
    warn(this.session, `Now blocked: ${named.join('; ')}${more}`);
  }
}
