import type { Approval } from '../../machines/confirmation.ts';
import type { Settings } from '../config/settings.ts';
import type { Change } from '../protocol/changes.ts';
import type { Event, StopReason } from '../protocol/events.ts';
import type { Invocation } from '../protocol/intents.ts';
import type { Live } from '../protocol/live.ts';
import type { NodeFacts, Progress } from '../protocol/nodes.ts';
import type { QuestionSpec } from '../protocol/questions.ts';
import type { Conversations } from '../session/conversation.ts';
import type { SessionState } from '../session/state.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Secrets } from './secrets.ts';

/** A question, and what the rules say: only `ask` reaches the user. */
export interface ConfirmRequest extends QuestionSpec {
  ruling: 'allow' | 'ask' | 'deny';
}

export type Verdict =
  | { status: 'approved'; approval: Approval; always: boolean; all: boolean; reads: boolean }
  | { status: 'declined' | 'unanswered' | 'denied' | 'withdrawn'; reason?: string };

/** What tools and agents need of the engine. */
export interface Session {
  readonly id: string;
  /** The folder that Wilk was started in. Work reads `workspace` from its context instead. */
  readonly project: Workspace;
  /** The session's own private folder. */
  readonly folder: string;
  /** Replaced whenever a setting changes, so read it afresh. */
  readonly invocation: Invocation;
  readonly state: SessionState;
  readonly conversations: Conversations;
  readonly secrets: Secrets;
  /** Records a change, or throws a `Refusal` and records nothing. */
  commit(change: Change): Event;
  /** For the rest of this invocation. */
  changeSettings(changed: Partial<Settings>): void;
  /** The same for `--unattended`. */
  becomeUnattended(): void;
  /** The same for the caps and flags that it takes over from an earlier one. */
  inherit(terms: Pick<Invocation, 'maxCost' | 'maxTime' | 'maxSteps' | 'flags'>): void;
  live(update: Live): void;
  /** Aborting `signal` withdraws the question. */
  confirm(request: ConfirmRequest, signal: AbortSignal): Promise<Verdict>;
  /** Calls `listener` after each later event, until the returned function is called. */
  onEvent(listener: (event: Event) => void): () => void;
  /** Resolves once no turn is under way. */
  idle(): Promise<void>;
  /** The engine waits for `cleanUp` before it exits. */
  onClose(cleanUp: () => void | Promise<void>): void;
}

/** Who does some work, in which folder, under which node, and what ends it. */
export interface WorkContext {
  session: Session;
  workspace: Workspace;
  /** The conversation that hears of this work: see `isLead`. */
  conversation: string;
  parent: string;
  signal: AbortSignal;
  /** The agent's name, unless it is the main one. */
  asker?: string;
  /** The plan step that the work is for. */
  stepId?: string;
  /** The night can do without this work, so no outage or usage limit is waited out for it. */
  isImpatient?: boolean;
}

/** Whether an outage or a usage limit is waited out, since nobody is there to try again later. */
export function isPatient({ session, isImpatient }: WorkContext): boolean {
  return session.invocation.unattended === true && !isImpatient;
}

/** The work of one node. As a `WorkContext`, it nests further nodes under that one. */
export interface NodeContext extends WorkContext {
  node: string;
  /** Marks the node as running. Facts such as its `command` are on the disk when this returns. */
  start(facts?: NodeFacts): void;
  /** The node waits while the user is asked. Throws if the work is interrupted meanwhile. */
  confirm(request: ConfirmRequest): Promise<Verdict>;
  progress(progress: Progress): void;
}

/** The requests that a plan's step may still make, over all its tries. */
export interface StepBudget {
  left: number;
}

/** One turn. As a `WorkContext`, it is the turn's own node. */
export interface Turn extends WorkContext {
  /** Shared by all the work of the turn, in whatever workspace. */
  readonly spent: { requests: number };
  /** While it is set, requests are taken from it, and don't count as `spent`. */
  stepBudget?: StepBudget;
}

/** How some work ended, short of an error or an interrupt. `stopped` is a limit, or a question nobody answered. */
export interface Ending {
  status: 'completed' | 'failed' | 'stopped';
  reason?: string;
  stopReason?: StopReason;
  /** A run's rehearsal found what would doom it, which is exit code 2. */
  cannotStart?: boolean;
  /** It stopped because the model went round in circles, which is no reason to stop other work. */
  isStuck?: boolean;
  /** It has passed the work on as it is, so a step that is doubted or has failed doesn't change how it ended. */
  isHandedOver?: boolean;
}

function perOwner<Owner extends object, Value>(create: (owner: Owner) => Value): (owner: Owner) => Value {
  const values = new WeakMap<Owner, Value>();
  return (owner) => {
    if (!values.has(owner)) values.set(owner, create(owner));
    return values.get(owner) as Value;
  };
}

/** For state that lasts as long as a session, such as its jobs: made on first use, and kept by the code that needs it. */
export const perSession: <Value>(create: (session: Session) => Value) => (session: Session) => Value = perOwner;

/** The same for a workspace's state, such as its search index. */
export const perWorkspace: <Value>(create: (workspace: Workspace) => Value) => (workspace: Workspace) => Value =
  perOwner;
