// From the intent to the running plan: what is refused, what is held while it runs, and who works.
import { stepsLeft } from '../plan/checks.ts';
import { describePlan } from '../plan/describe.ts';
import { stepsOf } from '../plan/items.ts';
import { loadPlan } from '../plan/load.ts';
import type { PlanSource } from '../plan/model.ts';
import { workerConversation } from '../protocol/conversations.ts';
import type { IntentOf } from '../protocol/intents.ts';
import { modeOf } from '../protocol/mode.ts';
import type { Ending, Session, Turn } from '../runtime/context.ts';
import { inform, tellModel, warn } from '../runtime/notices.ts';
import { UsageError } from '../text/errors.ts';
import { requireSandbox } from '../exec/sandbox/programs.ts';
import { Semaphore } from '../exec/semaphore.ts';
import { openBranchOf, type Branch } from './branch/branch.ts';
import { beginOn, branchNameFor, carryOn, openBranchFor } from './branch/launch.ts';
import { agentFor, checkAgents, checkModels, namesProfile } from './choices.ts';
import { loadFile, openFile } from './file/edits.ts';
import { FileHold } from './file/hold.ts';
import type { PlanFile } from './file/plan-file.ts';
import { endPlanTurn, withWhatNeedsAPerson } from './plan-turn.ts';
import { describeUnattended, requireKnownIds, warningsFor, mostAtOnce } from './preamble.ts';
import { baselineOf } from './proof/baseline.ts';
import { approvedOf } from './proof/run-check.ts';
import { standingChecksOf } from './proof/standing.ts';
import { noteWording } from './proof/step-text.ts';
import { loadedCommandsOf } from './prove.ts';
import { runPlan } from './run.ts';
import { Schedule } from './schedule.ts';
import { planOf } from './session-plan.ts';
import { agentWorker } from './workers/agent.ts';
import { commandWorker } from './workers/command.ts';
import { modelWorker } from './workers/model.ts';
import { personWorker } from './workers/person.ts';
import type { Worker, Workers } from './workers/worker.ts';

const NO_MODEL = 'It has no "run:", and no model is set.';

export type RunOptions = Omit<IntentOf<'run_plan'>, 'type'>;

export interface PreparedRun {
  title: string;
  /** What it has to say before it starts, for a viewer that won't stay. */
  preamble: string[];
  work: (turn: Turn) => Promise<Ending>;
  /** For a run that does not start after all. */
  abandon: () => void;
}

interface Hired {
  /** Undefined for Wilk's own. */
  agent?: string;
  task?: string;
  worker: Worker;
}

interface Launch {
  file: PlanFile;
  source: PlanSource;
  jobs: number;
  keepGoing: boolean;
  /** Warnings about `model:` and `with:` lines. */
  slips: string[];
}

/**
 * The user's conversation does all the work, unless each task (unattended) or each step (with jobs) is to have its own.
 * So has an agent that a `with:` brings in.
 */
function workersFor(session: Session, { jobs, keepGoing }: Launch): Workers {
  const hire = (agent?: string, conversation?: string, task?: string): Hired => ({
    agent,
    task,
    worker: agent ? agentWorker(agent, conversation, keepGoing) : modelWorker(conversation, keepGoing),
  });
  const usual = hire(modeOf(session.invocation).agent);
  let current = usual;
  return {
    for({ task, step }, afresh) {
      const { unattended } = session.invocation;
      const agent = step.run === null ? agentFor(session, step) : current.agent;
      const isApart = afresh || jobs > 1 || (unattended && current.task !== task.id);
      if (!isApart && !unattended && agent === usual.agent) current = usual;
      else if (isApart || agent !== current.agent)
        current = hire(agent, workerConversation(session.state.seq), task.id);
      if (step.run !== null) return commandWorker(step.run, current.worker.conversation);
      const canWork = agent || modeOf(session.invocation).connected || namesProfile(session, step);
      return canWork ? current.worker : personWorker(NO_MODEL);
    },
    person: personWorker,
  };
}

