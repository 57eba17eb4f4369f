import { fstatSync } from 'node:fs';
import { messageIntent } from '../../session/typed.ts';
import { UsageError } from '../../text/errors.ts';
import { formatBytes } from '../../text/format.ts';
import type { SessionFlags } from '../flags.ts';
import { openSession } from '../open-session.ts';

const STDIN_MARK = /(^|\s)@-(?=$|[\s.,:;?!])/;
const MAX_STDIN_BYTES = 1_000_000;

async function readStdin(): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > MAX_STDIN_BYTES) {
      throw new UsageError(
        `Standard input is over ${formatBytes(MAX_STDIN_BYTES)}. Save it to a file, and name that in the prompt.`,
      );
    }
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

function isPiped(): boolean {
  const stats = fstatSync(0);
  return stats.isFIFO() || stats.isSocket() || stats.isFile();
}

export async function startOnPrompt(words: string[], flags: SessionFlags): Promise<void> {
  const text = words.join(' ').trim();
  if (!text) return openSession({ flags });
  if (STDIN_MARK.test(text)) {
    if (process.stdin.isTTY) process.stderr.write('Reading standard input for @-. Ctrl+D ends it.\n');
    const attached = `<stdin>\n${await readStdin()}\n</stdin>`;
    return openSession({ flags, intent: messageIntent(text, attached), usedStdin: true });
  }
  if (isPiped() && !flags.detach)
    process.stderr.write('Standard input answers questions. To attach it, put @- in the prompt.\n');
  return openSession({ flags, intent: messageIntent(text) });
}
