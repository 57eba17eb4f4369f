import { isLocal } from '../net/address.ts';
import { imagesOf, type Image } from '../protocol/messages.ts';
import { Adaptations } from './adaptations.ts';
import { takesCacheKey } from './caching.ts';
import { ModelError } from './errors.ts';
import { explain } from './explain.ts';
import { ModelFacts } from './facts.ts';
import { tariffOf, type Price, type Tariff } from './prices.ts';
import { SharedPause, nextTry, type RetryWait } from './retry.ts';
import type { Server } from './server.ts';
import type { OnDelta, Prompt, Completion, ModelRequest } from './transport.ts';

/** A model on a CPU can take many minutes over a long prompt, and says nothing meanwhile. */
const LOCAL_SILENCE_MS = 15 * 60_000;
const REMOTE_SILENCE_MS = 5 * 60_000;

interface ModelOptions {
  effort?: string;
  /** The context window, if the user has set it. */
  window?: number;
  price?: Price;
  /** `price` was set for another model, so it counts only if no list has one. */
  isPriceBorrowed?: boolean;
  pause?: SharedPause;
  /** The server refused something, and the request goes on without it. */
  onLoss?: (what: 'tools' | 'images') => void;
}

interface AskOptions {
  /** Called for each try, since a model may turn out to have no tools. */
  prompt(hasTools: boolean): Prompt;
  /** In base64, or undefined if it is gone. */
  readImage?(image: Image): string | undefined;
  /** The same for requests that begin alike. */
  cacheKey?: string;
  signal: AbortSignal;
  /** Waits out what would otherwise be reported, such as a long rate limit. */
  isPatient?: boolean;
  /** A try begins. Text from earlier tries must be discarded. */
  onTry(): void;
  /** Resolves when the next try is due. What it throws ends the request. */
  wait: RetryWait;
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

/** A content filter stopped the request, and the server said so with an error. */
export class Filtered extends Error {}

/** One model on one server, and what has been learned of them. */
export class Model {
  readonly facts: ModelFacts;
  private readonly adaptations: Adaptations;
  private readonly pause: SharedPause;
  private hasAnswered = false;

  constructor(
    readonly server: Server,
    readonly name: string,
    private readonly options: ModelOptions = {},
  ) {
    this.facts = new ModelFacts(server, name);
    this.adaptations = new Adaptations(options.onLoss ?? (() => {}));
    this.pause = options.pause ?? new SharedPause();
  }

  get api(): Server['api'] {
    return this.adaptations.quirks.has('responsesOnly') ? 'responses' : this.server.api;
  }

  get origin(): string {
    return `${this.api} ${this.server.address} ${this.name}`;
  }

  get hasTools(): boolean {
    return !this.adaptations.quirks.has('noTools');
  }

  async window(): Promise<number | undefined> {
    return this.options.window ?? (await this.facts.window())?.tokens;
  }

  async tariff(): Promise<Tariff | undefined> {
    const { price, isPriceBorrowed } = this.options;
    const given = price && tariffOf(price);
    return given && !isPriceBorrowed ? given : ((await this.facts.tariff()) ?? given);
  }

  /** Tries until there is a whole reply. Throws an `Overflow`, the signal's reason, or a sentence with the remedy. */
  async ask(options: AskOptions): Promise<Completion> {
    const { exchange } = await import('./exchange.ts');
    const { signal, onDelta } = options;
    const silenceMs = isLocal(this.server.url) ? LOCAL_SILENCE_MS : REMOTE_SILENCE_MS;
    const withheld = new Set<string>();
    for (let tried = 0; ;) {
      await this.pause.observe(options.wait);
      options.onTry();
      const request = await this.requestFor(options, withheld);
      try {
        const reply = await exchange(this.server, { request, silenceMs, signal, onDelta });
        this.hasAnswered = true;
        this.adaptations.afterReply(reply, request, withheld);
        return reply;
      } catch (error) {
        if (!(error instanceof ModelError)) throw error;
        if (!this.adaptations.afterRefusal(error, request, withheld)) await this.waitToRetry(error, ++tried, options);
      }
    }
  }

  private async requestFor(options: AskOptions, withheld: ReadonlySet<string>): Promise<ModelRequest> {
    const window = this.server.api === 'anthropic' ? await this.window() : undefined;
    const { server, name: model, api, origin } = this;
    const { quirks, stale, refusedImages } = this.adaptations;
    const prompt = options.prompt(this.hasTools);
    const imageData = new Map<string, string>();
    for (const image of imagesOf(prompt.messages)) {
      const data = refusedImages.has(image.file) || withheld.has(image.file) ? undefined : options.readImage?.(image);
      if (data) imageData.set(image.file, data);
    }
    const cacheKey = takesCacheKey(server, api, model) && !quirks.has('noCacheKey') ? options.cacheKey : undefined;
    const { effort } = this.options;
    const maySwitchApi = api === 'chat' && !server.isApiSet;
    return { ...prompt, api, maySwitchApi, model, effort, window, quirks, stale, origin, imageData, cacheKey };
  }

  private async waitToRetry(error: ModelError, tried: number, options: AskOptions): Promise<void> {
    if (error.kind !== 'overflow' && error.kind !== 'rate_limit') this.facts.forget();
    // A server that has never answered is down or misspelt, so a retry would not help.
    const isHopeless = error.kind === 'unreachable' && !this.hasAnswered && !options.isPatient;
    const next = isHopeless ? undefined : nextTry(error, tried, options.isPatient);
    const names = error.kind === 'model' ? (await this.facts.models()).map(({ name }) => name) : [];
    const [cause, remedy] = explain(error, this.server, this.name, names);
    if (error.kind === 'overflow') throw new Overflow(`${cause} ${remedy}`, error.details.window);
    if (error.kind === 'filter') throw new Filtered(`${cause} ${remedy}`);
    if (!next) throw new Error(`${cause} ${remedy}`);
    const retry = { reason: cause, at: Date.now() + next.waitMs, attempt: tried + 1, attempts: next.tries };
    const isShared = error.kind === 'rate_limit' || error.kind === 'quota';
    await (isShared ? this.pause.impose(retry, options.wait) : options.wait(retry));
  }
}
