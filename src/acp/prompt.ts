// One prompt to another agent, from its text to the agent's last word.
import type * as acp from '@agentclientprotocol/sdk';
import { OutOfRequests, takeRequest } from '../runtime/stops.ts';
import { CapReached, reachedCap } from '../runtime/caps.ts';
import { ChangeLog } from '../runtime/change-log.ts';
import type { StepBudget, WorkContext } from '../runtime/context.ts';
import { inform, tellModel, warn, warnOnce } from '../runtime/notices.ts';
import { formatSpan } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { AgentCall, type CallScope } from './call.ts';
import { CANCELLED, type AgentConnection, type PromptListener } from './connection.ts';
import { isErrorAsText, reportedError } from './errors.ts';
import type { Rejection } from './permission.ts';
import { ReplyStream } from './reply.ts';
import { valueAt } from './report.ts';
import { showTodos } from './todos.ts';
import type { AgentUsage } from './usage.ts';

const WATCH_MS = 1000;

export interface PromptContext extends WorkContext {
  /** Refuses all requests but those to read. */
  mayOnlyRead?: boolean;
  /** Each call that the agent reports takes one from it. */
  stepBudget?: StepBudget;
  /** The message that was cut off, if this prompt asks for the rest of it. */
  begun?: string;
}

export interface PromptResult {
  stopReason: acp.StopReason;
  /** Its last message. */
  text: string;
  /** It has yet to hear what the user did or said in place of a call, or only why a call that ended its turn was refused. */
  unheard?: 'answer' | 'refusal';
}

export class AgentPrompt implements PromptListener {
  private readonly calls = new Map<string, AgentCall>();
  private readonly reply: ReplyStream;
  private readonly scope: CallScope;
  private readonly cancelling = new AbortController();
  private readonly shown: Promise<unknown>[] = [];
  private unheard?: PromptResult['unheard'];
  private hasFailed = false;
  private todos = '';
  /** Counted, and not read from the clock, which runs on while a laptop sleeps. */
  private silentMs = 0;
  /** Why Wilk ended the agent's turn. */
  private endedBy?: CapReached | 'silence';

  constructor(
    private readonly context: PromptContext,
    private readonly connection: AgentConnection,
    private readonly usage: AgentUsage,
  ) {
    const { agent, isConfined } = connection;
    this.reply = new ReplyStream(context, context.begun);
    this.scope = {
      context,
      agent,
      isConfined,
      changes: new ChangeLog(context, agent.name),
      cancelled: this.cancelling.signal,
      onFailure: (output) => connection.explain(output),
      onOpen: () => this.reply.commit(),
      onInterrupt: () => this.cancelling.abort(),
    };
  }

  /** Throws an `AgentError`, `CapReached`, or the reason of an interrupt. */
  send(text: string): Promise<PromptResult> {
    const { workspace, signal } = this.context;
    return workspace.writeLock.run(async () => {
      await this.scope.changes.begin();
      const response = await this.exchange(text).finally(() => this.windUp());
      this.usage.addTokens(this.context, valueAt(response, 'usage'));
      signal.throwIfAborted();
      const { last } = this.reply;
      if (this.hasFailed || isErrorAsText(last)) throw reportedError(this.name, last);
      if (!last && this.usage.msUntilReset) throw reportedError(this.name, 'Usage limit reached.');
      return { stopReason: response.stopReason, text: last, unheard: this.unheard };
    }, signal);
  }

  onUpdate(update: acp.SessionUpdate): void {
    const { context, name } = this;
    this.silentMs = 0;
    this.usage.noteLimit(update._meta);
    if (update.sessionUpdate === 'agent_message_chunk') {
      this.reply.add('text', update);
      this.usage.addTokens(context, update._meta?.usage);
      if (this.unheard === 'refusal' && valueAt(update.content, 'text')) this.unheard = undefined;
    } else if (update.sessionUpdate === 'agent_thought_chunk') this.reply.add('reasoning', update);
    else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update')
      this.callOf(update, update.sessionUpdate === 'tool_call').update(update);
    else if (update.sessionUpdate === 'usage_update') this.usage.update(context, update);
    else if (update.sessionUpdate === 'plan') this.takeTodos(update.entries);
    else if (update.sessionUpdate === 'notice') {
      const text = oneLine([name, update.title, update.description].filter(Boolean).join(': '));
      (update.severity === 'info' ? inform : warn)(context.session, text);
    }
    // Codex passes a server's error on as text, and ends its turn as usual.
    this.hasFailed ||= valueAt(update._meta, 'codex', 'threadStatus', 'type') === 'systemError';
  }

