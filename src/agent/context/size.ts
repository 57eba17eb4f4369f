import type { Prompt } from '../../llm/transport.ts';
import type { Message } from '../../protocol/messages.ts';
import { sizeOf } from '../../text/fit.ts';

/** What a role, an id and the marks around them add. */
const FRAME_BYTES = 30;

/** Every request measures the whole conversation again. A result's text can still be replaced, so that is compared. */
const measured = new WeakMap<Message, { text: string; size: number }>();

function sizeOfMessage(message: Message): number {
  const known = measured.get(message);
  if (known?.text === message.text) return known.size;
  let size = FRAME_BYTES + sizeOf(message.text);
  for (const call of message.role === 'assistant' ? message.calls : []) {
    size += FRAME_BYTES + call.name.length + sizeOf(call.arguments);
  }
  measured.set(message, { text: message.text, size });
  return size;
}

export function sizeOfMessages(messages: readonly Message[]): number {
  return messages.reduce((sum, message) => sum + sizeOfMessage(message), 0);
}

const toolSizes = new WeakMap<object, number>();

/** The part of a prompt that no compaction can shorten. */
export function sizeOfFixed({ system, tools }: Prompt): number {
  let size = FRAME_BYTES + sizeOf(system);
  for (const tool of tools) {
    if (!toolSizes.has(tool)) toolSizes.set(tool, FRAME_BYTES + sizeOf(JSON.stringify(tool)));
    size += toolSizes.get(tool) ?? 0;
  }
  return size;
}

export function sizeOfPrompt(prompt: Prompt): number {
  return sizeOfFixed(prompt) + sizeOfMessages(prompt.messages);
}
