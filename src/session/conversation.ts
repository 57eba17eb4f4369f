import type { Event, EventOf } from '../protocol/events.ts';
import type { Message } from '../protocol/messages.ts';

const NO_RESULT = 'This call was cut short, and its outcome is unknown.';

/** A message with the results of its calls, which stay together whatever is said in between. */
export interface Entry {
  /** `summary` stands for what a compaction replaced. */
  origin: 'user' | 'assistant' | 'note' | 'summary';
  messages: Message[];
}

/** The fold that the model sees, for each agent. Every call has a result at all times, so any server accepts it. */
export class Conversations {
  private readonly byAgent = new Map<string, Entry[]>();
  private readonly openCalls = new Map<string, Message>();

  entriesOf(agent: string): Entry[] {
    const entries = this.byAgent.get(agent) ?? [];
    this.byAgent.set(agent, entries);
    return entries;
  }

  messagesOf(agent: string): Message[] {
    return this.entriesOf(agent).flatMap(({ messages }) => messages);
  }

  apply(event: Event): void {
    if (event.type === 'message') this.entriesOf(event.agent).push({ origin: event.role, messages: toMessages(event) });
    else if (event.type === 'compaction') this.compact(event);
    else if (event.type === 'node_opened' && event.answers) this.awaitResult(event.id, event.answers);
    else if (event.type === 'node' && event.result !== undefined) this.takeResult(event.id, event.result);
  }

  private compact({ agent, summary, kept }: EventOf<'compaction'>): void {
    const entries = this.entriesOf(agent);
    entries.splice(0, entries.length - kept, { origin: 'summary', messages: [{ role: 'user', text: summary }] });
  }

  private awaitResult(node: string, { agent, call }: { agent: string; call: string }): void {
    const reply = this.entriesOf(agent).findLast(({ origin }) => origin === 'assistant');
    const result = reply?.messages.find((message) => message.role === 'tool' && message.callId === call);
    if (result) this.openCalls.set(node, result);
  }

  private takeResult(node: string, text: string): void {
    const result = this.openCalls.get(node);
    if (result) result.text = text;
    this.openCalls.delete(node);
  }
}

function toMessages({ role, text, attached, calls = [], carried }: EventOf<'message'>): Message[] {
  if (role !== 'assistant') return [{ role: 'user', text: attached ? `${text}\n\n${attached}` : text }];
  const results = calls.map(({ id }): Message => ({ role: 'tool', callId: id, text: NO_RESULT }));
  return [{ role, text, calls, carried }, ...results];
}
