// Starts an agent in the sandbox, with what is its own and nothing else of the user's.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AcpAgent } from '../../config/acp-agents.ts';
import { NEEDS, stateFoldersOf } from '../../config/agent-needs.ts';
import { withoutOwnKeys } from '../../config/keys.ts';
import type { Annex, AnnexOptions, Launch } from '../../exec/host.ts';
import { resolveLinks } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import type { Invocation } from '../../protocol/intents.ts';
import { accessOf, secretsInSettings } from './access.ts';
import { programPaths } from './program.ts';
import { copySettings, type AgentState } from './state.ts';
import { realPathOf } from './user-files.ts';

/** An agent that tries host after host must not flood the log. */
const MOST_REFUSALS = 5;
/** Several agents read skills from here. */
const SKILLS = '.agents/skills';
/** Names a file that the agent needs to trust its server, or that holds its settings. */
const NAMES_FILE = /^(?:NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|CODEX_CA_CERTIFICATE|OPENCODE_CONFIG)$/;

export interface ConfinedOptions extends Pick<Invocation, 'settings' | 'env'> {
  openAnnex: (options: AnnexOptions) => Promise<Annex>;
  state: AgentState;
  warn: (text: string) => void;
}

export interface AgentLaunch extends Omit<Launch, 'release'> {
  /** An agent that is ended in the middle of a refresh takes the only good login with it. */
  whenSafeToEnd?(): Promise<unknown>;
  /** Call it once the agent has ended. */
  close(): Promise<void>;
}

export async function launchConfined(agent: AcpAgent, options: ConfinedOptions): Promise<AgentLaunch> {
  const { state, openAnnex, warn } = options;
  const needs = agent.known && NEEDS[agent.known];
  const env = { ...options.env, ...agent.env };
  const home = env.HOME || homedir();
  const { binds, texts } = state.open(stateFoldersOf(agent, options.env), home);
  const { variables, hosts } = accessOf(needs, options.env, agent.env, texts);

  const ownHome = state.newHome();
  const homeFile = needs?.homeFile && realPathOf(join(home, needs.homeFile), state.project);
  if (needs?.homeFile && homeFile) {
    copySettings(homeFile, join(ownHome, needs.homeFile), state.project);
    state.listener.onSecrets(secretsInSettings(needs.homeFile, readFileSync(join(ownHome, needs.homeFile), 'utf8')));
  }
  const files = Object.entries(env).flatMap(([name, path]) => (NAMES_FILE.test(name) ? path : []));
  const skills = (needs && realPathOf(join(home, SKILLS), state.project) && [join(home, SKILLS)]) || [];
  const shown = [...programPaths(agent.command, [...agent.args, ...files], state.project), ...skills];
  const guest = { home: { source: ownHome, path: resolveLinks(home) }, binds, shown };

  const refreshes = new Set<Promise<unknown>>();
  const onRequest = (url: URL): void => {
    const saved: Promise<unknown> = state.logins.whenSaved(url).then(() => refreshes.delete(saved));
    refreshes.add(saved);
  };
  const refusals = new Set<string>();
  const onRefusal = (message: string): void => {
    if (refusals.size >= MOST_REFUSALS) return;
    refusals.add(message);
    warn(message);
  };
  const annex = await openAnnex({ hosts: [...hosts, ...(agent.hosts ?? [])], env: agent.env, onRequest });
  const close = async (): Promise<void> => {
    state.logins.sync();
    await annex.close();
    await removeAll(ownHome);
  };
  try {
    // The sandbox goes by the user's variables to know what to hide, so the agent's own are added afterwards.
    const users = Object.entries(withoutOwnKeys(options)).filter(([name]) => !needs?.variables.includes(name));
    const given: Record<string, string> = { ...Object.fromEntries(users), PATH: env.PATH ?? '' };
    const launch = annex.launch(given, { guest, onRefusal });
    const sandboxes = Object.entries(launch.env).filter(
      ([name, value]) => given[name] !== value || /^PATH$|_proxy$/i.test(name),
    );
    return {
      ...launch,
      env: { ...launch.env, ...variables, ...needs?.env, ...Object.fromEntries(sandboxes) },
      whenSafeToEnd: () => Promise.all(refreshes),
      close,
    };
  } catch (error) {
    await close();
    throw error;
  }
}
