import { oneLine } from '../text/sanitise.ts';
import { tellModel, warn } from '../runtime/notices.ts';
import type { Agent } from './agent.ts';
import { useTool } from './calls.ts';
import { mentionedPaths, type PathMention } from './mentions.ts';

const MOST_ATTACHED = 20;

async function attach(main: Agent, { path, kind }: PathMention): Promise<string> {
  const [name, args] = kind === 'file' ? ['file_read', { path }] : ['file_search', { path, glob: '*' }];
  const { result } = await useTool(main, { name, arguments: JSON.stringify(args) });
  return `<attached path=${JSON.stringify(path)}>\n${result}\n</attached>`;
}

/**
 * Reads a message's `@paths` into the main conversation, and gives the same text. They go through the file tools, and
 * so get their questions (a secret, outside the project) and their limits (binary, huge).
 */
export async function attachPaths(main: Agent, text: string): Promise<string> {
  const { session } = main;
  const mentions = mentionedPaths(text, main.workspace.root);
  const missing = mentions.filter(({ kind }) => kind === 'missing').map(({ path }) => path);
  const present = mentions.filter(({ kind }) => kind !== 'missing');
  if (missing.length) warn(session, `Not attached, as there is no such file: ${oneLine(missing.join(', '))}`);
  if (present.splice(MOST_ATTACHED).length) warn(session, `Only the first ${MOST_ATTACHED} paths are attached.`);
  if (!present.length) return '';

  const attached = (await Promise.all(present.map((mention) => attach(main, mention)))).join('\n');
  tellModel(main, attached);
  return attached;
}
