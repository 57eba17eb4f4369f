import { readFileSync, statSync } from 'node:fs';
import * as z from 'zod';
import { UsageError, messageOf } from '../text/errors.ts';
import { formatBytes } from '../text/format.ts';

const MOST_BYTES = 20_000_000;

// Loose, so that what another program keeps in an entry is written back.
const entries = z.array(z.looseObject({ role: z.string(), content: z.string() }));
export type MemoryFileEntry = z.infer<typeof entries>[number];

function parse(file: string): MemoryFileEntry[] {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats) return [];
  if (!stats.isFile()) throw new Error('it is not a file');
  if (stats.size > MOST_BYTES) throw new Error(`it is over ${formatBytes(MOST_BYTES)}`);
  const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  const { data, error } = entries.safeParse(JSON.parse(text.trim() || '[]'));
  if (data) return data;
  const index = error.issues[0]?.path[0];
  throw new Error(
    typeof index === 'number' ? `entry ${index + 1} needs a role and a content, both text` : 'it is no array',
  );
}

/** The file of `--memory`. One that is missing or empty holds no entries yet. */
export function readMemoryFile(file: string): MemoryFileEntry[] {
  try {
    return parse(file);
  } catch (error) {
    throw new UsageError(
      `${file} can't be used as memory (${messageOf(error)}), and is left as it is. ` +
        'Make it a JSON array of {role, content}, or name another file.',
    );
  }
}
