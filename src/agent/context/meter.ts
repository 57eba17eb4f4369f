import type { Model } from '../../llm/model.ts';
import type { Prompt, Completion, TokenCounts } from '../../llm/transport.ts';
import { isLead } from '../../protocol/conversations.ts';
import { imagesOf, type Image, type Message } from '../../protocol/messages.ts';
import { sizeOf } from '../../text/fit.ts';
import { formatCount } from '../../text/format.ts';
import type { Agent } from '../agent.ts';

/** What a role, an id and the marks around them add. */
const FRAME_BYTES = 30;

/** Tokens per byte, until the server has counted some. */
const USUAL_DENSITY = 1 / 3.6;

/** Servers charge for an image by its area, after scaling a large one down. */
const IMAGE = { pixelsPerToken: 750, leastTokens: 85, mostTokens: 2500 };
/** Past these, a provider refuses the request whatever its window. It takes fewer images if one is large. */
const IMAGES_AT_ONCE = { bytes: 14_000_000, count: 80, countIfLarge: 20, largeSide: 2000 };

/** As the bytes of text that would take as many tokens. */
function sizeOfImages(images: readonly Image[]): number {
  const tokensOf = ({ width, height }: Image): number =>
    Math.min(IMAGE.mostTokens, Math.max(IMAGE.leastTokens, (width * height) / IMAGE.pixelsPerToken));
  return images.reduce((sum, image) => sum + Math.ceil(tokensOf(image) / USUAL_DENSITY), 0);
}

export function areTooManyImages(messages: readonly Message[]): boolean {
  const images = imagesOf(messages);
  const hasLarge = images.some(({ width, height }) => Math.max(width, height) > IMAGES_AT_ONCE.largeSide);
  const bytes = images.reduce((sum, image) => sum + image.bytes, 0);
  return bytes > IMAGES_AT_ONCE.bytes || images.length > IMAGES_AT_ONCE[hasLarge ? 'countIfLarge' : 'count'];
}

/** Every request measures the whole conversation again. A result's text can still be replaced, so that is compared. */
const measured = new WeakMap<Message, { text: string; size: number }>();

function sizeOfMessage(message: Message): number {
  const known = measured.get(message);
  if (known?.text === message.text) return known.size;
  let size = FRAME_BYTES + sizeOf(message.text) + sizeOfImages(imagesOf([message]));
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

/** No tokeniser packs a conversation tighter than this, so a lower count means that the server dropped some. */
const LEAST_DENSITY = 1 / 7;
const GREATEST_DENSITY = 1.5;
/** The rest is left for the reply. */
const NEARLY_FULL = 0.8;
/** With less than this for the conversation, a compaction would leave nothing of use. */
const MIN_BUDGET_BYTES = 1200;
/** A prompt that grows by this much must raise the server's count. */
const SIGNIFICANT_BYTES = 2000;

/** What is known of one model's window, by all agents. */
interface Limits {
  /** Named by the server in an overflow. */
  stated?: number;
  /** The estimate of a request that overflowed, where the server named no size. */
  refused?: number;
  hasWarned?: boolean;
}

/** Tells how full one conversation is. Wilk has no tokeniser: it counts bytes, and calibrates on the server's counts. */
export class Meter {
  /** From the settings, or else looked up. */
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
  budgetFor(prompt: Prompt): number {
    return Math.min(this.window ?? Infinity, this.limits.refused ?? Infinity) / this.density - sizeOfFixed(prompt);
  }

  hasBudgetFor(prompt: Prompt): boolean {
    return this.budgetFor(prompt) >= MIN_BUDGET_BYTES;
  }

  isNearlyFull(prompt: Prompt): boolean {
    const budget = this.budgetFor(prompt);
    if (prompt.messages.length > 2 && areTooManyImages(prompt.messages)) return true;
    if (budget === Infinity || !this.hasBudgetFor(prompt)) return false;
    // A first message can only be cut, so it is sent whole if it fits at all.
    return sizeOfMessages(prompt.messages) > budget * (prompt.messages.length > 1 ? NEARLY_FULL : 1);
  }

  /** Records an overflow, and returns the bytes to compact into, or undefined if compacting can't help. */
  overflowed(prompt: Prompt, window: number | undefined): number | undefined {
    const bytes = sizeOfPrompt(prompt);
    if (window) this.limits.stated = window;
    const budget = Math.min(this.budgetFor(prompt), sizeOfMessages(prompt.messages));
    if (budget < MIN_BUDGET_BYTES) return undefined;
    if (!window) this.limits.refused = this.tokensIn(bytes);
    return budget;
  }

  /** The server's count for an exchange, or else an estimate. */
  usageOf(prompt: Prompt, { usage, text, reasoning, calls }: Completion): TokenCounts {
    if (usage) return usage;
    const output = sizeOf(text + reasoning + calls.map((call) => call.name + call.arguments).join(''));
    return { input: this.tokensIn(sizeOfPrompt(prompt)), output: this.tokensIn(output), cached: 0 };
  }

  /** Like `usageOf`, for the conversation's own requests, which it learns from. */
  measure(prompt: Prompt, reply: Completion, warn: (text: string) => void): TokenCounts {
    if (!reply.usage) return this.usageOf(prompt, reply);
    const bytes = sizeOfPrompt(prompt);
    // What an image takes differs too much between servers to show that something was dropped.
    const now = { bytes: bytes - sizeOfImages(imagesOf(prompt.messages)), tokens: reply.usage.input };
    if (!this.showsDropping(now, prompt)) this.learn(bytes, now.tokens);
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
    if (tokens < (bytes - SIGNIFICANT_BYTES) * LEAST_DENSITY) return true;
    // Servers leave out earlier reasoning once the user speaks again, which rightly lowers the count.
    const mayShrink =
      messages.at(-1)?.role === 'user' && messages.some((each) => each.role === 'assistant' && each.providerData);
    return (
      !mayShrink &&
      this.last !== undefined &&
      bytes >= this.last.bytes + SIGNIFICANT_BYTES &&
      tokens <= this.last.tokens
    );
  }
}

interface Meters extends Limits {
  /** A lead conversation outlives its agents, which are made anew for each turn. */
  ofLead: Map<string, Meter>;
  ofAgent: WeakMap<Agent, Meter>;
}

const metersOf = new WeakMap<Model, Meters>();

/** A resumed session knows its last count, which is a better estimate than `USUAL_DENSITY`. */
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
  meter.given = await model.window();
  return meter;
}
