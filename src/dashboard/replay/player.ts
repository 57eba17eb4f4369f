import type { Event } from '../../protocol/events.ts';

/** A long wait, for a person or a build, is played as this much. */
const LONGEST_GAP_MS = 2000;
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
  readonly milestones: number[];
  /** Played time since the last event. */
  private waited = 0;

  constructor(
    readonly events: readonly Event[],
    public speed: number,
  ) {
    this.milestones = events.flatMap((event, index) => (isMilestone(event) ? [index + 1] : []));
  }

  get isAtEnd(): boolean {
    return this.position === this.events.length;
  }

  /** The session's clock. */
  get time(): number {
    return (this.events[Math.max(0, this.position - 1)]?.time ?? 0) + this.waited;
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

  /** Pauses there. */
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
    const [last, next] = [this.events[this.position - 1], this.events[this.position]];
    return last && next ? Math.max(0, Math.min(LONGEST_GAP_MS, next.time - last.time)) : 0;
  }
}
