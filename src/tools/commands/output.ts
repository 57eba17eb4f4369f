import { latest, excerpt, lineCount, type ExcerptSize } from '../../workspace/output/screen.ts';
import { EtaEstimator, ProgressReader } from '../../workspace/output/progress.ts';
import { LONGEST_ERROR_LINE } from '../../workspace/output/error-lines.ts';
import { Output } from '../../workspace/output/output.ts';
import type { NodeContext } from '../../runtime/context.ts';

import { messageOf } from '../../text/errors.ts';
import { formatBytes, plural } from '../../text/format.ts';
import { saveLog } from '../../workspace/output/logs.ts';
import type { Outcome } from '../../runtime/outcome.ts';

const UPDATE_MS = 85;
/** The time left is recomputed this often, so that it disappears when the work stalls. */
const STALL_CHECK_MS = 1000;

/** Takes a command's output, and shows viewers its last lines and its gauge. */
export class LiveOutput {
  readonly output = new Output();
  private readonly reader = new ProgressReader();
  private readonly eta = new EtaEstimator();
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
    const progress = this.eta.estimate(reading, performance.now());
    this.hasGauge = true;
    this.call.progress(progress);
    clearTimeout(this.stallTimer);
    if (progress.secondsLeft) this.stallTimer = setTimeout(() => this.showGauge(), STALL_CHECK_MS);
  }
}

const FOR_THE_MODEL: ExcerptSize = { head: 6000, tail: 10_000 };
const IN_COLOUR: ExcerptSize = { head: 2000, tail: 5000 };
/** Longer output without colours is stored once, as the result. */
const LONGEST_STORED_TWICE = 2000;

function whereToReadMore({ session, node }: NodeContext, { buffer }: Output): string {
  try {
    const file = saveLog(session.folder, node, buffer.text(), (text) => session.secrets.mask(text));
    return `[${formatBytes(buffer.length)} of output. ${buffer.isWhole ? 'All' : 'More'} of it is in ${file}]`;
  } catch (error) {
    return `[The rest of the output could not be kept: ${messageOf(error)}]`;
  }
}

/** The lines that tell of an error and that `shown` lacks. */
function errorsCut({ session }: NodeContext, { errors }: Output, shown: string, size: ExcerptSize): string[] {
  let left = size.head / 2;
  const missing = errors.found.filter(({ text }) => !shown.includes(text));
  const kept = missing.filter(({ text }) => (left -= text.length + 8) >= 0).sort((a, b) => a.number - b.number);
  if (!kept.length) return [];
  // A line may have been cut inside a key.
  const lines = kept.map(
    ({ number, text }) =>
      `${number}: ${text.length < LONGEST_ERROR_LINE ? text : session.secrets.maskUnfinished(text)}`,
  );
  return ['[Errors among the lines that were cut:]', ...lines];
}

/** The output so far as the model gets it, and where the rest of it is. */
export function outputForModel(context: NodeContext, output: Output, size = FOR_THE_MODEL): string {
  const { text, isCut } = excerpt(output.render(), size, false);
  // The buffer may have dropped output even if the excerpt is short, as with a flood that has no line ends.
  if (!isCut && output.buffer.isWhole) return text;
  return [text, ...errorsCut(context, output, text, size), whereToReadMore(context, output)].join('\n');
}

/** `ending` is a few words for the node, such as `exit 0`. `told` is how the model hears it. */
export function outcomeOfOutput(context: NodeContext, output: Output, ending: string, told: string): Outcome {
  const screen = output.render();
  const lines = lineCount(screen);
  const text = outputForModel(context, output);
  const coloured = excerpt(screen, IN_COLOUR, true).text;
  return {
    summary: lines ? `${ending} · ${plural(lines, 'line')}` : ending,
    result: `${text || '[no output]'}\n[${told}]`,
    detail: text.length <= LONGEST_STORED_TWICE || coloured.includes('\x1b') ? coloured : undefined,
    view: 'output',
  };
}
