import type { Approval } from '../../machines/confirmation.ts';
import type { Settings } from '../config/settings.ts';
import type { Change } from '../protocol/changes.ts';
import type { Event } from '../protocol/events.ts';
import type { Invocation } from '../protocol/intents.ts';
import type { Live } from '../protocol/live.ts';
import type { NodeFacts, Progress } from '../protocol/nodes.ts';
import type { QuestionSpec } from '../protocol/questions.ts';
import type { Conversations } from '../session/conversation.ts';
import type { SessionState } from '../session/state.ts';

/** A question, and what the rules say: only `ask` reaches the user. */
export interface ConfirmRequest extends QuestionSpec {
  ruling: 'allow' | 'ask' | 'deny';
}

export type Verdict =
  | { status: 'approved'; approval: Approval; always: boolean }
  | { status: 'declined' | 'unanswered' | 'denied' | 'withdrawn'; reason?: string };

/** What tools and agents need of the engine. */
export interface Session {
  readonly id: string;
  /** The project. */
  readonly cwd: string;
  /** The session's own private folder. */
  readonly folder: string;
  /** Replaced whenever a setting changes, so read it afresh. */
  readonly invocation: Invocation;
  readonly state: SessionState;
  readonly conversations: Conversations;
  /** Records a change, or throws a `Refusal` and records nothing. */
  commit(change: Change): Event;
  /** For the rest of this invocation. */
  changeSettings(changed: Partial<Settings>): void;
  live(update: Live): void;
  /** Aborting `signal` withdraws the question. */
  confirm(request: ConfirmRequest, signal: AbortSignal): Promise<Verdict>;
  /** Calls `listener` after each later event, until the returned function is called. */
  onEvent(listener: (event: Event) => void): () => void;
  /** The engine waits for `cleanUp` before it exits. */
  onClose(cleanUp: () => void | Promise<void>): void;
}

/** Where work happens: who does it, under which row, and what ends it. */
export interface Place {
  session: Session;
  parent: string;
  signal: AbortSignal;
  /** The agent's name, unless it is the main one. */
  asker?: string;
  /** The plan step that the work is for. */
  stepId?: string;
}

/** The work of one row. As a `Place`, it nests further rows under that one. */
export interface Call extends Place {
  node: string;
  /** Marks the row as running. Facts such as its `command` are on the disk when this returns. */
  start(facts?: NodeFacts): void;
  /** The row waits while the user is asked. Throws if the work is interrupted meanwhile. */
  confirm(request: ConfirmRequest): Promise<Verdict>;
  progress(progress: Progress): void;
}

/** For state that lasts as long as a session, such as its jobs: made on first use, and kept by the code that needs it. */
export function perSession<Value>(create: (session: Session) => Value): (session: Session) => Value {
  const values = new WeakMap<Session, Value>();
  return (session) => {
    if (!values.has(session)) values.set(session, create(session));
    return values.get(session) as Value;
  };
}
