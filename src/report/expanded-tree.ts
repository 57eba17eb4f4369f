import type { TreeNode } from '../session/tree.ts';
import { MARKS, labelOf } from '../session/wording.ts';
import { oneLine } from '../text/sanitise.ts';
import { durationOf, expandedText } from './export/facts.ts';

function linesOf(node: TreeNode, lead: string, indent: string): string[] {
  const { status, summary = '', children } = node;
  const title = oneLine(labelOf(node), 500);
  const body = expandedText(node);
  const rail = children.length ? '│ ' : '  ';
  return [
    [`${lead}${MARKS[status]} ${title}`, oneLine(summary), durationOf(node)].filter(Boolean).join('  '),
    ...(body ? body.split('\n') : []).map((line) => `${indent}${rail}  ${line}`.trimEnd()),
    ...children.flatMap((child) =>
      child === children.at(-1)
        ? linesOf(child, `${indent}└─ `, `${indent}   `)
        : linesOf(child, `${indent}├─ `, `${indent}│  `),
    ),
  ];
}

/** The tree as text, with nothing folded. */
export function expandedTree(roots: readonly TreeNode[]): string {
  return roots.map((root) => `${linesOf(root, '', '').join('\n')}\n`).join('\n');
}
