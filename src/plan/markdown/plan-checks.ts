// A plan's own checks, which ralphex writes as bullets under the heading "Validation Commands".
import { indentOf, type Block } from './blocks.ts';
import { fileCheck, type FileCheck } from './fields.ts';
import { wordsOf } from './headings.ts';
import { splitItemLine } from './item-line.ts';
import { quotedCommand } from './labels.ts';
import { scriptOfFence, stopAtFirstFailure, withoutPrompt } from './shell.ts';
import type { Warning } from './warnings.ts';

export const CHECKS_HEADING = 'Validation Commands';
const HEADING = new RegExp(`^${CHECKS_HEADING}[^a-z]*$`, 'i');
const SHELLS = ['', 'sh', 'bash', 'shell', 'console'];

function checkIn(block: Block): FileCheck | undefined {
  if (block.kind === 'fence') return fileCheck(stopAtFirstFailure(scriptOfFence(block.content)), block.line);
  return fileCheck(withoutPrompt(quotedCommand(splitItemLine(block.source).text.trim())?.command ?? ''), block.line);
}

export function planChecksIn(blocks: readonly Block[]): { checks: string[]; warnings: Warning[] } {
  const checks: FileCheck[] = [];
  const warnings: Warning[] = [];
  let isInSection = false;
  let listIndent = Infinity;
  for (const block of blocks) {
    if (block.kind === 'heading') [isInSection, listIndent] = [HEADING.test(wordsOf(block.source)), Infinity];
    if (!isInSection || block.kind === 'heading') continue;
    if (block.kind === 'fence' && !SHELLS.includes(block.language)) continue;
    const { prefix, checkbox, text } = splitItemLine(block.source);
    if (block.kind === 'text') {
      const last = checks.at(-1);
      const goesOn = last?.line === block.line - 1 && /^\s*`?(?:&&|\|)/.test(block.source);
      if (goesOn) last.command += ` ${text.trim().replaceAll('`', '')}`;
      continue;
    }
    // The plan's own items may follow with no heading of their own.
    if (checkbox !== null || /\d/.test(prefix)) isInSection = false;
    listIndent = Math.min(listIndent, indentOf(block.source));
    if (!isInSection || indentOf(block.source) > listIndent + 1) continue;
    const check = checkIn(block);
    if (check) checks.push(check);
    else warnings.push({ line: block.line, text: 'this is no check. Start it with a whole command, in backticks.' });
  }
  return { checks: checks.map(({ command }) => command), warnings };
}
