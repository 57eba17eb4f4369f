import type { Journal } from '../journal/writer.ts';
import type { Change } from '../protocol/changes.ts';
import type { Event } from '../protocol/events.ts';
import { encodeLine } from '../protocol/frames.ts';
import { Conversations } from '../session/conversation.ts';
import { SessionState } from '../session/state.ts';
import { isBusy } from '../session/tree.ts';
import { decide } from './decide.ts';
import { Secrets } from './secrets.ts';

/** A command must not start, nor a turn be reported as over, on the strength of a write that a crash can lose. */
function mustReachDisk(event: Event): boolean {
  if (event.type === 'node') return event.status === 'running' && event.command !== undefined;
  return event.type === 'turn' && !isBusy(event);
}

/** The one writer of a session: machine, then journal, then listeners, with no `await` in between. */
export class Recorder {
  readonly state = new SessionState();
  readonly conversations = new Conversations();
  readonly secrets = new Secrets();
  /** Without one, changes are folded and not kept. */
  journal?: Journal;
  private readonly listeners = new Set<(event: Event) => void>();
  private readonly untold: Event[] = [];

  fold(event: Event): void {
    this.state.apply(event);
    this.conversations.apply(event);
  }

  commit(change: Change): Event {
    const time = Date.now();
    const line = this.secrets.mask(encodeLine({ seq: this.state.seq + 1, time, ...decide(this.state, change, time) }));
    // Folding what was written, not what was meant, keeps this state the same as every viewer's.
    const event = JSON.parse(line) as Event;
    this.journal?.append(line);
    if (mustReachDisk(event)) this.journal?.sync();
    this.fold(event);
    this.tell(event);
    return event;
  }

  onEvent(listener: (event: Event) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** A listener may commit too, and every listener still hears events in their order. */
  private tell(event: Event): void {
    if (this.untold.push(event) > 1) return;
    try {
      for (const next of this.untold) for (const listener of this.listeners) listener(next);
    } finally {
      this.untold.length = 0;
    }
  }
}
