// Starts an agent in the sandbox, with what is its own and nothing else of the user's.
import { mkdtempSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { AcpAgent } from '../../config/acp-agents.ts';
import type { Annex, Launch } from '../../exec/host.ts';
import { resolveLinks } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import { accessOf, secretsInSettings } from './access.ts';
import { NEEDS } from './needs.ts';
import { programPaths } from './program.ts';
import { copySettings, type AgentState } from './state.ts';
import { expandPath, realPathOf } from './user-files.ts';

/** Several agents read skills from here. */
const SKILLS = '.agents/skills';
/** Names a file that the agent needs to trust its server, or that holds its settings. */
const NAMES_FILE = /^(?:NODE_EXTRA_CA_CERTS|SSL_CERT_FILE|CODEX_CA_CERTIFICATE|OPENCODE_CONFIG)$/;

export interface ConfinedOptions {
  openAnnex(hosts: readonly string[], env: Record<string, string>): Promise<Annex>;
  state: AgentState;
  /** The user's whole environment, and the part of it that any command in the sandbox gets. */
  env: Record<string, string>;
  commandEnv: Record<string, string>;
  onRefusal(message: string): void;
}

/** As a `Launch`, but for what ends it: `close`, once the agent has ended. */
export type AgentLaunch = Omit<Launch, 'release'> & { close(): Promise<void> };

export async function launchConfined(agent: AcpAgent, options: ConfinedOptions): Promise<AgentLaunch> {
  const { state, commandEnv } = options;
  const needs = agent.known && NEEDS[agent.known];
  const env = { ...options.env, ...agent.env };
  const home = env.HOME || homedir();
  const known = (needs?.state ?? []).map((folder) => ({ ...folder, path: expandPath(folder.path, home, env) }));
  const added = (agent.state ?? [])
    .map((path) => ({ path: expandPath(path, home, env) }))
    .filter(({ path }) => !known.some((folder) => folder.path === path));
  const { binds, texts } = state.open([...known, ...added], home);
  const { variables, hosts } = accessOf(needs, options.env, agent.env, texts);

  const ownHome = mkdtempSync(join(state.folder, 'home-'));
  const homeFile = needs?.homeFile && realPathOf(join(home, needs.homeFile), state.project);
  if (needs?.homeFile && homeFile) {
    copySettings(homeFile, join(ownHome, needs.homeFile), state.project);
    state.listener.onSecrets(secretsInSettings(needs.homeFile, readFileSync(join(ownHome, needs.homeFile), 'utf8')));
  }
  const files = Object.entries(env).flatMap(([name, path]) => (NAMES_FILE.test(name) ? path : []));
  const skills = (needs && realPathOf(join(home, SKILLS), state.project) && [join(home, SKILLS)]) || [];
  const shown = [...programPaths(agent.command, [...agent.args, ...files], state.project), ...skills];
  const guest = { home: { source: ownHome, path: resolveLinks(home) }, binds, shown };

  const annex = await options.openAnnex([...hosts, ...(agent.hosts ?? [])], agent.env);
  const close = async (): Promise<void> => {
    await annex.close();
    state.logins.sync();
    await removeAll(ownHome);
  };
  try {
    // The sandbox goes by the user's own variables to know what to hide.
    const given: Record<string, string> = { ...commandEnv, PATH: env.PATH ?? '' };
    const launch = annex.launch(given, { guest, onRefusal: options.onRefusal });
    const sandboxes = Object.entries(launch.env).filter(
      ([name, value]) => given[name] !== value || /_proxy$/i.test(name),
    );
    return { ...launch, env: { ...launch.env, ...variables, ...needs?.env, ...Object.fromEntries(sandboxes) }, close };
  } catch (error) {
    await close();
    throw error;
  }
}
