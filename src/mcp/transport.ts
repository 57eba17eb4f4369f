import {
  ReadBuffer,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  serializeMessage,
  type FetchLike,
  type JSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import type { Settings } from '../config/settings.ts';
import { fetchVia } from '../net/fetch.ts';
import { WILK_VERSION } from '../protocol/version.ts';

export const MAX_MESSAGE_BYTES = 10_000_000;
const WITHOUT_BODY = [204, 205, 304];

type Service = { child: ChildProcessWithoutNullStreams; stop(): Promise<void> };

export interface ServerSpec {
  config: Settings['mcp_servers'][string];
  cwd: string;
  env: Record<string, string>;
  /** Injected, since this module may not import the workspace's. */
  startService(this: void, program: string, args: string[], cwd: string, env: Record<string, string>): Service;
}

interface Listeners {
  onStderr(this: void, text: string): void;
  /** A message passed `MAX_MESSAGE_BYTES`, and the rest of it is not read. */
  onTooLong(this: void): void;
}

/** The SDK's own ends only the process that it started, which is often just a launcher such as `npx`. */
class StdioTransport implements Transport {
  onclose?: () => void;
  onmessage?: (message: JSONRPCMessage) => void;
  private service?: Service;
  private readonly buffer = new ReadBuffer({ maxBufferSize: MAX_MESSAGE_BYTES });

  constructor(
    private readonly launch: () => Service,
    private readonly listeners: Listeners,
  ) {}

  async start(): Promise<void> {
    const { child } = (this.service = this.launch());
    child.on('close', () => this.onclose?.());
    child.stderr.setEncoding('utf8').on('data', this.listeners.onStderr);
    child.stdout.on('data', (chunk: Buffer) => {
      try {
        this.buffer.append(chunk);
      } catch {
        child.stdout.destroy();
        return this.listeners.onTooLong();
      }
      this.deliver();
    });
    await once(child, 'spawn');
  }

  send(message: JSONRPCMessage): Promise<void> {
    return new Promise((resolve) => this.service?.child.stdin.write(serializeMessage(message), () => resolve()));
  }

  async close(): Promise<void> {
    await this.service?.stop();
  }

  private deliver(): void {
    for (;;) {
      try {
        const message = this.buffer.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch {
        // Many servers also log to their standard output.
      }
    }
  }
}

/** A stream of events may last for the whole session, so there the limit is on each event. */
function limited(isEventStream: boolean, onTooLong: () => void): TransformStream<Buffer, Buffer> {
  let [bytes, tail] = [0, ''];
  return new TransformStream({
    transform(chunk, controller) {
      const text = isEventStream ? tail + Buffer.from(chunk).toString('latin1') : '';
      tail = text.slice(-2);
      bytes = (/\n\r?\n/.test(text) ? 0 : bytes) + chunk.length;
      if (bytes <= MAX_MESSAGE_BYTES) return controller.enqueue(chunk);
      onTooLong();
      controller.terminate();
    },
  });
}

/** Node's own `fetch` knows no proxy, and would cut a call that is silent for five minutes. */
function fetchWith(env: ServerSpec['env'], { onTooLong }: Listeners): FetchLike {
  return async (url, init = {}) => {
    const { ok, status, headers, body } = await fetchVia(env, url, {
      method: init.method,
      headers: { 'user-agent': `wilk/${WILK_VERSION}`, ...Object.fromEntries(new Headers(init.headers)) },
      body: typeof init.body === 'string' ? init.body : undefined,
      signal: init.signal ?? undefined,
    });
    const isEventStream = ok && status !== 202 && /^text\/event-stream/i.test(headers.get('content-type') ?? '');
    const stream = (Readable.toWeb(body) as ReadableStream<Buffer>).pipeThrough(limited(isEventStream, onTooLong));
    return new Response(WITHOUT_BODY.includes(status) ? null : stream, { status, headers: [...headers] });
  };
}

export function transportFor({ config, cwd, env, startService }: ServerSpec, listeners: Listeners): Transport {
  if ('url' in config) {
    // The address is not repeated, since a variable may have put a key in it.
    if (!/^https?:/i.test(config.url) || !URL.canParse(config.url))
      throw new Error('Its "url" is no http or https address.');
    const options = { fetch: fetchWith(env, listeners), requestInit: { headers: config.headers } };
    return new (config.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport)(
      new URL(config.url),
      options,
    );
  }
  const launch = (): Service => startService(config.command, config.args ?? [], cwd, { ...env, ...config.env });
  return new StdioTransport(launch, listeners);
}
