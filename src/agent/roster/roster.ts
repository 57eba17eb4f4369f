import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { configFolder, foldersUpToRepository } from '../../config/paths.ts';
import { UsageError } from '../../text/errors.ts';
import { didYouMean } from '../../text/suggest.ts';
import { describeReadError, readInstructions } from '../instructions.ts';
import { parseAgentFile, type AgentDefinition } from './agent-file.ts';
import { BUILT_IN_AGENTS } from './built-in.ts';

export interface RosterEntry extends AgentDefinition {
  source: 'built-in' | 'user' | 'project';
}

export interface Roster {
  /** In order of name. */
  agents: RosterEntry[];
  /** For each file that could not be loaded, by its agent's name: a sentence that names the file and the fault. */
  faults: Map<string, string>;
}

/** The project's agents hide the user's, which hide the built-in ones. A broken file also hides the agent of that name. */
export async function loadRoster(cwd: string, userFolder = join(configFolder(), 'agents')): Promise<Roster> {
  const agents = new Map(
    BUILT_IN_AGENTS.map((agent): [string, RosterEntry] => [agent.name, { ...agent, source: 'built-in' }]),
  );
  const faults = new Map<string, string>();
  const projectFolders = foldersUpToRepository(cwd).map((folder) => join(folder, '.wilk', 'agents'));
  for (const folder of [userFolder, ...projectFolders.reverse()]) {
    const source = folder === userFolder ? 'user' : 'project';
    const files = await readdir(folder).catch((): string[] => []);
    for (const file of files.filter((name) => /^[^.].*\.md$/i.test(name)).sort()) {
      const [name, path] = [file.slice(0, -3).toLowerCase(), join(folder, file)];
      try {
        agents.set(name, { ...(await parseAgentFile(name, await readInstructions(path))), source });
        faults.delete(name);
      } catch (error) {
        agents.delete(name);
        faults.set(name, `The agent in ${path} was not loaded. ${describeReadError(error)}`);
      }
    }
  }
  return { agents: [...agents.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), faults };
}

/** Whether a name is an agent's, even a broken one's. */
export function isOnRoster({ agents, faults }: Roster, typed: string): boolean {
  const name = typed.toLowerCase();
  return faults.has(name) || agents.some((agent) => agent.name === name);
}

export function findAgent({ agents, faults }: Roster, typed: string): RosterEntry {
  const name = typed.toLowerCase();
  const found = agents.find((agent) => agent.name === name);
  if (found) return found;
  const names = agents.map((agent) => agent.name);
  const hint = didYouMean(name, names) || ` The agents are ${names.join(', ')}.`;
  throw new UsageError(faults.get(name) ?? `There is no agent "${typed}".${hint}`);
}
