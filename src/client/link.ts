import type { Event } from '../protocol/events.ts';
import type { Intent, IntentReply } from '../protocol/intents.ts';
import type { Live } from '../protocol/live.ts';

export type Update =
  | { kind: 'event'; event: Event }
  | { kind: 'live'; update: Live }
  | { kind: 'live_state'; updates: Live[] }
  /** All that has happened so far has been delivered. `engine` says whether one is running. */
  | { kind: 'caught_up'; engine: boolean }
  /** The link is down, and is reconnecting. A `caught_up` follows. */
  | { kind: 'reconnecting'; text: string }
  /** About this viewer's link, and so not in the journal. */
  | { kind: 'notice'; level: 'info' | 'warning' | 'error'; text: string };

/** A viewer's connection to one session, here or on another machine. Events come once each, in order. */
export interface Link {
  /** Delivers the session so far, then follows it. Resolves when caught up. */
  open(onUpdate: (update: Update) => void): Promise<void>;
  /** Starts an engine if there is none. Never rejects: an error comes as a reply. The intent's own events come first. */
  send(intent: Intent): Promise<IntentReply>;
  close(): void;
}
