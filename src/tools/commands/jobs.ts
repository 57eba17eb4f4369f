import type { Approval } from '../../../machines/confirmation.ts';
import { MAIN, isLead } from '../../protocol/conversations.ts';
import { isBusy, type TreeNode } from '../../session/tree.ts';
import { formatElapsed, plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { readable } from '../../workspace/output/buffer.ts';
import type { ExcerptSize } from '../../workspace/output/screen.ts';
import { perSession, type NodeContext, type Session, type WorkContext } from '../../runtime/context.ts';
import { inform, tellModel } from '../../runtime/notices.ts';
import { interruptNode, runNode } from '../../runtime/nodes.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import type { CommandRequest } from './approve.ts';
import { hostOf } from './confine.ts';
import { execute } from './execute.ts';
import { KeptJob } from './keep.ts';
import { LiveOutput, outputForModel } from './output.ts';
import type { JobTerminal } from './terminal.ts';
import { waitFor, type WaitOptions, type WaitResult, type Watched } from './wait.ts';

const MOST_RUNNING = 16;
/** A job is watched this long, so that one that fails at once is not reported as started. */
const START_MS = 500;
/** A program on a terminal is taken to have answered once it has been quiet for a moment. */
const ANSWER = { quietMs: 400, timeoutMs: 3000 };
const USUAL_WAIT_S = 30;
/** A job's output is read repeatedly, so each excerpt is short. */
const EXCERPT_SIZE: ExcerptSize = { head: 1000, tail: 4000 };
const SEARCHED_BYTES = 256_000;

interface RunningJob {
  context: NodeContext;
  live: LiveOutput;
  terminal?: JobTerminal;
  kept?: KeptJob;
  ended: Promise<Outcome>;
}

export interface Job {
  node: TreeNode;
  running?: RunningJob;
  /** The model knows that it is ending, and needs no note of that. */
  isAwaited?: boolean;
}

export interface JobArguments {
  id?: string;
  input?: string;
  until?: string;
  timeout_s?: number;
}

/** By id, with those of earlier runs of the session. */
const jobsOf = perSession((session) => {
  const jobs = new Map<string, Job>();
  for (const node of session.state.tree.nodes.values()) if (node.jobId) jobs.set(node.jobId, { node });
  session.onClose(async () => {
    await Promise.all(
      [...jobs.values()].map(async ({ node, running }) => {
        if (running?.kept) running.kept.leave();
        else interruptNode(session, node.id);
        await running?.ended;
      }),
    );
  });
  return jobs;
});

function describe({ node }: Job): string {
  const state = isBusy(node)
    ? `running for ${formatElapsed(Date.now() - node.startTime)}`
    : (node.summary ?? node.status);
  return `Job ${node.jobId} (${state}): ${oneLine(node.command ?? '', 200)}`;
}

function outputSoFar({ terminal, context, live }: RunningJob): string {
  return terminal?.read() ?? (outputForModel(context, live.output, EXCERPT_SIZE) || '[no output yet]');
}

function report(job: Job): string {
  return `${describe(job)}\n${job.running ? outputSoFar(job.running) : (job.node.result ?? '')}`;
}

export function findJob(session: Session, id: string | undefined): Job {
  const jobs = jobsOf(session);
  const job = jobs.get(id ?? (jobs.size === 1 ? '1' : ''));
  if (job) return job;
  const fault = id === undefined ? 'Give the id of a job' : `There is no job ${id}`;
  throw new Error(`${fault}.\n${listJobs(session).result}`);
}

export function runningJobAt(session: Session, nodeId: string): RunningJob | undefined {
  return [...jobsOf(session).values()].find(({ node }) => node.id === nodeId)?.running;
}

function launch(caller: NodeContext, approval: Approval, request: CommandRequest, Terminal?: typeof JobTerminal): Job {
  const { session, workspace, stepId } = caller;
  const jobId = String(jobsOf(session).size + 1);
  const spec = { kind: 'operation', name: `Job ${jobId}(${oneLine(approval.text)})`, jobId } as const;
  const conversation = isLead(caller.conversation) ? caller.conversation : MAIN;
  // Directly under the turn and with a signal of its own, it outlives the call, the agent and the turn.
  const parent = session.state.turn?.node.id ?? caller.parent;
  const jobContext = { session, workspace, conversation, stepId, parent, signal: new AbortController().signal };
  const kept = request.keep ? new KeptJob(session, jobId) : undefined;
  let begun!: Omit<RunningJob, 'ended'>;
  const ended = runNode(jobContext, spec, async (context) => {
    begun = { context, live: new LiveOutput(context), terminal: Terminal && new Terminal(context), kept };
    context.start({ command: approval.text });
    const outcome = await execute(context, approval, {
      timeoutSeconds: request.timeoutSeconds,
      live: begun.live,
      launcher: begun.terminal ?? kept,
    });
    return kept?.isLeft ? { summary: 'Left running', result: kept.whereabouts } : outcome;
  });
  const node = session.state.tree.nodes.get(begun.context.node) as TreeNode;
  const job: Job = { node, running: { ...begun, ended }, isAwaited: true };
  jobsOf(session).set(jobId, job);
  void ended.then(() => {
    job.running = undefined;
    if (!job.isAwaited && !kept?.isLeft) tellModel(jobContext, `Ended: ${describe(job)}`);
  });
  return job;
}

async function watch(job: Job, options: WaitOptions): Promise<WaitResult> {
  if (!job.running) return 'ended';
  const { terminal, live } = job.running;
  const { buffer } = live.output;
  const watched: Watched = {
    hasEnded: () => !job.running,
    written: () => terminal?.written ?? buffer.length,
    text: () => terminal?.answer() ?? readable(buffer.last(SEARCHED_BYTES).toString().replace(/\r\n?/g, '\n')),
  };
  job.isAwaited = true;
  return waitFor(watched, options).finally(() => (job.isAwaited = !job.running));
}

/** Starts an approved command in a node of its own. The outcome is that of the call that asked for it. */
export async function startJob(context: NodeContext, approval: Approval, request: CommandRequest): Promise<Outcome> {
  const { session, signal } = context;
  const Terminal = request.tty ? (await import('./terminal.ts')).JobTerminal : undefined;
  // Otherwise a job could be reported as started, and be typed into, while its sandbox is still being made.
  await hostOf(context);
  if ([...jobsOf(session).values()].filter(({ running }) => running).length >= MOST_RUNNING)
    throw new Error(`${MOST_RUNNING} jobs are running already, so this one was not started. Stop one first.`);
  const job = launch(context, approval, request, Terminal);
  // An interrupt ends the wait, and the model must still hear that the job runs.
  await watch(job, { ...(Terminal ? ANSWER : { timeoutMs: START_MS }), signal }).catch(() => {});
  const { jobId, status, summary } = job.node;
  if (!job.running) {
    const ending = `Job ${jobId} ended at once: ${summary}`;
    return { status: status === 'completed' ? status : 'failed', summary: ending, result: report(job) };
  }
  const whereabouts = job.running.kept?.whereabouts;
  if (whereabouts) inform(session, `Job ${jobId} is kept. ${whereabouts}`);
  return { summary: `Started job ${jobId}`, result: report(job) + (whereabouts ? `\n[${whereabouts}]` : '') };
}

/** Waits until the job ends or prints `until`. After input and with no `until`, only until the program has answered. */
export async function awaitJob(
  context: NodeContext,
  job: Job,
  args: JobArguments,
  isAfterInput = false,
): Promise<Outcome> {
  const { until, timeout_s: seconds } = args;
  const terminal = job.running?.terminal;
  const usual = isAfterInput && !until ? ANSWER : { timeoutMs: USUAL_WAIT_S * 1000 };
  const timeoutMs = seconds ? seconds * 1000 : usual.timeoutMs;
  const ending = await watch(job, { ...usual, timeoutMs, until, signal: context.signal });
  // The result of a terminal job that has ended is all that it ever showed, most of which the model has read.
  const result = terminal ? `${describe(job)}\n${terminal.read()}` : report(job);
  if (ending !== 'timeout' || usual === ANSWER) return { summary: describe(job), result, view: 'output' };
  const summary = `${until ? `No "${oneLine(until, 60)}"` : 'Still running'} after ${timeoutMs / 1000}s`;
  return { summary, result: `${result}\n[${summary}]`, view: 'output' };
}

export function listJobs(session: Session): Outcome {
  const jobs = [...jobsOf(session).values()];
  return { summary: plural(jobs.length, 'job'), result: jobs.map(describe).join('\n') || 'There are no jobs.' };
}

export function readJob(job: Job): Outcome {
  return { summary: describe(job), result: report(job), view: 'output' };
}

export async function stopJob(session: Session, job: Job): Promise<Outcome> {
  const { running, node } = job;
  const summary = `Stopped job ${node.jobId}`;
  if (!running) {
    const { survivors } = new KeptJob(session, node.jobId ?? '');
    await survivors?.end();
    if (survivors) return { summary, result: `${summary}.` };
    return { summary: `Job ${node.jobId} had ended`, result: `It had already ended. ${describe(job)}` };
  }
  job.isAwaited = true;
  interruptNode(session, node.id);
  await running.ended;
  return { summary, result: `${summary}.\n${outputSoFar(running)}`, view: 'output' };
}

/** For a workspace that is about to be removed. */
export async function stopJobsIn({ session, workspace }: WorkContext): Promise<void> {
  const jobs = [...jobsOf(session).values()].filter(({ running }) => running?.context.workspace === workspace);
  await Promise.all(jobs.map((job) => stopJob(session, job)));
}
