import type { Approval } from '../../../machines/confirmation.ts';
import { MAIN, isLead } from '../../protocol/conversations.ts';
import { isBusy, type TreeNode } from '../../session/tree.ts';
import { formatElapsed, plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { ExcerptSize } from '../../workspace/output/screen.ts';
import { perSession, type NodeContext, type Session } from '../../runtime/context.ts';
import { tellModel } from '../../runtime/notices.ts';
import { interruptNode, runNode } from '../../runtime/nodes.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { execute } from './execute.ts';
import { LiveOutput, outputForModel } from './output.ts';

const MOST_RUNNING = 16;
/** A job is watched this long, so that one that fails at once is not reported as started. */
const START_MS = 500;
/** A job's output is read repeatedly, so each excerpt is short. */
const EXCERPT_SIZE: ExcerptSize = { head: 1000, tail: 4000 };

interface Job {
  node: TreeNode;
  /** While it runs. */
  running?: { context: NodeContext; live: LiveOutput; ended: Promise<Outcome> };
  /** The model knows that it is ending, and needs no note of that. */
  isAwaited?: boolean;
}

/** By id, with those of earlier runs of the session. */
const jobsOf = perSession((session) => {
  const jobs = new Map<string, Job>();
  for (const node of session.state.tree.nodes.values()) if (node.jobId) jobs.set(node.jobId, { node });
  session.onClose(async () => {
    await Promise.all([...jobs.values()].map((job) => end(session, job)));
  });
  return jobs;
});

async function end(session: Session, { node, running }: Job): Promise<void> {
  interruptNode(session, node.id);
  await running?.ended;
}

function describe({ node }: Job): string {
  const state = isBusy(node)
    ? `running for ${formatElapsed(Date.now() - node.startTime)}`
    : (node.summary ?? node.status);
  return `Job ${node.jobId} (${state}): ${oneLine(node.command ?? '', 200)}`;
}

function outputOf({ node, running }: Job): string {
  if (!running) return node.result ?? '';
  return outputForModel(running.context, running.live.output, EXCERPT_SIZE) || '[no output yet]';
}

function find(session: Session, id: string | undefined): Job {
  const jobs = jobsOf(session);
  const job = jobs.get(id ?? (jobs.size === 1 ? '1' : ''));
  if (job) return job;
  const fault = id === undefined ? 'Give the id of a job' : `There is no job ${id}`;
  throw new Error(`${fault}.\n${listJobs(session).result}`);
}

function launch(caller: NodeContext, approval: Approval, timeoutSeconds?: number): Job {
  const { session, workspace, stepId } = caller;
  const jobId = String(jobsOf(session).size + 1);
  const spec = { kind: 'operation', name: `Job ${jobId}(${oneLine(approval.text)})`, jobId } as const;
  const conversation = isLead(caller.conversation) ? caller.conversation : MAIN;
  // Directly under the turn and with a signal of its own, it outlives the call, the agent and the turn.
  const parent = session.state.turn?.node.id ?? caller.parent;
  const jobContext = { session, workspace, conversation, stepId, parent, signal: new AbortController().signal };
  let begun!: { context: NodeContext; live: LiveOutput };
  const ended = runNode(jobContext, spec, (context) => {
    begun = { context, live: new LiveOutput(context) };
    context.start({ command: approval.text });
    return execute(context, approval, timeoutSeconds, begun.live);
  });
  const node = session.state.tree.nodes.get(begun.context.node) as TreeNode;
  const job: Job = { node, running: { ...begun, ended }, isAwaited: true };
  jobsOf(session).set(jobId, job);
  void ended.then(() => {
    job.running = undefined;
    if (!job.isAwaited) tellModel(jobContext, `Ended: ${describe(job)}`);
  });
  return job;
}

/** Starts an approved command in a node of its own. The outcome is that of the call that asked for it. */
export async function startJob(context: NodeContext, approval: Approval, timeoutSeconds?: number): Promise<Outcome> {
  if ([...jobsOf(context.session).values()].filter(({ running }) => running).length >= MOST_RUNNING)
    throw new Error(`${MOST_RUNNING} jobs are running already, so this one was not started. Stop one first.`);
  const job = launch(context, approval, timeoutSeconds);
  await Promise.race([job.running?.ended, new Promise((resolve) => setTimeout(resolve, START_MS))]);
  job.isAwaited = false;
  const { jobId, status, summary } = job.node;
  const result = `${describe(job)}\n${outputOf(job)}`;
  if (job.running) return { summary: `Started job ${jobId}`, result };
  return {
    status: status === 'completed' ? status : 'failed',
    summary: `Job ${jobId} ended at once: ${summary}`,
    result,
  };
}

export function listJobs(session: Session): Outcome {
  const jobs = [...jobsOf(session).values()];
  return { summary: plural(jobs.length, 'job'), result: jobs.map(describe).join('\n') || 'There are no jobs.' };
}

export function readJob(session: Session, id?: string): Outcome {
  const job = find(session, id);
  return { summary: describe(job), result: `${describe(job)}\n${outputOf(job)}`, view: 'output' };
}

export async function stopJob(session: Session, id?: string): Promise<Outcome> {
  const job = find(session, id);
  const { running, node } = job;
  if (!running) return { summary: `Job ${node.jobId} had ended`, result: `It had already ended. ${describe(job)}` };
  job.isAwaited = true;
  await end(session, job);
  const result = `Stopped job ${node.jobId}.\n${outputForModel(running.context, running.live.output, EXCERPT_SIZE)}`;
  return { summary: `Stopped job ${node.jobId}`, result, view: 'output' };
}
