import { colouredLines } from '../../../widgets/text/ansi.ts';
import { diffLines, extensionOf, numberedCode } from '../../../widgets/text/code.ts';
import type { Line } from '../../../widgets/text/line.ts';
import { markdown } from '../../../widgets/text/markdown.ts';
import { paragraphs, wrap } from '../../../widgets/text/wrap.ts';
import { fileOf, type TreeNode } from '../../session/tree.ts';
import { sanitise } from '../../text/sanitise.ts';
import type { ItemContent, PaneContext } from './pane.ts';

const STREAMING_TAIL = 400;

/** What a row shows when it is expanded: while it runs, whatever it has so far. */
export function detailOf(node: TreeNode, { view, archive }: PaneContext): string {
  const { outputs, replies, terminals } = view.state.live;
  const live =
    (terminals.get(node.id) ?? outputs.get(node.id))?.text ?? replies.get(node.id)?.text.slice(-STREAMING_TAIL);
  return (live ?? archive.read(node, 'detail') ?? archive.read(node, 'result') ?? '').trimEnd();
}

export function nodeContent(node: TreeNode, context: PaneContext): ItemContent {
  const head = node.command === undefined ? `${node.name}  ${node.summary ?? ''}`.trim() : `$ ${node.command}`;
  return { node, file: fileOf(node), text: sanitise(`${head}\n${detailOf(node, context)}`).trimEnd() };
}

export function detailLines(node: TreeNode, text: string, width: number): Line[] {
  if (!text) return [];
  switch (node.view ?? (node.command === undefined ? 'text' : 'output')) {
    case 'code':
      return numberedCode(text, extensionOf(fileOf(node) ?? ''), width);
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
