// `wilk reply`: the user's words take a step up again, in a new launch of the same run.
import { idsByKey, keysOfSteps } from '../../git/trailers.ts';
import { isSkipped } from '../../plan/checks.ts';
import { draftOf } from '../../plan/draft.ts';
import { stepsOf } from '../../plan/items.ts';
import { loadPlan } from '../../plan/load.ts';
import type { Step } from '../../plan/model.ts';
import type { StepReply } from '../../protocol/intents.ts';
import type { Session } from '../../runtime/context.ts';
import { inform } from '../../runtime/notices.ts';
import { UsageError } from '../../text/errors.ts';
import { listOf } from '../../text/format.ts';
import { oneLine, wholeText } from '../../text/sanitise.ts';
import type { Branch } from '../branch/branch.ts';
import { toldOfReply } from '../branch/reopening.ts';
import { openFile } from '../file/edits.ts';
import type { Planner } from '../planner.ts';
import { findStep, planOf, recordMoves, recordStatus } from '../session-plan.ts';
import { prepareRun, type PreparedRun } from '../start.ts';
import { acceptSteps } from './accept.ts';
import { inheritFlags } from './inherit.ts';
import { retryOnBase } from './land.ts';
import { readBranch, ticksPlan } from './session-branch.ts';

const TITLE_LENGTH = 100;
const REPLY_LENGTH = 200;

/** A step as the last launch left it. The next knows it by its key, since the file may have been renumbered. */
interface Left {
  step: Step;
  key: string;
  note?: string;
  keptAt?: string;
  /** What was asked for, if a reply added it. No file has such a step. */
  request?: string;
}

function stepsAsLeft(session: Session): Left[] {
  const [plan, records] = [planOf(session), session.state.record.steps];
  const keys = keysOfSteps(plan);
  return plan.tasks.flatMap(stepsOf).map((step) => {
    const { note, keptAt, request } = records.get(step.id) ?? {};
    return { step, key: keys.get(step.id) ?? '', note, keptAt, request };
  });
}

/** Why no worker can take words for this step. */
export function refusalFor(session: Session, id: string): string | undefined {
  const step = findStep(session, id);
  if (!step) return `There is no step ${oneLine(id, 40)}.`;
  if (step.state === 'held') return `Step ${id} only waits for another (${step.reason}). Reply to that one.`;
  if (step.isManual) return `Step ${id} is for a person. Tick it in the plan, and run that again.`;
  if (step.status === 'COMPLETED' && step.run !== null)
    return `Step ${id} is a command, so it has no worker. Change it in the plan, and run that again.`;
  return isSkipped(planOf(session), step) ? `Step ${id} was left out of the run.` : undefined;
}

/** The words for each step, by its id. */
function wordsByStep(session: Session, replies: readonly StepReply[]): Map<string, string> {
  const byStep = new Map<string, string>();
  for (const { step, words = '', accept } of replies) {
    if (accept && (step === undefined || words)) throw new UsageError('Give a step, and either words or --accept.');
    if (accept) continue;
    if (!wholeText(words)) throw new UsageError('The reply is empty. Write what the worker is to do.');
    if (step === undefined) continue;
    const refusal = refusalFor(session, step);
    if (refusal) throw new UsageError(refusal);
    byStep.set(step, [byStep.get(step), words.trim()].filter(Boolean).join('\n\n'));
  }
  return byStep;
}

/** As one commit, with whatever the user has added to that side branch. */
async function workKeptAt({ repository, store }: Branch, name: string): Promise<string | undefined> {
  const found = await repository.branch(name);
  if (!found) return undefined;
  const kept = await repository.git(['rev-list', '-1', '--first-parent', '--grep=^Wilk-Kept: ', found.tip, '--']);
  return store.commit(found.tree, await store.parentOf(kept || found.tip));
}

