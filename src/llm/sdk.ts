// What OpenAI's SDK and Anthropic's have in common.
import type { IncomingMessage } from 'node:http';
import { fetchVia } from '../net/fetch.ts';
import { codeOf, messageOf } from '../text/errors.ts';
import { connectionError, httpError } from './errors.ts';
import type { Server } from './server.ts';

const NEVER_MS = 2 ** 31 - 1;

/** Each gives the body of a successful answer, as Node's stream. Any other outcome is a `ModelError`. */
export interface Client {
  get(path: string, signal: AbortSignal): Promise<IncomingMessage>;
  post(path: string, body: object, signal: AbortSignal): Promise<IncomingMessage>;
}

interface SdkOptions {
  baseURL: string;
  defaultQuery: Record<string, string>;
  apiKey: string;
  fetch: typeof globalThis.fetch;
  maxRetries: number;
  timeout: number;
  logLevel: 'off';
}

/** The SDK's own retries and timeouts are off: Wilk's are visible, and cover the whole stream. */
export function sdkOptions({ url, key, env }: Server): SdkOptions {
  const fetch = (address: string, { method, headers, body, signal }: RequestInit): Promise<unknown> =>
    fetchVia(env, address, {
      method,
      headers: Object.fromEntries(headers as Headers),
      body: body as string | undefined,
      signal: signal ?? undefined,
    });
  return {
    baseURL: url.href.replace(/[?#].*/, ''),
    defaultQuery: Object.fromEntries(url.searchParams),
    // Without a key, an SDK looks for one of its own. Its header is then turned off by the caller.
    apiKey: key ?? 'none',
    fetch: fetch as typeof globalThis.fetch,
    maxRetries: 0,
    timeout: NEVER_MS,
    logLevel: 'off',
  };
}

/** For an SDK's `makeStatusError`. Its own keeps only a body's `error` field, and not every server has one. */
export function statusError(status: number, json: object, text: string | undefined, headers: Headers): never {
  throw httpError(status, text ?? json, headers);
}

type Method = (path: string, options: { body?: object; signal: AbortSignal }) => { asResponse(): Promise<Response> };

interface ErrorClasses {
  APIConnectionError: abstract new (...args: never[]) => Error;
  APIConnectionTimeoutError: abstract new (...args: never[]) => Error;
}

export function clientOn(sdk: Record<'get' | 'post', Method>, errors: ErrorClasses): Client {
  const bodyOf = async (answer: ReturnType<Method>): Promise<IncomingMessage> => {
    try {
      return (await answer.asResponse()).body as unknown as IncomingMessage;
    } catch (error) {
      if (error instanceof errors.APIConnectionTimeoutError) throw connectionError('ETIMEDOUT', error.message);
      if (error instanceof errors.APIConnectionError)
        throw connectionError(codeOf(error.cause), messageOf(error.cause));
      throw error;
    }
  };
  return {
    get: (path, signal) => bodyOf(sdk.get(path, { signal })),
    post: (path, body, signal) => bodyOf(sdk.post(path, { body, signal })),
  };
}
