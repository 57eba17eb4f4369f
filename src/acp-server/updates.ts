import type * as acp from '@agentclientprotocol/sdk';
import { stepsOf } from '../plan/items.ts';
import type { Plan, Step } from '../plan/model.ts';
import { isLead } from '../protocol/conversations.ts';
import type { Event } from '../protocol/events.ts';
import type { Live } from '../protocol/live.ts';
import type { SessionState } from '../session/state.ts';
import { STEP_MARKS, describeMark, isOutcome, markOfStep } from '../session/step-marks.ts';
import { retryCountdown } from '../session/wording.ts';
import { oneLine, sanitise } from '../text/sanitise.ts';
import { textContent, toolCallOf } from './calls.ts';

type Chunk = 'user_message_chunk' | 'agent_message_chunk' | 'agent_thought_chunk';
type Reply = Record<'text' | 'reasoning', string>;

/** The protocol knows three statuses, so the rest of what Wilk knows of a step goes in its text. */
function markOf(plan: Plan, step: Step): string {
  const mark = markOfStep(plan, step);
  return isOutcome(mark) ? `${STEP_MARKS[mark].symbol} (${describeMark(mark, step)}) ` : '';
}

function entryOf(plan: Plan, step: Step): acp.PlanEntry {
  const isDone = step.status === 'COMPLETED' && step.proof !== 'broken';
  return {
    content: `${markOf(plan, step)}${step.id} ${oneLine(step.description)}`,
    status: isDone ? 'completed' : step.status === 'IN_PROGRESS' ? 'in_progress' : 'pending',
    priority: 'medium',
  };
}

/** Turns what a viewer hears into updates for an editor. Fold each into the state first. */
export class Updates {
  /** What has been sent of each conversation's present reply. */
  private readonly sent = new Map<string, Reply>();
  /** Whether the last update was text, from which the next message has to be set apart. */
  private isInText = false;
  private plan = '';

  constructor(
    private readonly state: SessionState,
    private readonly cwd: string,
    private readonly send: (update: acp.SessionUpdate) => void,
  ) {}

  /** Words of Wilk's own. */
  say(text: string): void {
    this.chunk('agent_message_chunk', `${text}\n\n`, true);
  }

  showEvent(event: Event): void {
    if (event.type === 'message' && isLead(event.agent)) {
      if (event.role === 'user') this.chunk('user_message_chunk', event.text);
      if (event.role !== 'assistant') return;
      this.showReply(event.agent, { text: event.text, reasoning: event.reasoning ?? '' });
      this.sent.delete(event.agent);
    } else if (event.type === 'node_opened' || event.type === 'node') {
      const node = this.state.tree.nodes.get(event.id);
      if (!node || node.kind === 'task' || node.kind === 'subtask') return;
      const call = toolCallOf(node, this.cwd);
      this.isInText = false;
      if (event.type === 'node_opened') this.send({ sessionUpdate: 'tool_call', ...call });
      else this.send({ sessionUpdate: 'tool_call_update', ...call, rawInput: undefined });
    } else if (event.type === 'notice') this.say(event.text);
    else if (event.type === 'usage') this.showUsage();
    else if (event.type === 'turn_opened') this.isInText = false;
  }

  showLive(update: Live): void {
    if (update.type === 'output')
      this.send({ sessionUpdate: 'tool_call_update', toolCallId: update.node, content: textContent(update.text) });
    if (update.type === 'request' && update.retry)
      this.say(`${update.retry.reason} ${retryCountdown(update.retry, Date.now())}.`);
    if (update.type !== 'delta' || !isLead(update.agent)) return;
    const reply = this.state.live.replies.get(update.agent);
    if (reply) this.showReply(update.agent, reply);
  }

  showPlan(): void {
    const { plan: shown } = this.state;
    const entries = shown?.tasks.flatMap(stepsOf).map((step) => entryOf(shown, step));
    const plan = JSON.stringify(entries);
    if (entries && plan !== this.plan) this.send({ sessionUpdate: 'plan', entries });
    this.plan = plan;
  }

  /** A question that belongs to no call was shown as one. */
  endQuestion(toolCallId: string): void {
    this.send({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed' });
  }

  private showUsage(): void {
    const { context, usage } = this.state;
    const cost = usage.cost === undefined ? undefined : { amount: usage.cost, currency: 'USD' };
    if (context?.window) this.send({ sessionUpdate: 'usage_update', used: context.tokens, size: context.window, cost });
  }

  /** Sends what is new. Text can't be taken back, so a reply that a retry has begun again is sent again. */
  private showReply(agent: string, { text, reasoning }: Reply): void {
    const sent = this.sent.get(agent) ?? { text: '', reasoning: '' };
    this.sent.set(agent, sent);
    const parts = [
      ['reasoning', 'agent_thought_chunk', reasoning.trimStart()],
      ['text', 'agent_message_chunk', text.trimStart()],
    ] as const;
    for (const [part, kind, whole] of parts) {
      if (sent[part].startsWith(whole)) continue;
      const from = whole.startsWith(sent[part]) ? sent[part].length : 0;
      this.chunk(kind, whole.slice(from), from === 0);
      sent[part] = whole;
    }
  }

  private chunk(sessionUpdate: Chunk, text: string, isStart = false): void {
    const isText = sessionUpdate === 'agent_message_chunk';
    const gap = isText && isStart && this.isInText ? '\n\n' : '';
    this.isInText = isText && !text.endsWith('\n\n');
    this.send({ sessionUpdate, content: { type: 'text', text: gap + sanitise(text) } });
  }
}
