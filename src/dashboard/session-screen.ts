import type { Hint } from '../../widgets/bindings.ts';
import type { Scene } from '../../widgets/display.ts';
import { SPINNER_MS } from '../../widgets/gauge.ts';
import { DashboardLayout, type Prompt } from '../../widgets/panes/dashboard-layout.ts';
import type { RenderLoop } from '../../widgets/render-loop.ts';
import type { Pointer } from '../../widgets/terminal/keyboard.ts';
import { clip, span } from '../../widgets/text/line.ts';
import { THEME } from '../../widgets/text/style.ts';
import { Archive } from '../client/archive.ts';
import type { Update } from '../client/link.ts';
import { LoggedView } from '../client/view.ts';
import type { Settings } from '../config/settings.ts';
import type { EventList } from '../journal/event-list.ts';
import { PackedList } from '../journal/packed-list.ts';
import type { Mode } from '../protocol/events.ts';
import { workedMs } from '../session/waiting.ts';
import { formatElapsed } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { footer, header, statusLines } from './bars.ts';
import { Dialogs } from './input/dialogs.ts';
import { Panes } from './panes/panes.ts';
import { isActiveLeaf } from './panes/calls.ts';
import type { RequestSize } from './statistics.ts';

/** What differs between the live dashboard and a replay. */
export interface ScreenOptions {
  mode?: Mode;
  /** Whether the user is about to start work of their own, to which `mode` applies. */
  isComposing?: boolean;
  hints(): Hint[];
  input(width: number, height: number): Prompt;
}

const TITLE_WORDS = {
  running: '⋯',
  waiting: '? Answer needed ·',
  completed: '✓',
  failed: '✗',
  stopped: '■',
  interrupted: '■',
};

/** A session's folds, and the scene that shows them. */
export class SessionScreen {
  readonly view = new LoggedView();
  private readonly archive: Archive;
  readonly dialogs = new Dialogs();
  readonly panes: Panes;
  private readonly layout: DashboardLayout;
  readonly requests = new PackedList<RequestSize>();
  /** A message that replaces the footer until the next key. */
  flash?: string;
  /** The flash that the current key has just cleared. */
  lastFlash?: string;

  constructor(
    readonly loop: RenderLoop,
    private readonly settings: Settings,
    private readonly clock: () => number,
    events?: EventList,
  ) {
    this.archive = new Archive(this.view, events);
    this.panes = new Panes(loop.blessedScreen, {
      view: this.view,
      archive: this.archive,
      settings,
      now: () => this.now,
    });
    this.layout = new DashboardLayout(loop.blessedScreen, this.panes.grid);
  }

  /** How often to redraw for spinners and clocks. Undefined while idle or waiting for the user. */
  get tickMs(): number | undefined {
    const { state, hasEngine } = this.view;
    if (hasEngine === false) return undefined;
    const moving = [...state.tree.unfinished].filter((node) => isActiveLeaf(node, state));
    if (state.live.replies.size || moving.some(({ jobId }) => !jobId)) return SPINNER_MS;
    return moving.length ? 1000 : undefined;
  }

  /** What an empty input says. */
  get placeholder(): string {
    const { isWorking, isSideBySide, record } = this.view.state;
    const step = this.panes.selectedStep;
    if (this.panes.stepInReview) return `type a reply to step ${this.panes.stepInReview}`;
    if (this.panes.sheet === this.panes.report && record.branch && !isWorking)
      return 'select a step with ↑↓, to see its diff or reply to it';
    if (isSideBySide) return step ? `type to steer step ${step}` : 'select a step to steer it';
    return isWorking ? 'type to steer the agent' : '';
  }

  private get now(): number {
    return this.tickMs ? this.clock() : this.view.state.updatedAt;
  }

  clearFlash(): void {
    this.lastFlash = this.flash;
    this.flash = undefined;
  }

  /** In a replay, `index` is the event's position in the recording. */
  take(update: Update, index?: number): void {
    const wasLive = this.view.hasEngine !== undefined;
    if (update.kind === 'event') this.archive.fold(update.event, index);
    else this.view.take(update);
    if (update.kind === 'event' && update.event.type === 'usage') {
      const { time, usage } = update.event;
      this.requests.add({ time, tokens: usage.input + usage.output });
    }
    if (update.kind === 'live' && update.update.type === 'expand_all') this.panes.expandAll(true);
    const type = update.kind === 'event' ? update.event.type : update.kind;
    if (wasLive ? type === 'turn' || type === 'turn_opened' : type === 'caught_up')
      this.followBranch(type === 'turn_opened');
    // The log, where this would be read, is covered or shows one step alone.
    if (update.kind === 'notice' && update.level === 'error' && (this.panes.isReviewing || this.panes.selectedStep))
      this.flash = oneLine(update.text);
  }

  /** Work on a branch's plan, a run or a revert, ends on the report. New work takes the screen back. */
  private followBranch(hasBegun: boolean): void {
    const { panes } = this;
    const { isWorking, isRunTurn, turn, record } = this.view.state;
    if (hasBegun && panes.isReviewing) panes.sheet = undefined;
    const hasReport = record.branch && record.launch && (isRunTurn || turn?.touchedPlan);
    if (!isWorking && hasReport) panes.sheet ??= panes.report;
  }

  /** Below the panes, the wheel scrolls a long question. */
  point(pointer: Pointer): void {
    if (!this.panes.point(pointer)) this.layout.question.scrollBy(pointer.wheel);
  }

  scene(columns: number, rows: number, options: ScreenOptions): Scene {
    const { state } = this.view;
    this.panes.update(Boolean(options.mode?.agent ?? options.mode?.connected));
    const width = Math.max(1, columns - 2);
    const dialog = this.dialogs.current;
    const parts = {
      status: statusLines(this.view, this.now, width, Boolean(dialog && !dialog.isAnswer)),
      prompt: (height: number) => this.dialogs.view(width, height) ?? options.input(width, height),
      coversPanes: state.question?.kind === 'plan' && !dialog && !this.panes.sheet,
    };
    this.layout.setPrompt(parts, width, rows);
    const turn = this.settings['tasks.show_timing'] && state.isWorking ? state.turn : undefined;
    const elapsed = turn ? formatElapsed(workedMs(turn.node, this.now)) : '';
    const isOfRun = this.panes.isReviewing || (state.isRunTurn && state.record.branch !== undefined);
    const ranAs = isOfRun && !state.isWorking && !options.isComposing ? state.record.launch?.mode : undefined;
    // The prompt comes first, since the keys in the footer depend on the question that it shows.
    const hints = dialog ? this.dialogs.hints : options.hints();
    this.layout.setBars(
      header(state, ranAs ?? options.mode, { elapsed, isPast: ranAs !== undefined }, width),
      this.flash ? clip([span(this.flash, THEME.attention)], width) : footer(hints, width),
    );
    return {
      root: this.layout,
      windowTitle: state.turn ? `${TITLE_WORDS[state.status]} wilk · ${oneLine(state.title, 60)}` : 'wilk',
    };
  }
}
