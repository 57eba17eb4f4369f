import type { IncomingMessage } from 'node:http';
import { APIConnectionError, APIConnectionTimeoutError, APIError, OpenAI } from 'openai';
import { fetchVia } from '../net/fetch.ts';
import { codeOf, messageOf } from '../text/errors.ts';
import { ModelError, connectionError, httpError } from './errors.ts';
import type { Server } from './server.ts';

const NEVER_MS = 2 ** 31 - 1;

class Client extends OpenAI {
  /** The SDK keeps only a body's `error` field, and not every server has one. */
  protected override makeStatusError(status: number, json: object, text: string | undefined, head: Headers): APIError {
    return new APIError(status, { body: text ?? json }, undefined, head);
  }
}

/** The SDK with its own retries and timeouts off: Wilk's are visible, and cover the whole stream. */
export function clientFor({ url, key, env, isOpenAi }: Server): OpenAI {
  const fetch = (address: string, { method, headers, body, signal }: RequestInit): Promise<unknown> =>
    fetchVia(env, address, {
      method,
      headers: Object.fromEntries(headers as Headers),
      body: body as string | undefined,
      signal: signal ?? undefined,
    });
  return new Client({
    baseURL: url.href.replace(/[?#].*/, ''),
    defaultQuery: Object.fromEntries(url.searchParams),
    // The SDK insists on a key, and on being told outright to send none.
    apiKey: key ?? 'none',
    defaultHeaders: key ? undefined : { authorization: null },
    adminAPIKey: null,
    organization: (isOpenAi && env.OPENAI_ORG_ID) || null,
    project: (isOpenAi && env.OPENAI_PROJECT_ID) || null,
    fetch: fetch as typeof globalThis.fetch,
    maxRetries: 0,
    timeout: NEVER_MS,
    logLevel: 'off',
  });
}

function toModelError(error: unknown): unknown {
  if (error instanceof APIConnectionTimeoutError) return connectionError('ETIMEDOUT', error.message);
  if (error instanceof APIConnectionError) return connectionError(codeOf(error.cause), messageOf(error.cause));
  if (!(error instanceof APIError)) return error;
  const { status, error: content, headers } = error as APIError<number, Headers | undefined, { body: unknown }>;
  return headers ? httpError(status, content.body, headers) : new ModelError('cut', error.message);
}

/** The body of a successful answer, as Node's stream. Any other outcome is a `ModelError`. */
export async function responseBody(answer: Promise<Response>): Promise<IncomingMessage> {
  try {
    return (await answer).body as unknown as IncomingMessage;
  } catch (error) {
    throw toModelError(error);
  }
}
