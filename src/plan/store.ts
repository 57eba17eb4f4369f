import { Refusal } from '../../machines/refusal.ts';
import type { StepMove } from '../../machines/step.ts';
import { findItem, stepsOf, withItem } from './items.ts';
import { readDraft } from './markdown/read.ts';
import type * as own from './model.ts';
import { movesTo } from './moves.ts';
import { applyProposal, type PlanProposal } from './proposals.ts';
import { describeCheckChanges, revise, type CheckChange } from './revise.ts';
import { shownPlan, shownStep, shownTask, type Plan, type Step, type Task } from './public.ts';

export interface PlanStoreOptions {
  /** Runs a step's check, and says whether it passed. Without this, a checked step can't be completed. */
  runCheck?: (command: string, step: Step) => boolean | Promise<boolean>;
  /** Says whether an update may change or remove these checks. Without this, none may. */
  approveCheckChanges?: (changes: CheckChange[]) => boolean | Promise<boolean>;
}

export interface PlanListeners {
  planUpdated: (plan: Plan) => void;
  taskUpdated: (task: Task) => void;
  stepCompleted: (step: Step, task: Task) => void;
}

/** A plan that changes by the same rules as a session's. What is refused throws a `Refusal`, and changes nothing. */
export class PlanStore {
  #plan: own.Plan = { tasks: [] };
  readonly #options: PlanStoreOptions;
  readonly #listeners: { [Name in keyof PlanListeners]: Set<PlanListeners[Name]> } = {
    planUpdated: new Set(),
    taskUpdated: new Set(),
    stepCompleted: new Set(),
  };

  constructor(options: PlanStoreOptions = {}) {
    this.#options = options;
  }

  /** Never changed in place. */
  get plan(): Plan {
    return shownPlan(this.#plan);
  }

  /** Gives the function that removes the listener. */
  on<Name extends keyof PlanListeners>(name: Name, listener: PlanListeners[Name]): () => void {
    this.#listeners[name].add(listener);
    return () => void this.#listeners[name].delete(listener);
  }

  /** Starts from Markdown that is trusted: its ticks are taken as they stand, unverified. */
  load(markdown: string): void {
    this.#apply({ type: 'load_plan', draft: readDraft(markdown) });
  }

  /** Replaces the plan, keeping the ids of what stays. A new tick on a checked step runs its check. */
  async update(markdown: string): Promise<void> {
    const draft = readDraft(markdown);
    const { checkChanges, claims } = revise(this.#plan, draft, Date.now());
    if (claims.length) this.#checker();
    const isApproved = checkChanges.length > 0 && (await this.#options.approveCheckChanges?.(checkChanges));
    this.#apply({ type: 'revise_plan', draft, approved: isApproved ? describeCheckChanges(checkChanges) : undefined });
    for (const id of claims) await this.setStatus(id, 'COMPLETED');
  }

  /** For a step, or a task without steps. Asked to be `COMPLETED`, a checked step ends as verified or `FAILED`. */
  async setStatus(id: string, status: own.PlanStatus): Promise<Step> {
    const move = (...moves: StepMove[]): void => this.#apply({ type: 'move_step', id, moves });
    const step = this.#step(id);
    if (step.status === status) return step;
    const { check } = step;
    const runCheck = status === 'COMPLETED' && check !== null ? this.#checker() : undefined;
    move(...movesTo(step, status));
    if (runCheck && check !== null) {
      let verdict: StepMove = 'ABANDON';
      try {
        verdict = (await runCheck(check, step)) ? 'PASS' : 'LAST_MISS';
      } finally {
        const now = findItem(this.#plan, id)?.step;
        if (now?.state === 'checking' && now.check === check) move(verdict);
      }
    }
    return this.#step(id);
  }

  #step(id: string): Step {
    const item = findItem(this.#plan, id);
    if (!item) throw new Refusal(`There is no step ${id}.`);
    return shownStep(item.step);
  }

  #checker(): NonNullable<PlanStoreOptions['runCheck']> {
    if (!this.#options.runCheck) throw new Refusal('A step with a check needs a store that was given `runCheck`.');
    return this.#options.runCheck;
  }

  #apply(proposal: PlanProposal): void {
    const before = new Map(this.#plan.tasks.map((task) => [task.id, task]));
    const change = applyProposal(this.#plan, proposal, Date.now());
    const plan = change.type === 'plan' ? change.plan : withItem(this.#plan, change.task, change.step);
    this.#plan = plan;
    for (const listener of this.#listeners.planUpdated) listener(shownPlan(plan));
    if (proposal.type === 'load_plan') return;
    for (const task of plan.tasks) if (task !== before.get(task.id)) this.#announce(task, before.get(task.id));
  }

  #announce(task: own.Task, before?: own.Task): void {
    const done = (of?: own.Task): own.Step[] => (of ? stepsOf(of).filter(({ status }) => status === 'COMPLETED') : []);
    const known = new Set(done(before).map(({ id }) => id));
    for (const listener of this.#listeners.taskUpdated) listener(shownTask(task));
    for (const step of done(task).filter(({ id }) => !known.has(id))) {
      for (const listener of this.#listeners.stepCompleted) listener(shownStep(step), shownTask(task));
    }
  }
}
