import { createHash } from 'node:crypto';
import * as z from 'zod';
import { withoutOwnKeys } from '../../config/keys.ts';
import { storeImages } from '../../journal/images.ts';
import { withVariables } from '../../config/mcp-variables.ts';
import type { McpConnection, ServerTool } from '../../mcp/connection.ts';
import type { ServerSpec } from '../../mcp/transport.ts';
import { withCheckpoint } from '../../runtime/checkpoints.ts';
import { perSession, type WorkContext, type Session, type NodeContext } from '../../runtime/context.ts';
import { runNode } from '../../runtime/nodes.ts';
import { warn, warnOnce } from '../../runtime/notices.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { Semaphore } from '../../exec/semaphore.ts';
import { confirmAction } from '../grants.ts';
import { boundedAnswer } from '../long-answer.ts';
import { MCP_PREFIX } from '../names.ts';
import { defineTool, type Tool } from '../tool.ts';

const RELIST_MS = 10_000;
const MOST_INSTRUCTION_BYTES = 4000;

/** A configured server, which is started again if it stops. */
class McpServer {
  /** As last listed, even after the server dies: a list that changed would cost the model's prompt cache. */
  tools?: ServerTool[];
  /** The server's own, as a paragraph of the system prompt. */
  guidance?: string;
  private connection?: McpConnection;
  private readonly starting = new Semaphore(1);

  constructor(
    private readonly session: Session,
    readonly name: string,
    readonly config: ServerSpec['config'],
  ) {}

  /** The first start, in a node of its own. A server that fails here has no tools; one interrupted is tried again. */
  async firstStart(parent: WorkContext): Promise<void> {
    const spec = { kind: 'operation', name: `MCP(${oneLine(this.name)})` } as const;
    const { status, result } = await runNode(parent, spec, async (context) => {
      context.start();
      await this.connected(context.signal);
      const names = this.tools?.map(({ name }) => name) ?? [];
      return { summary: `Connected, ${plural(names.length, 'tool')}`, result: names.join('\n') };
    });
    if (status !== 'failed') return;
    this.tools = [];
    warn(this.session, `The MCP server "${this.name}" did not start, so its tools are left out. ${result}`);
  }

  private connected(signal: AbortSignal): Promise<McpConnection> {
    return this.starting.run(async () => (this.connection?.isOpen ? this.connection : this.start(signal)), signal);
  }

  /** A session that has expired is started anew. The server did nothing with the first call, so it is safe to repeat. */
  async call(...call: Parameters<McpConnection['call']>): ReturnType<McpConnection['call']> {
    const { SessionExpired } = await import('../../mcp/connection.ts');
    const attempt = async (): ReturnType<McpConnection['call']> => (await this.connected(call[2].signal)).call(...call);
    return attempt().catch((error: unknown) => (error instanceof SessionExpired ? attempt() : Promise.reject(error)));
  }

  /** If the new list can't be had, the old one stays. */
  async refresh(signal: AbortSignal): Promise<void> {
    if (!this.connection?.hasNewTools) return;
    this.tools = await this.connection.listTools({ signal, timeout: RELIST_MS }).catch(() => this.tools);
  }

  async close(): Promise<void> {
    await this.connection?.close();
  }

  private async start(signal: AbortSignal): Promise<McpConnection> {
    const { session, name } = this;
    const { config, unset } = withVariables(this.config, session.invocation.env);
    if (unset.length) warnOnce(session, `The MCP server "${name}" uses what is not set: ${unset.join(', ')}.`);
    const { McpConnection } = await import('../../mcp/connection.ts');
    const { startService } = await import('../../exec/service.ts');
    this.connection = new McpConnection(
      { config, cwd: session.project.root, env: withoutOwnKeys(session.invocation), startService },
      (why) => warn(session, `The MCP server "${name}" has stopped, and its next use will start it again. ${why}`),
    );
    this.tools = await this.connection.open(signal);
    const instructions = withoutMiddle(this.connection.instructions?.trim() ?? '', MOST_INSTRUCTION_BYTES);
    this.guidance ??=
      instructions && `The MCP server "${oneLine(name)}" says of its tools:\n<mcp>\n${instructions}\n</mcp>`;
    return this.connection;
  }
}

