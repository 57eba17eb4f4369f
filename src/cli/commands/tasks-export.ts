import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { extname, resolve } from 'node:path';
import { Archive } from '../../client/archive.ts';
import { callEngine } from '../../client/connection.ts';
import { replaceFileInChunks } from '../../files/replace.ts';
import { findSession, stateOfSession } from '../../journal/catalogue.ts';
import { expandedTree } from '../../export/expanded-tree.ts';
import { withoutKeys } from '../../text/key-shapes.ts';
import { exportedJson } from '../../export/json.ts';
import type { BranchFacts } from '../../protocol/branch-facts.ts';
import { messageOf } from '../../text/errors.ts';
import { loadSession } from '../load-session.ts';
import { lazyBranchReader } from '../read-branch.ts';
import { printError } from '../stdio.ts';

const FORMATS = {
  json: (archive: Archive) => exportedJson(archive),
  md: async (archive: Archive, facts?: BranchFacts) =>
    (await import('../../export/markdown.ts')).markdownOf(archive, facts),
  html: async (archive: Archive, facts?: BranchFacts) => (await import('../../export/html.ts')).htmlOf(archive, facts),
};
type Format = keyof typeof FORMATS;

const CHUNK_LENGTH = 1 << 16;
const BY_EXTENSION: Record<string, Format> = { '.md': 'md', '.markdown': 'md', '.html': 'html', '.htm': 'html' };

/** Joins small pieces, since a write for each would take most of the time. */
function* inChunks(pieces: Iterable<string>): Generator<string> {
  let chunk = '';
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  yield chunk;
}

/** Waits for each write, so that the output never piles up in memory. */
async function print(pieces: Iterable<string>): Promise<void> {
  for (const chunk of inChunks(pieces)) await new Promise((written) => process.stdout.write(chunk, written));
}

interface ExportFlags {
  format?: string;
  output?: string;
}

/** Gives the file's name. */
async function writeExport(name: string, flags: ExportFlags, warn?: (text: string) => void): Promise<string> {
  const format =
    (flags.format as Format | undefined) ?? BY_EXTENSION[extname(flags.output ?? '').toLowerCase()] ?? 'json';
  const { events, state } = await loadSession(name);
  const archive = Archive.of({ length: events.length, at: (index) => withoutKeys(events.at(index)) });
  const pieces = await FORMATS[format](archive, await lazyBranchReader()(state));
  const { output = `wilk-${archive.view.state.id}.${format}` } = flags;
  if (output === '-') await print(pieces);
  else
    await replaceFileInChunks(output, inChunks(pieces), { warn }).catch((error: unknown) => {
      throw new Error(
        `The export could not be written (${messageOf(error)}). Name another file${warn ? ' with --output' : ''}.`,
      );
    });
  return output;
}

export async function exportSession(name: string, flags: ExportFlags): Promise<void> {
  const output = await writeExport(name, flags, printError);
  if (output !== '-') process.stdout.write(`${output}\n`);
}

/** /export, which writes Markdown unless the name says otherwise, and over no file but its own. */
export async function exportOpenSession({ id, cwd }: { id: string; cwd: string }, file: string): Promise<string> {
  if (!stateOfSession(id)?.turn) throw new Error('There is nothing to export yet.');
  const name = file.replace(/^(["'])(.*)\1$/, '$2') || `wilk-${id}.md`;
  const output = resolve(
    cwd,
    name.replace(/^~(?=\/)/, () => homedir()),
  );
  if (file && existsSync(output)) throw new Error(`${name} exists already. Name another file.`);
  const format = /\.json$/i.test(name) ? 'json' : (BY_EXTENSION[extname(name).toLowerCase()] ?? 'md');
  await writeExport(id, { format, output });
  return `Exported to ${name}`;
}

export async function expandTasks(name: string): Promise<void> {
  const { id } = findSession(name, process.cwd());
  // First, since a reader such as `head` may end this process in mid-print.
  const reply = await callEngine(id, { type: 'expand_all' });
  if (reply?.ok === false) printError(`No dashboard was expanded. ${reply.text}`);
  await print(expandedTree(Archive.of((await loadSession(id)).events)));
}
