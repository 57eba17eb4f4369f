import { entriesOf, type EventList } from '../journal/event-list.ts';
import { PackedList } from '../journal/packed-list.ts';
import type { Event, EventOf } from '../protocol/events.ts';
import type { TextEntry } from './log.ts';
import { NetChanges } from '../session/revisions.ts';
import { fileOf, type BulkField, type TreeNode } from '../session/tree.ts';
import { PackedNodes } from './packed-nodes.ts';
import { SpillFile } from './spill-file.ts';
import { LoggedView } from './view.ts';

type Bulk = Pick<TreeNode, BulkField | 'command'> & { text?: string; reasoning?: string };

/** A shorter text takes less memory than the reference to it. */
const MIN_TEXT = 64;
/** A command is replaced by a getter, which costs its node about this much. */
const MIN_COMMAND = 1024;

/** A long message or notice of the log, without its text. */
interface Stub {
  kind: TextEntry['kind'];
  level?: string;
  reference: number;
}

/**
 * Moves output, diffs and messages out of a view's memory, so that it holds little more than each node's head. A
 * replay or an export reads them back from its `events`. A live dashboard writes them to a spill file instead, since
 * over ssh the journal is on the other machine.
 */
export class Archive {
  /** All that a viewer needs of the checkpoints. */
  readonly changes = new NetChanges();
  private readonly spill = new SpillFile();
  private readonly entries = new PackedList<TextEntry | Stub>();

  constructor(
    readonly view: LoggedView,
    private readonly events?: EventList,
  ) {
    view.transcript.entries.fetch = (number) => this.entryAt(number);
    if (events) view.state.tree.nodes = new PackedNodes();
  }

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
    for (const { revisions } of this.view.state.checkpoints.splice(0)) this.changes.add(revisions);
    const holdsText = event.type === 'message' || event.type === 'notice';
    if (entries.length > logged) this.takeEntry(holdsText ? index : undefined);
    if (event.type !== 'node_opened' && event.type !== 'node') return;
    const node = this.view.state.tree.nodes.get(event.id);
    if (node && event.type === 'node') this.takeTexts(node, event, index);
    else if (node) this.takeArguments(node, index);
  }

  /** A node's field, whether it has been moved or not. */
  read<Field extends BulkField>(node: TreeNode, field: Field): Bulk[Field] {
    const reference = node.archived?.[field];
    return reference === undefined ? node[field] : this.load(reference)[field];
  }

  /** A reference is an index into `events`, or else an offset in the spill file. */
  private readonly load = (reference: number): Bulk =>
    (this.events ? this.events.at(reference) : JSON.parse(this.spill.get(reference))) as Bulk;

  /** Undefined if the text has to stay in memory: the disk is full, or none of the `events` holds it. */
  private store(bulk: Bulk, index?: number): number | undefined {
    return this.events ? index : this.spill.put(JSON.stringify(bulk));
  }

  /** A dashboard needs only the file's path, so it doesn't spill the rest. */
  private takeArguments(node: TreeNode, index?: number): void {
    if (node.toolArgs !== undefined && index !== undefined) node.archived = { toolArgs: index };
    const path = fileOf(node);
    node.toolArgs = path === undefined ? undefined : { path };
    node.answers = undefined;
  }

  private takeTexts(node: TreeNode, event: EventOf<'node'>, index?: number): void {
    for (const field of ['result', 'detail'] as const) {
      const text = event[field];
      if (text === undefined) continue;
      const reference = text.length < MIN_TEXT ? undefined : this.store({ [field]: text }, index);
      if (reference !== undefined) node[field] = undefined;
      if (reference !== node.archived?.[field]) node.archived = { ...node.archived, [field]: reference };
    }
    const { command = '' } = event;
    const reference = command.length < MIN_COMMAND ? undefined : this.store({ command }, index);
    if (reference !== undefined) this.deferCommand(node, reference);
  }

  /** The panes read `command` straight from the node. An edit sets it again, which makes it a plain field. */
  private deferCommand(node: TreeNode, reference: number): void {
    node.command = undefined;
    Object.defineProperty(node, 'command', {
      configurable: true,
      enumerable: true,
      get: () => this.load(reference).command,
      set(value: string) {
        Object.defineProperty(node, 'command', { value, writable: true });
      },
    });
  }

  private takeEntry(index?: number): void {
    const { entries } = this.view.transcript;
    const entry = entries.get(entries.length - 1);
    if (!entry || !('text' in entry)) return;
    const { text, reasoning, ...head }: TextEntry & Bulk = entry;
    const isShort = text.length + (reasoning?.length ?? 0) < MIN_TEXT;
    const reference = isShort ? undefined : this.store({ text, reasoning }, index);
    entries.putAwayLast(this.entries.add(reference === undefined ? entry : { ...head, reference }));
  }

  /** A long text is read only when it is asked for, since drawing the log often needs no more than the kind. */
  private entryAt(number: number): TextEntry | undefined {
    const entry = this.entries.at(number);
    if (!entry || !('reference' in entry)) return entry;
    const load = (): Bulk => this.load(entry.reference);
    return {
      ...entry,
      get text() {
        return load().text ?? '';
      },
      get reasoning() {
        return load().reasoning;
      },
    } as TextEntry;
  }
}
