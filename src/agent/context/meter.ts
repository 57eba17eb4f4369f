import type { Model } from '../../llm/model.ts';
import type { Prompt, Completion } from '../../llm/transport.ts';
import { isLead } from '../../protocol/conversations.ts';
import type { Usage } from '../../protocol/messages.ts';
import { sizeOf } from '../../text/fit.ts';
import { formatCount } from '../../text/format.ts';
import type { Agent } from '../agent.ts';
import { sizeOfFixed, sizeOfMessages, sizeOfPrompt } from './size.ts';

/** Tokens to a byte, until the server has counted some. */
const USUAL_DENSITY = 1 / 3.6;
/** No tokeniser packs a conversation tighter than this, so a lower count is of less than was sent. */
const LEAST_DENSITY = 1 / 7;
const GREATEST_DENSITY = 1.5;
/** The rest is left for the reply. */
const NEARLY_FULL = 0.8;
/** With less than this for the conversation, a compaction would leave nothing of use. */
const LEAST_ROOM_BYTES = 1200;
/** Growth that must show in the server's count. */
const TELLING_BYTES = 2000;

/** What is known of one model's window, by all agents. */
interface Limits {
  /** Named by the server in an overflow. */
  stated?: number;
  /** The estimate of a request that overflowed, where the server named no size. */
  refused?: number;
  hasWarned?: boolean;
}

/** Tells how full one conversation is. Wilk has no tokeniser: it counts bytes, and learns their worth from the server. */
export class Meter {
  /** From the settings, or else from the server's list. */
  given?: number;
  private density = USUAL_DENSITY;
  private last?: { bytes: number; tokens: number };

  constructor(private readonly limits: Limits) {}

  get window(): number | undefined {
    const window = Math.min(this.given ?? Infinity, this.limits.stated ?? Infinity);
    return Number.isFinite(window) ? window : undefined;
  }

  tokensIn(bytes: number): number {
    return Math.ceil(bytes * this.density);
  }

  learn(bytes: number, tokens: number): void {
    if (tokens >= bytes * LEAST_DENSITY) this.density = Math.min(GREATEST_DENSITY, tokens / bytes);
  }

  /** Bytes that the conversation may take up. Infinite while the window is unknown. */
  roomIn(prompt: Prompt): number {
    return Math.min(this.window ?? Infinity, this.limits.refused ?? Infinity) / this.density - sizeOfFixed(prompt);
  }

  hasRoomIn(prompt: Prompt): boolean {
    return this.roomIn(prompt) >= LEAST_ROOM_BYTES;
  }

  isNearlyFull(prompt: Prompt): boolean {
    const room = this.roomIn(prompt);
    if (room === Infinity || !this.hasRoomIn(prompt)) return false;
    // A first message can only be cut, so it is sent whole if it fits at all.
    return sizeOfMessages(prompt.messages) > room * (prompt.messages.length > 1 ? NEARLY_FULL : 1);
  }

  /** Takes note of a refusal, and gives the room to compact into: none, if that can't help. */
  overflowed(prompt: Prompt, window: number | undefined): number | undefined {
    const bytes = sizeOfPrompt(prompt);
    if (window) this.limits.stated = window;
    const room = Math.min(this.roomIn(prompt), sizeOfMessages(prompt.messages));
    if (room < LEAST_ROOM_BYTES) return undefined;
    if (!window) this.limits.refused = this.tokensIn(bytes);
    return room;
  }

  /** The server's count for an exchange, or else an estimate. */
  usageOf(prompt: Prompt, { usage, text, reasoning, calls }: Completion): Usage {
    if (usage) return usage;
    const output = sizeOf(text + reasoning + calls.map((call) => call.name + call.arguments).join(''));
    return { input: this.tokensIn(sizeOfPrompt(prompt)), output: this.tokensIn(output), cached: 0 };
  }

  /** Like `usageOf`, for the conversation's own requests, which it learns from. */
  measure(prompt: Prompt, reply: Completion, warn: (text: string) => void): Usage {
    if (!reply.usage) return this.usageOf(prompt, reply);
    const now = { bytes: sizeOfPrompt(prompt), tokens: reply.usage.input };
    if (!this.showsDropping(now, prompt)) this.learn(now.bytes, now.tokens);
    else if (!this.limits.hasWarned) {
      this.limits.hasWarned = true;
      warn(
        `The server seems to drop part of the context: it counted ${formatCount(now.tokens)} tokens of about ` +
          `${formatCount(this.tokensIn(now.bytes))}. Give it a larger window (for Ollama, OLLAMA_CONTEXT_LENGTH), ` +
          'and set context_window to that size.',
      );
    }
    this.last = now;
    return reply.usage;
  }

  private showsDropping({ bytes, tokens }: { bytes: number; tokens: number }, { messages }: Prompt): boolean {
    if (tokens < (bytes - TELLING_BYTES) * LEAST_DENSITY) return true;
    // Servers leave out earlier reasoning once the user speaks again, which rightly lowers the count.
    const mayShrink =
      messages.at(-1)?.role === 'user' && messages.some((each) => each.role === 'assistant' && each.providerData);
    return (
      !mayShrink && this.last !== undefined && bytes >= this.last.bytes + TELLING_BYTES && tokens <= this.last.tokens
    );
  }
}

interface Meters extends Limits {
  /** A lead conversation outlives its agents, which are made anew for each turn. */
  ofLead: Map<string, Meter>;
  ofAgent: WeakMap<Agent, Meter>;
}

const metersOf = new WeakMap<Model, Meters>();

/** A resumed session knows its last count, which says more of this tokeniser than the usual figure does. */
function resumedMeter({ session }: Agent, limits: Limits, prompt: Prompt): Meter {
  const meter = new Meter(limits);
  const counted = prompt.messages.slice(0, prompt.messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  const tokens = session.state.context?.tokens;
  if (tokens && counted.length) meter.learn(sizeOfFixed(prompt) + sizeOfMessages(counted), tokens);
  return meter;
}

export async function meterFor(agent: Agent, model: Model, prompt: Prompt): Promise<Meter> {
  const { conversation } = agent;
  const meters: Meters = metersOf.get(model) ?? { ofLead: new Map(), ofAgent: new WeakMap() };
  metersOf.set(model, meters);
  if (isLead(conversation) && !meters.ofLead.has(conversation))
    meters.ofLead.set(conversation, resumedMeter(agent, meters, prompt));
  const meter = meters.ofLead.get(conversation) ?? meters.ofAgent.get(agent) ?? new Meter(meters);
  meters.ofAgent.set(agent, meter);
  meter.given = agent.session.invocation.settings.context_window ?? (await model.listedWindow());
  return meter;
}
