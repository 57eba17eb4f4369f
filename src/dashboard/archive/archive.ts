import type { LoggedView } from '../../client/logged-view.ts';
import type { Event } from '../../protocol/events.ts';
import { dropBulk, endedBy, fileOf, type TreeNode } from '../../session/tree.ts';
import { Shelf } from './shelf.ts';

/** A shorter text takes less memory than the note of where it went. */
const WORTH_SHELVING = 64;

/** A message in the log, whose words are fetched whenever they are asked for. */
class ShelvedMessage<Kind extends 'user' | 'reply'> {
  constructor(
    readonly kind: Kind,
    private readonly shelf: Shelf,
    private readonly place: number,
  ) {}

  get text(): string {
    return this.words[0];
  }

  get reasoning(): string | undefined {
    return this.words[1] || undefined;
  }

  private get words(): [text: string, reasoning: string] {
    return JSON.parse(this.shelf.get(this.place)) as [string, string];
  }
}

/**
 * Moves output, diffs and messages out of memory as they become final, so that a dashboard that stays open for days
 * holds little more than each row's head. The journal can't serve for this: over ssh it is on the other machine.
 */
export class Archive {
  private readonly shelf = new Shelf();
  private readonly places = new Map<TreeNode, number>();
  private entriesSeen = 0;

  constructor(private readonly view: LoggedView) {}

  /** Call it once the view has folded the event. */
  take(event: Event): void {
    const row = endedBy(this.view.state.tree, event);
    if (row) this.shelveRow(row);
    for (; this.entriesSeen < this.view.transcript.entries.length; this.entriesSeen++)
      this.shelveEntry(this.entriesSeen);
  }

  /** What a row that has ended shows when it is expanded. */
  bodyOf(row: TreeNode): string {
    const place = this.places.get(row);
    return place === undefined ? (row.detail ?? row.result ?? '') : this.shelf.get(place);
  }

  private shelveRow(row: TreeNode): void {
    const [body, path] = [row.detail ?? row.result ?? '', fileOf(row)];
    const place = this.put(body);
    dropBulk(row);
    if (path !== undefined) row.toolArgs = { path };
    if (place === undefined) row.result = body;
    else this.places.set(row, place);
  }

  private shelveEntry(index: number): void {
    const { entries } = this.view.transcript;
    const entry = entries[index];
    if (entry?.kind !== 'user' && entry?.kind !== 'reply') return;
    const place = this.put(JSON.stringify([entry.text, (entry.kind === 'reply' && entry.reasoning) || '']));
    if (place !== undefined) entries[index] = new ShelvedMessage(entry.kind, this.shelf, place);
  }

  private put(text: string): number | undefined {
    return text.length < WORTH_SHELVING ? undefined : this.shelf.put(text);
  }
}
