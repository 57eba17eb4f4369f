import { readFile, stat } from 'node:fs/promises';
import { codeOf, messageOf } from '../text/errors.ts';
import { formatBytes } from '../text/format.ts';

/** All of it goes into every request. */
const MOST_BYTES = 64_000;

/** Reads an agent file or an AGENTS.md. */
export async function readInstructions(path: string): Promise<string> {
  const stats = await stat(path);
  if (!stats.isFile()) throw new Error('It is not a file.');
  if (stats.size > MOST_BYTES) throw new Error(`It is over ${formatBytes(MOST_BYTES)}: shorten it.`);
  return new TextDecoder('utf-8', { fatal: true }).decode(await readFile(path)).replace(/\r\n?/g, '\n');
}

/** What is wrong with such a file, as a sentence to follow its name. */
export function describeFault(error: unknown): string {
  const code = codeOf(error);
  if (code === 'ERR_ENCODING_INVALID_ENCODED_DATA') return 'It is not UTF-8: save it as that.';
  return code ? `It can't be read (${code}).` : messageOf(error);
}
