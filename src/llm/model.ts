import type { OpenAI } from 'openai';
import { isLocal } from '../net/address.ts';
import { ModelError } from './errors.ts';
import { explain } from './explain.ts';
import { fetchModels, findModel, type ListedModel } from './listing.ts';
import { lookUpModel, tariffOf, type Tariff } from './prices.ts';
import { detectQuirk, type Quirks } from './quirks.ts';
import { SharedPause, nextTry, type Wait } from './retry.ts';
import type { Server } from './server.ts';
import type { OnDelta, Prompt, Completion } from './transport.ts';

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
  /** Waits out what would otherwise be reported, such as a long rate limit. */
  isPatient?: boolean;
  /** A try begins. Text from earlier tries must be discarded. */
  onTry(): void;
  /** Resolves when the next try is due. What it throws ends the request. */
  wait: Wait;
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
    private readonly pause = new SharedPause(),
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

  /** From the server's list of models, or else from the bundled one. */
  async tariff(): Promise<Tariff | undefined> {
    const listed = findModel(await this.models(), this.name)?.price;
    return listed ? tariffOf(listed) : (await lookUpModel(this.server, this.name))?.tariff;
  }

  /** Tries until there is a whole reply. Throws an `Overflow`, the signal's reason, or a sentence with the remedy. */
  async ask(options: AskOptions): Promise<Completion> {
    for (let tried = 0; ;) {
      await this.pause.observe(options.wait);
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
    const isHopeless = error.kind === 'unreachable' && !this.hasAnswered && !options.isPatient;
    const next = isHopeless ? undefined : nextTry(error, tried, options.isPatient);
    const names = error.kind === 'model' ? (await this.models()).map(({ name }) => name) : [];
    const [cause, remedy] = explain(error, this.server, this.name, names);
    if (error.kind === 'overflow') throw new Overflow(`${cause} ${remedy}`, error.details.window);
    if (!next) throw new Error(`${cause} ${remedy}`);
    const retry = { reason: cause, at: Date.now() + next.waitMs, attempt: tried + 1, attempts: next.tries };
    const isShared = error.kind === 'rate_limit' || error.kind === 'quota';
    await (isShared ? this.pause.impose(retry, options.wait) : options.wait(retry));
  }
}
