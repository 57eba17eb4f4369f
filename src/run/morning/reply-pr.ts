// `wilk reply --pr`: a pull request's unresolved threads and failed CI runs, as replies to the steps that they are about.
import { commitBehind } from '../../forge/blame.ts';
import { feedbackOn, type Feedback } from '../../forge/feedback.ts';
import { remoteFor } from '../../forge/remote.ts';
import { TakenFeedback } from '../../forge/taken.ts';
import { logOf } from '../../git/log.ts';
import { idsByKey, stepIn } from '../../git/trailers.ts';
import { stepsOf } from '../../plan/items.ts';
import { loadPlan } from '../../plan/load.ts';
import type { StepReply } from '../../protocol/intents.ts';
import type { Session } from '../../runtime/context.ts';
import { inform } from '../../runtime/notices.ts';
import { UsageError } from '../../text/errors.ts';
import { listOf } from '../../text/format.ts';
import { openFile } from '../file/edits.ts';
import type { Planner } from '../planner.ts';
import { planOf } from '../session-plan.ts';
import type { PreparedRun } from '../start.ts';
import { whyNoPullRequest } from './land-pr.ts';
import { prepareReplies, refusalFor } from './reply.ts';
import { readBranch, type SessionBranch } from './session-branch.ts';

/** A matrix of CI jobs fails many times for one cause, so of the others a worker gets only the names. */
const MOST_LOGS = 3;

/** All that goes to one worker. With no `stepKey`, it is a new step. */
interface Errand {
  stepKey?: string;
  feedback: [Feedback, ...Feedback[]];
}

/** The key of the step that wrote the first of these places that any did. */
async function stepBehind(
  { repository, baseCommit }: SessionBranch,
  { places }: Feedback,
): Promise<string | undefined> {
  for (const place of places) {
    const commit = await commitBehind(repository, baseCommit, place);
    const [step] = (await logOf(repository, commit ? [commit] : [], ['--no-walk'])).map(stepIn);
    if (step) return step.key;
  }
  return undefined;
}

/** A step with no worker, or that has left the plan's file, can't be replied to. Failed runs that are nobody's share a step. */
async function errandsFor(planner: Planner, branch: SessionBranch, all: readonly Feedback[]): Promise<Errand[]> {
  const { session } = planner;
  const plan = planOf(session);
  const [ids, inFile] = [idsByKey(plan), idsByKey(loadPlan(openFile(planner, plan.source?.path ?? '').reading, 0))];
  const errands = new Map<string, Errand>();
  for (const feedback of all) {
    const key = (await stepBehind(branch, feedback)) ?? '';
    const stepKey = inFile.has(key) && !refusalFor(session, ids.get(key) ?? '') ? key : undefined;
    const name = stepKey ?? (feedback.kind === 'run' ? 'runs' : feedback.key);
    if (!errands.get(name)?.feedback.push(feedback)) errands.set(name, { stepKey, feedback: [feedback] });
  }
  return [...errands.values()];
}

function replyFor({ stepKey, feedback }: Errand, ids: ReadonlyMap<string, string>): StepReply {
  const unsaid = feedback.filter(({ kind }) => kind === 'run').slice(MOST_LOGS);
  const words = feedback.map((each) => (unsaid.includes(each) ? each.title : each.words)).join('\n\n');
  return { step: ids.get(stepKey ?? ''), title: feedback[0].title, words };
}

/**
 * An errand has been dealt with once its step has landed or has asked the user something. One that failed, or was cut
 * short, is taken again the next time. Gives the function that ends the watch.
 */
function noteWhenDealtWith(session: Session, errands: readonly Errand[], taken: TakenFeedback): () => void {
  const added = errands.filter(({ stepKey }) => !stepKey);
  return session.onEvent((event) => {
    if (event.type !== 'run' || !event.step || (event.move !== 'LAND' && event.move !== 'RELEASE')) return;
    const [plan, { id }] = [planOf(session), event.step];
    const steps = plan.tasks.flatMap(stepsOf);
    const at = steps.findIndex((step) => step.id === id);
    if (event.move === 'RELEASE' && steps[at]?.state !== 'blocked') return;
    const ids = idsByKey(plan);
    // New steps are at the plan's end, in this order.
    const errand =
      errands.find(({ stepKey }) => stepKey && ids.get(stepKey) === id) ?? added[at - steps.length + added.length];
    if (errand) taken.add(errand.feedback.map(({ key }) => key));
  });
}

/** Gives the run that the feedback asks for, if there is any, and a text that says what was found. Nothing is pushed. */
export async function preparePullRequestReplies(planner: Planner): Promise<{ run?: PreparedRun; text: string }> {
  const { session } = planner;
  const branch = await readBranch(session);
  const { repository, name, base = '' } = branch;
  const unfit = planOf(session).source?.branch ? whyNoPullRequest(branch) : `No plan has been run on ${name}.`;
  if (unfit) throw new UsageError(unfit);
  const { forge } = await remoteFor(repository, name, base);
  const pull = await forge.find(name);
  if (pull?.state !== 'open') throw new UsageError(`${name} has no open ${forge.noun}. "wilk land --pr" opens one.`);
  const taken = new TakenFeedback(repository, name, pull);
  const { feedback, unheard } = await feedbackOn(forge, pull, taken.keys);
  const errands = await errandsFor(planner, branch, feedback);
  const ids = idsByKey(planOf(session));
  const text = [
    errands.length ? `From ${pull.url}:` : `${pull.url} has no new unresolved thread, and no newly failed CI run.`,
    ...errands.flatMap((errand) =>
      errand.feedback.map(({ title }) => `  ${ids.get(errand.stepKey ?? '') ?? 'new step'}: ${title}`),
    ),
    ...(unheard.length ? [`Not heard, since they have no write access: ${listOf(unheard, 8)}`] : []),
  ].join('\n');
  const run = errands.length
    ? await prepareReplies(
        planner,
        errands.map((errand) => replyFor(errand, ids)),
      )
    : undefined;
  if (!run) return { text };
  const work: PreparedRun['work'] = async (turn) => {
    const stopNoting = noteWhenDealtWith(session, errands, taken);
    const ending = await run.work(turn).finally(stopNoting);
    inform(session, `Nothing has been pushed. "wilk land --pr" brings the ${forge.noun} up to date.`);
    return ending;
  };
  return { text, run: { ...run, title: 'reply --pr', work } };
}
