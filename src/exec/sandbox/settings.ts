import { allStateFolders } from '../../config/agent-needs.ts';
import { withoutOwnKeys } from '../../config/keys.ts';
import type { Settings } from '../../config/settings.ts';

export interface SandboxSettings {
  /** The user's environment. */
  env: Record<string, string>;
  /** `commands.hosts` */
  hosts: readonly string[];
  /** `commands.env` */
  passed?: readonly string[];
  /** `commands.read` */
  read?: readonly string[];
  /** The words of the commands that Wilk starts outside the sandbox. Some may name files of the project. */
  runOutside?: readonly string[];
  /** Other agents' folders, which hold their logins. */
  agentFolders?: readonly string[];
}

export function sandboxSettingsOf(invocation: { settings: Settings; env: Record<string, string> }): SandboxSettings {
  const { settings } = invocation;
  const servers = [...Object.values(settings.mcp_servers), ...Object.values(settings.acp_agents)].flatMap((server) =>
    'command' in server ? [server.command, ...(server.args ?? [])] : [],
  );
  return {
    env: withoutOwnKeys(invocation),
    hosts: settings['commands.hosts'],
    passed: settings['commands.env'],
    read: settings['commands.read'],
    runOutside: [...servers, ...(settings['notify.command']?.split(/[\s"';&|<>]+/) ?? [])],
    agentFolders: allStateFolders(settings, invocation.env),
  };
}
