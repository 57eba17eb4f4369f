import type { ContentChunk } from '@agentclientprotocol/sdk';
import type { WorkContext } from '../runtime/context.ts';
import { withoutMiddle } from '../text/fit.ts';

/** Of one message. A longer one loses its middle. */
const LONGEST_BYTES = 500_000;

/** An agent's text and thinking: live as it comes, and a message of the conversation at each call and at the end. */
export class ReplyStream {
  /** The latest message that had any text. */
  last: string;
  private message?: { text: string; reasoning: string; id?: string | null; isCut?: boolean };

  /** `begun` is a message that was cut off, which the first one here carries on. */
  constructor(
    private readonly context: WorkContext,
    private begun = '',
  ) {
    this.last = begun;
  }

  /** Shows that the agent is at work. */
  begin(): NonNullable<ReplyStream['message']> {
    const { session, conversation: agent } = this.context;
    if (!this.message) session.live({ type: 'request', agent, since: Date.now() });
    return (this.message ??= { text: '', reasoning: '' });
  }

  add(part: 'text' | 'reasoning', { content, messageId }: ContentChunk): void {
    const piece = content.type === 'text' ? content.text : `[${content.type}]`;
    if (!piece) return;
    const { text, id } = this.begin();
    if (text && (part === 'reasoning' || (id && messageId && id !== messageId))) this.commit();
    const message = this.begin();
    message[part] += piece;
    message.id = messageId;
    if (message[part].length > 2 * LONGEST_BYTES)
      [message[part], message.isCut] = [withoutMiddle(message[part], LONGEST_BYTES), true];
    const { session, conversation: agent } = this.context;
    if (!message.isCut) session.live({ type: 'delta', agent, text: '', reasoning: '', [part]: piece });
  }

  commit(): void {
    if (!this.message) return;
    const { session, conversation: agent } = this.context;
    const { text, reasoning } = this.message;
    const continues = this.begun !== '' || undefined;
    this.message = undefined;
    session.commit({
      type: 'message',
      agent,
      role: 'assistant',
      text,
      reasoning: reasoning.trim() || undefined,
      continues,
    });
    if (text.trim()) this.last = this.begun + text;
    this.begun = '';
  }
}
