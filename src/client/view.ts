import { SessionState } from '../session/state.ts';
import type { Update } from './link.ts';

/** What a viewer knows of a session: the folds of all that its link has delivered. */
export class View {
  readonly state = new SessionState();
  /** Undefined until caught up for the first time. */
  hasEngine?: boolean;
  /** Why the link is down, while it is. */
  outage?: string;

  take(update: Update): void {
    switch (update.kind) {
      case 'event':
        this.state.apply(update.event);
        break;
      case 'live':
        this.state.live.apply(update.update);
        break;
      case 'live_state':
        this.state.live.replace(update.updates);
        break;
      case 'caught_up':
        this.hasEngine = update.engine;
        this.outage = undefined;
        break;
      case 'reconnecting':
        this.outage = update.text;
        break;
      case 'notice':
        break;
    }
  }
}
