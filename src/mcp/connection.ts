// This file brings in the SDK, so it is imported only once a server is configured.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  ContentBlockSchema,
  ErrorCode,
  McpError,
  ToolListChangedNotificationSchema,
  type ContentBlock,
} from '@modelcontextprotocol/sdk/types.js';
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
function imageIn(block?: ContentBlock): string | undefined {
  if (block?.type === 'image') return block.data;
  const resource = block?.type === 'resource' ? block.resource : undefined;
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
  const texts = (content ?? []).map((given) => {
    const block = ContentBlockSchema.safeParse(given).data;
    return block ? blockText(block) : JSON.stringify(given);
  });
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

function isMcpError(error: unknown, code: number): boolean {
  return error instanceof McpError && error.code === code;
}

/** One run of one MCP server. Whatever it throws is a sentence about that server. */
export class McpConnection {
  isOpen = false;
  /** The server has said that its tools are no longer those last listed. */
  hasNewTools = false;
  private readonly client = new Client({ name: 'wilk', version: WILK_VERSION });
  private stderr = '';
  private isProbing = false;
  private sentTooMuch = false;

  constructor(
    private readonly spec: ServerSpec,
    onLost: (why: string) => void,
  ) {
    this.client.onclose = () => {
      if (this.isOpen) onLost(this.closeReason());
      this.isOpen = false;
    };
    this.client.setNotificationHandler(ToolListChangedNotificationSchema, () => void (this.hasNewTools = true));
    if ('url' in spec.config) this.client.onerror = () => void this.closeIfGone();
  }

  /** What the server wants a model to know about its tools. */
  get instructions(): string | undefined {
    return this.client.getInstructions();
  }

  /** Gives the server's tools. */
  async open(signal: AbortSignal): Promise<ServerTool[]> {
    const transport = transportFor(this.spec, {
      onStderr: (text) => (this.stderr = (this.stderr + text).slice(-STDERR_KEPT)),
      onTooLong: () => {
        this.sentTooMuch = true;
        void this.client.close();
      },
    });
    try {
      const options = { signal, timeout: START_MS };
      await this.client.connect(transport, options);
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
      const result = await this.client.request(
        { method: 'tools/call', params: { name, arguments: args } },
        callResult,
        {
          signal,
          timeout: timeoutMs,
          resetTimeoutOnProgress: true,
          onprogress: ({ progress, total }) => total && onProgress(Math.min(progress, total), total),
        },
      );
      const images = (result.content ?? []).flatMap((given) => imageIn(ContentBlockSchema.safeParse(given).data) ?? []);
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

  /** Over HTTP nothing says that a server has gone, and a call under way would wait out its time. */
  private async closeIfGone(): Promise<void> {
    if (!this.isOpen || this.isProbing) return;
    this.isProbing = true;
    await this.client.ping().catch((error: unknown) => {
      if (this.hasExpired(error)) return this.close();
      return error instanceof McpError ? undefined : this.client.close();
    });
    this.isProbing = false;
  }

  /** The protocol says 404. Servers that follow the SDK's examples say 400. */
  private hasExpired(error: unknown): boolean {
    if (!(error instanceof StreamableHTTPError)) return false;
    return error.code === 404 || (error.code === 400 && /session|not initiali[sz]ed/i.test(error.message));
  }

  private closeReason(): string {
    if (this.sentTooMuch) return `It sent a message of over ${formatBytes(MAX_MESSAGE_BYTES)}, which is the limit.`;
    if ('url' in this.spec.config) return 'The connection was lost.';
    return `It exited.${this.stderr.trim() && ` Its last output: ${oneLine(this.stderr, STDERR_KEPT)}`}`;
  }

  private explain(error: unknown, timeoutMs: number): Error {
    const { config } = this.spec;
    const code = codeOf(error);
    if (this.sentTooMuch || isMcpError(error, ErrorCode.ConnectionClosed)) return new Error(this.closeReason());
    if (isMcpError(error, ErrorCode.RequestTimeout)) return new Error(`It was silent for ${timeoutMs / 1000} s.`);
    if (error instanceof StreamableHTTPError && (error.code ?? 0) > 0) {
      return new Error(`It answered HTTP ${error.code}. ${HTTP_HINTS[error.code ?? 0] ?? ''}`.trim());
    }
    if (code && 'url' in config) return new Error(`${new URL(config.url).host} can't be reached (${code}).`);
    if (code && 'command' in config) {
      return new Error(
        `"${config.command}" can't be run (${code}). "command" is the program alone, and "args" the rest.`,
      );
    }
    return new Error(oneLine(messageOf(error), 2000));
  }
}
