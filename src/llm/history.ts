import { createHash } from 'node:crypto';
import type { Message, ToolCall } from '../protocol/messages.ts';
import type { Fields } from './fields.ts';
import type { ModelRequest } from './transport.ts';

type AssistantMessage = Extract<Message, { role: 'assistant' }>;

export function providerDataFor({ origin }: ModelRequest, { providerData }: AssistantMessage): Fields {
  return providerData?.server === origin ? providerData.fields : {};
}

export function toolChoiceOf({ tools, forbidsCalls, quirks }: ModelRequest): 'none' | undefined {
  return forbidsCalls && tools.length && !quirks.has('noToolChoice') ? 'none' : undefined;
}

/** Nine letters and digits: the one form of id that every server takes. */
export function portableId(seed: string): string {
  return createHash('sha256').update(seed).digest('hex').slice(0, 9);
}

export function describeCall(call: ToolCall): string {
  return `[called ${call.name} ${call.arguments}]`;
}

/** A request without tools can't hold calls, so earlier calls are described as text. */
function callsAsText(message: Message): Message {
  if (message.role === 'tool') return { role: 'user', text: `[result]\n${message.text}` };
  if (message.role === 'user' || !message.calls.length) return message;
  return { role: 'assistant', text: [message.text, ...message.calls.map(describeCall)].join('\n').trim(), calls: [] };
}

function withPortableIds(message: Message): Message {
  if (message.role === 'tool') return { ...message, callId: portableId(message.callId) };
  if (message.role === 'user') return message;
  return { ...message, calls: message.calls.map((call) => ({ ...call, id: portableId(call.id) })) };
}

function alternating(messages: Message[]): Message[] {
  const merged: Message[] = [];
  for (const message of messages) {
    const last = merged.at(-1);
    if (last?.role !== message.role || last.role === 'tool') merged.push(message);
    else merged[merged.length - 1] = { ...message, text: `${last.text}\n\n${message.text}` };
  }
  return merged;
}

/** The conversation in a form that this server takes. `system` is empty once it is part of the first message. */
export function historyOf({ system, messages, tools, quirks }: ModelRequest): { system: string; messages: Message[] } {
  let shaped = messages.filter((message) => message.role !== 'assistant' || message.text || message.calls.length);
  if (!tools.length) shaped = shaped.map(callsAsText);
  if (quirks.has('nineLetterIds')) shaped = shaped.map(withPortableIds);
  if (!quirks.has('strictRoles')) return { system, messages: shaped };
  return { system: '', messages: alternating([{ role: 'user', text: system }, ...shaped]) };
}
