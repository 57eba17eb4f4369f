import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../text/errors.ts';
import { isObject } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import type { McpServerConfig } from './mcp-variables.ts';
import { foldersUpToRepository } from './paths.ts';
import { parseSettingsText, whileReading, type SettingsFile } from './read.ts';
import { SETTINGS } from './settings.ts';

export interface McpFile extends SettingsFile {
  /** For each entry that is left out, or for the whole file. */
  faults: string[];
}

/** Other agents keep keys of their own there, such as `description` and `autoApprove`. */
function serverFrom(entry: Record<string, unknown>): McpServerConfig | undefined {
  const { type, command, args, url, headers } = entry;
  const asText = (value: unknown): unknown => (['number', 'boolean'].includes(typeof value) ? String(value) : value);
  const env = isObject(entry.env)
    ? Object.fromEntries(Object.entries(entry.env).map(([name, value]) => [name, asText(value)]))
    : entry.env;
  const known = command
    ? { type, command, args: Array.isArray(args) ? args.map(asText) : args, env }
    : { type, url, headers };
  const given = Object.fromEntries(Object.entries(known).filter(([, value]) => (value ?? undefined) !== undefined));
  return SETTINGS.mcp_servers.schema.safeParse({ given }).data?.given;
}

/** The nearest `.mcp.json`, as settings. Unlike Wilk's own file, a broken one stops nothing: it is another program's. */
export function findMcpFile(cwd: string): McpFile | undefined {
  const path = foldersUpToRepository(cwd)
    .map((folder) => join(folder, '.mcp.json'))
    .find((file) => existsSync(file));
  if (path === undefined) return undefined;
  const [servers, faults]: [[string, McpServerConfig][], string[]] = [[], []];
  try {
    const content = whileReading(path, () => parseSettingsText(path, readFileSync(path, 'utf8')));
    const entries = content.mcpServers ?? content.servers ?? content;
    if (!isObject(entries)) throw new Error(`${path}: "mcpServers" must be {name: server}.`);
    for (const [name, entry] of Object.entries(entries)) {
      if (name === '$schema' || (isObject(entry) && (entry.disabled === true || entry.enabled === false))) continue;
      const server = isObject(entry) && serverFrom(entry);
      if (server) servers.push([name, server]);
      else
        faults.push(
          `The MCP server "${oneLine(name, 60)}" in ${path} is left out. It must be {command, args, env} or ` +
            '{url, headers}, and its "type" stdio, http or sse.',
        );
    }
  } catch (error) {
    faults.push(`${messageOf(error)} Its MCP servers are left out.`);
  }
  return { path, values: servers.length ? { mcp_servers: Object.fromEntries(servers) } : {}, faults };
}
