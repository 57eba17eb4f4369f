import { handleKey, hintsOf, type Binding } from '../../widgets/bindings.ts';
import type { Scene } from '../../widgets/display.ts';
import type { Prompt } from '../../widgets/panes/dashboard-layout.ts';
import type { RenderLoop, Screen } from '../../widgets/render-loop.ts';
import type { Key } from '../../widgets/terminal/keyboard.ts';
import { muted, span, widthOf, type Line } from '../../widgets/text/line.ts';
import { THEME, bold } from '../../widgets/text/style.ts';
import type { Settings } from '../config/settings.ts';
import { entriesOf, type EventList } from '../journal/event-list.ts';
import { PackedList } from '../journal/packed-list.ts';
import type { Event } from '../protocol/events.ts';
import { promptOf } from '../session/wording.ts';
import { formatElapsed } from '../text/format.ts';
import { keySection, toggleHelp, type HelpSection } from './help.ts';
import { pagingKey, showQuestion, type ShownQuestion } from './input/questions.ts';
import { PANE_KEYS, VIEW_KEYS } from './pane-keys.ts';
import { SessionScreen } from './session-screen.ts';

/** A long wait, for a person or a build, is played as this much. */
const MAX_GAP_MS = 2000;
const SPEEDS = { slowest: 0.25, fastest: 256 };

/** Where a jump lands: the start of a turn, or a plan step that has just ended. */
function isMilestone(event: Event): boolean {
  if (event.type === 'plan_item') return ['COMPLETED', 'FAILED'].includes((event.step ?? event.task).status);
  return event.type === 'turn_opened';
}

/** A position in a list of events, which moves by the clock or by hand. */
export class Player {
  /** How many events have been played. */
  position = 0;
  isPlaying = true;
  readonly milestones: number[] = [];
  /** The time of each event, kept apart so that the clock need not unpack events. */
  readonly times = new PackedList<number>();
  /** Played time since the last event. */
  private waited = 0;

  constructor(
    readonly events: EventList,
    public speed: number,
  ) {
    for (const [index, event] of entriesOf(events)) {
      this.times.add(event.time);
      if (isMilestone(event)) this.milestones.push(index + 1);
    }
  }

  get isAtEnd(): boolean {
    return this.position === this.events.length;
  }

  /** The session's clock. */
  get time(): number {
    return (this.times.at(Math.max(0, this.position - 1)) ?? 0) + this.waited;
  }

  /** Lets `ms` of real time pass. */
  advance(ms: number): void {
    if (!this.isPlaying) return;
    this.waited += ms * this.speed;
    for (; !this.isAtEnd && this.waited >= this.gap; this.position++) this.waited -= this.gap;
    if (this.isAtEnd) this.seek(this.position);
  }

  /** At the end, playing starts again. */
  toggle(): void {
    if (this.isAtEnd) this.seek(0);
    this.isPlaying = !this.isPlaying;
  }

  /** Goes to a position, and pauses. */
  seek(position: number): void {
    Object.assign(this, { position: Math.max(0, Math.min(this.events.length, position)), waited: 0, isPlaying: false });
  }

  jump(direction: 1 | -1): void {
    const { milestones, position, events } = this;
    this.seek(
      direction > 0
        ? (milestones.find((at) => at > position) ?? events.length)
        : (milestones.findLast((at) => at < position) ?? 0),
    );
  }

  changeSpeed(factor: number): void {
    this.speed = Math.max(SPEEDS.slowest, Math.min(SPEEDS.fastest, this.speed * factor));
  }

  private get gap(): number {
    const [last, next] = [this.times.at(this.position - 1), this.times.at(this.position)];
    return last === undefined || next === undefined ? 0 : Math.max(0, Math.min(MAX_GAP_MS, next - last));
  }
}

const TICK_MS = 100;

const PLAYER_KEYS: Binding<Replay>[] = [
  {
    keys: ['space'],
    about: 'Play or pause',
    hint: ({ player }) => (player.isPlaying ? 'pause' : 'play'),
    run: ({ player }) => player.toggle(),
  },
  {
    keys: [',', '.'],
    about: 'Go back or forward one event',
    hint: 'event',
    run: ({ player }, key) => player.seek(player.position + (key === ',' ? -1 : 1)),
  },
  {
    keys: ['[', ']'],
    about: 'Jump to the previous or next step or turn',
    hint: 'step',
    run: ({ player }, key) => player.jump(key === '[' ? -1 : 1),
  },
  {
    keys: ['-', '+'],
    about: 'Halve or double the speed',
    hint: 'speed',
    run: ({ player }, key) => player.changeSpeed(key === '-' ? 0.5 : 2),
  },
  { keys: ['q', 'ctrl+c', 'ctrl+d'], about: 'Quit', hint: 'quit', run: (replay) => replay.leave() },
];

