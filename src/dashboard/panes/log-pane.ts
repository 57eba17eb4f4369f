import { spinner } from '../../../widgets/gauge.ts';
import { clip, muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME } from '../../../widgets/text/style.ts';
import { indent } from '../../../widgets/text/wrap.ts';
import { StreamingMarkdown, markdown } from '../../../widgets/text/markdown.ts';
import { MAIN, isLead } from '../../protocol/conversations.ts';
import type { StreamingReply } from '../../session/live-state.ts';
import { firstLineOf } from '../../report/outline.ts';
import { activeSteps } from '../../session/run.ts';
import type { Log, LogEntry } from '../../client/log.ts';
import type { TreeNode } from '../../session/tree.ts';
import { closingParts, isPassedCheck } from '../../session/wording.ts';
import { formatElapsed } from '../../text/format.ts';
import { sanitise } from '../../text/sanitise.ts';
import { detailLines, detailOf, nodeContent } from './details.ts';
import {
  FOLDED_LINES,
  closingLines,
  commandLines,
  noticeLines,
  reasoningLines,
  reportLines,
  userLines,
  welcome,
} from './log-entries.ts';
import { IndexedPane, LineCache, type ItemContent, type PaneContext } from './pane.ts';
import { timeOf } from './task-row.ts';
import { isOnlyAgent } from './visible-tree.ts';

/** The spinner waits this long, so that a quick reply doesn't flicker. */
const NOTICEABLE_MS = 400;
const GUTTER = 6;

/** Commands and notices run together, with no blank line between. */
const isCompact = (entry?: LogEntry): boolean => entry?.kind === 'command' || entry?.kind === 'notice';

const isSoleNamedAgent = (node?: TreeNode): boolean => node?.kind === 'agent' && !node.toolName && isOnlyAgent(node);

/** The conversation. A reply that is still streaming is the item after the last entry, where it will end up. */
export class LogPane extends IndexedPane {
  readonly name = 'Log';
  hasModel = true;
  private isAllExpanded = false;
  /** While steps are worked side by side, the one that is shown alone. */
  private step?: string;
  private readonly drawn = new LineCache<number>();
  private readonly growing = new StreamingMarkdown();

  constructor(private readonly context: PaneContext) {
    super();
  }

  private get entries(): Log {
    return this.context.view.transcript.entries;
  }

  /** The conversation that the user is following. Of several at once, that is only the selected step's. */
  private get conversation(): string | undefined {
    const { run, isSideBySide, live } = this.context.view.state;
    const id = isSideBySide ? this.step : activeSteps(run)[0];
    if (id !== undefined || isSideBySide) return run.attempts[id ?? '']?.conversation;
    return [...live.replies.keys()].findLast(isLead) ?? MAIN;
  }

  private get streaming(): StreamingReply | undefined {
    const { live, tree } = this.context.view.state;
    // When the user addressed a single agent, its reply is the one shown.
    const [speaker = this.conversation ?? ''] = [...live.replies.keys()].filter((id) =>
      isSoleNamedAgent(tree.nodes.get(id)),
    );
    const reply = live.replies.get(speaker);
    return reply?.text.trim() || reply?.reasoning ? reply : undefined;
  }

  protected get count(): number {
    return this.entries.length + (this.streaming ? 1 : 0);
  }

  /** How many rows the newest turn takes, up to `most`. */
  rowsOfTurn(most: number): number {
    let rows = 0;
    for (let index = this.entries.length - 1; index >= 0 && rows < most && this.width > 0; index--) {
      rows += this.rows(index).length;
      if (this.entries.get(index)?.kind === 'user') break;
    }
    return rows;
  }

  showStep(id: string | undefined): void {
    if (id !== this.step) this.viewport.follow();
    this.step = id;
  }

  override neighbour(index: number | undefined, direction: 1 | -1): number | undefined {
    if (this.step === undefined) return super.neighbour(index, direction);
    const shown = this.allItems();
    if (index === undefined) return shown.at(direction > 0 ? 0 : -1);
    return direction > 0 ? shown.find((other) => other > index) : shown.findLast((other) => other < index);
  }

  protected override allItems(): number[] {
    if (this.step === undefined) return super.allItems();
    const own = this.context.view.transcript.entriesOfStep.get(this.step) ?? [];
    return [...own, ...(this.streaming ? [this.entries.length] : [])];
  }

  setAll(isExpanded: boolean): void {
    this.isAllExpanded = isExpanded;
    this.toggled.clear();
  }

  override status(): Line {
    const { live, isSideBySide } = this.context.view.state;
    const reply = live.replies.get(this.conversation ?? '');
    const now = this.context.now();
    if (isSideBySide) return [this.step ? span(`of step ${this.step}`, THEME.accent) : muted('of all steps')];
    if (!reply || reply.text || reply.retry || now - reply.since < NOTICEABLE_MS) return [];
    return [spinner(now), muted(` thinking ${formatElapsed(now - reply.since)}`)];
  }

