import { existsSync } from 'node:fs';
import type { Approval } from '../../../machines/confirmation.ts';
import { withoutOwnKeys } from '../../config/keys.ts';
import { formatDuration } from '../../text/format.ts';
import { excerpt } from '../../workspace/output/screen.ts';
import { environmentFor, ownEnvironment, wantsEditor } from '../../exec/environment.ts';
import type { Bind } from '../../exec/host.ts';
import { startShell, type Exit, type Shell } from '../../exec/shell.ts';
import { perSession, type NodeContext } from '../../runtime/context.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { launchFor, type CommandLaunch } from './confine.ts';
import { LiveOutput, outcomeOfOutput } from './output.ts';

const LINGERS = 'It left processes running, whose output is not kept. They end with the session.';
const NO_EDITOR = 'Editors and prompts are off here, so git kept its own text. To use one, run it with tty';
/** How much of a failed command's output is searched for what the sandbox stopped. */
const SEARCHED = { head: 10_000, tail: 30_000 };

/** How a command is started, where that is not on a pipe. */
export interface Launcher {
  environment: typeof environmentFor;
  start: typeof startShell;
  /** Folders that it needs beyond the workspace's. */
  binds?: readonly Bind[];
  outlivesSession?: boolean;
}

const ON_A_PIPE: Launcher = { environment: environmentFor, start: startShell };

interface ExecuteOptions {
  timeoutSeconds?: number;
  live?: LiveOutput;
  launcher?: Launcher;
  isUnconfined?: boolean;
  onlyReads?: boolean;
  env?: Record<string, string>;
  userEnv?: Record<string, string>;
}

/** The shells that may still have a process running. */
const shellsOf = perSession((session) => {
  const shells = new Set<Shell>();
  session.onClose(async () => {
    await Promise.all([...shells].map((shell) => shell.stop()));
  });
  return shells;
});

async function start(
  context: NodeContext,
  approval: Approval,
  live: LiveOutput,
  { launcher = ON_A_PIPE, isUnconfined, onlyReads, env: added, userEnv }: ExecuteOptions,
): Promise<{ shell: Shell; launch: CommandLaunch }> {
  const { session, workspace, node } = context;
  if (!existsSync(workspace.root)) throw new Error(`The project's folder, ${workspace.root}, is gone, so nothing ran.`);
  const own = userEnv ?? withoutOwnKeys(session.invocation);
  const inherited = { ...(workspace.worktree?.environment(own) ?? own), ...added };
  const env = (userEnv ? ownEnvironment : launcher.environment)(approval.text, workspace.seenRoot, inherited);
  const launch = await launchFor(context, env, { isUnconfined, onlyReads, binds: launcher.binds });
  if (context.signal.aborted) launch.end();
  context.signal.throwIfAborted();
  const shell = launcher.start(approval, {
    cwd: launch.cwd,
    env: launch.env,
    prefix: launch.argv,
    isConfined: launch.isConfined,
    awaitsBackground: session.state.tree.nodes.get(node)?.jobId !== undefined,
    onlyReads,
    onData: (chunk) => live.add(chunk),
  });
  if (!launcher.outlivesSession) shellsOf(session).add(shell);
  void shell.gone.then(() => shellsOf(session).delete(shell));
  return { shell, launch };
}

function exitOutcome(
  context: NodeContext,
  { output }: LiveOutput,
  { code, signal, lingers }: Exit,
  ms: number,
): Outcome {
  const ending = signal ? `killed by ${signal}` : `exit ${code}`;
  const { command = '' } = context.session.state.tree.nodes.get(context.node) ?? {};
  const lackedEditor = wantsEditor(command) && !context.session.state.live.terminals.has(context.node);
  const told = [`${ending} after ${formatDuration(ms)}`, lingers && LINGERS, lackedEditor && NO_EDITOR];
  const report = outcomeOfOutput(context, output, ending, told.filter(Boolean).join('. '));
  return { ...report, status: code === 0 ? 'completed' : 'failed', exitCode: code };
}

function interruptedOutcome(context: NodeContext, { output }: LiveOutput, ms: number): Outcome {
  const told = `Interrupted after ${formatDuration(ms)}, before it finished`;
  return { ...outcomeOfOutput(context, output, 'Interrupted', told), status: 'interrupted' };
}

function timedOutOutcome(context: NodeContext, { output }: LiveOutput, timeoutSeconds?: number): Outcome {
  const ending = `Timed out after ${timeoutSeconds}s`;
  const told = `${ending}, and was ended. Give a longer timeout_s, or run it in the background`;
  return { ...outcomeOfOutput(context, output, ending, told), status: 'failed' };
}

/** Runs an approved command in a node that has started, until it exits, times out or is interrupted. */
export async function execute(context: NodeContext, approval: Approval, options: ExecuteOptions): Promise<Outcome> {
  const { timeoutSeconds, live = new LiveOutput(context) } = options;
  context.signal.throwIfAborted();
  const startedAt = performance.now();
  const { shell, launch } = await start(context, approval, live, options);
  let cutShortBy: 'interrupt' | 'timeout' | undefined;
  const cutShort = (cause: typeof cutShortBy): void => {
    cutShortBy ??= cause;
    void shell.stop();
  };
  const interrupt = (): void => cutShort('interrupt');
  const timer = timeoutSeconds ? setTimeout(() => cutShort('timeout'), timeoutSeconds * 1000) : undefined;
  context.signal.addEventListener('abort', interrupt);
  const exit = await shell.exit.finally(() => {
    clearTimeout(timer);
    context.signal.removeEventListener('abort', interrupt);
    live.end();
  });

  const ms = performance.now() - startedAt;
  const withSandboxNotes = (outcome: Outcome): Outcome => {
    const notes = launch.end(
      outcome.status === 'failed' ? excerpt(live.output.render(), SEARCHED, false).text : undefined,
    );
    return notes.length ? { ...outcome, result: `${outcome.result}\n[${notes.join(' ')}]` } : outcome;
  };
  if (cutShortBy === 'interrupt') return withSandboxNotes(interruptedOutcome(context, live, ms));
  if (cutShortBy === 'timeout') return withSandboxNotes(timedOutOutcome(context, live, timeoutSeconds));
  return withSandboxNotes(exitOutcome(context, live, exit, ms));
}
