// What the model may do to a plan, whether by the tool or by a fence.
import { Refusal } from '../../../machines/refusal.ts';
import { draftOf, type Draft, type DraftItem, type DraftStep } from '../../plan/draft.ts';
import { findItem } from '../../plan/items.ts';
import { matchDraft } from '../../plan/match.ts';
import type { Plan, Step } from '../../plan/model.ts';
import type { PlanRevision } from '../../plan/revise.ts';
import type { WorkContext, Session } from '../../runtime/context.ts';
import { UNTRACEABLE } from '../../runtime/secrets.ts';
import { assignedStep } from '../../session/run.ts';
import { mapStrings } from '../../text/json.ts';
import { triesLeft } from '../attempt.ts';
import { planOf, redraft } from '../session-plan.ts';
import type { Planner } from '../planner.ts';
import { placeOf } from '../targets/choose.ts';
import { stepsLeft } from '../../plan/checks.ts';

/** Refuses a change to the status of a step that is not the model's to move. */
export function requireMovable({ session, conversation }: WorkContext, step: Step): void {
  const [plan, { run }] = [planOf(session), session.state];
  const assigned = assignedStep(run, conversation);
  const markers = [step.checkbox, findItem(plan, step.id)?.task.checkbox];
  if (triesLeft(session, step) <= 0) {
    throw new Refusal(`Step ${step.id} has had all its tries for this turn. Tell the user what is wrong.`);
  }
  if (plan.source && step.state === 'blocked' && markers.includes('B')) {
    throw new Refusal(`The user marked step ${step.id} as blocked, so leave it to them.`);
  }
  if (run.status === 'running' && step.run !== null)
    throw new Refusal(`Wilk runs step ${step.id} itself, when its turn comes.`);
  // The run would pass over a step that was settled ahead of its turn.
  if (assigned && step.id !== assigned) throw new Refusal(`The run is at step ${assigned}. Change only that one.`);
}

export function requireReshapable({ run }: Planner): void {
  if (run)
    throw new Refusal(
      `Wilk is working through ${run.file.name}, which is the plan. Just do the step that you were given.`,
    );
}

/** The plan as it is, with the status that a draft wants for one step. */
export function statusOnly(plan: Plan, draft: Draft, stepId: string): Draft {
  const { tasks, steps } = matchDraft(plan, draft);
  const status = [...tasks, ...steps].find(([, { id }]) => id === stepId)?.[0].status;
  const want = <Item extends DraftItem>(item: Item): Item => (item.id === stepId ? { ...item, status } : item);
  return { tasks: draftOf(plan).tasks.map((task) => ({ ...want(task), steps: task.steps.map(want) })) };
}

/** A file keeps its own style of marker, whatever the model's is. */
function withoutMarkers({ tasks }: Draft): Draft {
  const bare = <Item extends DraftItem>(item: Item): Item => ({ ...item, checkbox: undefined });
  return { tasks: tasks.map((task) => ({ ...bare(task), steps: task.steps.map(bare) })) };
}

/** The model sees the plan with its keys masked, and sends it back so. */
function withRealText(session: Session, draft: Draft): Draft {
  const { secrets } = session;
  const real = mapStrings(draft, (text) => secrets.unmask(text) ?? text);
  const commandsOf = ({ tasks }: Draft): string[] =>
    tasks.flatMap((task) => [task, ...task.steps]).flatMap(({ run, check }: DraftStep) => [run ?? '', check ?? '']);
  // One that a resumed plan already has may stay. It is refused when it is about to run.
  const present = new Set(commandsOf(draftOf(planOf(session))));
  if (commandsOf(real).some((command) => secrets.unmask(command) === undefined && !present.has(command)))
    throw new Refusal(`${UNTRACEABLE} In a check, write the key's variable, such as $APP_TOKEN.`);
  return real;
}

/** Applies the model's draft whole or not at all. Gives the ticked steps that have yet to be claimed. */
export async function applyModelDraft(
  planner: Planner,
  context: WorkContext,
  draft: Draft,
  afresh = false,
): Promise<string[]> {
  const { session } = context;
  const vet = ({ plan, disturbed, claims }: PlanRevision): void => {
    const claimed = claims.flatMap((id) => findItem(plan, id)?.step ?? []);
    for (const step of [...disturbed, ...claimed]) requireMovable(context, step);
  };
  const real = withRealText(session, draft);
  const fitted = !afresh && planOf(session).source ? withoutMarkers(real) : real;
  const before = planOf(session);
  const ticked = await redraft(context, fitted, { author: 'The model', afresh, vet });
  if (!planner.run) await placeOf(planner, context).watch(context, afresh && !stepsLeft(before).length);
  return ticked;
}
