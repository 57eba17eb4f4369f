import { existsSync } from 'node:fs';
import type { Approval } from '../../../machines/confirmation.ts';
import { withoutOwnKeys } from '../../config/keys.ts';
import { formatDuration } from '../../text/format.ts';
import { confinement } from '../../workspace/process/confinement.ts';
import { environmentFor, wantsEditor } from '../../workspace/process/environment.ts';
import { startShell, type Exit, type Shell } from '../../workspace/process/shell.ts';
import { perSession, type NodeContext } from '../../runtime/context.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { LiveOutput, reportOf } from './output.ts';

const LINGERS = 'It left processes running, whose output is not kept. They end with the session.';
const SANDBOXED = 'It ran in a sandbox: no network, and no writes outside the project and /tmp.';

const NO_EDITOR = 'Editors and prompts are off here, so git kept its own text. To use one, run it with tty';

/** How a command is started, where that is not on a pipe. */
export interface Launcher {
  environment: typeof environmentFor;
  start: typeof startShell;
  outlivesSession?: boolean;
}

const ON_A_PIPE: Launcher = { environment: environmentFor, start: startShell };

interface ExecuteOptions {
  timeoutSeconds?: number;
  live?: LiveOutput;
  launcher?: Launcher;
  isUnconfined?: boolean;
}

/** The shells that may still have a process running. */
const shellsOf = perSession((session) => {
  const shells = new Set<Shell>();
  session.onClose(async () => {
    await Promise.all([...shells].map((shell) => shell.stop()));
  });
  return shells;
});

function start(
  { session, workspace, node }: NodeContext,
  approval: Approval,
  live: LiveOutput,
  { launcher = ON_A_PIPE, isUnconfined }: ExecuteOptions,
): Shell {
  const [cwd, { invocation }] = [workspace.root, session];
  if (!existsSync(cwd)) throw new Error(`The project's folder, ${cwd}, is gone, so nothing ran.`);
  const shell = launcher.start(approval, {
    cwd,
    env: launcher.environment(approval.text, cwd, { ...withoutOwnKeys(invocation), ...workspace.worktree?.env }),
    sandbox:
      invocation.settings['commands.sandbox'] && !isUnconfined
        ? confinement(cwd, invocation.env, workspace.worktree)
        : undefined,
    awaitsBackground: session.state.tree.nodes.get(node)?.jobId !== undefined,
    onData: (chunk) => live.add(chunk),
  });
  if (!launcher.outlivesSession) shellsOf(session).add(shell);
  void shell.gone.then(() => shellsOf(session).delete(shell));
  return shell;
}

function exitOutcome(
  context: NodeContext,
  { output }: LiveOutput,
  { code, signal, lingers }: Exit,
  ms: number,
): Outcome {
  const ending = signal ? `killed by ${signal}` : `exit ${code}`;
  const mayBeConfinement = code !== 0 && context.session.invocation.settings['commands.sandbox'];
  const { command = '' } = context.session.state.tree.nodes.get(context.node) ?? {};
  const lackedEditor = wantsEditor(command) && !context.session.state.live.terminals.has(context.node);
  const told = [
    `${ending} after ${formatDuration(ms)}`,
    lingers && LINGERS,
    lackedEditor && NO_EDITOR,
    mayBeConfinement && SANDBOXED,
  ];
  const report = reportOf(context, output, ending, told.filter(Boolean).join('. '));
  return { ...report, status: code === 0 ? 'completed' : 'failed', exitCode: code };
}

/** Runs an approved command in a node that has started, until it exits, times out or is interrupted. */
export async function execute(context: NodeContext, approval: Approval, options: ExecuteOptions): Promise<Outcome> {
  const { timeoutSeconds, live = new LiveOutput(context) } = options;
  context.signal.throwIfAborted();
  const startedAt = performance.now();
  const shell = start(context, approval, live, options);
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
  if (cutShortBy === 'interrupt') {
    const told = `Interrupted after ${formatDuration(ms)}, before it finished`;
    return { ...reportOf(context, live.output, 'Interrupted', told), status: 'interrupted' };
  }
  if (cutShortBy === 'timeout') {
    const ending = `Timed out after ${timeoutSeconds}s`;
    const told = `${ending}, and was ended. Give a longer timeout_s, or run it in the background`;
    return { ...reportOf(context, live.output, ending, told), status: 'failed' };
  }
  return exitOutcome(context, live, exit, ms);
}
