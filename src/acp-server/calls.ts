// A node of the tree as a tool call of the Agent Client Protocol.
import { resolve } from 'node:path';
import type * as acp from '@agentclientprotocol/sdk';
import type { NodeStatus } from '../protocol/nodes.ts';
import { fileOf, isBusy, type TreeNode } from '../session/tree.ts';
import { backticksAround } from '../text/format.ts';
import { oneLine, sanitise } from '../text/sanitise.ts';

const KINDS: Record<string, acp.ToolKind> = {
  shell_exec: 'execute',
  file_read: 'read',
  file_edit: 'edit',
  file_write: 'edit',
  apply_patch: 'edit',
  file_search: 'search',
  rag_search: 'search',
  web_search: 'search',
  web_fetch: 'fetch',
  plan: 'think',
  delegate: 'think',
};

const STATUSES: Record<NodeStatus, acp.ToolCallStatus> = {
  pending: 'pending',
  waiting: 'pending',
  running: 'in_progress',
  completed: 'completed',
  failed: 'failed',
  skipped: 'failed',
  interrupted: 'failed',
  unknown: 'failed',
};

export function kindOf({ toolName = '' }: TreeNode): acp.ToolKind {
  return Object.hasOwn(KINDS, toolName) ? (KINDS[toolName] ?? 'other') : 'other';
}

/** In a fence, since editors draw Markdown, and this is outside text. */
export function textContent(text: string): acp.ToolCallContent[] {
  const clean = sanitise(text).trimEnd();
  const fence = backticksAround(clean, 3);
  return clean ? [{ type: 'content', content: { type: 'text', text: `${fence}\n${clean}\n${fence}` } }] : [];
}

/** Wilk keeps a diff as each file's name and hunks, so each hunk becomes a pair of fragments. */
export function diffContent(diff: string, cwd: string): acp.ToolCallContent[] {
  const hunks: (acp.Diff & { type: 'diff' })[] = [];
  let file: { path: string; isNew: boolean } | undefined;
  let sign = '';
  for (const line of diff.split('\n').filter(Boolean)) {
    const hunk = hunks.at(-1);
    if (file && line.startsWith('@@'))
      hunks.push({ type: 'diff', path: file.path, oldText: file.isNew ? null : '', newText: '' });
    else if (hunk && /^[-+ \\]/.test(line)) {
      const isEnd = line.startsWith('\\');
      if (!isEnd) sign = line.charAt(0);
      const add = (text: string): string => (isEnd ? text.slice(0, -1) : `${text}${line.slice(1)}\n`);
      if (sign !== '+') hunk.oldText = add(hunk.oldText ?? '');
      if (sign !== '-') hunk.newText = add(hunk.newText);
    } else {
      const name =
        line
          .replace(/ \((?:new file|deleted|the whole file)\)$/, '')
          .split(' → ')
          .at(-1) ?? '';
      file = { path: resolve(cwd, name), isNew: line.endsWith(' (new file)') };
    }
  }
  return hunks;
}

function contentOf({ detail, result, summary = '', view, status }: TreeNode, cwd: string): acp.ToolCallContent[] {
  const diffs = view === 'diff' && status === 'completed' ? diffContent(detail ?? '', cwd) : [];
  if (diffs.length) return diffs;
  const text = detail ?? result ?? '';
  return textContent(status === 'completed' || text.includes(summary) ? text || summary : `${summary}\n${text}`);
}

export function toolCallOf(node: TreeNode, cwd: string): acp.ToolCall {
  const { id, name, status, toolArgs, exitCode, files = [] } = node;
  const paths = new Set([fileOf(node) ?? [], files.map(({ path }) => path)].flat().map((path) => resolve(cwd, path)));
  const hasEnded = status !== 'pending' && !isBusy(node);
  return {
    toolCallId: id,
    title: oneLine(name),
    kind: kindOf(node),
    status: STATUSES[status],
    locations: [...paths].map((path) => ({ path })),
    rawInput: toolArgs,
    rawOutput: exitCode === undefined ? undefined : { exitCode },
    content: hasEnded ? contentOf(node, cwd) : undefined,
  };
}
