import { entriesOf, type EventList } from '../journal/event-list.ts';
import type { Event, EventOf } from '../protocol/events.ts';
import { fileOf, type TreeNode } from '../session/tree.ts';
import { SpillFile } from './spill-file.ts';
import { LoggedView } from './view.ts';

/** The fields of a node that can be of any size. */
type BulkField = 'toolArgs' | 'result' | 'detail';

type Bulk = Pick<TreeNode, BulkField | 'command'> & { text?: string; reasoning?: string };

/** A shorter text takes less memory than the reference to it. */
const MIN_TEXT = 64;
/** A command is replaced by a getter, which costs its node about this much. */
const MIN_COMMAND = 1024;

/** A message or notice in the log, whose text is read back on each access. */
class ArchivedEntry<Kind, Level> {
  constructor(
    readonly kind: Kind,
    readonly level: Level,
    private readonly load: (reference: number) => Bulk,
    private readonly reference: number,
  ) {}

  get text(): string {
    return this.load(this.reference).text ?? '';
  }

  get reasoning(): string | undefined {
    return this.load(this.reference).reasoning;
  }
}

/**
 * Moves output, diffs and messages out of a view's memory, so that it holds little more than each node's head. A
 * replay or an export reads them back from its `events`. A live dashboard writes them to a spill file instead, since
 * over ssh the journal is on the other machine.
 */
export class Archive {
  private readonly spill = new SpillFile();
  /** An index into `events`, or else an offset in the spill file. */
  private readonly references: Record<BulkField, Map<TreeNode, number>> = {
    toolArgs: new Map(),
    result: new Map(),
    detail: new Map(),
  };

  constructor(
    readonly view: LoggedView,
    private readonly events?: EventList,
  ) {}

  /** Folds a whole list of events. */
  static of(events: EventList): Archive {
    const archive = new Archive(new LoggedView(), events);
    for (const [index, event] of entriesOf(events)) archive.fold(event, index);
    return archive;
  }

  /** Has the view fold an event, and moves its bulk. `index` is its position in `events`, if there are any. */
  fold(event: Event, index?: number): void {
    const { entries } = this.view.transcript;
    const logged = entries.length;
    this.view.take({ kind: 'event', event });
    if ((event.type === 'message' || event.type === 'notice') && entries.length > logged) this.takeEntry(index);
    if (event.type !== 'node_opened' && event.type !== 'node') return;
    const node = this.view.state.tree.nodes.get(event.id);
    if (node && event.type === 'node') this.takeTexts(node, event, index);
    else if (node) this.takeArguments(node, index);
  }

  /** A node's field, whether it has been moved or not. */
  read<Field extends BulkField>(node: TreeNode, field: Field): Bulk[Field] {
    const reference = this.references[field].get(node);
    return reference === undefined ? node[field] : this.load(reference)[field];
  }

  private readonly load = (reference: number): Bulk =>
    (this.events ? this.events.at(reference) : JSON.parse(this.spill.get(reference))) as Bulk;

  /** Undefined if the disk is full, in which case the text has to stay in memory. */
  private store(bulk: Bulk, index?: number): number | undefined {
    return index ?? this.spill.put(JSON.stringify(bulk));
  }

  /** A dashboard needs only the file's path, so it doesn't spill the rest. */
  private takeArguments(node: TreeNode, index?: number): void {
    if (node.toolArgs !== undefined && index !== undefined) this.references.toolArgs.set(node, index);
    const path = fileOf(node);
    node.toolArgs = path === undefined ? undefined : { path };
    node.answers = undefined;
  }

  private takeTexts(node: TreeNode, event: EventOf<'node'>, index?: number): void {
    for (const field of ['result', 'detail'] as const) {
      const text = event[field];
      if (text === undefined) continue;
      const reference = text.length < MIN_TEXT ? undefined : this.store({ [field]: text }, index);
      if (reference === undefined) this.references[field].delete(node);
      else {
        this.references[field].set(node, reference);
        node[field] = undefined;
      }
    }
    const { command = '' } = event;
    const reference = command.length < MIN_COMMAND ? undefined : this.store({ command }, index);
    if (reference !== undefined) this.deferCommand(node, reference);
  }

  /** The panes read `command` straight from the node. An edit sets it again, which makes it a plain field. */
  private deferCommand(node: TreeNode, reference: number): void {
    Object.defineProperty(node, 'command', {
      get: () => this.load(reference).command,
      set(value: string) {
        Object.defineProperty(node, 'command', { value, writable: true });
      },
    });
  }

  private takeEntry(index?: number): void {
    const { entries } = this.view.transcript;
    const entry = entries.at(-1);
    if (!entry || !('text' in entry)) return;
    const reasoning = entry.kind === 'reply' ? entry.reasoning : undefined;
    if (entry.text.length + (reasoning?.length ?? 0) < MIN_TEXT) return;
    const reference = this.store({ text: entry.text, reasoning }, index);
    if (reference === undefined) return;
    entries[entries.length - 1] =
      entry.kind === 'notice'
        ? new ArchivedEntry(entry.kind, entry.level, this.load, reference)
        : new ArchivedEntry(entry.kind, undefined, this.load, reference);
  }
}
