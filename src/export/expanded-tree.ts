import type { Archive } from '../client/archive.ts';
import type { TreeNode } from '../session/tree.ts';
import { MARKS, labelOf } from '../session/wording.ts';
import { oneLine } from '../text/sanitise.ts';
import { durationOf, expandedText } from './facts.ts';

function* linesOf(node: TreeNode, archive: Archive, lead: string, indent: string): Generator<string> {
  const { status, summary = '', children } = node;
  const title = `${lead}${MARKS[status]} ${oneLine(labelOf(node), 500)}`;
  yield `${[title, oneLine(summary), durationOf(node)].filter(Boolean).join('  ')}\n`;
  const body = expandedText(node, archive);
  const rail = children.length ? '│ ' : '  ';
  for (const line of body ? body.split('\n') : []) yield `${`${indent}${rail}  ${line}`.trimEnd()}\n`;
  for (const child of children) {
    if (child === children.at(-1)) yield* linesOf(child, archive, `${indent}└─ `, `${indent}   `);
    else yield* linesOf(child, archive, `${indent}├─ `, `${indent}│  `);
  }
}

/** The tree as text, with nothing folded, a line at a time. */
export function* expandedTree(archive: Archive): Generator<string> {
  for (const root of archive.view.state.tree.roots) {
    if (root.index) yield '\n';
    yield* linesOf(root, archive, '', '');
  }
}
