import { spinner } from '../../../widgets/gauge.ts';
import type { Entry, LogSource } from '../../../widgets/panes/command-log.ts';
import { isOnlyAgent } from '../../../widgets/panes/visible-tree.ts';
import { muted, span, type Line } from '../../../widgets/text/line.ts';
import { THEME } from '../../../widgets/text/style.ts';
import type { Log } from '../../client/log.ts';
import { MAIN, isLead } from '../../protocol/conversations.ts';
import { firstLineOf } from '../../report/outline.ts';
import type { StreamingReply } from '../../session/live-state.ts';
import { activeSteps } from '../../session/run.ts';
import type { TreeNode } from '../../session/tree.ts';
import { closingParts, splitNotice } from '../../session/wording.ts';
import { formatElapsed } from '../../text/format.ts';
import { sanitise } from '../../text/sanitise.ts';
import { commandOf, selectionOf } from './calls.ts';
import type { PaneContext, Selection } from './context.ts';
import { closingLines, reportLines, welcome } from './log-summaries.ts';
import { callOf } from './work-presenter.ts';

/** The spinner waits this long, so that a quick reply doesn't flicker. */
const NOTICEABLE_MS = 400;

const isSoleNamedAgent = (node?: TreeNode): boolean => node?.kind === 'agent' && !node.toolName && isOnlyAgent(node);

/** Feeds the command log from the transcript, and from the reply that is streaming. */
export class LogPresenter implements LogSource<Selection> {
  hasModel = true;
  /** While steps are worked side by side, the one that is shown alone. */
  step?: string;
  /** Whether the steps at work are on screen, each with the command that it is running. */
  isBelowWork = false;

  constructor(private readonly context: PaneContext) {}

  get count(): number {
    return this.entries.length + (this.streaming ? 1 : 0);
  }

  get only(): number[] | undefined {
    if (this.step === undefined) return undefined;
    const own = this.context.view.transcript.entriesOfStep.get(this.step) ?? [];
    return [...own, ...(this.streaming ? [this.entries.length] : [])];
  }

  get status(): Line {
    const { live, isSideBySide } = this.context.view.state;
    const reply = live.replies.get(this.conversation ?? '');
    const now = this.context.now();
    if (isSideBySide) return [this.step ? span(`of step ${this.step}`, THEME.accent) : muted('of all steps')];
    if (!reply || reply.text || reply.retry || now - reply.since < NOTICEABLE_MS) return [];
    return [spinner(now), muted(` thinking ${formatElapsed(now - reply.since)}`)];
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

  entry(index: number): Entry | undefined {
    const entry = this.entries.get(index);
    switch (entry?.kind) {
      case undefined: {
        const { streaming } = this;
        return streaming && { kind: 'reply', text: streaming.text, reasoning: streaming.reasoning, isStreaming: true };
      }
      case 'user':
      case 'reply':
        return entry;
      case 'command':
        return { kind: 'command', ...commandOf(entry.node, this.context) };
      case 'notice':
        return { kind: 'notice', level: entry.level, ...splitNotice(entry.text.trimEnd()) };
      case 'report':
        return { kind: 'report', lines: (width) => reportLines(entry.outline, width, entry.isWhole) };
      case 'closing':
        return { kind: 'closing', lines: (width) => closingLines(entry.turn, width) };
    }
  }

  kindOf(index: number): Entry['kind'] | undefined {
    return this.entries.get(index)?.kind;
  }

  /** The log of all steps lists a command once it has ended. Until then it is on its step's row. */
  isShownElsewhere(index: number): boolean {
    const id = this.isBelowWork ? this.labelOf(index) : undefined;
    const call = id === undefined ? undefined : callOf(this.context.view.state, id);
    const entry = call && this.entries.get(index);
    return entry?.kind === 'command' && entry.node === call;
  }

  labelOf(index: number): string | undefined {
    const { state, transcript } = this.context.view;
    return this.step === undefined && (state.record.launch?.jobs ?? 0) > 1 ? transcript.stepAt.get(index) : undefined;
  }

  factsOf(index: number, isExpanded: boolean): Selection {
    const entry = this.entries.get(index) ?? { kind: 'reply', text: this.streaming?.text ?? '' };
    if (entry.kind === 'command') return selectionOf(entry.node, this.context);
    if (entry.kind === 'report') return { text: firstLineOf(entry.outline) };
    if (entry.kind === 'closing')
      return { text: [closingParts(entry.turn).join(' · '), entry.turn.reason ?? ''].join('\n').trim() };
    const thoughts = entry.kind === 'reply' && (isExpanded || !entry.text) ? entry.reasoning : undefined;
    return { text: sanitise([thoughts, entry.text].filter(Boolean).join('\n\n')) };
  }

  whenEmpty(width: number): Line[] {
    return this.context.view.state.turn ? [] : welcome(this.hasModel, width);
  }
}