/** Gives the ids of the steps that are to stay as they were: those that need the user, and got no reply. */
async function reopen(branch: Branch, left: readonly Left[], words: ReadonlyMap<string, string>): Promise<string[]> {
  const { session } = branch;
  const ids = idsByKey(planOf(session));
  const settled: string[] = [];
  for (const { step: was, key, note, keptAt } of left) {
    const [step, said] = [findStep(session, ids.get(key) ?? ''), words.get(was.id)];
    if (step && said !== undefined) {
      inform(session, `Step ${step.id} is taken up again, with the reply: ${oneLine(said, REPLY_LENGTH)}`);
      const hasWork = keptAt && was.status !== 'COMPLETED' && step.run === null;
      const work = hasWork ? await workKeptAt(branch, keptAt) : undefined;
      const { told: asked = [], isNew } = branch.reopened.get(step.id) ?? {};
      const told = [...asked, ...toldOfReply(said, { ...was, note }, (isNew ? was : step).status === 'COMPLETED')];
      branch.reopened.set(step.id, { told, work, isNew });
      recordMoves(session, step.id, step.state === 'todo' ? [] : ['REOPEN']);
    } else if (step && step.status !== 'COMPLETED' && (was.state === 'failed' || was.state === 'blocked')) {
      recordStatus(session, step.id, was.status, was.reason);
      settled.push(step.id);
    }
  }
  return settled;
}

/** Adds a task for each request that belongs to no step. The plan's file stays as it is. */
function addSteps(branch: Branch, requests: readonly StepReply[]): void {
  const { session } = branch;
  if (!requests.length) return;
  const added = requests.map(({ words = '', title = words }) => ({ text: oneLine(title, TITLE_LENGTH), steps: [] }));
  session.commit({ type: 'revise_plan', draft: { tasks: [...draftOf(planOf(session)).tasks, ...added] } });
  for (const [at, { id }] of planOf(session).tasks.slice(-requests.length).entries()) {
    const request = requests[at]?.words?.trim() ?? '';
    session.commit({ type: 'step_work', id, request });
    branch.reopened.set(id, { told: toldOfReply(request), isNew: true });
  }
}

/** The requests of earlier replies whose steps are open, or are being replied to. */
const stillAsked = (left: readonly Left[], words: ReadonlyMap<string, string>): StepReply[] =>
  left.flatMap(({ step, request }) =>
    request && (step.status !== 'COMPLETED' || words.has(step.id)) ? { title: step.description, words: request } : [],
  );

/** Accepts at once, and gives the run that the words ask for, if there are any. Throws a `UsageError` before either. */
export async function prepareReplies(
  planner: Planner,
  replies: readonly StepReply[],
): Promise<PreparedRun | undefined> {
  const { session } = planner;
  const { source } = planOf(session);
  if (!source?.branch) throw new UsageError('This session has run no plan on a branch, so it has no step to reply to.');
  const words = wordsByStep(session, replies);
  const requests = replies.filter(({ step }) => step === undefined);
  const accepted = replies.flatMap(({ step, accept }) => (accept && step ? step : []));
  const left = stepsAsLeft(session);
  const inFile = words.size ? idsByKey(loadPlan(openFile(planner, source.path).reading, 0)) : undefined;
  const missing = left.find(({ step, key, request }) => words.has(step.id) && !inFile?.has(key) && !request);
  if (missing)
    throw new UsageError(
      `Step ${missing.step.id} is no longer in the plan's file, or has other words there. Run the plan again.`,
    );

  const { jobs = 1 } = session.state.record.launch ?? {};
  inheritFlags(session);
  if (accepted.length) await acceptSteps(planner, accepted);
  if (!words.size && !requests.length) return undefined;
  const title = `reply ${listOf([...words.keys()], 5)}`;
  const { stuck } = session.state.record.onBranch;
  const { merge, commits, steps } = await readBranch(session);
  if (stuck && merge && merge !== 'merged' && words.has(stuck.id) && words.size === 1 && !requests.length)
    return { title, preamble: [], abandon() {}, work: (turn) => retryOnBase(planner, turn, words) };

  const { path, checks, only, skip, hasNoProjectChecks } = source;
  const options = {
    path,
    checks,
    only,
    skip,
    hasNoProjectChecks,
    save: merge === 'merged' || !steps.length || ticksPlan(commits, steps),
    keepGoing: true,
    jobs: Math.max(1, jobs),
  };
  const run = await prepareRun(planner, options, async (branch) => {
    addSteps(branch, stillAsked(left, words));
    const settled = await reopen(branch, left, words);
    addSteps(branch, requests);
    return settled;
  });
  return { ...run, title };
}
