import { MAIN, MEMORY, isLead } from '../protocol/conversations.ts';
import type { Event, EventOf } from '../protocol/events.ts';
import type { Image, Message, ToolCall } from '../protocol/messages.ts';
import { isObject, parseJson } from '../text/json.ts';

const NO_RESULT = 'This call was cut short, and its outcome is unknown.';

/** A message with the results of its calls, which stay together whatever is said in between. */
export interface ConversationEntry {
  /** `summary` stands for what a compaction replaced. */
  origin: 'user' | 'assistant' | 'note' | 'summary';
  messages: Message[];
}

interface Conversation {
  entries: ConversationEntry[];
  instructions: string[];
}

/** The fold that the model sees, for each agent. Every call has a result at all times, so any server accepts it. */
export class Conversations {
  private readonly byAgent = new Map<string, Conversation>();
  /** The conversation of each active step. */
  private readonly working = new Map<string, string>();
  private readonly openCalls = new Map<string, Message>();

  entriesOf(agent: string): ConversationEntry[] {
    return this.of(agent).entries;
  }

  messagesOf(agent: string): Message[] {
    const all: Message[] = [];
    // Every request takes this, and `flatMap` is several times slower.
    for (const { messages } of this.entriesOf(agent)) for (const message of messages) all.push(message);
    return all;
  }

  /** All that the user has written, without attachments. No compaction shortens this. */
  instructionsOf(agent: string): readonly string[] {
    return this.of(agent).instructions;
  }

  apply(event: Event): void {
    if (event.type === 'message') this.add(event);
    else if (event.type === 'run') this.followWorkers(event);
    else if (event.type === 'compaction') this.compact(event);
    else if (event.type === 'node_opened' && event.answers) this.awaitResult(event.id, event.answers);
    else if (event.type === 'node' && event.result !== undefined) this.takeResult(event.id, event.result, event.images);
  }

  clear(): void {
    for (const map of [this.byAgent, this.working, this.openCalls]) map.clear();
  }

  private of(agent: string): Conversation {
    const conversation = this.byAgent.get(agent) ?? { entries: [], instructions: [] };
    this.byAgent.set(agent, conversation);
    return conversation;
  }

  /** A worker's own conversation is over once a newer one begins and it has no step, and would only take up memory. */
  private followWorkers({ move, step }: EventOf<'run'>): void {
    if (step && move === 'RELEASE') this.working.delete(step.id);
    if (!step?.attempt.conversation || move !== 'ASSIGN') return;
    const inUse = new Set([MAIN, ...this.working.set(step.id, step.attempt.conversation).values()]);
    for (const id of this.byAgent.keys()) if (isLead(id) && !inUse.has(id)) this.byAgent.delete(id);
  }

  private add(event: EventOf<'message'>): void {
    const { entries, instructions } = this.of(event.agent === MEMORY ? MAIN : event.agent);
    entries.push({ origin: event.role, messages: toMessages(event) });
    if (event.role === 'user') instructions.push(event.text);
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

  private takeResult(node: string, text: string, images?: Image[]): void {
    const result = this.openCalls.get(node);
    if (result) Object.assign(result, { text }, images && { images });
    this.openCalls.delete(node);
    // If the node was an agent's, that agent has finished.
    this.byAgent.delete(node);
  }
}

/** A malformed call in the history makes servers refuse every later request. Its result says what was wrong. */
function wellFormed({ id, name, arguments: text }: ToolCall): ToolCall {
  return {
    id,
    name: name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed',
    arguments: isObject(parseJson(text)) ? text : '{}',
  };
}

function toMessages({ role, text, attached, images, calls = [], carried }: EventOf<'message'>): Message[] {
  if (role !== 'assistant')
    return [{ role: 'user', text: attached ? `${text}\n\n${attached}` : text, ...(images && { images }) }];
  const results = calls.map(({ id }): Message => ({ role: 'tool', callId: id, text: NO_RESULT }));
  return [{ role, text, calls: calls.map(wellFormed), providerData: carried }, ...results];
}
