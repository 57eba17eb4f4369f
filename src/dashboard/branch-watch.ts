import type { BranchFacts } from '../protocol/branch-facts.ts';
import type { SessionScreen } from './session-screen.ts';

const REFRESH_MS = 1000;

/** Keeps what git says of the branch current while the report is on screen, since the user may merge beside it. */
export class BranchWatch {
  private isReading = false;
  private isStopped = false;
  private readAt = { seq: -1, time: 0 };
  private timer?: NodeJS.Timeout;

  constructor(
    private readonly screen: SessionScreen,
    private readonly read: () => Promise<BranchFacts | undefined>,
  ) {}

  /** Call it before each frame. */
  follow(): void {
    const { panes, view } = this.screen;
    const { seq, isWorking, record } = view.state;
    if (isWorking) panes.context.facts = undefined;
    if (this.isStopped || this.isReading || isWorking || !record.branch || !panes.isReviewing) return;
    if (seq !== this.readAt.seq || performance.now() - this.readAt.time >= REFRESH_MS / 2) void this.refresh();
  }

  stop(): void {
    this.isStopped = true;
  }

  private async refresh(): Promise<void> {
    const { panes, view, loop } = this.screen;
    const { seq } = view.state;
    this.isReading = true;
    const facts = await this.read();
    this.readAt = { seq, time: performance.now() };
    this.isReading = false;
    if (seq !== view.state.seq) return this.follow();
    if (JSON.stringify(facts) !== JSON.stringify(panes.context.facts)) {
      panes.context.facts = facts;
      loop.drawSoon();
    }
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.follow(), REFRESH_MS).unref();
  }
}
