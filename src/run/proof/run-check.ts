import { join, resolve } from 'node:path';
import { swapsFolder } from '../../files/paths.ts';
import { commandsLeft } from '../../plan/checks.ts';
import type { NodeSpec } from '../../protocol/nodes.ts';
import { perSession, type NodeContext, type Session, type WorkContext } from '../../runtime/context.ts';
import { runNode } from '../../runtime/nodes.ts';
import { warn } from '../../runtime/notices.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { commandNode, runCommand } from '../../tools/command.ts';
import type { CommandRequest } from '../../tools/commands/approve.ts';
import type { Snapshot } from '../../workspace/checkpoints/snapshots.ts';
import { swapBack, swapIn } from '../../workspace/swap.ts';
import { planOf } from '../session-plan.ts';
import type { ChangedFile } from './changed-tests.ts';

/** A check can hang on earlier files, so there it gets this many times as long as it took, or the least. */
const TIMES_AS_LONG = 4;
const LEAST_SECONDS = 30;

export interface CheckRun extends Outcome {
  /** `none` is a check that was declined, not allowed or interrupted. */
  verdict: 'passed' | 'failed' | 'none';
  command: string;
  ms: number;
  /** The files just before it started, if it had a checkpoint. */
  before?: Snapshot;
}

/** The commands that the answer "all" has approved in this run. */
export const approvedOf = perSession(() => new Set<string>());

/** What makes a command's question one about the plan's file, which offers "all". */
export function asFileCommand(
  session: Session,
  command: string,
): Pick<CommandRequest, 'origin' | 'isApproved' | 'all'> {
  const approved = approvedOf(session);
  if (approved.has(command)) return { origin: 'plan', isApproved: true };
  const plan = planOf(session);
  if (session.state.run.status !== 'running') return { origin: 'plan' };
  const all = {
    count: () => commandsLeft(plan).length,
    approve: () => commandsLeft(plan).forEach((left) => approved.add(left.command)),
  };
  return { origin: 'plan', all };
}

async function withSubstitutes(
  context: NodeContext,
  files: readonly ChangedFile[],
  run: () => Promise<Outcome>,
): Promise<Outcome> {
  const { session, workspace, node } = context;
  const folder = join(swapsFolder(), `${session.id}.${process.pid}.${node}`);
  try {
    swapIn(
      folder,
      workspace.root,
      files.map(({ path, content }) => ({ path: resolve(workspace.root, path), content })),
    );
    return await run();
  } finally {
    for (const conflict of swapBack(folder)) warn(session, conflict);
  }
}

/** Runs a check in the node of `context`, with `substitutes` in place for as long as it takes. */
export async function checkIn(
  context: NodeContext,
  request: CommandRequest,
  substitutes: readonly ChangedFile[] = [],
): Promise<CheckRun> {
  const askedAt = Date.now();
  let [ms, before]: [number, Snapshot | undefined] = [0, undefined];
  const around: CommandRequest['around'] = async (run) => {
    const { latest } = context.workspace.snapshots;
    before = latest && latest.time >= askedAt ? latest : undefined;
    const startedAt = performance.now();
    const outcome = await (substitutes.length ? withSubstitutes(context, substitutes, run) : run());
    ms = performance.now() - startedAt;
    return outcome;
  };
  const outcome = await runCommand(context, { ...request, around });
  return { ...outcome, verdict: verdictOf(outcome), command: outcome.command ?? request.command, ms, before };
}

function verdictOf({ status, exitCode }: Outcome): CheckRun['verdict'] {
  return status === 'skipped' || status === 'interrupted' ? 'none' : exitCode === 0 ? 'passed' : 'failed';
}

/** How the node of a check that has passed is worded when it is tried on earlier files. */
function worded(purpose: NodeSpec['purpose'], outcome: Outcome): Outcome {
  const verdict = verdictOf(outcome);
  if (purpose === 'check' || verdict === 'none') return outcome;
  const ending = verdict === 'passed' ? 'Passes' : 'Fails';
  if (purpose === 'earlier_tests') return { ...outcome, summary: `${ending} with the earlier tests` };
  return {
    ...outcome,
    status: 'completed',
    exitCode: undefined,
    summary: verdict === 'passed' ? 'Passes without this step too' : 'Fails without this step, as it should',
  };
}

/** The same in a node of its own. */
export async function runCheck(
  context: WorkContext,
  purpose: NodeSpec['purpose'],
  request: CommandRequest,
  substitutes?: readonly ChangedFile[],
): Promise<CheckRun> {
  let run: CheckRun | undefined;
  const ended = await runNode(context, { ...commandNode(request.command), purpose }, async (node) => {
    run = await checkIn(node, request, substitutes);
    const { verdict: _verdict, ms: _ms, before: _before, ...outcome } = run;
    return worded(purpose, outcome);
  });
  return run ?? { ...ended, verdict: verdictOf(ended), command: request.command, ms: 0 };
}

/** For running again, on other files, a check that was approved and took `ms`. */
export function repeatOf(command: string, ms: number): CommandRequest {
  const timeoutSeconds = Math.max(LEAST_SECONDS, Math.ceil((ms * TIMES_AS_LONG) / 1000));
  return { command, origin: 'plan', isApproved: true, checkpoint: true, timeoutSeconds };
}

/** A check has no time limit, unless nobody is there to end one that hangs. */
export function timeLimitOf({ invocation }: Session): number | undefined {
  return invocation.unattended ? invocation.settings['commands.timeout_s'] : undefined;
}
