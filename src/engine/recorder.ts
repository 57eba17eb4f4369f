import { MASK } from '../config/keys.ts';
import type { Journal } from '../journal/writer.ts';
import type { Change } from '../protocol/changes.ts';
import type { Event } from '../protocol/events.ts';
import { Conversations } from '../session/conversation.ts';
import { SessionState } from '../session/state.ts';
import { isBusy } from '../session/tree.ts';
import { messageOf } from '../text/errors.ts';
import { decide } from './decide.ts';
import { Secrets } from '../runtime/secrets.ts';

/**
 * The engine acts on these, so its own state keeps their real text. All else is folded masked, as the model, the memory
 * file and notifications are fed from it.
 */
const FOLDED_UNMASKED = new Set<Event['type']>([
  'plan',
  'plan_revised',
  'plan_item',
  'reopened',
  'run',
  'queued',
  'checkpoint',
  'restoring',
  'restored',
]);

/** After a resume, a file with a key in its name is known only by its mask, and undo must not write to that. */
function withoutMaskedPaths(event: Event): Event {
  if (!event.masked || !('revisions' in event)) return event;
  const revisions = event.revisions.filter(({ path }) => !path.includes(MASK));
  if (event.type !== 'checkpoint') return { ...event, revisions };
  const masked = event.revisions.map(({ path }) => path).filter((path) => path.includes(MASK));
  return { ...event, revisions, uncopied: [...(event.uncopied ?? []), ...masked] };
}

const startsWork = (event: Event): boolean =>
  event.type === 'restoring' || (event.type === 'node' && event.status === 'running');

/** The start of a command or an undo, and a turn's end, are synced, so that a crash can't lose what was acted on. */
function mustReachDisk(event: Event): boolean {
  if (event.type === 'node') return startsWork(event) && event.command !== undefined;
  return startsWork(event) || (event.type === 'turn' && !isBusy(event));
}

/** The one writer of a session: machine, then journal, then listeners, with no `await` in between. */
export class Recorder {
  readonly state = new SessionState();
  readonly conversations = new Conversations();
  readonly secrets = new Secrets();
  latest?: Event;
  /** Without one, changes are folded and not kept. */
  journal?: Journal;
  /** Why the journal can't be written. From then on running work may finish, unrecorded, but none can start. */
  fault?: Error;
  onFault: (fault: Error) => void = (fault) => {
    throw fault;
  };
  private readonly listeners = new Set<(event: Event) => void>();
  private readonly pending: Event[] = [];

  fold(event: Event): void {
    this.latest = event;
    // Format 1 doesn't say where it masked a key.
    if (event.masked || (event.type === 'session' && event.version === 1)) this.secrets.hasMasked = true;
    this.state.apply(withoutMaskedPaths(event));
    this.conversations.apply(event);
  }

  commit(change: Change, time = Date.now()): Event {
    const real = { seq: this.state.seq + 1, time, ...decide(this.state, change, time) };
    let line = this.secrets.encodeLine(real);
    if (this.secrets.hasMasked && line.includes(MASK)) line = this.secrets.encodeLine({ ...real, masked: true });
    // Folding the encoded line keeps this state the same as every viewer's, but for the masks.
    const event = JSON.parse(line) as Event;
    if (!this.fault) this.write(line, mustReachDisk(event));
    if (this.fault && startsWork(event)) throw this.fault;
    this.fold(event.masked && FOLDED_UNMASKED.has(event.type) ? (JSON.parse(JSON.stringify(real)) as Event) : event);
    if (!this.fault) this.notify(event);
    return event;
  }

  onEvent(listener: (event: Event) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private write(line: string, toDisk: boolean): void {
    try {
      this.journal?.append(line);
      if (toDisk) this.journal?.sync();
    } catch (error) {
      this.fault = new Error(`The session's journal can't be written (${messageOf(error)}).`);
      this.onFault(this.fault);
    }
  }

  /** A listener may commit too, and every listener still hears events in their order. */
  private notify(event: Event): void {
    if (this.pending.push(event) > 1) return;
    try {
      for (const next of this.pending) for (const listener of this.listeners) listener(next);
    } finally {
      this.pending.length = 0;
    }
  }
}
