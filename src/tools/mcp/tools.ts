import { createHash } from 'node:crypto';
import * as z from 'zod';
import type { ServerTool } from '../../mcp/connection.ts';
import { oneLine } from '../../text/sanitise.ts';
import { withCheckpoint } from '../../runtime/checkpoints.ts';
import { boundedAnswer } from '../long-answer.ts';
import type { NodeContext, WorkContext } from '../../runtime/context.ts';
import { confirmAction } from '../grants.ts';
import { MCP_PREFIX } from '../names.ts';
import { defineTool, type Tool } from '../tool.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { mcpServers, type McpServer } from './servers.ts';

type Args = Record<string, unknown>;

const LONGEST_NAME = 64;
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
  if (safe === whole && whole.length <= LONGEST_NAME) return whole;
  const hash = createHash('sha256').update(whole).digest('hex').slice(0, HASH_LENGTH);
  return `${safe.slice(0, LONGEST_NAME - HASH_LENGTH - 1)}_${hash}`;
}

async function callTool(call: NodeContext, server: McpServer, tool: string, args: Args): Promise<Outcome> {
  const connection = await server.connected(call.signal);
  const { text, isError } = await connection.call(tool, args, {
    signal: call.signal,
    timeoutMs: call.session.invocation.settings['commands.timeout_s'] * 1000,
    onProgress: (current, total) => call.progress({ current, total, unit: '' }),
  });
  return {
    status: isError ? 'failed' : 'completed',
    summary: oneLine(text, 100) || 'No output',
    result: `${isError ? 'The tool failed. ' : ''}${boundedAnswer(call, text) || 'No output.'}`,
  };
}

async function confirmAndCall(call: NodeContext, server: McpServer, tool: string, args: Args): Promise<Outcome> {
  const { settings } = call.session.invocation;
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
  const { $schema: _dialect, ...parameters } = inputSchema;
  return defineTool({
    name: mcpToolName(server.name, name),
    description,
    // The server checks the arguments against its own schema.
    schema: z.record(z.string(), z.unknown()),
    // OpenAI refuses an object without `properties`.
    parameters: { ...parameters, properties: parameters.properties ?? {} },
    asksFirst: true,
    label: (args) => `${oneLine(`${server.name}:${name}`)}(${oneLine(JSON.stringify(args).slice(1, -1))})`,
    run: (args, call) => confirmAndCall(call, server, name, args),
  });
}

/** In order of name, whatever order the servers answered in. */
export async function mcpTools(context: WorkContext): Promise<Tool[]> {
  const tools = (await mcpServers(context)).flatMap(
    (server) => server.tools?.map((tool) => toolOf(server, tool)) ?? [],
  );
  return [...new Map(tools.map((tool) => [tool.name, tool])).values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}
