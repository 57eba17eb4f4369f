import type { DraftItem } from '../draft.ts';
import { isKnownMarker } from '../markers.ts';
import type { Block } from './blocks.ts';
import type { Outline } from './outline.ts';

/** Something that was read in a way that its author may not expect. */
export interface Warning {
  line: number;
  text: string;
}

const LIST_BOX = /^[\s>]*(?:[-+*]|\d+[.)]) \[.\]/;
/** In a table's cell, in bold, or at the end of a heading. */
const MISPLACED_BOX = /(?:\| *(?:[-*] )?|\*\*|__)\[ \]|^#.*\[ \]\s*$/;

function warningOfBlock(block: Block): string | undefined {
  if (block.kind === 'fence') {
    const hidesItems = !block.isClosed && block.content.split('\n').some((line) => LIST_BOX.test(line));
    return hidesItems ? 'this code fence is never closed, so the items after it are not read.' : undefined;
  }
  const isMisplaced = MISPLACED_BOX.test(block.source.replace(/`[^`]*`/g, ''));
  return isMisplaced ? 'this box is no step, since it does not start a line or an item. Write "- [ ] …".' : undefined;
}

/** So that no step and no check is left out of a plan without a word. */
export function warningsOf(blocks: readonly Block[], outline: Outline, items: readonly DraftItem[]): Warning[] {
  const warnings = [
    ...outline.strayChecks.map((line) => ({ line, text: 'this check is under no step, so it never runs. Indent it.' })),
    ...[...outline.emptyChecks].map((line) => ({ line, text: 'this check has no command. Put one after the colon.' })),
    ...blocks.flatMap((block) => {
      const text = warningOfBlock(block);
      return text ? [{ line: block.line, text }] : [];
    }),
    ...items
      .filter(({ checkbox }) => checkbox && !isKnownMarker(checkbox))
      .map(({ line = 0, checkbox, text }) => ({
        line,
        text: `[${checkbox}] is no known marker, so "${text}" is open.`,
      })),
  ];
  return warnings.sort((a, b) => a.line - b.line);
}
