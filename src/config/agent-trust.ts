// Outside the sandbox, another agent starts whatever the project's files tell it to. So those need trust, as Wilk's own do.
import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isWithin, resolveLinks, statsOf } from '../files/paths.ts';
import { UsageError } from '../text/errors.ts';
import { parseJson } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import type { AcpAgent, KnownAgent } from './acp-agents.ts';
import { AGENT_FILES, agentFilesIn } from './agent-files.ts';
import { findMcpFile } from './mcp-servers.ts';
import { isRecorded, isTrusted, record } from './trust.ts';

export interface GuardedFile {
  /** In the user's checkout, even for a file of a worktree. */
  path: string;
  lines: string[];
  isTrusted: boolean;
}

const KNOWN = Object.keys(AGENT_FILES) as KnownAgent[];
const keyOf = (path: string): string => `agent ${path}`;

/** Agents look upwards, as far as the repository's top. What is in the home folder itself is the user's own. */
function foldersSearched(cwd: string): string[] {
  if (cwd === resolveLinks(homedir())) return [];
  const isTop = cwd === '/' || statsOf(join(cwd, '.git')) || isWithin(dirname(cwd), resolveLinks(homedir()));
  return [cwd, ...(isTop ? [] : foldersSearched(dirname(cwd)))];
}

/** Wilk reads `.mcp.json` too, and one answer does for both unless the file says more than Wilk read. */
function isTrustedAsWilks(file: string, path: string): boolean {
  const read = findMcpFile(dirname(file));
  return (
    read?.path === file &&
    isDeepStrictEqual(parseJson(readFileSync(file, 'utf8')), { mcpServers: read.values.mcp_servers }) &&
    isTrusted({ ...read, path })
  );
}

/** For every known agent, unless some are named. `root` is where a worktree of `project` has its files. */
export function guardedAgentFiles(project: string, agents = KNOWN, root = project): GuardedFile[] {
  const files = foldersSearched(root).flatMap((folder) =>
    agents
      .flatMap((agent) => agentFilesIn(folder, agent))
      .map(({ name, lines }): GuardedFile => {
        const path = join(project, relative(root, folder), name);
        const isAccepted = isRecorded(keyOf(path), lines.join('\n')) || isTrustedAsWilks(join(folder, name), path);
        return { path, lines, isTrusted: isAccepted };
      }),
  );
  return [...new Map(files.map((file) => [file.path, file])).values()];
}

export function untrustedAgentFiles(project: string, agents = KNOWN, root = project): GuardedFile[] {
  return guardedAgentFiles(project, agents, root).filter((file) => !file.isTrusted);
}

export function describeAgentFile({ lines }: GuardedFile): string[] {
  return lines.map((line) => `  ${line.replace(/ [\da-f]{64}$/, ', as it is now')}`);
}

export function trustAgentFile({ path, lines }: GuardedFile): void {
  record(keyOf(path), lines.join('\n'));
}

/** For a start outside the sandbox. Throws a `UsageError` that names the files. */
export function requireTrust({ name, known }: Pick<AcpAgent, 'name' | 'known'>, project: string, root = project): void {
  const files = known ? untrustedAgentFiles(project, [known], root) : [];
  if (!known || !files.length) return;
  const names = oneLine(files.map(({ path }) => relative(project, path)).join(', '), 200);
  const remedy = untrustedAgentFiles(project, [known]).length
    ? 'Read that, then run "wilk trust"'
    : 'The branch has it otherwise than your checkout. Read and merge that, then run "wilk trust"';
  throw new UsageError(
    `${name} was not started: it would run programs by ${names}, which is not trusted. ${remedy}, or use the sandbox.`,
  );
}
