import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { DEFAULTS, type Settings } from '../config/settings.ts';
import { settleSubtasks } from '../run/subtasks.ts';
import { sessionFolder } from '../journal/folders.ts';
import type { Change } from '../protocol/changes.ts';
import type { Event } from '../protocol/events.ts';
import type { Invocation } from '../protocol/intents.ts';
import { modeOf } from '../protocol/mode.ts';
import type { Live } from '../protocol/live.ts';
import type { Conversations } from '../session/conversation.ts';
import { changesPlan } from '../session/run.ts';
import { forgetEndedNode } from '../session/tree.ts';
import type { SessionState } from '../session/state.ts';
import type { ConfirmRequest, Session, Verdict } from '../runtime/context.ts';
import { PROJECT_SETTINGS } from '../config/paths.ts';
import { sweepPlaceholder } from '../files/placeholders.ts';
import type { Secrets } from '../runtime/secrets.ts';
import { Workspace } from '../workspace/workspace.ts';
import { Memory } from './memory.ts';
import { QuestionQueue } from './questions.ts';
import type { Recorder } from './recorder.ts';
import { reloadConversations } from './rewind.ts';
import { Turns } from './turns.ts';
import { closeInterruptedUndo } from './undo.ts';
import { Viewers } from './viewers.ts';
import { Planner } from '../run/planner.ts';

/** Wires a session's parts together. Tools and agents see only the `Session` interface. */
export class Engine implements Session {
  readonly folder: string;
  readonly project: Workspace;
  readonly state: SessionState;
  readonly conversations: Conversations;
  readonly secrets: Secrets;
  readonly viewers: Viewers;
  readonly questions: QuestionQueue;
  readonly planner: Planner;
  readonly turns: Turns;
  invocation: Invocation = { settings: DEFAULTS, env: {} };
  /** The invocation as it came, before any change of the engine's own. */
  private received?: Invocation;
  private readonly memory: Memory;
  private readonly cleanUps: (() => void | Promise<void>)[] = [];

  constructor(
    readonly id: string,
    cwd: string,
    private readonly recorder: Recorder,
  ) {
    this.folder = sessionFolder(id);
    this.project = new Workspace(cwd, join(this.folder, 'checkpoints'));
    this.state = recorder.state;
    this.conversations = recorder.conversations;
    this.secrets = recorder.secrets;
    this.memory = new Memory(this, recorder);
    this.viewers = new Viewers(recorder);
    this.questions = new QuestionQueue(recorder);
    this.planner = new Planner(this);
    this.turns = new Turns(this.planner, () => this.memory.save());
    recorder.onEvent((event) => {
      if (changesPlan(event)) settleSubtasks(this);
      // After the memory file's listener, which reads the node.
      forgetEndedNode(this.state.tree, event);
    });
    if (this.state.rewinds.length) reloadConversations(this);
    closeInterruptedUndo(this);
    for (const name of PROJECT_SETTINGS) sweepPlaceholder(join(cwd, name));
  }

  get isConfigured(): boolean {
    return this.received !== undefined;
  }

  commit(change: Change): Event {
    return this.recorder.commit(change);
  }

  live(update: Live): void {
    this.viewers.live(update);
  }

  confirm(request: ConfirmRequest, signal: AbortSignal): Promise<Verdict> {
    if (request.ruling === 'ask' && this.invocation.unattended) return Promise.resolve({ status: 'unanswered' });
    return this.questions.confirm(request, signal);
  }

  onEvent(listener: (event: Event) => void): () => void {
    return this.recorder.onEvent(listener);
  }

  onClose(cleanUp: () => void | Promise<void>): void {
    this.cleanUps.push(cleanUp);
  }

  /** Refused, with the settings left as they were, if its memory file doesn't parse. */
  configure(invocation: Invocation): void {
    if (isDeepStrictEqual(invocation, this.received)) return;
    this.secrets.learn(invocation);
    this.memory.use(invocation.memory);
    this.adopt(invocation);
    this.received = invocation;
  }

  /** For the rest of this invocation. */
  changeSettings(changed: Partial<Settings>): void {
    this.adopt({ ...this.invocation, settings: { ...this.invocation.settings, ...changed } });
    this.secrets.learn(this.invocation);
  }

  idle(): Promise<void> {
    return this.turns.ended;
  }

  becomeUnattended(): void {
    this.adopt({ ...this.invocation, unattended: true });
  }

  inherit(terms: Partial<Invocation>): void {
    this.adopt({ ...this.invocation, ...terms });
  }

  /** Ends the turn, and whatever else the session started. */
  async close(): Promise<void> {
    await Promise.allSettled([this.turns.interrupt(), ...this.cleanUps.splice(0).map(async (cleanUp) => cleanUp())]);
    this.memory.save();
  }

  private adopt(invocation: Invocation): void {
    this.invocation = invocation;
    const mode = modeOf(invocation);
    if (JSON.stringify(mode) !== JSON.stringify(this.state.mode)) this.commit({ type: 'mode', mode });
  }
}
