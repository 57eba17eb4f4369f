import { extname } from 'node:path';
import { Archive } from '../../client/archive.ts';
import { callEngine } from '../../client/connection.ts';
import { replaceFileInChunks } from '../../files/replace.ts';
import { findSession } from '../../journal/catalogue.ts';
import { expandedTree } from '../../report/expanded-tree.ts';
import { withoutKeys } from '../../report/export/key-shapes.ts';
import { exportedJson } from '../../report/public-json.ts';
import { messageOf } from '../../text/errors.ts';
import { loadSession } from '../load-session.ts';
import { printError } from '../stdio.ts';

const FORMATS = {
  json: exportedJson,
  md: async (archive: Archive) => (await import('../../report/export/markdown.ts')).markdownOf(archive),
  html: async (archive: Archive) => (await import('../../report/export/html.ts')).htmlOf(archive),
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
  for (const chunk of inChunks(pieces)) await new Promise((resolve) => process.stdout.write(chunk, resolve));
}

export async function exportSession(name: string, flags: { format?: string; output?: string }): Promise<void> {
  const format =
    (flags.format as Format | undefined) ?? BY_EXTENSION[extname(flags.output ?? '').toLowerCase()] ?? 'json';
  const { events } = await loadSession(name);
  const archive = Archive.of({ length: events.length, at: (index) => withoutKeys(events.at(index)) });
  const pieces = await FORMATS[format](archive);
  const { output = `wilk-${archive.view.state.id}.${format}` } = flags;
  if (output === '-') return print(pieces);
  try {
    await replaceFileInChunks(output, inChunks(pieces), { warn: printError });
  } catch (error) {
    throw new Error(`The export could not be written (${messageOf(error)}). Name another file with --output.`);
  }
  process.stdout.write(`${output}\n`);
}

export async function expandTasks(name: string): Promise<void> {
  const { id } = findSession(name, process.cwd());
  // First, since a reader such as `head` may end this process in mid-print.
  const reply = await callEngine(id, { type: 'expand_all' });
  if (reply?.ok === false) printError(`No dashboard was expanded. ${reply.text}`);
  await print(expandedTree(Archive.of((await loadSession(id)).events)));
}