  rows(index: number): Line[] {
    const { width, streaming } = this;
    const entry = this.entries.get(index);
    const isExpanded = this.isExpanded(index);
    const before = this.entries.get(this.neighbour(index, -1) ?? -1);
    const isTight =
      !before || before.kind === 'report' || (isCompact(before) && (isCompact(entry) || entry?.kind === 'closing'));
    const spaced = (lines: Line[]): Line[] => (isTight && lines.length ? lines : [[], ...lines]);
    if (!entry) {
      const { text = '', reasoning = '' } = streaming ?? {};
      const state = isExpanded ? 'expanded' : text ? 'folded' : 'streaming';
      return this.drawn.linesFor(index, [text, reasoning, width, isExpanded], () =>
        spaced([...reasoningLines(reasoning, width, state), ...this.growing.render(text, width)]),
      );
    }
    const changing = entry.kind === 'command' ? this.stateOf(entry.node) : [];
    const label = this.labelAt(index);
    return this.drawn.linesFor(index, [entry.kind, width, isExpanded, isTight, label, ...changing], () => {
      if (label === undefined) return spaced(this.entryLines(entry, width, isExpanded));
      const lines = this.entryLines(entry, width - GUTTER, isExpanded);
      const gutter = [span(`${label} `.padEnd(GUTTER), THEME.accent)];
      const isWhole = isExpanded || lines.length === 1 || (entry.kind === 'notice' && entry.level !== 'info');
      const [first = []] = entry.kind === 'reply' && entry.text && entry.reasoning ? lines.slice(1) : lines;
      return indent(
        isWhole ? lines : [entry.kind === 'command' ? first : clip([...first, muted(' …')], width - GUTTER)],
        gutter,
      );
    });
  }

  contentOf(index: number): ItemContent {
    const entry = this.entries.get(index) ?? { kind: 'reply', text: this.streaming?.text ?? '' };
    if (entry.kind === 'command') return nodeContent(entry.node, this.context);
    if (entry.kind === 'report') return { text: firstLineOf(entry.outline) };
    if (entry.kind === 'closing')
      return { text: [closingParts(entry.turn).join(' · '), entry.turn.reason ?? ''].join('\n').trim() };
    const thoughts = entry.kind === 'reply' && (this.isExpanded(index) || !entry.text) ? entry.reasoning : undefined;
    return { text: sanitise([thoughts, entry.text].filter(Boolean).join('\n\n')) };
  }

  protected override whenEmpty(): Line[] {
    return this.context.view.state.turn ? [] : welcome(this.hasModel, this.width);
  }

  protected override isExpandable(index: number): boolean {
    const entry = this.entries.get(index);
    if (!entry) return Boolean(this.streaming?.reasoning);
    if (this.labelAt(index) !== undefined) return true;
    if (entry.kind === 'reply') return Boolean(entry.reasoning);
    if (entry.kind === 'command' && isPassedCheck(entry.node)) return true;
    return (
      (entry.kind === 'command' || entry.kind === 'user') &&
      this.rows(index).length > (entry.kind === 'user' ? FOLDED_LINES : 2)
    );
  }

  protected override toggle(index: number): void {
    this.toggled.set(index, !this.isExpanded(index));
  }

  /** Where the entries of several steps are mixed, each keeps to a line, after its step's id. */
  private labelAt(index: number): string | undefined {
    const { state, transcript } = this.context.view;
    return this.step === undefined && (state.record.launch?.jobs ?? 0) > 1 ? transcript.stepAt.get(index) : undefined;
  }

  private isExpanded(index: number): boolean {
    return this.toggled.get(index) ?? this.isAllExpanded;
  }

  private stateOf(node: TreeNode): [status: string, output: string, time: string] {
    // A skipped command's result is a message for the model, not output.
    const output = node.status === 'skipped' ? '' : detailOf(node, this.context);
    return [node.status, output, node.status === 'running' ? '' : timeOf(node, this.context)];
  }

  private entryLines(entry: LogEntry, width: number, isExpanded: boolean): Line[] {
    switch (entry.kind) {
      case 'user':
        return userLines(entry.text, width, isExpanded);
      case 'reply': {
        const thoughts = reasoningLines(entry.reasoning ?? '', width, isExpanded ? 'expanded' : 'folded');
        return [...thoughts, ...markdown(entry.text, width)];
      }
      case 'command': {
        const [, output, time] = this.stateOf(entry.node);
        const lines = detailLines(entry.node, output, Math.max(10, width - 4));
        return commandLines(entry.node, lines, time, width, isExpanded);
      }
      case 'notice':
        return noticeLines(entry.level, entry.text, width);
      case 'report':
        return reportLines(entry.outline, width, entry.isWhole);
      case 'closing':
        return closingLines(entry.turn, width);
    }
  }
}
