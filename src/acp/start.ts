// Starts an agent on a workspace's host: in the sandbox with what is its own, or outside it once the project is trusted.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PRESETS, type AcpAgent } from '../config/acp-agents.ts';
import { requireTrust, untrustedAgentFiles } from '../config/agent-trust.ts';
import { thisMachine, type Host } from '../exec/host.ts';
import { removeAll } from '../files/remove.ts';
import type { Invocation } from '../protocol/intents.ts';
import { launchConfined, type AgentLaunch } from './confined/launch.ts';
import type { AgentState } from './confined/state.ts';
import { AgentConnection } from './connection.ts';
import { opencodeVariables } from './opencode.ts';

export interface StartOptions extends Pick<Invocation, 'settings' | 'env'> {
  host: Host;
  /** The user's folder, the one that the agent works in, and the path at which it sees that. */
  project: string;
  root: string;
  cwd: string;
  /** Asked for only in the sandbox. */
  state(): AgentState;
  /** The id of a session of the agent's to carry on. */
  earlier?: string;
  signal: AbortSignal;
  warn: (text: string) => void;
}

export interface Started {
  connection: AgentConnection;
  /** Whether it carries on the earlier session. */
  isLoaded: boolean;
}

/** With the whole environment, as it would have from the user's shell: its key may be the same as Wilk's. */
function launchUnconfined(agent: AcpAgent, host: Host, env: Record<string, string>): AgentLaunch {
  const launch = host.launch({ ...env, ...agent.env });
  return { ...launch, close: () => Promise.resolve(void launch.release()) };
}

/** A script may hide a known agent, which can load a project's files before it says who it is. So it is asked elsewhere. */
async function identify(agent: AcpAgent, { env, signal }: StartOptions): Promise<void> {
  const cwd = mkdtempSync(join(tmpdir(), 'wilk-agent-'));
  const launch = launchUnconfined(agent, thisMachine(cwd), { ...env, PWD: cwd });
  const connection = new AgentConnection(agent, { cwd, launch, warn() {} });
  await connection.greet(signal).catch(() => {});
  await connection.close();
  await removeAll(cwd);
}

async function connect(agent: AcpAgent, launch: AgentLaunch, options: StartOptions): Promise<Started> {
  const { host, cwd, signal, warn } = options;
  const { isConfined } = host;
  const env: Record<string, string> = { ...launch.env, PWD: cwd };
  if (agent.preset === PRESETS.opencode) {
    const asking = await opencodeVariables(agent.command, { ...launch, env }, signal);
    if (!asking && !signal.aborted)
      warn(`Wilk can't read ${agent.name}'s rules, so it can't make it ask without loosening them.`);
    Object.assign(env, asking);
  }
  const connection = new AgentConnection(agent, { cwd, launch: { ...launch, env }, isConfined, warn });
  try {
    await connection.greet(signal);
    if (!isConfined) requireTrust(agent, options.project, options.root);
    return { connection, isLoaded: await connection.open(signal, options.earlier) };
  } catch (error) {
    await connection.close();
    throw error;
  }
}

/** Throws a `UsageError` if the project needs trust, and an `AgentError` if the agent fails. */
export async function startAgent(agent: AcpAgent, options: StartOptions): Promise<Started> {
  const { host, env, project, root, signal } = options;
  const openAnnex = host.annex?.bind(host);
  if (!openAnnex) {
    if (!agent.known && untrustedAgentFiles(project, undefined, root).length) await identify(agent, options);
    requireTrust(agent, project, root);
    return connect(agent, launchUnconfined(agent, host, env), options);
  }
  const state = options.state();
  const start = async (): Promise<Started> =>
    connect(agent, await launchConfined(agent, { ...options, openAnnex, state }), options);
  return state.starting.run(start, signal);
}