  /** Never answers "always", which would write to the agent's own settings. */
  async onPermission({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const answer = (wanted: acp.PermissionOptionKind): acp.RequestPermissionResponse => {
      const optionId = options.find(({ kind }) => kind === wanted)?.optionId;
      const isOver = optionId === undefined || this.cancelling.signal.aborted;
      return isOver ? CANCELLED : { outcome: { outcome: 'selected', optionId } };
    };
    if (this.cancelling.signal.aborted) return CANCELLED;
    const call = this.callOf(toolCall, true);
    if (this.endedBy) return CANCELLED;
    if (!options.some(({ kind }) => kind === 'allow_once')) {
      warnOnce(this.context.session, `${this.name} offered no way to allow a call just once, so Wilk refused it.`);
      return answer('reject_once');
    }
    const isAlone = (): boolean => ![...this.calls.values()].some((other) => other !== call && other.isAtWork);
    const rejection = await call.confirm(toolCall, isAlone);
    if (rejection && rejection.status !== 'interrupted') this.tellOf(call, rejection);
    return answer(rejection ? 'reject_once' : 'allow_once');
  }

  private get name(): string {
    return this.connection.agent.name;
  }

  private async exchange(text: string): Promise<acp.PromptResponse> {
    const { signal } = this.context;
    const cancel = (): void => this.cancelling.abort();
    signal.throwIfAborted();
    signal.addEventListener('abort', cancel);
    const timer = setInterval(() => this.watch(), WATCH_MS);
    this.reply.begin();
    try {
      const response = await this.connection.prompt(text, this, this.cancelling.signal).catch((error: unknown) => {
        if (!this.cancelling.signal.aborted) throw error;
        return { stopReason: 'cancelled' } as const;
      });
      const { endedBy } = this;
      if (endedBy instanceof OutOfRequests) throw endedBy;
      if (!endedBy || response.stopReason !== 'cancelled') return response;
      if (endedBy !== 'silence') throw endedBy;
      // A worker's files speak for it, but what a reviewer said before it fell silent is no answer.
      return this.context.isImpatient ? response : { ...response, stopReason: 'end_turn' };
    } finally {
      signal.removeEventListener('abort', cancel);
      clearInterval(timer);
    }
  }

  /** Wilk can't come between the agent's own requests, so a cap ends its turn. So does a long silence. */
  private watch(): void {
    if (this.cancelling.signal.aborted) return;
    const { session } = this.context;
    const cap = reachedCap(session);
    if (cap) return this.endTurn(new CapReached(cap));
    const limitMs = session.invocation.settings['commands.timeout_s'] * 1000;
    this.silentMs = [...this.calls.values()].some((call) => call.isAwaited) ? 0 : this.silentMs + WATCH_MS;
    if (this.silentMs <= limitMs) return;
    warn(session, `${this.name} was silent for ${formatSpan(limitMs)} (commands.timeout_s), so Wilk ended its turn.`);
    this.endTurn('silence');
  }

  private endTurn(cause: AgentPrompt['endedBy']): void {
    this.endedBy ??= cause;
    this.cancelling.abort();
  }

  private async windUp(): Promise<void> {
    const calls = [...this.calls.values()];
    this.reply.commit();
    for (const text of this.connection.takeBack()) {
      warn(this.context.session, text);
      tellModel(this.context, text);
    }
    // A command can outlive a cancel. The next prompt starts the agent again, and loads its session.
    if (this.cancelling.signal.aborted && calls.some((call) => call.mayStillRun)) await this.connection.close();
    await Promise.all([...this.shown, ...calls.map((call) => call.finish())]);
    await this.scope.changes.recordRest();
  }

  /** Some models give every call the same id. */
  private callOf({ toolCallId: id }: acp.ToolCallUpdate, mayBeNew: boolean): AgentCall {
    const known = this.calls.get(id);
    if (known && !(mayBeNew && known.isEnded)) return known;
    if (known) this.shown.push(known.finish());
    if (!takeRequest(this.context.stepBudget)) this.endTurn(new OutOfRequests());
    const call = new AgentCall(this.scope, id);
    this.calls.set(id, call);
    return call;
  }

  private takeTodos(entries: acp.PlanEntry[]): void {
    const todos = JSON.stringify(entries.map(({ content, status }) => [content, status]));
    if (todos === this.todos) return;
    this.todos = todos;
    this.reply.commit();
    this.shown.push(showTodos(this.context, this.name, entries));
  }

  /** An answer carries no words, so they go with the next prompt. After a bare "no" it is the user's turn. */
  private tellOf(call: AgentCall, { ranInstead, summary, result, command }: Rejection): void {
    if (summary === 'Declined') return;
    const what = `Your call ${call.label} was not allowed.`;
    const instead = ranInstead
      ? `The user changed this command, or let it leave the sandbox, and Wilk ran it for you:\n$ ${command}\n`
      : '';
    tellModel(this.context, `${what}\n${instead}${result}`);
    this.unheard = ranInstead || summary.startsWith('Declined') ? 'answer' : (this.unheard ?? 'refusal');
  }
}
