import { extname } from 'node:path';
import { callEngine } from '../../client/connection.ts';
import type { LoggedView } from '../../client/view.ts';
import { replaceFileInChunks } from '../../files/replace.ts';
import { findSession } from '../../journal/catalogue.ts';
import { expandedTree } from '../../report/expanded-tree.ts';
import { maskKeyShapes } from '../../report/export/key-shapes.ts';
import { publicSession } from '../../report/public-json.ts';
import { messageOf } from '../../text/errors.ts';
import { mapStrings } from '../../text/json.ts';
import { sanitise } from '../../text/sanitise.ts';
import { loadEvents, loadView, viewOf } from '../load-view.ts';
import { printError } from '../stdio.ts';

const FORMATS = {
  json: (view: LoggedView) => `${JSON.stringify(publicSession(view.state), null, 2)}\n`,
  md: async (view: LoggedView) => (await import('../../report/export/markdown.ts')).markdownOf(view),
  html: async (view: LoggedView) => (await import('../../report/export/html.ts')).htmlOf(view),
};
type Format = keyof typeof FORMATS;

const BY_EXTENSION: Record<string, Format> = { '.md': 'md', '.markdown': 'md', '.html': 'html', '.htm': 'html' };

/** Colour codes, such as grep's, can split a key. So a text with a key in it loses its colours. */
function masked(text: string): string {
  const plain = sanitise(text);
  const hidden = maskKeyShapes(plain);
  return hidden === plain ? text : hidden;
}

export async function exportSession(name: string, flags: { format?: string; output?: string }): Promise<void> {
  const format =
    (flags.format as Format | undefined) ?? BY_EXTENSION[extname(flags.output ?? '').toLowerCase()] ?? 'json';
  const view = viewOf((await loadEvents(name)).map((event) => mapStrings(event, masked)));
  const text = await FORMATS[format](view);
  const { output = `wilk-${view.state.id}.${format}` } = flags;
  if (output === '-') return void process.stdout.write(text);
  try {
    await replaceFileInChunks(output, [text], { warn: printError });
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
  process.stdout.write(expandedTree((await loadView(id)).state.tree.roots));
}
