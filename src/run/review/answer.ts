// Reads a reviewer's last reply.
import { oneLine } from '../../text/sanitise.ts';

const LONGEST_TEXT = 600;

/** What a reviewer says is wrong. Nothing of it has been tried yet. */
export interface Allegation {
  text: string;
  check?: string;
  /** The step's words that ask for what is missing. */
  asked?: string;
}

export interface Answer {
  allegations: Allegation[];
  remarks: string[];
}

/** Models dress a label as a heading, a list's item or bold text, and number it. */
const LABEL =
  /^[\s>#*_`+-]*(?:\d+[.)]\s+)?[*_`]*(FINDING|CHECK|ASKED|REMARK)(?: #?\d+)?[*_`]*:(?:[*_`]+(?=\s|$))?(.*)/i;
const FENCE = /^\s*(?:```+|~~~+)[\w-]*\s*$/;
const NOTHING = /^\W*(?:no findings|none)\W*$/i;

interface Entry {
  label?: string;
  lines: string[];
}

/** An entry runs on to the next label or empty line. A check is one line of the shell's, or the fenced block that follows its label. */
function entriesIn(reply: string): Entry[] {
  const entries: Entry[] = [];
  let open: Entry | undefined;
  let isInBlock = false;
  for (const line of reply.split(/\r\n?|\n/)) {
    const [, label, rest = ''] = (!isInBlock && LABEL.exec(line.replace(/^\s*`([^`]+:[^`]+)`\s*$/, '$1'))) || [];
    const goesOn = open?.label !== 'CHECK' || open.lines.at(-1)?.endsWith('\\');
    const awaitsText = open?.lines.length === 0;
    if (FENCE.test(line)) {
      isInBlock = !isInBlock && awaitsText;
      if (!isInBlock) open = undefined;
    } else if (isInBlock) open?.lines.push(line);
    else if (label) entries.push((open = { label: label.toUpperCase(), lines: rest.trim() ? [rest] : [] }));
    else if (!line.trim()) open = awaitsText ? open : undefined;
    else if (open && (awaitsText || goesOn)) open.lines.push(line);
    else entries.push((open = { lines: [line] }));
  }
  return entries;
}

function commandIn(lines: readonly string[]): string | undefined {
  const text = lines.join('\n').trim();
  const [, , quoted = text] = /^(`+)(.+?)\1(?!`)/.exec(text) ?? [];
  return quoted.trim().replace(/^\$ /, '') || undefined;
}

export function readAnswer(reply: string): Answer {
  const answer: Answer = { allegations: [], remarks: [] };
  let last: Allegation | undefined;
  for (const { label, lines } of entriesIn(reply)) {
    const text = oneLine(lines.join(' '), LONGEST_TEXT);
    if (label === 'CHECK' && last) last.check ??= commandIn(lines);
    else if (label === 'ASKED' && last) last.asked ??= text;
    else if (!/[\p{L}\p{N}]/u.test(text) || NOTHING.test(text)) last = label === 'FINDING' ? undefined : last;
    else if (label === 'FINDING') answer.allegations.push((last = { text }));
    else answer.remarks.push(text);
  }
  return answer;
}
