import { describeCall } from '../../llm/history.ts';
import type { Message } from '../../protocol/messages.ts';
import type { ConversationEntry } from '../../session/conversation.ts';
import { withoutMiddle, fitTogether, sizeOf } from '../../text/fit.ts';

const SPEAKERS = { user: 'User', note: 'Wilk', assistant: 'Agent', summary: 'Earlier notes' };

function partsOf(message: Message, origin: ConversationEntry['origin']): string[] {
  if (message.role === 'tool') return [`[result]\n${message.text}`];
  const calls = message.role === 'assistant' ? message.calls.map(describeCall) : [];
  return [...(message.text ? [`${SPEAKERS[origin]}: ${message.text}`] : []), ...calls];
}

/** Entries as one text of at most `bytes`. Earlier notes stand for much, so they are not cut like one long result. */
export function transcriptOf(entries: readonly ConversationEntry[], bytes: number): string {
  const parts = entries.flatMap(({ origin, messages }) => messages.flatMap((message) => partsOf(message, origin)));
  if (entries[0]?.origin !== 'summary' || parts.length < 2) return fitTogether(parts, bytes);
  const earlier = `${withoutMiddle(parts[0] ?? '', bytes / 2)}\n\n`;
  return earlier + fitTogether(parts.slice(1), bytes - sizeOf(earlier));
}
