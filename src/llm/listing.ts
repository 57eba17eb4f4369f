import { fetchVia, readText } from '../net/fetch.ts';
import { UsageError } from '../text/errors.ts';
import { formatElapsed } from '../text/format.ts';
import { parseJson } from '../text/json.ts';
import { CHOOSE_MODEL, explain, nameModels } from './explain.ts';
import { ModelError } from './errors.ts';
import { firstPositive, fieldsOf, fieldListOf, stringOf, type Fields } from './fields.ts';
import type { Price } from './prices.ts';
import { clientFor, type Server } from './server.ts';

const TIMEOUT_MS = 15_000;
const OLLAMA_MS = 2000;
const MAX_LIST_BYTES = 16_000_000;
const NOT_FOR_CHAT = /embed|rerank|whisper|moderation|dall-e|(?:^|-)tts\b/i;

export interface ListedModel {
  name: string;
  window?: number;
  price?: Price;
  isOllama: boolean;
}

/** Routers list dollars for one token, as text. One that chooses the model itself lists -1. */
function priceOf({ pricing }: Fields): Price | undefined {
  const [input, output, cached, written] = ['prompt', 'completion', 'input_cache_read', 'input_cache_write']
    .map((name) => Number.parseFloat(stringOf(fieldsOf(pricing)[name])) * 1e6)
    .map((dollars) => (dollars >= 0 ? dollars : undefined));
  return input === undefined || output === undefined ? undefined : { input, output, cached, written };
}

function windowOf(model: Fields): number | undefined {
  // The size that the model is served with comes before the one that it was trained for.
  const served = firstPositive(fieldsOf(model.meta).n_ctx, model.loaded_context_length, model.max_model_len);
  return (
    served ??
    firstPositive(model.context_length, model.context_window, model.max_context_length, model.max_input_tokens)
  );
}

/** The server's chat models, by name. Throws a `ModelError`. */
export async function fetchModels(server: Server): Promise<ListedModel[]> {
  const client = await clientFor(server);
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  let content: unknown;
  try {
    const body = await client.get(server.isAnthropic ? '/models?limit=1000' : '/models', signal);
    content = parseJson(await readText(body, MAX_LIST_BYTES));
  } catch (error) {
    if (signal.aborted) throw new ModelError('stalled', formatElapsed(TIMEOUT_MS));
    throw error instanceof ModelError ? error : new ModelError('cut', '');
  }
  const entries = Array.isArray(content) ? content : fieldsOf(content).data;
  // Ollama with no model pulled lists null.
  if (entries === undefined) throw new ModelError('address', 'it sent no list of models');
  return fieldListOf(entries)
    .map((model) => ({
      name: stringOf(model.id),
      window: windowOf(model),
      price: priceOf(model),
      isOllama: model.owned_by === 'library',
    }))
    .filter(({ name }) => name && !NOT_FOR_CHAT.test(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** A name may leave out the list's `models/`, `:latest` or date, or add a router's `:variant`. */
export function findModel<Listed extends { name: string }>(
  models: readonly Listed[],
  name: string,
): Listed | undefined {
  const spellings = [name, `models/${name}`, `${name}:latest`, name.replace(/:\w+$/, '')];
  const exact = spellings.map((spelling) => models.find((model) => model.name === spelling)).find(Boolean);
  return exact ?? models.find((model) => model.name.replace(/-\d{8}$/, '') === name);
}

/** Ollama tells the window that it serves a model with only while that is loaded, and only on its own API. */
export async function fetchOllamaWindow({ address, key, env }: Server, name: string): Promise<number | undefined> {
  const options = {
    headers: key ? { authorization: `Bearer ${key}` } : undefined,
    signal: AbortSignal.timeout(OLLAMA_MS),
  };
  const text = await fetchVia(env, address.replace(/(?:\/v1)?$/, '/api/ps'), options)
    .then((answer) => answer.text())
    .catch(() => '');
  const loaded = fieldListOf(fieldsOf(parseJson(text)).models).map((model) => ({
    name: stringOf(model.name),
    window: windowOf(model),
  }));
  return findModel(loaded, name)?.window;
}

/** Throws a sentence with the remedy. */
export async function modelNames(server: Server): Promise<string[]> {
  try {
    return (await fetchModels(server)).map(({ name }) => name);
  } catch (error) {
    throw error instanceof ModelError ? new Error(explain(error, server).join(' '), { cause: error }) : error;
  }
}

/** For when no model is named. */
export function onlyModel({ address }: Server, names: readonly string[]): string {
  const [only, other] = names;
  if (!only) throw new UsageError(`${address} has no model. Download or load one there, or name one with --model.`);
  if (other) throw new UsageError(`No model is named, and ${address} has ${nameModels(names)}. ${CHOOSE_MODEL}`);
  return only;
}
