import { findModel, fetchModels, fetchOllamaWindow, type ListedModel } from './listing.ts';
import { lookUpModel, tariffOf, type Tariff } from './prices.ts';
import type { Server } from './server.ts';

/** A request waits no longer for the model list. A list that arrives later is used by the next request. */
const LISTING_MS = 2000;
const OLLAMA_PORT = '11434';

/** From GPT-5 on, OpenAI's large windows keep 128,000 tokens for the reply, and lists give the whole. */
function inputWindow(model: string, tokens: number): number {
  return /(?:^|\/)gpt-[5-9]/.test(model) && tokens >= 400_000 ? tokens - 128_000 : tokens;
}

/** What can be looked up about a model: in its server's list, and then in the bundled one. */
export class ModelFacts {
  private listed: ListedModel[] = [];
  private listing?: Promise<unknown>;
  private bundled?: ReturnType<typeof lookUpModel>;
  private loadedWindow?: number;

  constructor(
    private readonly server: Server,
    private readonly name: string,
  ) {}

  /** Empty if the server gives no list. */
  async models(): Promise<ListedModel[]> {
    await (this.listing ??= new Promise((resolve) => {
      setTimeout(resolve, LISTING_MS).unref();
      fetchModels(this.server).then((models) => resolve((this.listed = models)), resolve);
    }));
    return this.listed;
  }

  /** For when the server may have restarted, or loaded another model. */
  forget(): void {
    this.listing = this.loadedWindow = undefined;
  }

  async window(): Promise<{ tokens: number; source: string } | undefined> {
    const models = await this.models();
    // A server with one model answers to any name.
    const listed = models.length === 1 ? models[0] : findModel(models, this.name);
    if (!listed?.window && (listed?.isOllama || this.server.url.port === OLLAMA_PORT))
      this.loadedWindow ??= await fetchOllamaWindow(this.server, this.name);
    const served = listed?.window ?? this.loadedWindow;
    if (served) return { tokens: inputWindow(this.name, served), source: 'the server' };
    const tokens = (await this.lookUp())?.window;
    return tokens ? { tokens: inputWindow(this.name, tokens), source: 'the price list' } : undefined;
  }

  async tariff(): Promise<Tariff | undefined> {
    const listed = findModel(await this.models(), this.name)?.price;
    return listed ? tariffOf(listed) : (await this.lookUp())?.tariff;
  }

  private lookUp(): ReturnType<typeof lookUpModel> {
    return (this.bundled ??= lookUpModel(this.server, this.name));
  }
}
