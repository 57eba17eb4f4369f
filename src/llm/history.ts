import { createHash } from 'node:crypto';
import { imagesOf, type Image, type Message, type ToolCall } from '../protocol/messages.ts';
import { cacheMarksOf } from './caching.ts';
import type { Fields } from './fields.ts';
import type { ModelRequest } from './transport.ts';

type AssistantMessage = Extract<Message, { role: 'assistant' }>;

export function providerDataFor({ origin, stale }: ModelRequest, { providerData }: AssistantMessage): Fields {
  return providerData?.server === origin && !stale.has(providerData) ? providerData.fields : {};
}

/** Claude drops its cached messages when `tool_choice` changes, so it is only asked in words to make no call. */
export function toolChoiceOf(request: ModelRequest): 'none' | undefined {
  const { tools, forbidsCalls, quirks } = request;
  return forbidsCalls && tools.length && !quirks.has('noToolChoice') && !cacheMarksOf(request) ? 'none' : undefined;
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
  if (message.role === 'tool') return { role: 'user', text: `[result]\n${message.text}`, images: message.images };
  if (message.role === 'user' || !message.calls.length) return message;
  return { role: 'assistant', text: [message.text, ...message.calls.map(describeCall)].join('\n').trim(), calls: [] };
}

function withPortableIds(message: Message): Message {
  if (message.role === 'tool') return { ...message, callId: portableId(message.callId) };
  if (message.role === 'user') return message;
  return { ...message, calls: message.calls.map((call) => ({ ...call, id: portableId(call.id) })) };
}

const NOT_SHOWN = "\n[The image can't be shown to you. Work without it, and say so if it matters.]";

function withImagesAtHand(message: Message, { imageData }: ModelRequest): Message {
  if (message.role === 'assistant' || !message.images) return message;
  const images = message.images.filter(({ file }) => imageData.has(file));
  return { ...message, images, text: message.text + NOT_SHOWN.repeat(message.images.length - images.length) };
}

/** Only the Messages API takes an image in a call's result everywhere, so elsewhere it follows as a user's message. */
function withImagesAfterResults(messages: Message[]): Message[] {
  let images: Image[] = [];
  return messages.flatMap((message, index): Message[] => {
    if (message.role !== 'tool') return [message];
    images = [...images, ...(message.images ?? [])];
    if (!images.length || messages[index + 1]?.role === 'tool') return [message];
    return [message, { role: 'user', text: 'The images from those results, in order:', images: images.splice(0) }];
  });
}

export function dataUrlOf({ imageData }: ModelRequest, { file, type }: Image): string {
  return `data:${type};base64,${imageData.get(file)}`;
}

function alternating(messages: Message[]): Message[] {
  const merged: Message[] = [];
  for (const message of messages) {
    const last = merged.at(-1);
    if (last?.role !== message.role || last.role === 'tool') merged.push(message);
    else {
      const images = message.role === 'user' && { images: imagesOf([last, message]) };
      merged[merged.length - 1] = { ...message, text: `${last.text}\n\n${message.text}`, ...images };
    }
  }
  return merged;
}

/** The conversation in a form that this server takes. `system` is empty once it is part of the first message. */
export function historyOf(request: ModelRequest): { system: string; messages: Message[] } {
  const { system, messages, tools, quirks, api, imageData } = request;
  let shaped = messages.filter((message) => message.role !== 'assistant' || message.text || message.calls.length);
  shaped = shaped.map((message) => withImagesAtHand(message, request));
  if (!tools.length) shaped = shaped.map(callsAsText);
  if (imageData.size && api !== 'anthropic') shaped = withImagesAfterResults(shaped);
  if (quirks.has('nineLetterIds')) shaped = shaped.map(withPortableIds);
  if (!quirks.has('strictRoles')) return { system, messages: shaped };
  return { system: '', messages: alternating([{ role: 'user', text: system }, ...shaped]) };
}
