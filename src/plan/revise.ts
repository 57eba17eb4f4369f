import { NEW_STEP } from '../../machines/step.ts';
import { planChecks } from './checks.ts';
import type { Draft, DraftStep, DraftTask } from './draft.ts';
import { stepsOf } from './items.ts';
import { newStep, newTask } from './load.ts';
import { statusOfMarker } from './markers.ts';
import { matchDraft, type Matches } from './match.ts';
import type { Plan, Step, Task } from './model.ts';
import { moved, movesTo, withSteps, type Stamp } from './moves.ts';
import { redraftTraits, withIdsInOrder } from './traits.ts';

/** A check that would no longer stand between a step and its tick. */
export interface CheckChange {
  step: Step;
  /** Null if the check or its step is removed. */
  to: string | null;
  /** What is added that makes the check prove less: `check once:` or `changes:`. */
  loosenedBy?: string;
}

export interface PlanRevision {
  plan: Plan;
  /** Ticked steps that have a check. They stay open until each has been claimed. */
  claims: string[];
  /** Steps that were there before, as they were, whose status the draft wants changed. */
  disturbed: Step[];
  checkChanges: CheckChange[];
}

/** Hands out the numbers after the highest in use, so that no new item takes over an old one's id. */
function numbering(items: readonly { id: string }[], prefix = ''): () => string {
  let last = items.reduce((highest, { id }) => Math.max(highest, Number(id.slice(prefix.length))), 0);
  return () => `${prefix}${++last}`;
}

function stamped<Item extends Step | Task>(next: Item, old: Item | undefined, time: number): Item {
  const same = old && JSON.stringify({ ...next, updatedAt: 0 }) === JSON.stringify({ ...old, updatedAt: 0 });
  return same ? old : { ...next, updatedAt: time };
}

function looseningOf(old: Step | undefined, { isCheckOnce, changes = [] }: Step): string {
  const globs = changes.filter((glob) => !old?.changes?.includes(glob));
  return [isCheckOnce && !old?.isCheckOnce && 'check once', globs.length && `changes: ${globs.join(', ')}`]
    .filter(Boolean)
    .join('; ');
}

class Reviser {
  readonly claims: string[] = [];
  readonly disturbed: Step[] = [];
  readonly loosened: CheckChange[] = [];
  /** The check that each surviving step ends up with. */
  readonly checks = new Map<Step, string | null>();

  constructor(
    private readonly matches: Matches,
    private readonly stamp: Stamp,
    /** With checks of the plan's own any tick may need proof, and on a branch each needs a commit. */
    private readonly claimsEveryTick: boolean,
  ) {}

  task(draft: DraftTask, nextId: () => string): Task {
    const old = this.matches.tasks.get(draft);
    const task = old ?? newTask(nextId(), draft, this.stamp.time);
    const nextStepId = numbering(task.steps, `${task.id}.`);
    const steps = draft.steps.map((step) => {
      const before = this.matches.steps.get(step);
      return this.step(before?.id.startsWith(`${task.id}.`) ? before.id : nextStepId(), step, before);
    });
    if (!steps.length) steps.push(this.step(task.id, draft, old?.state ? stepsOf(old)[0] : undefined));
    const next = withSteps({ ...task, title: draft.text, notes: draft.notes ?? task.notes }, steps, this.stamp);
    const checkbox = draft.steps.length ? (draft.checkbox ?? next.checkbox) : next.checkbox;
    return stamped({ ...next, checkbox }, old, this.stamp.time);
  }

