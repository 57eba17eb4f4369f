import { ANTHROPIC_ADDRESS, OPENAI_ADDRESS, keyVariableOf } from '../config/profiles.ts';
import { proxyFor } from '../net/proxy.ts';
import type { Invocation } from '../protocol/intents.ts';
import { modeOf } from '../protocol/mode.ts';
import { UsageError } from '../text/errors.ts';
import type { Client } from './sdk.ts';

/** Where requests go, and with what. */
export interface Server {
  url: URL;
  /** The address without any password or query, fit to show and to store. */
  address: string;
  isOpenAi: boolean;
  isAnthropic: boolean;
  api: 'chat' | 'responses' | 'anthropic';
  /** Whether the user chose the API, which is then never changed. */
  isApiSet: boolean;
  keyName: string;
  key?: string;
  proxy?: URL;
  env: Invocation['env'];
}

/** Throws if the user has chosen none: an address, or a maker's own by way of a key. */
export function serverOf({ settings, env }: Pick<Invocation, 'settings' | 'env'>): Server {
  const keyName = keyVariableOf({ settings, env });
  const maker = settings.api === 'anthropic' ? 'Anthropic' : 'OpenAI';
  if (!modeOf({ settings, env }).connected) {
    throw new UsageError(
      `No model server is set. Set ${keyName} for ${maker}, or name another server: ` +
        '"wilk config set base_url http://localhost:11434/v1" is Ollama.',
    );
  }
  const url = new URL(settings.base_url ?? (maker === 'OpenAI' ? OPENAI_ADDRESS : ANTHROPIC_ADDRESS));
  // Providers' examples show a whole endpoint, and that is what gets pasted.
  url.pathname = url.pathname.replace(/(?:\/chat\/completions|\/responses|\/messages)?\/*$/, '');
  const isOpenAi = /(?:^|\.)api\.openai\.com$/.test(url.hostname);
  const isAnthropic = url.host === new URL(ANTHROPIC_ADDRESS).host;
  const key = env[keyName]?.trim() || undefined;
  if (key && /[^ -~]/.test(key))
    throw new UsageError(`${keyName} holds a line break or another character that no key has. Copy the key again.`);
  const isApiSet = settings.api !== 'auto';
  const api = settings.api === 'auto' ? (isOpenAi ? 'responses' : isAnthropic ? 'anthropic' : 'chat') : settings.api;
  // Addresses for this API are most often given without their version.
  if (api === 'anthropic') url.pathname = url.pathname.replace(/(?:\/v1)?\/?$/, '/v1');
  const address = `${url.origin}${url.pathname}`.replace(/\/$/, '');
  return { url, address, isOpenAi, isAnthropic, api, isApiSet, keyName, key, proxy: proxyFor(url, env), env };
}

const clients = new WeakMap<Server, Client>();

/** Loads the server's SDK on first use. */
export async function clientFor(server: Server): Promise<Client> {
  const client =
    clients.get(server) ??
    (server.api === 'anthropic'
      ? (await import('./anthropic/client.ts')).anthropicClient(server)
      : (await import('./openai.ts')).openAiClient(server));
  clients.set(server, client);
  return client;
}
