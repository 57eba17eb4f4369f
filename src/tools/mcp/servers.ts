import { withoutOwnKeys } from '../../config/keys.ts';
import type { McpConnection, ServerTool } from '../../mcp/connection.ts';
import type { ServerSpec } from '../../mcp/transport.ts';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { Semaphore } from '../../workspace/semaphore.ts';
import { perSession, type WorkContext, type Session } from '../../runtime/context.ts';
import { runNode } from '../../runtime/nodes.ts';
import { warn } from '../../runtime/notices.ts';

/** A configured server, through however many runs. */
export class McpServer {
  /** As first listed, even after the server dies: a list that changed would cost the model's prompt cache. */
  tools?: ServerTool[];
  private connection?: McpConnection;
  private readonly starting = new Semaphore(1);

  constructor(
    private readonly session: Session,
    readonly name: string,
    readonly config: ServerSpec['config'],
  ) {}

  /** The first start, in a node of its own. A server that fails here has no tools; one interrupted is tried again. */
  async introduce(parent: WorkContext): Promise<void> {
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

  connected(signal: AbortSignal): Promise<McpConnection> {
    return this.starting.run(async () => (this.connection?.isOpen ? this.connection : this.start(signal)), signal);
  }

  async close(): Promise<void> {
    await this.connection?.close();
  }

  private async start(signal: AbortSignal): Promise<McpConnection> {
    const { session, config, name } = this;
    const { McpConnection } = await import('../../mcp/connection.ts');
    this.connection = new McpConnection(
      { config, cwd: session.project.root, env: withoutOwnKeys(session.invocation) },
      (why) => warn(session, `The MCP server "${name}" has stopped, and its next use will start it again. ${why}`),
    );
    const tools = await this.connection.open(signal);
    this.tools ??= tools;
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

/** The servers that the settings now name. Those that are new are started, and those that are gone are stopped. */
export async function mcpServers(parent: WorkContext): Promise<McpServer[]> {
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
  await Promise.all([...servers.values()].filter(({ tools }) => !tools).map((server) => server.introduce(parent)));
  return [...servers.values()];
}
