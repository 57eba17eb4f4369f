/** Every built-in tool. Agent files are checked against this, so that listing agents needn't load the tools. */
export const TOOL_NAMES = [
  'file_read',
  'file_write',
  'file_edit',
  'file_search',
  'shell_exec',
  'job',
  'plan',
  'rag_search',
  'web_search',
  'web_fetch',
  'ask_user',
  'delegate',
];

/** An MCP server's tool is named `mcp__server__tool`. */
export const MCP_PREFIX = 'mcp__';
