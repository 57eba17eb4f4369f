import { pipeline, type Readable } from 'node:stream';
import { fetchVia, type Fetched, type FetchOptions } from '../net/fetch.ts';
import type { Environment } from '../net/proxy.ts';
import { WILK_VERSION } from '../protocol/version.ts';
import { codeOf, messageOf } from '../text/errors.ts';

const MOST_BYTES = 3_000_000;
const MOST_MS = 30_000;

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
  /** There was more than `MOST_BYTES`. */
  isCut: boolean;
}

const NETWORK_FAULTS: Record<string, string> = {
  ENOTFOUND: 'there is no such host',
  EAI_AGAIN: "its name can't be looked up",
  ECONNREFUSED: 'it refused the connection',
  ECONNRESET: 'it broke the connection',
};

async function unpacked({ headers, body }: Fetched): Promise<Readable> {
  if (headers.get('content-encoding') !== 'gzip') return body;
  return pipeline(body, (await import('node:zlib')).createGunzip(), () => {});
}

async function readBody(
  response: Fetched,
  { onProgress }: DownloadOptions,
): Promise<Pick<Download, 'bytes' | 'isCut'>> {
  const stream = await unpacked(response);
  const size = stream === response.body ? Math.min(Number(response.headers.get('content-length')), MOST_BYTES) : 0;
  const pieces: Buffer[] = [];
  let read = 0;
  for await (const piece of stream as AsyncIterable<Buffer>) {
    pieces.push(piece);
    read += piece.length;
    if (size) onProgress?.(Math.min(read, size), size);
    if (read > MOST_BYTES) break;
  }
  return { bytes: Buffer.concat(pieces, Math.min(read, MOST_BYTES)), isCut: read > MOST_BYTES };
}

/** One request, within limits on size and time. It follows no redirect. */
export async function download(url: URL, options: DownloadOptions): Promise<Download> {
  const { env, method, body, wants = () => true, timeoutMs = MOST_MS } = options;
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
    const fault = timeout.aborted ? `it took over ${timeoutMs / 1000} s` : NETWORK_FAULTS[codeOf(error) ?? ''];
    throw new Error(`No answer from ${url.host}: ${fault ?? messageOf(error)}.`);
  } finally {
    response?.body.destroy();
  }
}
