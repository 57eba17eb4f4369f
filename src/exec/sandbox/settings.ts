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
}

export function sandboxSettingsOf(invocation: { settings: Settings; env: Record<string, string> }): SandboxSettings {
  const { settings } = invocation;
  const servers = Object.values(settings.mcp_servers).flatMap((server) =>
    'command' in server ? [server.command, ...(server.args ?? [])] : [],
  );
  return {
    env: withoutOwnKeys(invocation),
    hosts: settings['commands.hosts'],
    passed: settings['commands.env'],
    read: settings['commands.read'],
    runOutside: [...servers, ...(settings['notify.command']?.split(/[\s"';&|<>]+/) ?? [])],
  };
}