  private step(id: string, draft: DraftStep, old: Step | undefined): Step {
    const step = old ? this.reworded({ ...old, id }, draft) : newStep(id, draft, NEW_STEP, this.stamp.time);
    if (old) this.checks.set(old, step.check);
    const loosenedBy = looseningOf(old, step);
    if (loosenedBy)
      this.loosened.push({ step: { ...step, check: old?.check ?? step.check }, to: step.check, loosenedBy });
    const wanted = draft.status ?? step.status;
    if (old && wanted !== old.status) this.disturbed.push(old);

    const needsProof =
      wanted === 'COMPLETED' && step.status !== wanted && (step.check !== null || this.claimsEveryTick);
    if (needsProof) this.claims.push(id);
    // A check that is running has the last word on its step.
    const moves = step.state === 'checking' ? [] : movesTo(step, wanted).slice(0, needsProof ? -1 : undefined);
    const next = moved(step, moves, this.stamp);
    const written = draft.checkbox ?? next.checkbox;
    const isUnproved = statusOfMarker(written) === 'COMPLETED' && next.status !== 'COMPLETED';
    return stamped({ ...next, checkbox: isUnproved ? ' ' : written }, old, this.stamp.time);
  }

  private reworded(old: Step, draft: DraftStep): Step {
    const { text: description, run = old.run, notes = old.notes, links = old.codeFileLinks } = draft;
    // A done step keeps its check, which costs nothing now and still guards it if it is reopened.
    const check = draft.check === undefined || (old.status === 'COMPLETED' && !draft.check) ? old.check : draft.check;
    const step = { ...redraftTraits(old, draft), description, run, check, notes, codeFileLinks: links };
    if (run !== old.run) delete step.hasRun;
    if (check === old.check) return step;
    // Whatever the old check proved, or was about to, says nothing of the new one.
    if (old.state === 'checking') return moved(step, ['ABANDON'], this.stamp);
    return old.status === 'COMPLETED' ? moved(step, ['REOPEN'], this.stamp) : step;
  }
}

/** The check that each open step has in a plan that starts afresh. It must be that step's, and not just anywhere. */
function checksCarriedOver(old: Plan | undefined, draft: Draft): Map<Step, string | null> {
  const open = (old?.tasks ?? []).map((task) => ({
    ...task,
    steps: task.steps.filter(({ status }) => status !== 'COMPLETED'),
  }));
  return new Map([...matchDraft({ tasks: open }, draft).steps].map(([{ check = null }, step]) => [step, check]));
}

/** What a draft makes of a plan. What stays keeps its id and state; with `afresh`, nothing stays. */
export function revise(old: Plan | undefined, draft: Draft, time: number, afresh = false): PlanRevision {
  const base = afresh ? undefined : old;
  const tick = base?.tick ?? (base ? undefined : draft.tick);
  const reviser = new Reviser(
    matchDraft(base, draft),
    { time, tick },
    base !== undefined && (planChecks(base).length > 0 || base.source?.branch !== undefined),
  );
  const nextId = numbering(base?.tasks ?? []);
  const tasks = withIdsInOrder(
    draft.tasks.map((task) => reviser.task(task, nextId)),
    draft,
    base,
  );
  const plan = {
    ...base,
    tasks,
    ...(draft.checks && { checks: draft.checks }),
    ...(tick && { tick }),
    ...(draft.title && { title: draft.title }),
  };

  const checks = afresh ? checksCarriedOver(old, draft) : reviser.checks;
  const checkChanges = (old?.tasks ?? [])
    .flatMap(({ steps }) => steps)
    .filter((step) => step.check !== null && (checks.has(step) || step.status !== 'COMPLETED'))
    .map((step) => ({ step, to: checks.get(step) ?? null }))
    .filter(({ step, to }) => to !== step.check);
  return {
    plan,
    claims: reviser.claims,
    disturbed: reviser.disturbed,
    checkChanges: [...checkChanges, ...reviser.loosened],
  };
}

/** The words that the user is asked to approve, and that the approval then has to match. */
export function describeCheckChanges(changes: readonly CheckChange[]): string {
  return changes
    .map(({ step, to, loosenedBy }) => {
      const change = loosenedBy ? `adds ${loosenedBy}` : `was: ${step.check}\n  now: ${to ?? '(no check)'}`;
      return `Step ${step.id}: ${step.description}\n  ${change}`;
    })
    .join('\n');
}
