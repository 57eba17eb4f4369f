import type { AcpAgent } from '../config/acp-agents.ts';
import { thisMachine } from '../exec/host.ts';
import { Sandbox } from '../exec/sandbox/sandbox.ts';
import { sandboxSettingsOf } from '../exec/sandbox/settings.ts';
import { removeAll } from '../files/remove.ts';
import { agentsFolder, newSessionId } from '../journal/folders.ts';
import type { Invocation } from '../protocol/intents.ts';
import { AgentState } from './confined/state.ts';
import { startAgent } from './start.ts';

/** Starts the agent as a session in `cwd` would, and ends it. Throws what went wrong. */
export async function tryStart(
  agent: AcpAgent,
  source: Pick<Invocation, 'settings' | 'env'>,
  cwd: string,
): Promise<void> {
  const { settings, env } = source;
  const sandbox = settings['commands.sandbox']
    ? await Sandbox.open({
        place: { cwd, binds: [] },
        settings: () => sandboxSettingsOf({ env, settings }),
        onLost() {},
      })
    : undefined;
  const state = sandbox && new AgentState(agentsFolder(newSessionId()), cwd, { onSecrets() {}, warn() {} });
  try {
    const { connection } = await startAgent(agent, {
      ...source,
      host: sandbox ?? thisMachine(cwd),
      project: cwd,
      root: cwd,
      cwd,
      state: () => state as AgentState,
      signal: new AbortController().signal,
      warn() {},
    });
    await connection.close();
  } finally {
    await sandbox?.close();
    if (state?.logins.close()) await removeAll(state.folder);
  }
}
