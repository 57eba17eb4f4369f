import { askUser } from './ask-user.ts';
import { COMMAND_TOOLS } from './command.ts';
import type { WorkContext } from '../runtime/context.ts';
import { delegateTool, type Delegate } from './delegate.ts';
import { fileEdit, fileWrite } from './files/write.ts';
import { fileRead } from './files/read.ts';
import { fileSearch } from './files/search.ts';
import { mcpTools, startMcpServers } from './mcp/tools.ts';
import { MCP_PREFIX } from './names.ts';
import { ragSearch } from './rag-search.ts';
import type { Tool } from './tool.ts';
import { webFetch, webSearchTools } from './web.ts';

export const FILE_TOOLS: Tool[] = [fileRead, fileWrite, fileEdit, fileSearch];

/** All that a turn has to offer, always in the same order, since a server's prompt cache covers the tools too. */
export async function toolsFor(context: WorkContext, agents: readonly Delegate[], added: Tool[]): Promise<Tool[]> {
  await startMcpServers(context);
  return [
    ...FILE_TOOLS,
    ...COMMAND_TOOLS,
    ...added,
    ragSearch,
    ...webSearchTools(context.session),
    webFetch,
    ...(context.session.invocation.unattended ? [] : [askUser]),
    delegateTool(agents),
    ...(await mcpTools(context)),
  ];
}

/** A call may make an MCP server offer other tools, which the model then expects in the same turn. */
export async function withCurrentMcpTools(context: WorkContext, tools: Tool[]): Promise<Tool[]> {
  const own = tools.filter(({ name }) => !name.startsWith(MCP_PREFIX));
  // An agent that was given none, such as one that only drafts a plan, gains none.
  return own.length === tools.length ? tools : [...own, ...(await mcpTools(context))];
}
