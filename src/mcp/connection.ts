// This file brings in the SDK, so it is imported only once a server is configured.
import {
  Client,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  isSpecType,
  type ConnectOptions,
  type ContentBlock,
  type RequestOptions,
} from '@modelcontextprotocol/client';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { WILK_VERSION } from '../protocol/version.ts';
import { codeOf, messageOf } from '../text/errors.ts';
import { formatBytes } from '../text/format.ts';
import { parseJson } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';
import { portableSchema } from './schema.ts';
import { MAX_MESSAGE_BYTES, transportFor, type ServerSpec } from './transport.ts';

function placeholder(what: string, base64: string): string {
  return `[${what}, ${formatBytes(Buffer.byteLength(base64, 'base64'))}, not shown]`;
}

/** In base64. */
function imageIn(block: ContentBlock): string | undefined {
  if (block.type === 'image') return block.data;
  const resource = block.type === 'resource' ? block.resource : undefined;
  return resource && 'blob' in resource && resource.mimeType?.startsWith('image/') ? resource.blob : undefined;
}

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
      return '[image]';
    case 'audio':
      return placeholder(block.mimeType, block.data);
    case 'resource_link':
      return `[${block.name}: ${block.uri}]`;
    case 'resource': {
      const { resource } = block;
      if ('text' in resource) return `[${resource.uri}]\n${resource.text}`;
      return imageIn(block) ? `[image ${resource.uri}]` : placeholder(resource.uri, resource.blob);
    }
  }
}

// The SDK's own schemas refuse a whole list for one odd tool, and a whole result for one odd part.
const toolPage = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
const listedTool = z.object({
  name: z.string(),
  description: z.string().optional().catch(undefined),
  inputSchema: z.unknown().optional().transform(portableSchema),
  execution: z.object({ taskSupport: z.string() }).optional().catch(undefined),
});
const callResult = z.object({
  content: z.array(z.unknown()).nullish(),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});

export type ServerTool = z.infer<typeof listedTool>;

/** A tool's result as the text that a model gets. Many servers send the structured part as text too, and once will do. */
function resultText({ content, structuredContent: data }: z.infer<typeof callResult>): string {
  const texts = (content ?? []).map((given) =>
    isSpecType.ContentBlock(given) ? blockText(given) : JSON.stringify(given),
  );
  const repeats = (text: string): boolean =>
    [parseJson(text), { result: text }, { content: text }].some((form) => isDeepStrictEqual(form, data));
  return [...texts, ...(data && !texts.some(repeats) ? [JSON.stringify(data)] : [])].join('\n');
}

/** The server has forgotten this connection, and did nothing with the request. */
export class SessionExpired extends Error {}

interface CallOptions {
  signal: AbortSignal;
  /** For how long the server may be silent. */
  timeoutMs: number;
  onProgress: (current: number, total: number) => void;
}

/** `npx` may have to download the server first. */
const START_MS = 60_000;
const CLOSE_MS = 1000;
const MAX_PAGES = 50;
const STDERR_KEPT = 600;
const WRONG_ADDRESS = 'The address must be its Streamable HTTP endpoint, which often ends in /mcp.';
const HTTP_HINTS: Record<number, string> = {
  401: 'Wilk can\'t sign in: give it a token in "headers", or reach it through a local program that can.',
  404: WRONG_ADDRESS,
  405: WRONG_ADDRESS,
};

function isSdkError(error: unknown, code: SdkErrorCode): boolean {
  return error instanceof SdkError && error.code === code;
}

function isRefusal(error: unknown): boolean {
  return error instanceof ProtocolError || (error instanceof SdkHttpError && error.status === 400);
}

/** One run of one MCP server. Whatever it throws is a sentence about that server. */
export class McpConnection {
  isOpen = false;
  /** The server has said that its tools are no longer those last listed. */
  hasNewTools = false;
  private client = this.newClient();
  private stderr = '';
  private isProbing = false;
  private sentTooMuch = false;

  constructor(
    private readonly spec: ServerSpec,
    private readonly onLost: (why: string) => void,
  ) {}

  /** What the server wants a model to know about its tools. */
  get instructions(): string | undefined {
    return this.client.getInstructions();
  }

  /** Gives the server's tools. */
  async open(signal: AbortSignal): Promise<ServerTool[]> {
    const options = { signal, timeout: START_MS };
    try {
      // The older handshake comes first, since some servers exit or hang at any other first message.
      await this.connect({ ...options, prior: { kind: 'legacy' } }).catch(async (error: unknown) => {
        if (!isRefusal(error)) throw error;
        await this.client.close();
        this.client = this.newClient();
        await this.connect(options);
      });
      const tools = this.client.getServerCapabilities()?.tools ? await this.listTools(options) : [];
      this.isOpen = true;
      return tools;
    } catch (error) {
      void this.close();
      throw this.explain(error, START_MS);
    }
  }