const serversOf = perSession((session) => {
  const servers = new Map<string, McpServer>();
  session.onClose(async () => {
    await Promise.all([...servers.values()].map((server) => server.close()));
  });
  return servers;
});

/** Starts the servers that are new in the settings, and stops those that are gone. */
export async function startMcpServers(parent: WorkContext): Promise<void> {
  const { session } = parent;
  const servers = serversOf(session);
  const configs = session.invocation.settings.mcp_servers;
  for (const [name, server] of servers) {
    if (JSON.stringify(configs[name]) === JSON.stringify(server.config)) continue;
    servers.delete(name);
    await server.close();
  }
  for (const [name, config] of Object.entries(configs)) {
    if (!servers.has(name)) servers.set(name, new McpServer(session, name, config));
  }
  await Promise.all([...servers.values()].filter(({ tools }) => !tools).map((server) => server.firstStart(parent)));
}

type Args = Record<string, unknown>;

const MAX_NAME_LENGTH = 64;
const HASH_LENGTH = 6;

const NOT_RUN: Outcome = {
  status: 'skipped',
  summary: 'Not run: auto-execute is off',
  result: 'Auto-execute is off, so this was shown to the user and not run.',
};

/** Model servers take at most 64 letters, digits, `_` and `-`. A name that had to change gets a hash, to stay unique. */
export function mcpToolName(server: string, tool: string): string {
  const whole = `${MCP_PREFIX}${server}__${tool}`;
  const safe = whole.replace(/[^\w-]/g, '_');
  if (safe === whole && whole.length <= MAX_NAME_LENGTH) return whole;
  const hash = createHash('sha256').update(whole).digest('hex').slice(0, HASH_LENGTH);
  return `${safe.slice(0, MAX_NAME_LENGTH - HASH_LENGTH - 1)}_${hash}`;
}

async function callTool(call: NodeContext, server: McpServer, tool: string, args: Args): Promise<Outcome> {
  const { text, images, isError } = await server.call(tool, args, {
    signal: call.signal,
    timeoutMs: call.session.invocation.settings['commands.timeout_s'] * 1000,
    onProgress: (current, total) => call.progress({ current, total, unit: '' }),
  });
  const { stored, faults } = await storeImages(call.session.folder, images);
  return {
    status: isError ? 'failed' : 'completed',
    summary: oneLine(text, 100) || 'No output',
    result: [`${isError ? 'The tool failed. ' : ''}${boundedAnswer(call, text) || 'No output.'}`, ...faults].join('\n'),
    images: stored.length ? stored : undefined,
  };
}

async function confirmAndCall(call: NodeContext, server: McpServer, tool: string, args: Args): Promise<Outcome> {
  const { settings } = call.session.invocation;
  call.session.secrets.refuseMasks(args);
  const subject = `${server.name}:${tool} ${JSON.stringify(args, undefined, 2)}`;
  if (!settings['commands.auto_execute']) return { ...NOT_RUN, detail: subject };
  const refusal = await confirmAction(call, {
    prompt: 'Use this tool?',
    subject,
    warnings: settings['commands.sandbox'] ? ['this tool runs outside the sandbox'] : [],
    always: `${server.name}:${tool}`,
  });
  if (refusal) return refusal;
  call.start();
  return withCheckpoint(call, () => callTool(call, server, tool, args));
}

function toolOf(server: McpServer, { name, description = name, inputSchema }: ServerTool): Tool {
  return defineTool({
    name: mcpToolName(server.name, name),
    description,
    // The server checks the arguments against its own schema.
    schema: z.record(z.string(), z.unknown()),
    parameters: inputSchema,
    guidance: server.guidance,
    asksFirst: true,
    label: (args) => `${oneLine(`${server.name}:${name}`)}(${oneLine(JSON.stringify(args).slice(1, -1))})`,
    run: (args, call) => confirmAndCall(call, server, name, args),
  });
}

/** As the servers now have them. In order of name, whatever order the servers answered in. */
export async function mcpTools({ session, signal }: WorkContext): Promise<Tool[]> {
  const servers = [...serversOf(session).values()];
  await Promise.all(servers.map((server) => server.refresh(signal)));
  const tools = servers.flatMap((server) => server.tools?.map((tool) => toolOf(server, tool)) ?? []);
  return [...new Map(tools.map((tool) => [tool.name, tool])).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
