import { Refusal } from '../../../machines/refusal.ts';
import { draftOf, type Draft } from '../../plan/draft.ts';
import { stepsOf } from '../../plan/items.ts';
import { fileLinksIn } from '../../plan/markdown/links.ts';
import { planFenceIn, readDraft } from '../../plan/markdown/read.ts';
import { joinCommands } from '../../plan/markdown/shell.ts';
import { tidy } from '../../plan/markdown/wording.ts';
import type { Plan, PlanStatus, Step, Task } from '../../plan/model.ts';
import { assignedStep } from '../../session/run.ts';
import { oneLine, wholeText } from '../../text/sanitise.ts';
import type { NodeContext } from '../../runtime/context.ts';
import type { ClaimResult } from '../attempt.ts';
import { mark } from '../mark.ts';
import { claimStep, claimSteps } from '../line.ts';
import { noteSubject, planOf, recordStatus } from '../session-plan.ts';
import type { PlanArguments } from './arguments.ts';
import { applyModelDraft, requireMovable, requireReshapable } from './rules.ts';
import type { Planner } from '../planner.ts';

function wordsOf(text: string): { text: string; links: Step['codeFileLinks'] } {
  if (!tidy(text)) throw new Refusal('A task needs a title, and a step a description.');
  return { text: tidy(text), links: fileLinksIn(text) };
}

function draftFrom({ action, tasks, markdown, title, description }: PlanArguments): Draft {
  const titled = action === 'add_task' && title ? [{ title, steps: description ? [{ description }] : [] }] : [];
  const given: PlanArguments['tasks'] = tasks?.length ? tasks : titled;
  if (given.length) {
    return {
      tasks: given.map((task) => ({
        text: wordsOf(task.title).text,
        steps: (task.steps ?? []).map((step) => ({
          ...wordsOf(step.description),
          check: joinCommands([step.check?.trim() ?? '']),
        })),
      })),
    };
  }
  const draft = readDraft(planFenceIn(markdown ?? '') ?? markdown ?? '');
  if (!draft.tasks.length) throw new Refusal(`${action} needs tasks, or markdown such as "1. Task\\n   - [ ] Step".`);
  return draft;
}

async function apply(planner: Planner, call: NodeContext, draft: Draft, afresh?: boolean): Promise<ClaimResult[]> {
  return claimSteps(planner, call, await applyModelDraft(planner, call, draft, afresh), 'model');
}

/** Takes `stepId` as `2.1`, or as `1` beside `taskId` 2. */
function target(plan: Plan, { taskId, stepId }: PlanArguments): { task: Task; step?: Step } {
  const wantedTask = taskId || stepId?.split('.')[0];
  if (!wantedTask) throw new Refusal('Give a taskId or a stepId.');
  const task = plan.tasks.find(({ id }) => id === wantedTask);
  if (!task) throw new Refusal(`There is no task ${wantedTask}.`);
  if (!stepId) return { task, step: task.steps.length ? undefined : stepsOf(task)[0] };
  const step = stepsOf(task).find(({ id }) => id === stepId || (taskId && id === `${taskId}.${stepId}`));
  if (!step) throw new Refusal(`Task ${task.id} has no step ${stepId}.`);
  return { task, step };
}

/** A task's status follows from its steps, so one that is asked of it goes to the first that is open. */
function stepFor(task: Task, status: PlanStatus): Step | undefined {
  if (task.status === status) return undefined;
  const open = task.steps.filter((step) => step.status !== 'COMPLETED');
  if (open.length && status !== 'COMPLETED') return open[0];
  const remedy = open.length ? `Complete each of ${open.map(({ id }) => id).join(', ')}.` : 'Give a stepId.';
  throw new Refusal(`The status of task ${task.id} follows from its steps. ${oneLine(remedy)}`);
}

async function updateTask(planner: Planner, args: PlanArguments, call: NodeContext): Promise<ClaimResult[]> {
  const plan = planOf(call.session);
  const { task, step } = target(plan, args);
  const words = step && step.id !== task.id ? args.description || args.title : args.title || args.description;
  // In a run nothing can be reworded, so words beside a status are its reason.
  const isReason = args.status !== undefined && call.session.state.run.status === 'running';
  const [text, reason] = isReason ? [undefined, args.reason || words] : [words, args.reason];
  if (!text && !args.status) throw new Refusal('update_task needs a title, a description or a status.');
  const moving = args.status && (step ?? stepFor(task, args.status));
  const needsMove = moving && moving.status !== args.status;

  if (!text && args.status !== 'COMPLETED') {
    if (needsMove) requireMovable(call, moving);
    if (needsMove && args.status)
      recordStatus(
        call.session,
        moving.id,
        args.status,
        args.status === 'FAILED' || args.status === 'BLOCKED' ? wholeText(reason ?? '') : undefined,
      );
    mark(planner);
    return [];
  }
  if (!text) return needsMove ? completeStep(planner, { ...args, stepId: moving.id, reason }, call) : [];
  requireReshapable(planner);
  const draft = draftOf(plan);
  for (const item of draft.tasks.flatMap((each) => [each, ...each.steps])) {
    if (item.id === (step ?? task).id) Object.assign(item, wordsOf(text));
    if (item.id === moving?.id) item.status = args.status;
  }
  return apply(planner, call, draft);
}

/** What the model wrote beside this call, or failing that just before it. */
function lastWords({ session, conversation }: NodeContext): string | undefined {
  const replies = session.conversations.messagesOf(conversation).filter(({ role }) => role === 'assistant');
  return replies.slice(-2).findLast(({ text }) => text.trim())?.text;
}

async function completeStep(planner: Planner, args: PlanArguments, call: NodeContext): Promise<ClaimResult[]> {
  const assigned = assignedStep(call.session.state.run, call.conversation);
  const named = args.taskId || args.stepId ? args : { ...args, stepId: assigned };
  const { task, step = task.steps.length === 1 ? task.steps[0] : undefined } = target(planOf(call.session), named);
  if (!step) throw new Refusal(`Give the stepId of one of the steps of task ${task.id}.`);
  requireMovable(call, step);
  noteSubject(call.session, step.id, args.subject);
  return [await claimStep(planner, call, step.id, 'model', args.reason || lastWords(call))];
}

/** Does what the call asks, or throws a `Refusal`. Gives the results of its claims. */
export function changePlan(
  planner: Planner,
  args: PlanArguments,
  call: NodeContext,
): Promise<ClaimResult[]> | ClaimResult[] {
  const { action } = args;
  if (action === 'view') return [];
  if (action === 'update_task') return updateTask(planner, args, call);
  if (action === 'complete_step') return completeStep(planner, args, call);
  requireReshapable(planner);
  const draft = draftFrom(args);
  if (action !== 'add_task') return apply(planner, call, draft, action === 'create');
  return apply(planner, call, { tasks: [...draftOf(planOf(call.session)).tasks, ...draft.tasks] });
}