async function workThrough(turn: Turn, launch: Launch, branch?: Branch): Promise<Ending> {
  const { session } = turn;
  const { file, jobs, keepGoing } = launch;
  const plan = planOf(session);
  for (const known of [approvedOf(session), loadedCommandsOf(session)]) known.clear();
  for (const { id, run } of plan.tasks.flatMap(stepsOf))
    if (run !== null) loadedCommandsOf(session).add(`${id} ${run}`);
  noteWording(session);
  if (!stepsLeft(plan).length)
    inform(
      session,
      `Every step of ${file.name} is ${branch ? 'done' : 'ticked'}${(plan.source?.only ?? plan.source?.skip) ? ' or left out' : ''}, so nothing was run.`,
    );
  const schedule = new Schedule(session, { fileName: file.name, jobs, keepGoing });
  try {
    const run = {
      turn,
      file,
      schedule,
      branch,
      workers: workersFor(session, launch),
      editing: new Semaphore(1),
      ticked: new Set<string>(),
    };
    return withWhatNeedsAPerson(session, await runPlan(run));
  } finally {
    schedule.close();
    tellModel(turn, `The user's run of ${file.name} has ended. ${describePlan(planOf(session))}`);
  }
}

function sayPreamble(session: Session, { file, jobs, slips }: Launch): void {
  const plan = planOf(session);
  if (session.invocation.unattended) inform(session, describeUnattended(session, plan));
  for (const warning of [...warningsFor(session, file, plan, jobs), ...slips]) warn(session, warning);
}

async function runInPlace(turn: Turn, launch: Launch, hold: FileHold): Promise<Ending> {
  const { session } = turn;
  try {
    loadFile(session, launch.file, launch.source, hold.cutShort());
    sayPreamble(session, launch);
    // Commands alone need no proof against earlier tests, and so no snapshots beyond their own.
    if (stepsLeft(planOf(session)).some(({ run }) => run === null)) await baselineOf(session).forget(turn);
    return await workThrough(turn, launch).finally(() => endPlanTurn(turn));
  } finally {
    hold.release(launch.file);
  }
}

async function runOnBranch(turn: Turn, launch: Launch, branch: Branch): Promise<Ending> {
  const { session } = turn;
  branch.isGuarded = session.invocation.unattended === true || launch.jobs > 1;
  try {
    const earlier = await beginOn(branch);
    loadFile(session, launch.file, launch.source);
    await carryOn(turn, branch, earlier);
    sayPreamble(session, launch);
    const plan = planOf(session);
    if (stepsLeft(plan).length || standingChecksOf(plan).size)
      await branch.slots.provide(turn, Math.max(1, Math.min(launch.jobs, mostAtOnce(plan))));
    return await workThrough(turn, launch, branch);
  } finally {
    await branch.close({ isComplete: planOf(session).tasks.every(({ status }) => status === 'COMPLETED') });
  }
}

function becomeUnattended(session: Session): void {
  const { settings, env } = session.invocation;
  if (settings['commands.confirm']) {
    requireSandbox(env);
    session.changeSettings({ 'commands.sandbox': true });
  }
  session.becomeUnattended();
}

/** Throws a `UsageError` for a run that can't start. Otherwise the file or the branch is held until `work` has ended. */
export async function prepareRun(session: Session, options: RunOptions): Promise<PreparedRun> {
  const unattended = options.unattended || session.invocation.unattended === true;
  const { settings, branch: named = session.state.record.branch } = session.invocation;
  const { path, only, skip, jobs = 1 } = options;
  const name = named ?? (unattended || options.jobs ? branchNameFor(session.project.root, path) : undefined);
  await openBranchOf(session).branch?.close();
  const held = name === undefined ? await FileHold.take(session, path) : await openBranchFor(session, name, path);
  if (typeof held === 'string')
    throw new UsageError(`Session ${held} is working on ${path}. See it with "wilk attach ${held}".`);
  try {
    const file = openFile(session, path);
    const checks = [...new Set([...(options.checks ?? []), ...settings['plan.checks']])];
    const source = {
      path,
      save: options.save && name === undefined,
      only,
      skip,
      branch: name,
      checks: checks.length ? checks : undefined,
    };
    const plan = { ...loadPlan(file.reading, 0), source };
    requireKnownIds(plan, file.name);
    const slips = [...checkAgents(session, plan, unattended), ...(await checkModels(session, plan))];
    if (options.unattended) becomeUnattended(session);
    const launch = { file, source, jobs, slips, keepGoing: unattended || options.keepGoing === true };
    if (!(held instanceof FileHold) && !options.save) held.markedPlan = undefined;
    return {
      title: `run ${file.name}`,
      preamble: [
        ...(unattended ? [describeUnattended(session, plan)] : []),
        ...warningsFor(session, file, plan, jobs),
        ...slips,
      ],
      work: (turn) => (held instanceof FileHold ? runInPlace(turn, launch, held) : runOnBranch(turn, launch, held)),
      abandon: () => held.abandon(),
    };
  } catch (error) {
    held.abandon();
    throw error;
  }
}
