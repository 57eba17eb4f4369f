import type { Event } from '../protocol/events.ts';
import { MAIN } from '../protocol/conversations.ts';
import type { SessionState } from './state.ts';
import { endedBy, type TreeNode } from './tree.ts';

/** The `agent` of a message that came from a memory file. The model hears it as part of the main conversation. */
export const MEMORY = 'memory';

export type MemoryEntry = { role: string; content: string };

function describeCommand({ command, toolName, toolArgs, status, result = '' }: TreeNode): string | undefined {
  const proposed = toolName === 'shell_exec' ? (toolArgs as { command?: unknown } | undefined)?.command : undefined;
  const ran = command ?? proposed;
  if (typeof ran !== 'string') return undefined;
  const edit = typeof proposed === 'string' && proposed !== ran ? `, edited from: ${proposed}` : '';
  return `Command (${status}${edit}):\n$ ${ran}\n${result}`.trimEnd();
}

/** What a memory file keeps of an event that the state has folded: the main conversation, and every command. */
export function memoryEntryOf(state: SessionState, event: Event): MemoryEntry | undefined {
  if (event.type === 'message') {
    const { agent, role, text, attached } = event;
    if (agent !== MAIN || role === 'note' || !text.trim()) return undefined;
    return { role, content: attached ? `${text}\n\n${attached}` : text };
  }
  const node = endedBy(state.tree, event);
  const content = node && describeCommand(node);
  return content ? { role: 'user', content } : undefined;
}

/** Those of `all` that `known` lacks. An entry that is known once accounts for one of its repeats only. */
export function missingFrom<Entry extends MemoryEntry>(known: readonly MemoryEntry[], all: readonly Entry[]): Entry[] {
  const keyOf = ({ role, content }: MemoryEntry): string => `${role} ${content}`;
  const counts = new Map<string, number>();
  for (const key of known.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return all.filter((entry) => {
    const count = counts.get(keyOf(entry)) ?? 0;
    counts.set(keyOf(entry), count - 1);
    return count <= 0;
  });
}
