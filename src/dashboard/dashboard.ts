import { handleKey, hintsOf } from '../../widgets/bindings.ts';
import type { Scene } from '../../widgets/display.ts';
import type { Prompt } from '../../widgets/panes/dashboard-layout.ts';
import type { RenderLoop, Screen } from '../../widgets/render-loop.ts';
import type { Key } from '../../widgets/terminal/keyboard.ts';
import type { Link, Update } from '../client/link.ts';
import type { AgentAtHand } from '../config/acp-agents.ts';
import type { Settings } from '../config/settings.ts';
import type { BranchFacts } from '../protocol/branch-facts.ts';
import type { Event, Mode } from '../protocol/events.ts';
import type { Intent, IntentResult } from '../protocol/intents.ts';
import type { NextSession } from '../session/slash.ts';
import type { SessionState } from '../session/state.ts';
import { isBusy } from '../session/tree.ts';
import { editPlan } from './actions/external-editor.ts';
import { sendLine } from './actions/send.ts';
import { COMMANDS } from './actions/slash-commands.ts';
import { BranchWatch } from './branch-watch.ts';
import type { Controls } from './controls.ts';
import { toggleHelp } from './help.ts';
import { Composer } from './input/composer.ts';
import { QuestionPrompts } from './input/questions.ts';
import { ALWAYS_KEYS, HELP, KEYS } from './keys.ts';
import { SessionScreen } from './session-screen.ts';

export interface DashboardOptions {
  settings: Settings;
  /** The mode that an engine would start in, shown until there is one. */
  mode(): Mode;
  isLocal: boolean;
  cwd?: string;
  exportTo?: Controls['exportTo'];
  agentsAtHand?(): Promise<AgentAtHand[]>;
  readBranch?(state: SessionState): Promise<BranchFacts | undefined>;
  /** Called once the first frame is up, so that connecting doesn't delay it. */
  connect(): Promise<Link>;
}

/** A shorter turn rings no bell, since the user is still watching. */
const MIN_BELL_MS = 3000;

/** The live dashboard: updates from a link go to the screen, and keys go through the key table. */
export class Dashboard implements Screen, Controls {
  readonly screen: SessionScreen;
  readonly questions: QuestionPrompts;
  readonly composer: Composer;
  readonly isLocal: boolean;
  /** Resolves when the user leaves. */
  readonly left: Promise<NextSession | undefined>;
  readonly exportTo: Controls['exportTo'];
  terminal: Controls['terminal'];
  leave = (_next?: NextSession): void => {};
  /** Called when a turn ends while this dashboard is watching. */
  onTurnEnd?: () => void;
  /** The mode after this viewer's last switch, which the next engine will have too. */
  private ownMode?: Mode;
  private link?: Promise<Link>;
  private readonly branch: BranchWatch;

  constructor(
    private readonly loop: RenderLoop,
    private readonly options: DashboardOptions,
  ) {
    this.isLocal = options.isLocal;
    this.exportTo = options.exportTo;
    this.screen = new SessionScreen(loop, options.settings, Date.now);
    const { view, dialogs } = this.screen;
    this.questions = new QuestionPrompts(
      view.state,
      dialogs,
      (intent) => void this.request(intent),
      (file) => editPlan(this, file),
    );
    this.composer = new Composer(this.questions, {
      commands: COMMANDS,
      query: async (intent) => {
        const reply = await (await this.open()).send(intent);
        return reply.ok ? reply : undefined;
      },
      redraw: () => loop.drawNow(),
      send: (line) => void sendLine(this, line),
      flash: (text) => (this.screen.flash = text),
    });
    this.branch = new BranchWatch(this.screen, async () => options.readBranch?.(view.state));
    this.left = new Promise<NextSession | undefined>((resolve) => (this.leave = resolve)).finally(() =>
      this.branch.stop(),
    );
  }

  get cwd(): string {
    return this.options.cwd ?? this.screen.view.state.cwd;
  }

  get mode(): Mode {
    const { hasEngine, state } = this.screen.view;
    return (hasEngine && state.mode) || (this.ownMode ?? this.options.mode());
  }

  /** Resolves once the session so far is on screen. */
  open(): Promise<Link> {
    return (this.link ??= this.options.connect().then(async (link) => {
      await link.open((update) => this.take(update));
      return link;
    }));
  }

  async request(intent: Intent): Promise<IntentResult | undefined> {
    const reply = await (await this.open()).send(intent);
    if (!reply.ok) this.screen.take({ kind: 'notice', level: 'error', text: reply.text });
    else if (['switch', 'use_model', 'use_agent'].includes(intent.type)) this.ownMode = this.screen.view.state.mode;
    this.loop.drawSoon();
    return reply.ok ? reply : undefined;
  }

  async agentsAtHand(): Promise<AgentAtHand[]> {
    return this.options.agentsAtHand?.() ?? [];
  }

  showHelp(): void {
    toggleHelp(this.screen.panes, HELP);
  }

  key(key: Key): void {
    if (this.terminal) return this.terminal.key(key);
    const { screen, composer } = this;
    screen.clearFlash();
    composer.noteKey(key);
    if (key.pointer) screen.point(key.pointer);
    else if (!handleKey(screen.dialogs.current ? ALWAYS_KEYS : KEYS, this, key)) {
      if (screen.dialogs.current) screen.dialogs.key(key);
      else composer.edit(key);
    }
    composer.completion.update();
  }

  scene(columns: number, rows: number): Scene {
    if (this.terminal) return this.terminal.scene(columns, rows);
    const { screen, composer, mode } = this;
    composer.hide();
    this.branch.follow();
    const input = (width: number, height: number): Prompt => composer.view(width, height, screen.placeholder);
    return screen.scene(columns, rows, {
      mode,
      input,
      isComposing: !composer.isEmpty || this.ownMode !== undefined,
      hints: () => hintsOf(KEYS, this),
    });
  }

  tickMs(): number | undefined {
    return this.screen.tickMs;
  }

  private take(update: Update): void {
    const { screen } = this;
    const isLive = screen.view.hasEngine !== undefined;
    screen.take(update);
    if (update.kind === 'event') this.onEvent(update.event, isLive);
    if (isLive || update.kind === 'caught_up') this.loop.drawSoon();
  }

  private onEvent(event: Event, isLive: boolean): void {
    const { screen } = this;
    const { turn, questions } = screen.view.state;
    if (event.type === 'message' && event.role === 'user' && !isLive) this.composer.history.add(event.text);
    if (event.type === 'answer' && this.questions.dropStaleEdit()) screen.flash = 'That question is no longer open.';
    const hasFinished = event.type === 'turn' && !isBusy(event) && event.status !== 'interrupted';
    if (isLive && event.type === 'turn' && !isBusy(event)) this.onTurnEnd?.();
    const tookLong = event.time - (turn?.node.startTime ?? 0) >= MIN_BELL_MS;
    if (isLive && ((event.type === 'question' && questions.size === 1) || (hasFinished && tookLong))) this.loop.ring();
  }
}
