import { fstatSync } from 'node:fs';
import { messageIntent } from '../../session/typed.ts';
import type { SessionFlags } from '../flags.ts';
import { openSession } from '../open-session.ts';
import { readStdin } from '../stdio.ts';

const STDIN_MARK = /(^|\s)@-(?=$|[\s.,:;?!])/;

function isPiped(): boolean {
  const stats = fstatSync(0);
  return stats.isFIFO() || stats.isSocket() || stats.isFile();
}

export async function startOnPrompt(words: string[], flags: SessionFlags): Promise<void> {
  const text = words.join(' ').trim();
  if (!text) return openSession({ flags });
  if (STDIN_MARK.test(text)) {
    if (process.stdin.isTTY) process.stderr.write('Reading standard input for @-. Ctrl+D ends it.\n');
    const attached = `<stdin>\n${new TextDecoder().decode(await readStdin('Save it to a file, and name that in the prompt.'))}\n</stdin>`;
    return openSession({ flags, intent: messageIntent(text, attached), usedStdin: true });
  }
  if (isPiped() && !flags.detach)
    process.stderr.write('Standard input answers questions. To attach it, put @- in the prompt.\n');
  return openSession({ flags, intent: messageIntent(text) });
}
