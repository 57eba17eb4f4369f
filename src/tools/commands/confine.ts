import { existsSync } from 'node:fs';
import { perSession, type NodeContext, type Session, type WorkContext } from '../../runtime/context.ts';
import { tellModel, warnOnce } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import type { Confinement, Sandbox } from '../../exec/sandbox/sandbox.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** A command that tries host after host must not flood the log or the model's window. */
const MOST_REFUSALS = 5;

/** Only for a hint, so the text needn't be parsed: an `&` that no `wait` or `kill` follows. */
const STARTS_BACKGROUND = /(?:\s&\s|[^&\\]&$)(?![^]*\b(?:wait|kill)\b)/;
const BACKGROUND_ENDED =
  'In the sandbox, what a command starts with & ends with it. To keep a server up, run it with no & and background: true.';

const sandboxesOf = perSession((session) => {
  const sandboxes = new Map<Workspace, Promise<Sandbox>>();
  session.onClose(async () => {
    await Promise.all([...sandboxes.values()].map(close));
  });
  return sandboxes;
});

async function close(sandbox: Promise<Sandbox>): Promise<void> {
  await (await sandbox.catch(() => undefined))?.close();
}

async function open(session: Session, workspace: Workspace): Promise<Sandbox> {
  const sandboxes = sandboxesOf(session);
  // A long run goes through many worktrees, and each sandbox holds memory.
  for (const [other, sandbox] of sandboxes) if (!existsSync(other.root) && sandboxes.delete(other)) void close(sandbox);
  const { Sandbox } = await import('../../exec/sandbox/sandbox.ts');
  return Sandbox.open({
    workspace,
    settings: () => ({ env: session.invocation.env, hosts: session.invocation.settings['commands.hosts'] }),
    onLost: () => sandboxes.delete(workspace),
  }).catch((error: unknown) => {
    sandboxes.delete(workspace);
    throw new Error(`The sandbox could not be made, so nothing ran: ${messageOf(error)}`);
  });
}

/** Made on first use. Undefined if commands are not confined. */
export function sandboxOf({ session, workspace }: WorkContext): Promise<Sandbox> | undefined {
  if (!session.invocation.settings['commands.sandbox']) return undefined;
  const sandboxes = sandboxesOf(session);
  if (!sandboxes.has(workspace)) sandboxes.set(workspace, open(session, workspace));
  return sandboxes.get(workspace);
}

export interface ConfinedCommand extends Pick<Confinement, 'argv' | 'env'> {
  /** Call it once the command has ended, with its output if it failed. Gives what the sandbox stopped, a sentence each. */
  end(failedOutput?: string): string[];
}

/**
 * How to start a node's command in its workspace's sandbox, or undefined if commands are not confined. `env` is what it
 * would get outside. The user is told of whatever the sandbox stops.
 */
export async function confine(context: NodeContext, env: Record<string, string>): Promise<ConfinedCommand | undefined> {
  const { session, node } = context;
  const sandbox = await sandboxOf(context);
  if (!sandbox) return undefined;
  const { jobId, command = '' } = session.state.tree.nodes.get(node) ?? {};
  const refusals = new Set<string>();
  const confinement = sandbox.confine(env, (message) => {
    if (refusals.has(message) || refusals.size >= MOST_REFUSALS) return;
    refusals.add(message);
    warnOnce(session, message);
    // A job may run on for hours, so the model can't wait for its result.
    if (jobId) tellModel(context, `Job ${jobId}: ${message}`);
  });
  return {
    argv: confinement.argv,
    env: confinement.env,
    end(failedOutput) {
      confinement.release();
      const causes = failedOutput ? confinement.causesIn(failedOutput) : [];
      for (const cause of causes) warnOnce(session, cause);
      return [...refusals, ...causes, ...(STARTS_BACKGROUND.test(command) ? [BACKGROUND_ENDED] : [])];
    },
  };
}