const HELP_KEY: Binding<Replay> = {
  keys: ['?'],
  about: 'Help',
  hint: 'help',
  run: ({ screen }) => toggleHelp(screen.panes, HELP),
};
const KEYS = [...PLAYER_KEYS, pagingKey((replay: Replay) => replay.asked?.view), ...PANE_KEYS, ...VIEW_KEYS, HELP_KEY];

export const REPLAY_HELP = keySection('In a replay', PLAYER_KEYS);
const HELP: HelpSection[] = [REPLAY_HELP, keySection('The panes', [...PANE_KEYS, ...VIEW_KEYS])];

/** The track has a notch for each step or turn. */
function timeline({ times, position, milestones, isPlaying, isAtEnd, speed, time }: Player, width: number): Line {
  const state = isPlaying ? `▶ Replay ${speed}x ` : isAtEnd ? '■ Replay ended ' : `‖ Replay paused ${speed}x `;
  const label = span(state, bold(THEME.accent));
  const count = muted(` ${position}/${times.length} · ${formatElapsed(time - (times.at(0) ?? 0))}`);
  const length = Math.max(0, width - widthOf([label, count]));
  const cellOf = (at: number): number => Math.round((at / Math.max(1, times.length)) * (length - 1));
  const notches = new Set(milestones.map(cellOf));
  const head = cellOf(position);
  const track = Array.from({ length }, (_, cell) =>
    cell === head
      ? span('●', bold(THEME.active))
      : span(notches.has(cell) ? '┼' : '─', cell < head ? THEME.active : THEME.muted),
  );
  return [label, ...track, count];
}

/** The dashboard's panes over a recording. It has no link, so nothing can run. */
export class Replay implements Screen {
  screen: SessionScreen;
  readonly left: Promise<void>;
  leave = (): void => {};
  /** The question that was open at this point. */
  asked?: ShownQuestion;
  private folded = 0;
  private advancedAt = Date.now();

  constructor(
    private readonly loop: RenderLoop,
    private readonly settings: Settings,
    readonly player: Player,
  ) {
    this.screen = this.newScreen();
    this.left = new Promise((resolve) => (this.leave = resolve));
  }

  key(key: Key): void {
    const { screen } = this;
    this.catchUp();
    screen.clearFlash();
    if (key.pointer) screen.point(key.pointer);
    else if (screen.dialogs.current && key.name !== 'ctrl+c') screen.dialogs.key(key);
    else handleKey(KEYS, this, key);
  }

  scene(columns: number, rows: number): Scene {
    this.catchUp();
    const { asked } = this;
    const { mode } = this.screen.view.state;
    const input = (width: number, height: number): Prompt => {
      const above = asked ? [span(promptOf(asked.question), THEME.attention)] : [];
      return { lines: [above, timeline(this.player, width)].slice(-height), question: asked?.view };
    };
    return this.screen.scene(columns, rows, { mode, input, hints: () => hintsOf(KEYS, this) });
  }

  tickMs(): number | undefined {
    return this.player.isPlaying ? TICK_MS : undefined;
  }

  private newScreen(): SessionScreen {
    return new SessionScreen(this.loop, this.settings, () => this.player.time, this.player.events);
  }

  /** State can't be rewound, so going back applies the events again from the start. */
  private catchUp(): void {
    const { player } = this;
    player.advance(Date.now() - this.advancedAt);
    this.advancedAt = Date.now();
    if (player.position < this.folded) {
      const { panes } = this.screen;
      Object.assign(this, { screen: this.newScreen(), folded: 0 });
      this.screen.panes.arrangeLike(panes);
    }
    for (; this.folded < player.position; this.folded++) {
      const event = player.events.at(this.folded);
      if (event) this.screen.take({ kind: 'event', event }, this.folded);
    }
    const { question } = this.screen.view.state;
    if (question !== this.asked?.question) this.asked = question && showQuestion(question);
  }
}
