import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { basename, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { DEFAULT_NAME, freeNameLike, requireFreeName } from '../../run/draft/new-file.ts';
import { UsageError, codeOf, messageOf } from '../../text/errors.ts';
import { formatBytes } from '../../text/format.ts';
import { runOptionsOf, type RunFlags, type SessionFlags } from '../flags.ts';
import { openSession } from '../open-session.ts';
import { MOST_ATTACHED_BYTES, readStdin } from '../stdio.ts';

const TOO_LONG = 'Give only the part that describes the work.';

/** It may be a pipe, as `<(gh issue view 12)` is. */
async function bytesOf(from: string): Promise<Buffer> {
  if (from === '-') {
    if (process.stdin.isTTY) process.stderr.write('Reading the document from standard input. Ctrl+D ends it.\n');
    return readStdin(TOO_LONG);
  }
  const bytes = await buffer(createReadStream(from, { end: MOST_ATTACHED_BYTES })).catch((error: unknown) => {
    throw new UsageError(`${from} can't be read (${codeOf(error) ?? messageOf(error)}). Check its path.`);
  });
  if (bytes.length > MOST_ATTACHED_BYTES)
    throw new UsageError(`${from} is over ${formatBytes(MOST_ATTACHED_BYTES)}. ${TOO_LONG}`);
  return bytes;
}

async function readDocument(from: string): Promise<string> {
  const [bytes, name] = [await bytesOf(from), from === '-' ? 'Standard input' : from];
  if (!isUtf8(bytes) || bytes.includes(0)) throw new UsageError(`${name} is not UTF-8 text. Save it as that.`);
  const text = new TextDecoder().decode(bytes).trim();
  if (!text) throw new UsageError(`${name} is empty, so there is nothing to make a plan from.`);
  return text;
}

/** What can be refused here is, so that it leaves no session behind. */
export async function newPlan(
  words: string[],
  runFlags: RunFlags,
  { output, from, ...flags }: SessionFlags & { output?: string; from?: string },
): Promise<void> {
  const goal = words.join(' ').trim() || (from && `Do the work in ${from === '-' ? 'the document' : basename(from)}`);
  if (!goal)
    throw new UsageError('Say what the plan is for, as in: wilk plan new "add a --json flag", or give --from <file>.');
  // Another tool's plan often has the very name that ours would get.
  const name = output ?? (from && resolve(from) === resolve(DEFAULT_NAME) ? freeNameLike(DEFAULT_NAME) : DEFAULT_NAME);
  requireFreeName(resolve(name), name, 'Name another file with --output.');
  const document = from === undefined ? undefined : await readDocument(from);
  return openSession({
    flags,
    intent: { type: 'new_plan', goal, output: resolve(name), document, run: runOptionsOf(runFlags) },
    usedStdin: from === '-',
  });
}
