import { sandboxSettingsOf } from '../../exec/sandbox/settings.ts';
import { perSession, type NodeContext, type Session, type WorkContext } from '../../runtime/context.ts';
import { tellModel, warnOnce } from '../../runtime/notices.ts';
import { messageOf } from '../../text/errors.ts';
import type { Sandbox } from '../../exec/sandbox/sandbox.ts';
import { thisMachine, type Host, type Launch, type LaunchOptions } from '../../exec/host.ts';

/** A command that tries host after host must not flood the log or the model's window. */
const MOST_REFUSALS = 5;

/** Only for a hint, so the text needn't be parsed: an `&` that no `wait` or `kill` follows. */
const STARTS_BACKGROUND = /(?:\s&\s|[^&\\]&$)(?![^]*\b(?:wait|kill)\b)/;
const ASKS_IF_WRITABLE = /\s-w(?:ritable)?\s/;
const BACKGROUND_ENDED =
  'In the sandbox, what a command starts with & ends with it. To keep a server up, run it with no & and background: true.';

/** The sandbox of the user's own folder. Each checkout of Wilk's has its own. */
const projectSandboxOf = perSession((session) => {
  const held: { sandbox?: Promise<Sandbox> } = {};
  session.onClose(async () => (await held.sandbox?.catch(() => undefined))?.close());
  return held;
});

export function projectSandbox(session: Session): Promise<Sandbox> {
  const held = projectSandboxOf(session);
  const forget = (): void => void (held.sandbox = undefined);
  held.sandbox ??= import('../../exec/sandbox/sandbox.ts').then(({ Sandbox }) =>
    Sandbox.open({
      place: { cwd: session.project.root, binds: [] },
      settings: () => sandboxSettingsOf(session.invocation),
      onLost: forget,
    }),
  );
  held.sandbox.catch(forget);
  return held.sandbox;
}

/** Where a workspace's commands run. A sandbox is made on first use. */
export async function hostOf({ session, workspace }: WorkContext, isUnconfined = false): Promise<Host> {
  try {
    if (workspace.worktree) return await workspace.worktree.host(isUnconfined);
    return session.invocation.settings['commands.sandbox'] && !isUnconfined
      ? await (await projectSandbox(session)).ready()
      : thisMachine(workspace.root);
  } catch (error) {
    throw new Error(`The sandbox could not be made, so nothing ran: ${messageOf(error)}`);
  }
}

export interface CommandLaunch extends Pick<Launch, 'argv' | 'cwd' | 'env'> {
  isConfined: boolean;
  /** Call it once the command has ended, with its output if it failed. Gives what the sandbox stopped, a sentence each. */
  end(failedOutput?: string): string[];
}

/** How to start a node's command. `env` is what it would get outside. The user is told of whatever a sandbox stops. */
export async function launchFor(
  context: NodeContext,
  env: Record<string, string>,
  { isUnconfined, onlyReads, binds }: { isUnconfined?: boolean } & Pick<LaunchOptions, 'onlyReads' | 'binds'> = {},
): Promise<CommandLaunch> {
  const { session, node } = context;
  const host = await hostOf(context, isUnconfined);
  const { jobId, command = '' } = session.state.tree.nodes.get(node) ?? {};
  const refusals = new Set<string>();
  const onRefusal = (message: string): void => {
    if (refusals.has(message) || refusals.size >= MOST_REFUSALS) return;
    refusals.add(message);
    warnOnce(session, message);
    // A job may run on for hours, so the model can't wait for its result.
    if (jobId) tellModel(context, `Job ${jobId}: ${message}`);
  };
  const launch = host.launch(env, { onRefusal, binds, onlyReads: onlyReads && !ASKS_IF_WRITABLE.test(command) });
  return {
    ...launch,
    isConfined: host.isConfined,
    end(failedOutput) {
      const causes = [
        ...launch.release(),
        ...(failedOutput === undefined ? [] : launch.causesIn(failedOutput, command)),
      ];
      for (const cause of causes) warnOnce(session, cause);
      return [
        ...refusals,
        ...causes,
        ...(host.isConfined && STARTS_BACKGROUND.test(command) ? [BACKGROUND_ENDED] : []),
      ];
    },
  };
}
