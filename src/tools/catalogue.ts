import { askUser } from './ask-user.ts';
import { COMMAND_TOOLS } from './command.ts';
import type { WorkContext } from '../runtime/context.ts';
import { delegateTool, type Delegate } from './delegate.ts';
import { fileEdit, fileWrite } from './files/write.ts';
import { fileRead } from './files/read.ts';
import { fileSearch } from './files/search.ts';
import { mcpTools } from './mcp/tools.ts';
import { ragSearch } from './rag-search.ts';
import type { Tool } from './tool.ts';
import { webFetch, webSearchTools } from './web.ts';

export const FILE_TOOLS: Tool[] = [fileRead, fileWrite, fileEdit, fileSearch];

/** All that a turn has to offer, always in the same order, since a server's prompt cache covers the tools too. */
export async function toolsFor(context: WorkContext, agents: readonly Delegate[], added: Tool[]): Promise<Tool[]> {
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
