import { setTimeout as sleep } from 'node:timers/promises';
import type { OpenAI } from 'openai';
import { isLocal } from '../net/address.ts';
import type { Retry } from '../protocol/live.ts';
import { explain } from './explain.ts';
import { ModelFault } from './fault.ts';
import { fetchModels, findModel, type ListedModel } from './listing.ts';
import { quirkBehind, type Quirks } from './quirks.ts';
import { nextTry } from './retry.ts';
import type { Server } from './server.ts';
import type { OnDelta, Prompt, Reply } from './transport.ts';

/** A model on a CPU can take many minutes over a long prompt, and says nothing meanwhile. */
const LOCAL_SILENCE_MS = 15 * 60_000;
const REMOTE_SILENCE_MS = 5 * 60_000;
/** The list is only a help here, so one that comes later than this serves the next request. */
const LISTING_MS = 2000;

export interface Asking {
  /** Called for each try, since a model may turn out to have no tools. */
  prompt(hasTools: boolean): Prompt;
  effort?: string;
  signal: AbortSignal;
  /** A try begins or, with `retry`, is being waited for. Whatever was streamed before is void. */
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
  async ask(asking: Asking): Promise<Reply> {
    for (let tried = 0; ;) {
      const { quirks } = this;
      asking.onTry();
      try {
        const reply = await this.tryOnce(asking, quirks);
        this.hasAnswered = true;
        return reply;
      } catch (fault) {
        if (!(fault instanceof ModelFault)) throw fault;
        if (!this.adapt(fault, quirks)) await this.waitOut(fault, ++tried, asking);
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

  private async tryOnce(asking: Asking, quirks: Quirks): Promise<Reply> {
    const { server, name: model, origin } = this;
    const { effort, signal, onDelta } = asking;
    const { exchange } = await import('./exchange.ts');
    this.client ??= (await import('./client.ts')).clientFor(server);
    const request = { ...asking.prompt(!quirks.has('noTools')), model, effort, quirks, origin };
    const silenceMs = isLocal(server.url) ? LOCAL_SILENCE_MS : REMOTE_SILENCE_MS;
    return exchange(this.client, { api: server.api, request, silenceMs, signal, onDelta });
  }

  /** `sentWith` may be behind `this.quirks`, when another agent was refused at the same time. */
  private adapt(fault: ModelFault, sentWith: Quirks): boolean {
    const quirk = quirkBehind(fault, sentWith);
    if (quirk === 'noTools' && this.hasTools) this.onToolsRefused();
    if (quirk) this.quirks = new Set([...this.quirks, quirk]);
    return quirk !== undefined;
  }

  private async waitOut(fault: ModelFault, tried: number, asking: Asking): Promise<void> {
    // The server may be restarting, or loading a model, and list something else afterwards.
    if (fault.kind !== 'overflow' && fault.kind !== 'rate_limit') this.listing = undefined;
    // One that never answered is down or misspelt, and waiting mends neither.
    const next = fault.kind === 'unreachable' && !this.hasAnswered ? undefined : nextTry(fault, tried);
    const names = fault.kind === 'model' ? (await this.models()).map(({ name }) => name) : [];
    const [cause, remedy] = explain(fault, this.server, this.name, names);
    if (fault.kind === 'overflow') throw new Overflow(`${cause} ${remedy}`, fault.facts.window);
    if (!next) throw new Error(`${cause} ${remedy}`);
    asking.onTry({ reason: cause, at: Date.now() + next.waitMs, attempt: tried + 1, attempts: next.tries });
    await sleep(next.waitMs, undefined, { signal: asking.signal });
  }
}
