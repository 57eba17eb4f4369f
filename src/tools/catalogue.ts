import { askUser } from './ask-user.ts';
import { COMMAND_TOOLS } from './command-tools.ts';
import type { Place } from './context.ts';
import { delegateTool, type Delegate } from './delegate.ts';
import { FILE_TOOLS } from './file-tools.ts';
import { mcpTools } from './mcp/tools.ts';
import { planTool } from './plan/tool.ts';
import { ragSearch } from './rag-search.ts';
import type { Tool } from './tool.ts';
import { webFetch } from './web/fetch.ts';
import { webSearchTools } from './web/search.ts';

/** All that a turn has to offer, always in the same order, since a server's prompt cache covers the tools too. */
export async function toolsFor(place: Place, agents: readonly Delegate[]): Promise<Tool[]> {
  return [
    ...FILE_TOOLS,
    ...COMMAND_TOOLS,
    planTool,
    ragSearch,
    ...webSearchTools(place.session),
    webFetch,
    askUser,
    delegateTool(agents),
    ...(await mcpTools(place)),
  ];
}
