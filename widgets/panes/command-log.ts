import type { BlessedScreen } from '../element.ts';
import { RecentCache } from '../recent-cache.ts';
import { clip, muted, span, type Line } from '../text/line.ts';
import { StreamingMarkdown, markdown } from '../text/markdown.ts';
import { THEME } from '../text/style.ts';
import { indent } from '../text/wrap.ts';
import { IndexedPane, type ItemFacts } from './list-pane.ts';
import { FOLDED_LINES, commandLines, noticeLines, reasoningLines, userLines } from './log-entries.ts';
import type { Command, Notice } from './log-entries.ts';

export type Entry =
  | { kind: 'user'; text: string }
  | { kind: 'reply'; text: string; reasoning?: string; isStreaming?: boolean }
  | ({ kind: 'command' } & Command)
  | ({ kind: 'notice' } & Notice)
  | { kind: 'report' | 'closing'; lines(width: number): Line[] };

export interface LogSource<Facts> {
  /** A reply that is still streaming is the last entry. */
  readonly count: number;
  /** The only entries to list, in order. Undefined for all. */
  readonly only: number[] | undefined;
  /** Follows the name in the title. */
  readonly status: Line;
  entry(index: number): Entry | undefined;
  /** Cheaper than `entry`, which reads a command's output. */
  kindOf(index: number): Entry['kind'] | undefined;
  /** Whether another pane has it on screen for now. */
  isShownElsewhere(index: number): boolean;
  /** Where the entries of several steps are mixed, each keeps to a line, after this. */
  labelOf(index: number): string | undefined;
  factsOf(index: number, isExpanded: boolean): Facts;
  whenEmpty(width: number): Line[];
}

const GUTTER = 6;

/** Commands and notices run together, with no blank line between. */
const isCompact = (kind?: Entry['kind']): boolean => kind === 'command' || kind === 'notice';

/** What can change in an entry after it is first drawn. */
function changingPartsOf(entry: Entry): unknown[] {
  if (entry.kind === 'command') return [entry.mark.text, entry.output.text, entry.time];
  return entry.kind === 'reply' && entry.isStreaming ? [true, entry.text, entry.reasoning] : [false];
}

/** The conversation, and each command with its output. It ends where the `InlineQuestion` begins. */
export class CommandLog<Facts extends ItemFacts> extends IndexedPane<Facts> {
  readonly name = 'Log';
  private isAllExpanded = false;
  private readonly drawn = new RecentCache<number, Line[]>();
  private readonly growing = new StreamingMarkdown();

  constructor(
    screen: BlessedScreen,
    private readonly source: LogSource<Facts>,
  ) {
    super(screen);
  }

  protected get count(): number {
    return this.source.count;
  }

  override render(): void {
    if (!this.layOut()) return;
    const { width, height } = this.inner;
    const visible = this.visibleLines();
    const lines = visible.length ? visible : this.source.whenEmpty(width);
    // The newest line sits next to the input, as in a terminal.
    this.rowsAbove = Math.max(0, height - lines.length);
    this.writeList([...Array<Line>(this.rowsAbove).fill([]), ...lines], this.source.status);
  }

  /** How many rows the newest turn takes, up to `most`. */
  rowsOfTurn(most: number): number {
    let rows = 0;
    for (let index = this.count - 1; index >= 0 && rows < most && this.inner.width > 0; index--) {
      rows += this.rows(index).length;
      if (this.source.kindOf(index) === 'user') break;
    }
    return rows;
  }

  setAll(isExpanded: boolean): void {
    this.isAllExpanded = isExpanded;
    this.toggled.clear();
  }

  override neighbour(index: number | undefined, direction: 1 | -1): number | undefined {
    const { only } = this.source;
    if (only && index === undefined) return only.at(direction > 0 ? 0 : -1);
    if (only && index !== undefined)
      return direction > 0 ? only.find((other) => other > index) : only.findLast((other) => other < index);
    const next = super.neighbour(index, direction);
    return next !== undefined && this.source.isShownElsewhere(next) ? this.neighbour(next, direction) : next;
  }

  override resolve(index: number): number | undefined {
    const found = super.resolve(index);
    return found !== undefined && this.source.isShownElsewhere(found) ? this.neighbour(found, -1) : found;
  }

  rows(index: number): Line[] {
    const { source } = this;
    const { width } = this.inner;
    const entry = source.entry(index);
    if (!entry) return [[]];
    const isExpanded = this.isExpanded(index);
    const label = source.labelOf(index);
    const before = source.kindOf(this.neighbour(index, -1) ?? -1);
    const isTight =
      !before || before === 'report' || (isCompact(before) && (isCompact(entry.kind) || entry.kind === 'closing'));
    return this.drawn.get(index, [entry.kind, width, isExpanded, isTight, label, ...changingPartsOf(entry)], () => {
      if (label !== undefined) return this.labelledLines(entry, label, isExpanded);
      const lines = this.linesOf(entry, width, isExpanded);
      return isTight && lines.length ? lines : [[], ...lines];
    });
  }

  protected factsOf(index: number): Facts {
    return this.source.factsOf(index, this.isExpanded(index));
  }

  protected override allItems(): number[] {
    return this.source.only ?? super.allItems().filter((index) => !this.source.isShownElsewhere(index));
  }

  protected override isExpandable(index: number): boolean {
    if (this.source.labelOf(index) !== undefined) return true;
    const entry = this.source.entry(index);
    if (entry?.kind === 'reply') return Boolean(entry.reasoning);
    if (entry?.kind === 'command') return entry.keepsToOneLine || this.rows(index).length > 2;
    return entry?.kind === 'user' && this.rows(index).length > FOLDED_LINES;
  }

  protected override toggleItem(index: number): void {
    this.toggled.set(index, !this.isExpanded(index));
  }

  private isExpanded(index: number): boolean {
    return this.toggled.get(index) ?? this.isAllExpanded;
  }

  /** One line, unless it is expanded, a warning or an error. */
  private labelledLines(entry: Entry, label: string, isExpanded: boolean): Line[] {
    const width = this.inner.width - GUTTER;
    const lines = this.linesOf(entry, width, isExpanded);
    const isWhole = isExpanded || lines.length === 1 || (entry.kind === 'notice' && entry.level !== 'info');
    const [first = []] = entry.kind === 'reply' && entry.text && entry.reasoning ? lines.slice(1) : lines;
    const shown = isWhole ? lines : [entry.kind === 'command' ? first : clip([...first, muted(' …')], width)];
    return indent(shown, [span(`${label} `.padEnd(GUTTER), THEME.accent)]);
  }

  private linesOf(entry: Entry, width: number, isExpanded: boolean): Line[] {
    switch (entry.kind) {
      case 'user':
        return userLines(entry.text, width, isExpanded);
      case 'reply': {
        const { text, reasoning = '', isStreaming } = entry;
        const state = isExpanded ? 'expanded' : isStreaming && !text ? 'streaming' : 'folded';
        const words = isStreaming ? this.growing.render(text, width) : markdown(text, width);
        return [...reasoningLines(reasoning, width, state), ...words];
      }
      case 'command':
        return commandLines(entry, width, isExpanded);
      case 'notice':
        return noticeLines(entry, width);
      case 'report':
      case 'closing':
        return entry.lines(width);
    }
  }
}
