import { SessionState } from '../session/state.ts';
import { Transcript } from './transcript.ts';
import type { Update } from './link.ts';

/** What a viewer knows of a session: the folds of all that its link has delivered. */
export class View {
  readonly state = new SessionState();
  /** Undefined until caught up for the first time. */
  hasEngine?: boolean;
  /** Why the link is down, while it is. */
  outage?: string;

  take(update: Update): void {
    if (update.kind === 'event') this.state.apply(update.event);
    else if (update.kind === 'live') this.state.live.apply(update.update);
    else if (update.kind === 'live_state') this.state.live.replace(update.updates);
    else if (update.kind === 'reconnecting') this.outage = update.text;
    else if (update.kind === 'caught_up') {
      this.hasEngine = update.engine;
      this.outage = undefined;
    }
  }
}

/** A view that also keeps the log, for the dashboard and the exports. */
export class LoggedView extends View {
  readonly transcript = new Transcript(this.state);

  override take(update: Update): void {
    super.take(update);
    if (update.kind === 'event') this.transcript.apply(update.event);
    if (update.kind === 'notice') this.transcript.entries.push(update);
  }
}
