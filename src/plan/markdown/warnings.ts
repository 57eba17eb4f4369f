import type { DraftItem } from '../draft.ts';
import { isKnownMarker } from '../markers.ts';
import type { Block } from './blocks.ts';

/** Something that was read in a way that its author may not expect. */
export interface Warning {
  /** From 0. */
  line: number;
  text: string;
}

export const USE_FROM = '"wilk plan new --from <file>" turns any document into a plan.';

const LIST_BOX = /^[\s>]*(?:(?:[-+*]|\d+[.)]) \\?\[.\\?\]|<task[\s>])/;
/** In a table's cell, in bold, or at the end of a heading. */
const MISPLACED_BOX = /(?:\| *(?:[-*] )?|\*\*|__)\[ \]|^#.*\[ \]\s*$/;

function warningOfBlock(block: Block): string | undefined {
  if (block.kind === 'fence') {
    const hidesItems = !block.isClosed && block.content.split('\n').some((line) => LIST_BOX.test(line));
    return hidesItems ? 'this code fence is never closed, so the items after it are not read.' : undefined;
  }
  const isMisplaced = block.source.includes('[ ]') && MISPLACED_BOX.test(block.source.replace(/`[^`]*`/g, ''));
  return isMisplaced ? 'this box is no step, since it does not start a line or an item. Write "- [ ] …".' : undefined;
}

/** So that no step is left out of a plan, or left open, without a word. */
export function warningsOf(blocks: readonly Block[], items: readonly DraftItem[]): Warning[] {
  const stepLines = new Set(items.map(({ line }) => line));
  const warnings: Warning[] = [];
  for (const block of blocks) {
    const text = warningOfBlock(block);
    if (text && !(block.kind === 'text' && stepLines.has(block.line))) warnings.push({ line: block.line, text });
  }
  return [
    ...warnings,
    ...items
      .filter(({ checkbox }) => checkbox && !isKnownMarker(checkbox))
      .map(({ line = 0, checkbox, text }) => ({
        line,
        text: `[${checkbox}] is no known marker, so "${text}" is open.`,
      })),
  ];
}
