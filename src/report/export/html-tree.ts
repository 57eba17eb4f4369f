import type { NodeStatus } from '../../protocol/nodes.ts';
import type { TreeNode } from '../../session/tree.ts';
import { MARKS, describeProgress } from '../../session/wording.ts';
import { bodyOf, durationOf } from './facts.ts';
import { markup, prose, type Markup } from './markup.ts';

const DIFF_LINES = [
  [/^(?:@@|diff |--- [a/]|\+\+\+ [b/])/, 'hunk'],
  [/^\+/, 'added'],
  [/^-/, 'removed'],
] as const;

export function mark(status: NodeStatus): Markup {
  return markup`<span class="mark ${status}" role="img" aria-label="${status}" title="${status}">${MARKS[status]}</span>`;
}

function diffLine(line: string): Markup {
  return markup`<span class="${DIFF_LINES.find(([start]) => start.test(line))?.[1] ?? ''}">${line}\n</span>`;
}

function codeLine(line: string): Markup {
  const [, number, text = line] = /^\s*(\d+)\t(.*)$/.exec(line) ?? [];
  return markup`<span><i>${number}</i>${text}\n</span>`;
}

function body(node: TreeNode): Markup | undefined {
  const text = bodyOf(node);
  if (!text) return undefined;
  if (node.view === 'markdown') return prose(text);
  const drawLine = node.view === 'diff' ? diffLine : node.view === 'code' ? codeLine : undefined;
  return markup`<pre>${drawLine ? markup`<div class="lines">${text.split('\n').map(drawLine)}</div>` : text}</pre>`;
}

/** What a reviewer came for starts open: the structure, the diffs, and whatever went wrong. */
function startsOpen({ children, view, status }: TreeNode): boolean {
  return children.length > 0 || view === 'diff' || status === 'failed' || status === 'unknown';
}

export function treeRow(node: TreeNode): Markup {
  const { id, kind, name, status, summary, progress, children } = node;
  const told = [summary, progress && describeProgress(progress)].filter(Boolean).join(' · ');
  const line = markup`${mark(status)}<span class="name ${kind}" id="row-${id}">${name}</span><span class="told">${told}</span><span class="time">${durationOf(node)}</span>`;
  const shown = body(node);
  if (!shown && !children.length) return markup`<div class="row">${line}</div>\n`;
  return markup`<details${startsOpen(node) && ' open'}><summary class="row">${line}</summary><div class="inside">${shown}${children.map(treeRow)}</div></details>\n`;
}
