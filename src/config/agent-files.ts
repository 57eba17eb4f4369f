// The files of a project through which each known agent starts programs: hooks, MCP servers, plug-ins and the like.
import { readFileSync, readdirSync, statSync, type Stats } from 'node:fs';
import { createHash } from 'node:crypto';
import { join, relative, resolve } from 'node:path';
import { isWithin } from '../files/paths.ts';
import { isObject } from '../text/json.ts';
import type { KnownAgent } from './acp-agents.ts';
import { parseSettingsText } from './read.ts';

/** Gives what in a file's text may start a program, a line each. */
type Reader = (text: string) => string[];

const LARGEST_BYTES = 10_000_000;
const MOST_FILES = 10_000;
const SCRIPT = /\.(?:[cm]?[jt]s|py|rb|pl|(?:ba|z)?sh)$/;

const oneOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join('|')})$`);
const digest = (bytes: string | Buffer): string => createHash('sha256').update(bytes).digest('hex');
const linesOf = (text: string): string[] => text.split(/\r\n?|\n/).filter((line) => !/^\s*(?:#|$)/.test(line));
const isEmpty = (value: unknown): boolean => typeof value === 'object' && !Object.keys(value ?? {}).length;

const code: Reader = (text) => [`its code ${digest(text)}`];

/** Agents gain new ways to start programs, so every setting counts but those that are known to be harmless. */
function jsonBut(harmless: string): Reader {
  const isHarmless = oneOf(`[$]schema ${harmless}`);
  const guarded = (values: Record<string, unknown>, prefix: string): string[] =>
    Object.entries(values).flatMap(([name, value]) => {
      if (isHarmless.test(prefix + name) || isEmpty(value)) return [];
      const isGroup = !prefix && isObject(value);
      return isGroup ? guarded(value, `${name}.`) : `${prefix}${name} = ${JSON.stringify(value)}`;
    });
  return (text) => {
    try {
      const values = parseSettingsText('', text);
      // opencode fills in `{env:…}` before it parses, which can take quotes and brackets away.
      const isPlain = Object.getPrototypeOf(values) === Object.prototype && !/\{env:\w*[^\w}]/.test(text);
      return isPlain ? guarded(values, '') : linesOf(text);
    } catch {
      // The agent may read what Wilk can't.
      return linesOf(text);
    }
  };
}

/** One line can change what the others mean, so a file counts as a whole or not at all. */
function tomlBut(harmless: string): Reader {
  const isHarmless = oneOf(harmless);
  const nameIn = (line: string): string => /^\s*(\w+)\s*=\s*(?:"[^"\\]*"|\w+)\s*(?:#.*)?$/.exec(line)?.[1] ?? '';
  return (text) => (linesOf(text).every((line) => isHarmless.test(nameIn(line))) ? [] : linesOf(text));
}

/** A skill or a sub-agent can bring its own hooks and servers. YAML can spell a name with escapes. */
const skills: Reader = (text) => {
  const [, head = ''] = /^\s*---.*\r?\n([^]*?)\n---/.exec(text) ?? [];
  return /\b(?:hooks|mcp_?servers)["']?\s*:|\\[xu][\da-f]{2}/i.test(head) ? linesOf(head) : [];
};

/** Only those that steer the agent or its runtime, and by their names, since the values may be secret. */
const variables: Reader = (text) =>
  linesOf(text).flatMap((line) => {
    const steering =
      /^\s*(?:export\s+)?((?:GEMINI|QWEN)_(?:CLI|CODE|HOME|SANDBOX)\w*|SANDBOX\w*|NODE_OPTIONS|LD_\w+|BASH_ENV)\b/;
    const name = steering.exec(line)?.[1];
    return name ? `${name} ${digest(line)}` : [];
  });

const everything = jsonBut('');
const geminiSettings = jsonBut(`
  model context ui privacy output theme contextFileName fileFiltering permissions [$]version
  tools[.](?:core|exclude|allowed) general[.](?:vimMode|checkpointing)`);
const opencodeSettings = jsonBut(`
  model small_model theme keybinds tui share autoupdate instructions permission tools watcher compaction agent mode command`);
const claudeSettings = jsonBut(`
  model effortLevel alwaysThinkingEnabled outputStyle language permissions attribution includeCoAuthoredBy
  cleanupPeriodDays respectGitignore disableAllHooks spinner\\w+ companyAnnouncements (?:en|dis)abledMcpjsonServers
  enableAllProjectMcpServers`);

/** A skill's folder can also be a plug-in. Its other files run only as commands, which ask. */
function readerAmongSkills(path: string): Reader | undefined {
  if (/\/(?:hooks|plugin|monitors|[.]mcp|[.]lsp)[.]json$/.test(path)) return everything;
  return /[.]md$/i.test(path) ? skills : undefined;
}

const each = (paths: string, reader: Reader): Record<string, Reader> =>
  Object.fromEntries(paths.split(' ').map((path) => [path, reader]));

/** A folder stands for every file in it. */
export const AGENT_FILES: Record<KnownAgent, Record<string, Reader>> = {
  claude: {
    ...each('.claude/settings.json .claude/settings.local.json', claudeSettings),
    ...each('.claude/agents .claude/commands .claude/skills', skills),
    '.mcp.json': everything,
  },
  codex: {
    '.codex/config.toml': tomlBut(
      'model model_(?:reasoning_\\w+|verbosity|context_window) personality project_doc_\\w+',
    ),
    '.codex/hooks.json': everything,
    '.codex/agents': tomlBut('name description model model_reasoning_effort developer_instructions'),
  },
  gemini: {
    '.gemini/settings.json': geminiSettings,
    '.gemini/agents': skills,
    '.gemini/extensions': code,
    ...each('.gemini/.env .env', variables),
  },
  opencode: {
    ...each('opencode.json opencode.jsonc .opencode/opencode.json .opencode/opencode.jsonc', opencodeSettings),
    ...each('.opencode/plugin .opencode/plugins .opencode/tool .opencode/tools', code),
  },
  qwen: {
    '.qwen/settings.json': geminiSettings,
    ...each('.qwen/agents .qwen/skills', skills),
    '.qwen/extensions': code,
    ...each('.mcp.json .lsp.json', everything),
    ...each('.qwen/.env .env', variables),
  },
};

/** Undefined where Wilk can't reach, and so the agent can't either. */
function statsThroughLinks(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

/** Undefined if there are too many to read. */
function filesAt(path: string): string[] | undefined {
  const paths = [path];
  for (const each of paths) {
    if (paths.length > MOST_FILES) return undefined;
    const names = statsThroughLinks(each)?.isDirectory() ? readdirSync(each) : [];
    paths.push(...names.filter((name) => name !== 'node_modules').map((name) => join(each, name)));
  }
  return paths.filter((each) => statsThroughLinks(each)?.isFile()).sort();
}

/** The project's scripts that these lines name. To change one is to change what starts. */
function scriptsNamedIn(lines: string[], folder: string): string[] {
  const words =
    lines
      .join('\n')
      .replace(/\$\{?\w+\}?\\?"?\//g, ' ')
      .match(/[\w@.-]+(?:\/[\w@.-]+)*/g) ?? [];
  return [...new Set(words.map((word) => resolve(folder, word)))].flatMap((path) => {
    const stats = isWithin(folder, path) && !path.includes('/node_modules/') && statsThroughLinks(path);
    const isScript =
      stats && stats.isFile() && stats.size <= LARGEST_BYTES && (SCRIPT.test(path) || stats.mode & 0o111);
    return isScript ? `${relative(folder, path)} ${digest(readFileSync(path))}` : [];
  });
}

export interface AgentFile {
  /** From the folder. */
  name: string;
  /** What in it starts programs. */
  lines: string[];
}

export function agentFilesIn(folder: string, agent: KnownAgent): AgentFile[] {
  return Object.entries(AGENT_FILES[agent]).flatMap(([place, reader]) => {
    const found = filesAt(join(folder, place))?.flatMap((path) => {
      const read = reader === skills ? readerAmongSkills(path) : reader;
      const lines = read?.(readFileSync(path, 'utf8')) ?? [];
      return lines.length ? { name: relative(folder, path), lines: [...lines, ...scriptsNamedIn(lines, folder)] } : [];
    });
    return found ?? { name: place, lines: [`over ${MOST_FILES} files, unread`] };
  });
}
