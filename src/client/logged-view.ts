import { Transcript } from '../session/transcript.ts';
import type { Update } from './link.ts';
import { View } from './view.ts';

/** A view that also keeps the log, for the dashboard and the exports. */
export class LoggedView extends View {
  readonly transcript = new Transcript(this.state);

  override take(update: Update): void {
    super.take(update);
    if (update.kind === 'event') this.transcript.apply(update.event);
    if (update.kind === 'notice') this.transcript.entries.push(update);
  }
}
