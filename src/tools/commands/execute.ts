import { existsSync } from 'node:fs';
import type { Approval } from '../../../machines/confirmation.ts';
import { withoutOwnKeys } from '../../config/keys.ts';
import { formatDuration } from '../../text/format.ts';
import { confinement } from '../../workspace/process/confinement.ts';
import { environmentFor } from '../../workspace/process/environment.ts';
import { startShell, type Exit, type Shell } from '../../workspace/process/shell.ts';
import { perSession, type NodeContext } from '../../runtime/context.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { reportOf } from './report.ts';
import { Watch } from './watch.ts';

const LINGERS = 'It left processes running, whose output is not kept. They end with the session.';
const SANDBOXED = 'It ran in a sandbox: no network, and no writes outside the project and /tmp.';

/** Those of which something may still be running. */
const shellsOf = perSession((session) => {
  const shells = new Set<Shell>();
  session.onClose(async () => {
    await Promise.all([...shells].map((shell) => shell.stop()));
  });
  return shells;
});

function start({ session, workspace, node }: NodeContext, approval: Approval, watch: Watch): Shell {
  const [cwd, { invocation }] = [workspace.root, session];
  if (!existsSync(cwd)) throw new Error(`The project's folder, ${cwd}, is gone, so nothing ran.`);
  const shell = startShell(approval, {
    cwd,
    env: environmentFor(approval.text, cwd, withoutOwnKeys(invocation)),
    sandbox: invocation.settings['commands.sandbox'] ? confinement(cwd, invocation.env) : undefined,
    awaitsBackground: session.state.tree.nodes.get(node)?.jobId !== undefined,
    onData: (chunk) => watch.add(chunk),
  });
  shellsOf(session).add(shell);
  void shell.gone.then(() => shellsOf(session).delete(shell));
  return shell;
}

function exitOutcome(call: NodeContext, { output }: Watch, { code, signal, lingers }: Exit, ms: number): Outcome {
  const ending = signal ? `killed by ${signal}` : `exit ${code}`;
  const mayBeConfinement = code !== 0 && call.session.invocation.settings['commands.sandbox'];
  const told = [`${ending} after ${formatDuration(ms)}`, lingers && LINGERS, mayBeConfinement && SANDBOXED];
  const report = reportOf(call, output, ending, told.filter(Boolean).join('. '));
  return { ...report, status: code === 0 ? 'completed' : 'failed', exitCode: code };
}

/** Runs an approved command in a node that has started, until it exits, times out or is interrupted. */
export async function execute(
  call: NodeContext,
  approval: Approval,
  timeoutSeconds: number | undefined,
  watch = new Watch(call),
): Promise<Outcome> {
  call.signal.throwIfAborted();
  const startedAt = performance.now();
  const shell = start(call, approval, watch);
  let cutShortBy: 'interrupt' | 'timeout' | undefined;
  const cutShort = (cause: typeof cutShortBy): void => {
    cutShortBy ??= cause;
    void shell.stop();
  };
  const interrupt = (): void => cutShort('interrupt');
  const timer = timeoutSeconds ? setTimeout(() => cutShort('timeout'), timeoutSeconds * 1000) : undefined;
  call.signal.addEventListener('abort', interrupt);
  const exit = await shell.exit.finally(() => {
    clearTimeout(timer);
    call.signal.removeEventListener('abort', interrupt);
    watch.end();
  });

  const ms = performance.now() - startedAt;
  if (cutShortBy === 'interrupt') {
    const told = `Interrupted after ${formatDuration(ms)}, before it finished`;
    return { ...reportOf(call, watch.output, 'Interrupted', told), status: 'interrupted' };
  }
  if (cutShortBy === 'timeout') {
    const ending = `Timed out after ${timeoutSeconds}s`;
    const told = `${ending}, and was ended. Give a longer timeout_s, or run it in the background`;
    return { ...reportOf(call, watch.output, ending, told), status: 'failed' };
  }
  return exitOutcome(call, watch, exit, ms);
}
