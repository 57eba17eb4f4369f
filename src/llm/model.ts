import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenAI } from 'openai';
import { isLocal } from '../net/address.ts';
import type { Retry } from '../protocol/live.ts';
import { ModelError, type ModelErrorKind } from './errors.ts';
import { explain } from './explain.ts';
import { fetchModels, findModel, type ListedModel } from './listing.ts';
import { detectQuirk, type Quirks } from './quirks.ts';
import type { Server } from './server.ts';
import type { OnDelta, Prompt, Completion } from './transport.ts';

/** Seven tries outlast a limit that is counted by the minute. */
const TRIES: Partial<Record<ModelErrorKind, number>> = {
  rate_limit: 7,
  unavailable: 5,
  cut: 5,
  unreachable: 5,
  stalled: 2,
};
const FIRST_WAIT_MS = 1000;
const SHORTEST_WAIT_MS = 100;
const LONGEST_WAIT_MS = 3 * 60_000;

/** How long to wait after `tried` tries, and how many there are in all. Undefined when the error is to be reported. */
export function nextTry({ kind, details }: ModelError, tried: number): { waitMs: number; tries: number } | undefined {
  const tries = TRIES[kind] ?? 1;
  // The jitter keeps agents that were refused together from coming back together.
  const waitMs = details.waitMs ?? FIRST_WAIT_MS * 2 ** (tried - 1) * (1 - Math.random() / 10);
  return tried < tries && waitMs <= LONGEST_WAIT_MS ? { waitMs: Math.max(SHORTEST_WAIT_MS, waitMs), tries } : undefined;
}

/** A model on a CPU can take many minutes over a long prompt, and says nothing meanwhile. */
const LOCAL_SILENCE_MS = 15 * 60_000;
const REMOTE_SILENCE_MS = 5 * 60_000;
/** A request waits no longer for the model list. A list that arrives later is used by the next request. */
const LISTING_MS = 2000;

interface AskOptions {
  /** Called for each try, since a model may turn out to have no tools. */
  prompt(hasTools: boolean): Prompt;
  effort?: string;
  signal: AbortSignal;
  /** A try begins or, with `retry`, is being waited for. Text from earlier tries must be discarded. */
  onTry(retry?: Retry): void;
  onDelta: OnDelta;
}

/** The request was too long. `window` is the size that the server named. */
export class Overflow extends Error {
  constructor(
    message: string,
    readonly window?: number,
  ) {
    super(message);
  }
}

/** One model on one server, and what has been learned of them. */
export class Model {
  readonly origin: string;
  private quirks: Quirks = new Set();
  private client?: OpenAI;
  private listed: ListedModel[] = [];
  private listing?: Promise<unknown>;
  private hasAnswered = false;

  constructor(
    readonly server: Server,
    readonly name: string,
    private readonly onToolsRefused: () => void = () => {},
  ) {
    this.origin = `${server.api} ${server.address} ${name}`;
  }

  get hasTools(): boolean {
    return !this.quirks.has('noTools');
  }

  /** The context window, if the server lists it. */
  async listedWindow(): Promise<number | undefined> {
    const models = await this.models();
    // A server with one model answers to any name.
    return (models.length === 1 ? models[0] : findModel(models, this.name))?.window;
  }

  /** Tries until there is a whole reply. Throws an `Overflow`, the signal's reason, or a sentence with the remedy. */
  async ask(options: AskOptions): Promise<Completion> {
    for (let tried = 0; ;) {
      const { quirks } = this;
      options.onTry();
      try {
        const reply = await this.tryOnce(options, quirks);
        this.hasAnswered = true;
        return reply;
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        if (!this.adapt(error, quirks)) await this.waitToRetry(error, ++tried, options);
      }
    }
  }

  private async models(): Promise<ListedModel[]> {
    await (this.listing ??= new Promise((resolve) => {
      setTimeout(resolve, LISTING_MS).unref();
      fetchModels(this.server).then((models) => resolve((this.listed = models)), resolve);
    }));
    return this.listed;
  }

  private async tryOnce(options: AskOptions, quirks: Quirks): Promise<Completion> {
    const { server, name: model, origin } = this;
    const { effort, signal, onDelta } = options;
    const { exchange } = await import('./exchange.ts');
    this.client ??= (await import('./client.ts')).clientFor(server);
    const request = { ...options.prompt(!quirks.has('noTools')), model, effort, quirks, origin };
    const silenceMs = isLocal(server.url) ? LOCAL_SILENCE_MS : REMOTE_SILENCE_MS;
    return exchange(this.client, { api: server.api, request, silenceMs, signal, onDelta });
  }

  /** `sentWith` may be behind `this.quirks`, when another agent was refused at the same time. */
  private adapt(error: ModelError, sentWith: Quirks): boolean {
    const quirk = detectQuirk(error, sentWith);
    if (quirk === 'noTools' && this.hasTools) this.onToolsRefused();
    if (quirk) this.quirks = new Set([...this.quirks, quirk]);
    return quirk !== undefined;
  }

  private async waitToRetry(error: ModelError, tried: number, options: AskOptions): Promise<void> {
    // The server may be restarting, or loading a model, and list something else afterwards.
    if (error.kind !== 'overflow' && error.kind !== 'rate_limit') this.listing = undefined;
    // A server that has never answered is down or misspelt, so a retry would not help.
    const next = error.kind === 'unreachable' && !this.hasAnswered ? undefined : nextTry(error, tried);
    const names = error.kind === 'model' ? (await this.models()).map(({ name }) => name) : [];
    const [cause, remedy] = explain(error, this.server, this.name, names);
    if (error.kind === 'overflow') throw new Overflow(`${cause} ${remedy}`, error.details.window);
    if (!next) throw new Error(`${cause} ${remedy}`);
    options.onTry({ reason: cause, at: Date.now() + next.waitMs, attempt: tried + 1, attempts: next.tries });
    await sleep(next.waitMs, undefined, { signal: options.signal });
  }
}
