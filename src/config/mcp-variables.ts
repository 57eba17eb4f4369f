import type { Settings } from './settings.ts';

export type McpServerConfig = Settings['mcp_servers'][string];

const VARIABLE = /\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;

/**
 * Puts `env` into each `${VAR}` and `${VAR:-default}`. This is done only to connect, so that no secret is shown with the
 * settings. One that is `unset` stays as it is, since it may be meant for a shell that the server starts.
 */
export function withVariables(
  written: McpServerConfig,
  env: Record<string, string>,
): { config: McpServerConfig; unset: string[] } {
  const unset = new Set<string>();
  const expand = (found: string, name: string, fallback?: string): string => {
    const given = Object.hasOwn(env, name) ? env[name] : undefined;
    const value = fallback === undefined ? given : given || fallback;
    if (value === undefined) unset.add(name);
    return value ?? found;
  };
  const config = JSON.parse(JSON.stringify(written), (_key, value: unknown) =>
    typeof value === 'string' ? value.replace(VARIABLE, expand) : value,
  ) as McpServerConfig;
  return { config, unset: [...unset] };
}
