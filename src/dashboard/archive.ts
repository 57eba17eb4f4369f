import { SpillFile } from '../client/spill-file.ts';
import type { LoggedView } from '../client/view.ts';
import type { Event } from '../protocol/events.ts';
import { dropBulk, endedBy, fileOf, type TreeNode } from '../session/tree.ts';

/** A shorter text takes less memory than its entry in `offsets`. */
const MIN_SPILL_LENGTH = 64;

/** A message in the log, whose text is read from the spill file on each access. */
class SpilledMessage<Kind extends 'user' | 'reply'> {
  constructor(
    readonly kind: Kind,
    private readonly spill: SpillFile,
    private readonly offset: number,
  ) {}

  get text(): string {
    return this.parts[0];
  }

  get reasoning(): string | undefined {
    return this.parts[1] || undefined;
  }

  private get parts(): [text: string, reasoning: string] {
    return JSON.parse(this.spill.get(this.offset)) as [string, string];
  }
}

/**
 * Moves output, diffs and messages out of memory as they become final, so that a dashboard that stays open for days
 * holds little more than each node's head. The journal can't serve for this: over ssh it is on the other machine.
 */
export class Archive {
  private readonly spill = new SpillFile();
  private readonly offsets = new Map<TreeNode, number>();
  private entriesSeen = 0;

  constructor(private readonly view: LoggedView) {}

  /** Call it once the view has folded the event. */
  take(event: Event): void {
    const node = endedBy(this.view.state.tree, event);
    if (node) this.spillNode(node);
    for (; this.entriesSeen < this.view.transcript.entries.length; this.entriesSeen++)
      this.spillEntry(this.entriesSeen);
  }

  /** What a node that has ended shows when it is expanded. */
  bodyOf(node: TreeNode): string {
    const offset = this.offsets.get(node);
    return offset === undefined ? (node.detail ?? node.result ?? '') : this.spill.get(offset);
  }

  private spillNode(node: TreeNode): void {
    const [body, path] = [node.detail ?? node.result ?? '', fileOf(node)];
    const offset = this.put(body);
    dropBulk(node);
    if (path !== undefined) node.toolArgs = { path };
    if (offset === undefined) node.result = body;
    else this.offsets.set(node, offset);
  }

  private spillEntry(index: number): void {
    const { entries } = this.view.transcript;
    const entry = entries[index];
    if (entry?.kind !== 'user' && entry?.kind !== 'reply') return;
    const offset = this.put(JSON.stringify([entry.text, (entry.kind === 'reply' && entry.reasoning) || '']));
    if (offset !== undefined) entries[index] = new SpilledMessage(entry.kind, this.spill, offset);
  }

  private put(text: string): number | undefined {
    return text.length < MIN_SPILL_LENGTH ? undefined : this.spill.put(text);
  }
}
