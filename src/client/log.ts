import type { ReportOutline } from '../report/outline.ts';
import type { TreeNode } from '../session/tree.ts';
import type { RecordedTurn } from '../session/turn.ts';

export type TextEntry =
  | { kind: 'user'; text: string }
  | { kind: 'reply'; text: string; reasoning?: string }
  | { kind: 'notice'; level: 'info' | 'warning' | 'error'; text: string };

export type LogEntry =
  | TextEntry
  | { kind: 'command'; node: TreeNode }
  | { kind: 'report'; outline: ReportOutline; isWhole: boolean }
  | { kind: 'closing'; turn: RecordedTurn };

/** A list of entries that needs no object for a command, nor for a text that has been put away. */
export class Log {
  /** Gives back the entry that `putAwayLast` was given this number for. */
  fetch = (_number: number): TextEntry | undefined => undefined;
  private readonly items: (LogEntry | TreeNode | number)[] = [];

  get length(): number {
    return this.items.length;
  }

  push(entry: LogEntry): void {
    this.items.push(entry.kind === 'command' ? entry.node : entry);
  }

  putAwayLast(number: number): void {
    this.items[this.items.length - 1] = number;
  }

  /** May give a new object each time. */
  get(index: number): LogEntry | undefined {
    const item = this.items[index];
    if (typeof item === 'number') return this.fetch(item);
    return item && 'children' in item ? { kind: 'command', node: item } : item;
  }

  findLast(holds: (entry: LogEntry) => unknown): LogEntry | undefined {
    for (let index = this.length - 1, entry; (entry = this.get(index)); index--) if (holds(entry)) return entry;
    return undefined;
  }

  *[Symbol.iterator](): Generator<LogEntry> {
    for (let index = 0, entry; (entry = this.get(index)); index++) yield entry;
  }
}
