import { latest } from '../../workspace/output/screen.ts';
import { ProgressReader, EtaEstimator } from '../../workspace/output/progress.ts';
import { Output } from '../../workspace/output/output.ts';
import type { NodeContext } from '../../runtime/context.ts';

const UPDATE_MS = 85;
/** A time left is looked at again this often, so that it goes when the work stalls. */
const STALL_CHECK_MS = 1000;

/** Takes a command's output, and shows viewers its last lines and its gauge. */
export class Watch {
  readonly output = new Output();
  private readonly reader = new ProgressReader();
  private readonly pace = new EtaEstimator();
  private hasGauge = false;
  private updateTimer?: NodeJS.Timeout;
  private stallTimer?: NodeJS.Timeout;

  constructor(private readonly call: NodeContext) {}

  add(chunk: Buffer): void {
    this.output.add(chunk);
    this.updateTimer ??= setTimeout(() => {
      this.showLines();
      this.showGauge();
    }, UPDATE_MS);
  }

  /** A command that was over at once gets no gauge: a `42%` in its output was only text. */
  end(): void {
    if (this.updateTimer) this.showLines();
    clearTimeout(this.stallTimer);
    const progress = this.hasGauge && this.reader.read(this.output.render());
    if (progress) this.call.progress(progress);
  }

  private showLines(): void {
    clearTimeout(this.updateTimer);
    this.updateTimer = undefined;
    this.call.session.live({ type: 'output', node: this.call.node, ...latest(this.output.render()) });
  }

  private showGauge(): void {
    const reading = this.reader.read(this.output.render());
    if (!reading) return;
    const progress = this.pace.estimate(reading, performance.now());
    this.hasGauge = true;
    this.call.progress(progress);
    clearTimeout(this.stallTimer);
    if (progress.secondsLeft) this.stallTimer = setTimeout(() => this.showGauge(), STALL_CHECK_MS);
  }
}
