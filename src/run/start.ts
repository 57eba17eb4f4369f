// From the intent to the running plan: what is refused, what is held while it runs, and who works.
import { commandsLeft, stepsLeft, takesProjectChecks } from '../plan/checks.ts';
import { describePlan } from '../plan/describe.ts';
import { stepsOf } from '../plan/items.ts';
import { loadPlan } from '../plan/load.ts';
import type { Plan, PlanSource } from '../plan/model.ts';
import { workerConversation } from '../protocol/conversations.ts';
import type { IntentOf } from '../protocol/intents.ts';
import { modeOf } from '../protocol/mode.ts';
import type { Ending, Session, Turn } from '../runtime/context.ts';
import { inform, tellModel, warn } from '../runtime/notices.ts';
import { UsageError } from '../text/errors.ts';
import { requireSandbox } from '../exec/sandbox/programs.ts';
import { Semaphore } from '../exec/semaphore.ts';
import { beginOn, branchNameFor, resume, openBranchFor } from './branch/launch.ts';
import { agentFor, checkAgents, checkModels, namesProfile } from './choices.ts';
import { loadFile, openFile } from './file/edits.ts';
import { FileHold } from './file/hold.ts';
import type { PlanFile } from './file/plan-file.ts';
import { requireKnownIds, warningsFor } from './preamble.ts';
import { rehearse } from './rehearsal/rehearse.ts';
import { checkReview } from './review/reviewer.ts';
import { runPlan } from './run.ts';
import { Schedule } from './schedule.ts';
import { planOf } from './session-plan.ts';
import { agentWorker } from './workers/agent.ts';
import { commandWorker } from './workers/command.ts';
import { modelWorker } from './workers/model.ts';
import { personWorker } from './workers/person.ts';
import type { Worker, Workers } from './workers/worker.ts';
import type { Branch } from './branch/branch.ts';
import type { Target } from './candidate.ts';
import { placeOf } from './targets/choose.ts';
import type { Planner } from './planner.ts';

const MANUAL = 'It is a step for a person.';
const NO_MODEL = 'It has no "run:", and no model is set.';

export type RunOptions = Omit<IntentOf<'run_plan'>, 'type'>;

export interface PreparedRun {
  title: string;
  /** What it has to say before it starts, for a viewer that won't stay. On a branch, the viewer stays for the rehearsal. */
  preamble: string[];
  work: (turn: Turn) => Promise<Ending>;
  /** For a run that does not start after all. */
  abandon: () => Promise<void> | void;
}

interface Assigned {
  /** Undefined for Wilk's own. */
  agent?: string;
  task?: string;
  worker: Worker;
}

/** For a reply: takes steps up again once the branch has been read. Gives the ids of those that are not to be tried. */
type Reopen = (branch: Branch) => Promise<string[]>;

interface Launch {
  file: PlanFile;
  source: PlanSource;
  jobs: number;
  keepGoing: boolean;
  /** Warnings about `model:` and `with:` lines. */
  warnings: string[];
  reopen?: Reopen;
  /** What `reopen` gave. */
  settled?: string[];
}

/**
 * The user's conversation does all the work, unless each task (unattended) or each step (with jobs) is to have its own.
 * So has an agent that a `with:` brings in.
 */
export function workersFor(session: Session, { jobs, keepGoing }: Pick<Launch, 'jobs' | 'keepGoing'>): Workers {
  const assign = (agent?: string, conversation?: string, task?: string): Assigned => ({
    agent,
    task,
    worker: agent ? agentWorker(agent, conversation, keepGoing) : modelWorker(conversation, keepGoing),
  });
  const usual = assign(modeOf(session.invocation).agent);
  let current = usual;
  return {
    for({ task, step }, afresh) {
      const { unattended } = session.invocation;
      const agent = step.run === null ? agentFor(session, step) : current.agent;
      const isApart = afresh || jobs > 1 || (unattended && current.task !== task.id);
      if (!isApart && !unattended && agent === usual.agent) current = usual;
      else if (isApart || agent !== current.agent)
        current = assign(agent, workerConversation(session.state.seq), task.id);
      if (step.run !== null) return commandWorker(step.run, current.worker.conversation);
      if (step.isManual) return personWorker(MANUAL);
      const canWork = agent || modeOf(session.invocation).connected || namesProfile(session, step);
      return canWork ? current.worker : personWorker(NO_MODEL);
    },
    person: personWorker,
  };
}

async function workThrough(planner: Planner, turn: Turn, launch: Launch, target: Target): Promise<Ending> {
  const { session } = turn;
  const { file, jobs, keepGoing } = launch;
  const plan = planOf(session);
  if (!stepsLeft(plan).length)
    inform(
      session,
      `Every step of ${file.name} is ${planner.branch ? 'done' : 'ticked'}${(plan.source?.only ?? plan.source?.skip) ? ' or left out' : ''}, so nothing was run.`,
    );
  const schedule = new Schedule(session, { fileName: file.name, jobs, keepGoing, settled: launch.settled });
  try {
    return await runPlan({
      planner,
      turn,
      file,
      schedule,
      target,
      workers: workersFor(session, launch),
      editing: new Semaphore(1),
      commands: new Map(plan.tasks.flatMap(stepsOf).flatMap(({ id, run }) => (run === null ? [] : [[id, run]]))),
      ticked: new Set(),
      results: new Map(),
      controllers: new Map(),
    });
  } finally {
    schedule.close();
    tellModel(turn, `The user's run of ${file.name} has ended. ${describePlan(planOf(session))}`);
  }
}

