import { proxyFor } from '../net/proxy.ts';
import type { Invocation } from '../protocol/intents.ts';
import { modeOf } from '../protocol/mode.ts';
import { UsageError } from '../text/errors.ts';

const OPENAI = 'https://api.openai.com/v1';

/** Where requests go, and with what. */
export interface Server {
  url: URL;
  /** The address without any password or query, fit to show and to store. */
  address: string;
  isOpenAi: boolean;
  api: 'chat' | 'responses';
  keyName: string;
  key?: string;
  proxy?: URL;
  env: Invocation['env'];
}

/** Throws if the user has chosen none: an address, or OpenAI by way of a key. */
export function serverOf({ settings, env }: Pick<Invocation, 'settings' | 'env'>): Server {
  if (!modeOf({ settings, env }).connected) {
    throw new UsageError(
      `No model server is set. Set ${settings.api_key_env} for OpenAI, or name another server: ` +
        '"wilk config set base_url http://localhost:11434/v1" is Ollama.',
    );
  }
  const url = new URL(settings.base_url ?? OPENAI);
  // Providers' examples show a whole endpoint, and that is what gets pasted.
  url.pathname = url.pathname.replace(/(?:\/chat\/completions|\/responses)?\/*$/, '');
  const isOpenAi = /(?:^|\.)api\.openai\.com$/.test(url.hostname);
  const keyName = settings.api_key_env;
  const key = env[keyName]?.trim() || undefined;
  if (key && /[^ -~]/.test(key))
    throw new UsageError(`${keyName} holds a line break or another character that no key has. Copy the key again.`);
  const api = settings.api === 'auto' ? (isOpenAi ? 'responses' : 'chat') : settings.api;
  const address = `${url.origin}${url.pathname}`.replace(/\/$/, '');
  return { url, address, isOpenAi, api, keyName, key, proxy: proxyFor(url, env), env };
}
