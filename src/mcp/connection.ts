// This file brings in the SDK, so it is imported only once a server is configured.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  ErrorCode,
  McpError,
  type CallToolResult,
  type ContentBlock,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { setTimeout as sleep } from 'node:timers/promises';
import { WILK_VERSION } from '../protocol/version.ts';
import { codeOf, messageOf } from '../text/errors.ts';
import { formatBytes } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { MAX_MESSAGE_BYTES, transportFor, type ServerSpec } from './transport.ts';

function placeholder(what: string, base64: string): string {
  return `[${what}, ${formatBytes(Buffer.byteLength(base64, 'base64'))}, not shown]`;
}

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'image':
    case 'audio':
      return placeholder(block.mimeType, block.data);
    case 'resource_link':
      return `[${block.name}: ${block.uri}]`;
    case 'resource': {
      const { resource } = block;
      return 'text' in resource ? `[${resource.uri}]\n${resource.text}` : placeholder(resource.uri, resource.blob);
    }
  }
}

/** A tool's result as the text that a model gets. */
function resultText({ content, structuredContent }: CallToolResult): string {
  return !content.length && structuredContent ? JSON.stringify(structuredContent) : content.map(blockText).join('\n');
}

export type ServerTool = Pick<Tool, 'name' | 'description' | 'inputSchema'>;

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
  401: "Wilk can't sign in: reach it through a local program that can.",
  404: WRONG_ADDRESS,
  405: WRONG_ADDRESS,
};

function isMcpError(error: unknown, code: number): boolean {
  return error instanceof McpError && error.code === code;
}

/** One run of one MCP server. Whatever it throws is a sentence about that server. */
export class McpConnection {
  isOpen = false;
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
    if ('url' in spec.config) this.client.onerror = () => void this.closeIfGone();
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
  ): Promise<{ text: string; isError: boolean }> {
    const { signal, timeoutMs, onProgress } = options;
    try {
      const result = (await this.client.callTool({ name, arguments: args }, undefined, {
        signal,
        timeout: timeoutMs,
        resetTimeoutOnProgress: true,
        onprogress: ({ progress, total }) => total && onProgress(Math.min(progress, total), total),
      })) as CallToolResult;
      return { text: resultText(result), isError: result.isError === true };
    } catch (error) {
      throw this.explain(error, timeoutMs);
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

  private async listTools(options: RequestOptions): Promise<ServerTool[]> {
    const tools: Tool[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages === 0 || (cursor && pages < MAX_PAGES); pages++) {
      const page = await this.client.listTools({ cursor }, options);
      tools.push(...page.tools);
      cursor = page.nextCursor;
    }
    // Tasks are an experimental part of the protocol, and such a tool refuses a plain call.
    return tools.filter(({ execution }) => execution?.taskSupport !== 'required');
  }

  /** Over HTTP nothing says that a server has gone, and a call under way would wait out its time. */
  private async closeIfGone(): Promise<void> {
    if (!this.isOpen || this.isProbing) return;
    this.isProbing = true;
    await this.client.ping().catch((error: unknown) => (error instanceof McpError ? undefined : this.client.close()));
    this.isProbing = false;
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