function sayWarnings(session: Session, { file, jobs, warnings }: Launch): void {
  const plan = planOf(session);
  for (const warning of [...warningsFor(session, file, plan, jobs), ...warnings]) warn(session, warning);
}

async function runInPlace(planner: Planner, turn: Turn, launch: Launch, hold: FileHold): Promise<Ending> {
  const target = placeOf(planner, turn);
  try {
    loadFile(planner, launch.file, launch.source, hold.cutShort());
    sayWarnings(turn.session, launch);
    await target.beginRun(turn);
    return await workThrough(planner, turn, launch, target).finally(() => target.finish(turn));
  } finally {
    hold.release(launch.file);
  }
}

/** The steps that have landed were proved by the checks and the build that an earlier rehearsal found. */
function withEarlierFindings(branch: Branch, { source, file }: Launch, earlier?: Plan): PlanSource {
  const { projectChecks, build } = (branch.steps.length > 0 && earlier?.source) || {};
  const { checkouts } = branch;
  checkouts.build = checkouts.options.setup ? undefined : build;
  const isHeld = takesProjectChecks({ checks: file.reading.checks, source });
  return { ...source, build: checkouts.build, projectChecks: isHeld ? projectChecks : undefined };
}

async function runOnBranch(turn: Turn, launch: Launch, branch: Branch): Promise<Ending> {
  const { session, planner } = branch;
  try {
    const earlier = await beginOn(branch);
    loadFile(planner, launch.file, withEarlierFindings(branch, launch, earlier.plan));
    await resume(branch, earlier);
    launch.settled = await launch.reopen?.(branch);
    const hasWork = stepsLeft(planOf(session)).length > 0;
    const doomed = hasWork && (await rehearse(branch, turn, launch.jobs));
    if (doomed) return doomed;
    sayWarnings(session, launch);
    if (branch.isDry) {
      inform(session, `This was only a rehearsal${hasWork ? '' : ', and every step is done'}.`);
      return { status: 'completed' };
    }
    return await workThrough(planner, turn, launch, branch.target as Target);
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
export async function prepareRun(planner: Planner, options: RunOptions, reopen?: Reopen): Promise<PreparedRun> {
  const { session } = planner;
  const unattended = options.unattended || session.invocation.unattended === true;
  const { settings, branch: named = session.state.record.branch } = session.invocation;
  const { path, only, skip, jobs = 1 } = options;
  const name = named ?? (unattended || options.jobs ? branchNameFor(session.project.root, path) : undefined);
  await planner.branch?.close();
  planner.approved.clear();
  const checks = [...new Set([...(options.checks ?? []), ...settings['plan.checks']])];
  const file = openFile(planner, path);
  const written = loadPlan(file.reading, 0);
  const onBranch = {
    planFile: path,
    jobs,
    isDry: options.isDry,
    marksPlan: options.save,
    isGuarded: unattended || jobs > 1,
    isConfined: settings['commands.sandbox'] || (options.unattended === true && settings['commands.confirm']),
    commands: [...checks, ...commandsLeft(written).map(({ command }) => command)],
  };
  const held = name === undefined ? await FileHold.take(planner, path) : await openBranchFor(planner, name, onBranch);
  if (typeof held === 'string')
    throw new UsageError(`Session ${held} is working on ${path}. See it with "wilk attach ${held}".`);
  try {
    const source = {
      path,
      save: options.save && name === undefined,
      only,
      skip,
      branch: name,
      checks: checks.length ? checks : undefined,
      hasNoProjectChecks: options.hasNoProjectChecks,
    };
    const plan = { ...written, source };
    requireKnownIds(plan, file.name);
    const warnings = [
      ...checkAgents(session, plan, unattended),
      ...(await checkModels(session, plan)),
      ...(await checkReview(session, name !== undefined, unattended)),
    ];
    if (options.unattended) becomeUnattended(session);
    const launch = { file, source, jobs, warnings, reopen, keepGoing: unattended || options.keepGoing === true };
    return {
      title: `${options.isDry ? 'rehearse' : 'run'} ${file.name}`,
      preamble: held instanceof FileHold ? [...warningsFor(session, file, plan, jobs), ...warnings] : [],
      work: (turn) =>
        held instanceof FileHold ? runInPlace(planner, turn, launch, held) : runOnBranch(turn, launch, held),
      abandon: () => held.abandon(),
    };
  } catch (error) {
    await held.abandon();
    throw error;
  }
}
