import { colouredLines } from '../../../widgets/text/ansi.ts';
import { diffLines, numberedCode } from '../../../widgets/text/code.ts';
import { endingOf } from '../../../widgets/text/highlight.ts';
import type { Line } from '../../../widgets/text/line.ts';
import { markdown } from '../../../widgets/text/markdown.ts';
import { paragraphs, wrap } from '../../../widgets/text/wrap.ts';
import type { SessionState } from '../../session/state.ts';
import type { TreeNode } from '../../session/tree.ts';
import { sanitise } from '../../text/sanitise.ts';
import type { Subject } from './pane.ts';

const STREAMING_TAIL = 400;

function fileOf({ toolName, toolArgs }: TreeNode): string | undefined {
  const path = toolName?.startsWith('file_') ? (toolArgs as { path?: unknown } | undefined)?.path : undefined;
  return typeof path === 'string' ? path : undefined;
}

/** What a row shows when it is expanded: while it runs, whatever it has so far. */
export function detailOf(node: TreeNode, { flight }: SessionState): string {
  const live = flight.outputs.get(node.id)?.text ?? flight.replies.get(node.id)?.text.slice(-STREAMING_TAIL);
  return (live ?? node.detail ?? node.result ?? '').trimEnd();
}

export function subjectOfNode(node: TreeNode, state: SessionState): Subject {
  const head = node.command === undefined ? `${node.name}  ${node.summary ?? ''}`.trim() : `$ ${node.command}`;
  return { node, file: fileOf(node), text: sanitise(`${head}\n${detailOf(node, state)}`).trimEnd() };
}

export function detailLines(node: TreeNode, text: string, width: number): Line[] {
  if (!text) return [];
  switch (node.view ?? (node.command === undefined ? 'text' : 'output')) {
    case 'code':
      return numberedCode(text, endingOf(fileOf(node) ?? ''), width);
    case 'diff':
      return diffLines(text, width);
    case 'markdown':
      return markdown(text, width);
    case 'output':
      return colouredLines(text).flatMap((line) => wrap(line, width));
    case 'text':
      return paragraphs(text, width);
  }
}
