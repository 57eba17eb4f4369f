import { existsSync } from 'node:fs';
import { realpath, readFile, stat } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { foldersUpToRepository } from '../config/paths.ts';
import { isWithin } from '../workspace/location.ts';
import { codeOf, messageOf } from '../text/errors.ts';
import { formatBytes } from '../text/format.ts';

/** Small, since the whole file goes into every request. */
const MOST_BYTES = 64_000;

/** Reads an agent file or an AGENTS.md. */
export async function readInstructions(path: string): Promise<string> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error('It is not a file.');
  if (stats.size > MOST_BYTES) throw new Error(`It is over ${formatBytes(MOST_BYTES)}: shorten it.`);
  return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)).replace(/\r\n?/g, '\n');
}

/** What is wrong with such a file, as a sentence to follow its name. */
export function describeReadError(error: unknown): string {
  const code = codeOf(error);
  if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return 'It is not UTF-8: save it as that.';
  return code ? `It can't be read (${code}).` : messageOf(error);
}

interface ProjectRules {
  /** For the system prompt. Empty if there are none. */
  text: string;
  faults: string[];
}

async function readRules(path: string, root: string): Promise<string> {
  // The file goes to the model unasked, so a cloned project must not be able to link it to anything private.
  const target = await realpath(path);
  if (!isWithin(await realpath(root), target) || !/\.md$/i.test(target)) {
    throw new Error('It links to something other than a Markdown file in the repository.');
  }
  return readInstructions(target);
}

/** Each AGENTS.md from the repository's root down to `cwd`. */
export async function readProjectRules(cwd: string): Promise<ProjectRules> {
  const folders = foldersUpToRepository(cwd).reverse();
  const [root = cwd] = folders;
  const files: string[] = [];
  const faults: string[] = [];
  for (const path of folders.map((folder) => join(folder, 'AGENTS.md')).filter(existsSync)) {
    try {
      const text = (await readRules(path, root)).trim();
      if (text) files.push(`<rules from="${relative(cwd, path)}">\n${text}\n</rules>`);
    } catch (error) {
      faults.push(`${path} is ignored. ${describeReadError(error)}`);
    }
  }
  const heading = `Follow the project's rules${files.length > 1 ? '; where they differ, the later file holds' : ''}.`;
  return { text: files.length ? [heading, ...files].join('\n') : '', faults };
}
