import { isUtf8 } from 'node:buffer';
import { readFileSync, statSync } from 'node:fs';
import { readDraft, type ParsedPlan } from '../../plan/markdown/read.ts';
import { USE_FROM, type Warning } from '../../plan/markdown/warnings.ts';
import { UsageError, codeOf, messageOf } from '../../text/errors.ts';
import { formatBytes, plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';

const MOST_BYTES = 10_000_000;
const WARNINGS_NAMED = 20;

function bytesOf(path: string, name: string): Buffer {
  const stats = statSync(path);
  if (!stats.isFile()) throw new UsageError(`${name} is not a regular file. Name a Markdown file.`);
  if (stats.size > MOST_BYTES) {
    throw new UsageError(`${name} is over ${formatBytes(MOST_BYTES)}, the limit for a plan. Split it.`);
  }
  return readFileSync(path);
}

/** `name` is what errors call the file. */
export function readPlanBytes(path: string, name: string): Buffer {
  try {
    return bytesOf(path, name);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    if (codeOf(error) === 'ENOENT') throw new UsageError(`There is no file ${name}. Check the path.`);
    throw new UsageError(
      `${name} can't be read (${codeOf(error) ?? messageOf(error)}). Check its path and permissions.`,
    );
  }
}

export function readPlanFile(path: string, name: string, bytes = readPlanBytes(path, name)): ParsedPlan {
  if (!isUtf8(bytes)) throw new UsageError(`${name} is not UTF-8 text. Save it as UTF-8.`);
  // UTF-16 with no byte order mark is valid UTF-8, but for its zeros.
  if (bytes.includes(0)) throw new UsageError(`${name} is not UTF-8 text: it holds NUL bytes. Save it as UTF-8.`);
  const reading = readDraft(bytes.toString());
  if (reading.errors.length) throw new UsageError(describeWarnings(name, { warnings: reading.errors }).join('\n'));
  return reading;
}

export function noItemsIn(name: string): string {
  return `${name} has no items. Write a checklist ("- [ ] Build") or numbered tasks, outside any code fence. Or have the model make a plan of it: wilk plan new --from ${name}`;
}

/** Where there are too many, those about work that is not being read come first. */
export function describeWarnings(
  name: string,
  { warnings }: Pick<ParsedPlan, 'warnings'>,
  most = WARNINGS_NAMED,
): string[] {
  const isOfUnread = ({ text }: Warning): number => Number(text.endsWith(USE_FROM));
  const ordered = warnings.length > most ? warnings.toSorted((a, b) => isOfUnread(b) - isOfUnread(a)) : warnings;
  const named = ordered.slice(0, most).map(({ line, text }) => oneLine(`${name}:${line + 1}: ${text}`));
  const more = warnings.length - named.length;
  return more
    ? [
        ...named,
        `${name}: and ${plural(more, 'more line')} like these.${most < WARNINGS_NAMED ? ` See: wilk plan show ${name}` : ''}`,
      ]
    : named;
}