  async call(
    name: string,
    args: Record<string, unknown>,
    options: CallOptions,
  ): Promise<{ text: string; images: string[]; isError: boolean }> {
    const { signal, timeoutMs, onProgress } = options;
    try {
      const params = { name, arguments: args };
      const terms: RequestOptions = {
        signal,
        timeout: timeoutMs,
        resetTimeoutOnProgress: true,
        onprogress: ({ progress, total }) => total && onProgress(Math.min(progress, total), total),
      };
      // Only `callTool` repeats arguments as headers, which the newer revision may demand.
      const result: z.infer<typeof callResult> = await (this.isModern
        ? this.client.callTool(params, terms)
        : this.client.request({ method: 'tools/call', params }, callResult, terms));
      const images = (result.content ?? []).filter(isSpecType.ContentBlock).flatMap((block) => imageIn(block) ?? []);
      return { text: resultText(result), images, isError: result.isError === true };
    } catch (error) {
      if (!this.hasExpired(error)) throw this.explain(error, timeoutMs);
      void this.close();
      throw new SessionExpired('It no longer knows its own session.');
    }
  }

  async close(): Promise<void> {
    const { transport } = this.client;
    this.isOpen = false;
    if (transport instanceof StreamableHTTPClientTransport) {
      await Promise.race([transport.terminateSession().catch(() => {}), sleep(CLOSE_MS, undefined, { ref: false })]);
    }
    await this.client.close();
  }

  async listTools(options: RequestOptions): Promise<ServerTool[]> {
    this.hasNewTools = false;
    const tools: ServerTool[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages === 0 || (cursor && pages < MAX_PAGES); pages++) {
      const page = await this.client.request({ method: 'tools/list', params: { cursor } }, toolPage, options);
      tools.push(...page.tools.flatMap((tool) => listedTool.safeParse(tool).data ?? []));
      cursor = page.nextCursor ?? undefined;
    }
    // Tasks are an experimental part of the protocol, and such a tool refuses a plain call.
    return tools.filter(({ execution }) => execution?.taskSupport !== 'required');
  }

  /** Revision 2026-07-28 or later, which has no handshake, session or ping. */
  private get isModern(): boolean {
    return this.client.getProtocolEra() === 'modern';
  }

  private newClient(): Client {
    const onChanged = (): void => void (this.hasNewTools = true);
    const client = new Client(
      { name: 'wilk', version: WILK_VERSION },
      // From revision 2026-07-28, a server tells of changes only if it is asked to.
      {
        versionNegotiation: { mode: 'auto' },
        listChanged: { tools: { autoRefresh: false, debounceMs: 0, onChanged } },
      },
    );
    client.setNotificationHandler('notifications/tools/list_changed', onChanged);
    client.onerror = () => void this.closeIfGone();
    client.onclose = () => {
      if (client !== this.client) return;
      if (this.isOpen) this.onLost(this.closeReason());
      this.isOpen = false;
    };
    return client;
  }

  private async connect(options: ConnectOptions): Promise<void> {
    const transport = transportFor(this.spec, {
      onStderr: (text) => (this.stderr = (this.stderr + text).slice(-STDERR_KEPT)),
      onTooLong: () => {
        this.sentTooMuch = true;
        void transport.close();
      },
    });
    await this.client.connect(transport, options);
  }

  /** Over HTTP nothing says that a server has gone, and a call under way would wait out its time. */
  private async closeIfGone(): Promise<void> {
    if (!('url' in this.spec.config) || !this.isOpen || this.isProbing) return;
    this.isProbing = true;
    const probe = this.isModern ? this.client.discover() : this.client.ping();
    await probe.catch((error: unknown) => {
      if (this.hasExpired(error)) return this.close();
      return error instanceof ProtocolError ? undefined : this.client.close();
    });
    this.isProbing = false;
  }

  /** The protocol says 404. Servers that follow the SDK's examples say 400. */
  private hasExpired(error: unknown): boolean {
    if (!(error instanceof SdkHttpError)) return false;
    return error.status === 404 || (error.status === 400 && /session|not initiali[sz]ed/i.test(error.message));
  }

  private closeReason(): string {
    if (this.sentTooMuch) return `It sent a message of over ${formatBytes(MAX_MESSAGE_BYTES)}, which is the limit.`;
    if ('url' in this.spec.config) return 'The connection was lost.';
    return `It exited.${this.stderr.trim() && ` Its last output: ${oneLine(this.stderr, STDERR_KEPT)}`}`;
  }

  private explain(error: unknown, timeoutMs: number): Error {
    const { config } = this.spec;
    const code = error instanceof SdkError ? undefined : codeOf(error);
    if (this.sentTooMuch || isSdkError(error, SdkErrorCode.ConnectionClosed)) return new Error(this.closeReason());
    if (isSdkError(error, SdkErrorCode.RequestTimeout)) return new Error(`It was silent for ${timeoutMs / 1000} s.`);
    if (error instanceof SdkHttpError)
      return new Error(`It answered HTTP ${error.status}. ${HTTP_HINTS[error.status] ?? ''}`.trim());
    if (code && 'url' in config) return new Error(`${new URL(config.url).host} can't be reached (${code}).`);
    if (code && 'command' in config) {
      return new Error(
        `"${config.command}" can't be run (${code}). "command" is the program alone, and "args" the rest.`,
      );
    }
    return new Error(oneLine(messageOf(error), 2000));
  }
}
