import { pipeline } from 'node:stream';
import { fetchVia, type Fetched, type FetchOptions } from '../net/fetch.ts';
import type { Environment } from '../net/proxy.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import { codeOf, messageOf } from '../text/errors.ts';

const MAX_BYTES = 3_000_000;
const TIMEOUT_MS = 30_000;

export interface DownloadOptions extends FetchOptions {
  env: Environment;
  signal: AbortSignal;
  timeoutMs?: number;
  /** Whether to read the body. The default is to read every one. */
  wants?: (head: Omit<Fetched, 'body' | 'text'>) => boolean;
  onProgress?: (bytes: number, size: number) => void;
}

export interface Download extends Omit<Fetched, 'body' | 'text'> {
  bytes: Buffer;
  /** There was more than `MAX_BYTES`. */
  isCut: boolean;
}

const NETWORK_ERRORS: Record<string, string> = {
  ENOTFOUND: 'there is no such host',
  EAI_AGAIN: "its name can't be looked up",
  ECONNREFUSED: 'it refused the connection',
  ECONNRESET: 'it broke the connection',
};

async function readBody(
  response: Fetched,
  { onProgress }: DownloadOptions,
): Promise<Pick<Download, 'bytes' | 'isCut'>> {
  const isPacked = response.headers.get('content-encoding') === 'gzip';
  const stream = isPacked
    ? pipeline(response.body, (await import('node:zlib')).createGunzip(), () => {})
    : response.body;
  const size = isPacked ? 0 : Math.min(Number(response.headers.get('content-length')), MAX_BYTES);
  const pieces: Buffer[] = [];
  let read = 0;
  for await (const piece of stream as AsyncIterable<Buffer>) {
    pieces.push(piece);
    read += piece.length;
    if (size) onProgress?.(Math.min(read, size), size);
    if (read > MAX_BYTES) break;
  }
  return { bytes: Buffer.concat(pieces, Math.min(read, MAX_BYTES)), isCut: read > MAX_BYTES };
}

/** One request, within limits on size and time. It follows no redirect. */
export async function download(url: URL, options: DownloadOptions): Promise<Download> {
  const { env, method, body, wants = () => true, timeoutMs = TIMEOUT_MS } = options;
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any([options.signal, timeout]);
  const headers = { 'user-agent': `wilk/${WILK_VERSION}`, 'accept-encoding': 'gzip', ...options.headers };
  let response: Fetched | undefined;
  try {
    response = await fetchVia(env, url, { method, headers, body, signal });
    const content = wants(response) ? await readBody(response, options) : { bytes: Buffer.alloc(0), isCut: false };
    // A body that has no stated length ends with no error when its connection is aborted.
    signal.throwIfAborted();
    return { ok: response.ok, status: response.status, headers: response.headers, ...content };
  } catch (error) {
    const cause = timeout.aborted ? `it took over ${timeoutMs / 1000} s` : NETWORK_ERRORS[codeOf(error) ?? ''];
    throw new Error(`No answer from ${url.host}: ${cause ?? messageOf(error)}.`);
  } finally {
    response?.body.destroy();
  }
}
