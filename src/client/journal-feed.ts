import { existsSync, watch, type FSWatcher } from 'node:fs';
import { journalFile, sessionFolder } from '../journal/folders.ts';
import { JournalReader } from '../journal/reader.ts';
import type { Event } from '../protocol/events.ts';
import { isBusy } from '../session/tree.ts';

/** A session's events, once each and in order, whether they come from its journal or from its engine. */
export class JournalFeed {
  seq = 0;
  private readonly reader: JournalReader;
  private readonly openNodes = new Set<string>();
  private watcher?: FSWatcher;

  constructor(
    private readonly id: string,
    private readonly onEvent: (event: Event) => void,
  ) {
    this.reader = new JournalReader(journalFile(id));
  }

  get hasOpenWork(): boolean {
    return this.openNodes.size > 0;
  }

  get wasDeleted(): boolean {
    return this.seq > 0 && !existsSync(journalFile(this.id));
  }

  get damageReport(): string | undefined {
    return this.reader.damageReport();
  }

  read(limit?: number): void {
    this.reader.read((event) => this.deliver(event), limit);
  }

  deliver(event: Event): void {
    if (event.seq <= this.seq) return;
    this.seq = event.seq;
    if (event.type === 'turn_opened' || event.type === 'node_opened') this.openNodes.add(event.id);
    if ((event.type === 'turn' || event.type === 'node') && !isBusy(event)) this.openNodes.delete(event.id);
    this.onEvent(event);
  }

  /** An engine that starts, and any event that it writes, changes the session's folder. */
  watch(onChange: () => void): void {
    try {
      this.watcher ??= watch(sessionFolder(this.id), onChange).on('error', () => this.unwatch());
    } catch {
      // A new session has no folder yet, and the system may be out of watches. The next intent catches up.
    }
  }

  unwatch(): void {
    this.watcher?.close();
    this.watcher = undefined;
  }
}
