import type { Message, ProviderData, ToolCall, Usage } from '../protocol/messages.ts';
import type { Quirks } from './quirks.ts';
import type { Server } from './server.ts';

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

/** All that a model is shown. */
export interface Prompt {
  system: string;
  messages: Message[];
  tools: ToolSpec[];
  /** The tools are listed only to keep the server's cache. Not every server heeds this. */
  forbidsCalls?: boolean;
}

export interface ModelRequest extends Prompt {
  api: Server['api'];
  /** Whether a model that needs the Responses API may be moved to it. */
  maySwitchApi: boolean;
  model: string;
  effort?: string;
  window?: number;
  cacheKey?: string;
  /** Base64 by file. An image that is not here is replaced by a note. */
  imageData: ReadonlyMap<string, string>;
  /** What must not go back, even to where it came from. */
  stale: Pick<WeakSet<ProviderData>, 'has'>;
  quirks: Quirks;
  /** Names the server, API and model. A message's `providerData` goes back only to where it came from. */
  origin: string;
}

/** `written` is the part of the input that went into the server's cache, which may cost more. */
export type TokenCounts = Usage & { written?: number };

export interface Completion {
  text: string;
  reasoning: string;
  /** Ids are the server's own, and may be empty or repeated. */
  calls: ToolCall[];
  /** What the same transport needs in order to send this reply back. */
  providerData?: Record<string, unknown>;
  usage?: TokenCounts;
  /** Why the reply is not the whole answer that was asked for. */
  stoppedBy?: 'length' | 'filter' | 'refusal';
}

export type OnDelta = (text: string, reasoning: string) => void;

/** Builds one reply from a stream's events. Each may throw a `ModelError`. */
export interface ReplyReader {
  take(event: object): void;
  /** Whether an event has said that the reply is whole. */
  readonly isFinished: boolean;
  /** What has come so far. `characters` counts text, reasoning, calls and whatever else is kept. */
  readonly size: { characters: number; calls: number };
  reply(): Completion;
}

/** One of the APIs that a server may speak. */
export interface Transport {
  path: string;
  bodyFor(request: ModelRequest): object;
  reader(onDelta: OnDelta): ReplyReader;
}
