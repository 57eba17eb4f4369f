import { homedir } from 'node:os';
import { relative } from 'node:path';
import { findMcpFile } from '../../config/mcp-servers.ts';
import type { Settings } from '../../config/settings.ts';
import { isTrusted } from '../../config/trust.ts';
import { isWithin, resolveLinks } from '../../files/paths.ts';
import { oneLine } from '../../text/sanitise.ts';
import { loadRoster } from '../roster/roster.ts';
import { loadCommandFiles } from './commands.ts';
import { repositoryOf } from './files.ts';
import { readRules, type RulesOptions } from './rules.ts';

/** What Wilk takes from the user's and the project's files: a line for each thing, with where it is from. */
export interface Inventory {
  loaded: Record<'rules' | 'skills' | 'commands' | 'agents' | 'mcp', string[]>;
  faults: string[];
}

const HEADINGS = { rules: 'Rules', skills: 'Skills', commands: 'Commands', agents: 'Agents', mcp: 'MCP servers' };

/** Starts nothing and asks nothing. */
export async function takeInventory(cwd: string, settings: Settings, options?: RulesOptions): Promise<Inventory> {
  const [rules, commands, roster] = await Promise.all([
    readRules(cwd, options),
    loadCommandFiles(cwd),
    loadRoster(cwd),
  ]);
  const repository = repositoryOf(cwd);
  const short = (path: string): string => {
    if (isWithin(repository, path)) return oneLine(relative(cwd, path));
    return oneLine(isWithin(homedir(), path) ? `~/${relative(homedir(), path)}` : path);
  };
  // People link one agent's folder to another's, so a hidden file may be the very one that is in use.
  const used = new Set([...commands.files, ...roster.agents].map(({ path }) => path && resolveLinks(path)));
  const unused = ({ path = '', name }: { path?: string; name: string }): string[] =>
    used.has(resolveLinks(path)) ? [] : [`${short(path)}  not used: another file is also named "${name}"`];
  const called = (kind: string): string[] => [
    ...commands.files
      .filter((file) => file.kind === kind)
      .map(({ name, path, isForUser }) => `${isForUser ? '/' : ''}${name}  ${short(path)}`),
    ...commands.hidden.filter((file) => file.kind === kind).flatMap(unused),
  ];
  const mcp = findMcpFile(cwd);
  const originOf = (name: string): string =>
    mcp && JSON.stringify(mcp.values.mcp_servers?.[name]) === JSON.stringify(settings.mcp_servers[name])
      ? short(mcp.path)
      : 'mcp_servers, in the settings';
  const untrusted = mcp && !isTrusted(mcp) ? Object.keys(mcp.values.mcp_servers ?? {}) : [];
  return {
    loaded: {
      rules: [
        ...rules.files.map(
          ({ path, importedBy }) => `${short(path)}${importedBy ? `  imported by ${short(importedBy)}` : ''}`,
        ),
        ...rules.passedOver.map((path) => `${short(path)}  not read: another rules file comes first`),
      ],
      skills: called('skill'),
      commands: called('command'),
      agents: [
        ...roster.agents.flatMap(({ name, path }) => (path ? `@${name}  ${short(path)}` : [])),
        ...roster.hidden.flatMap(unused),
      ],
      mcp: [
        ...Object.keys(settings.mcp_servers).map((name) => `${oneLine(name)}  ${originOf(name)}`),
        ...untrusted.map((name) => `${oneLine(name)}  ${short(mcp?.path ?? '')}, not started until "wilk trust"`),
      ],
    },
    faults: [...rules.faults, ...commands.faults.values(), ...roster.faults.values(), ...(mcp?.faults ?? [])],
  };
}

export function describeInventory({ loaded, faults }: Inventory): string {
  const section = (heading: string, lines: string[]): string =>
    [heading, ...(lines.length ? lines : ['none']).map((line) => `  ${line}`)].join('\n');
  const kinds = Object.keys(HEADINGS) as (keyof typeof HEADINGS)[];
  const leftOut = faults.length ? [section('Left out', faults)] : [];
  return [...leftOut, ...kinds.map((kind) => section(HEADINGS[kind], loaded[kind]))].join('\n\n');
}
