import { COMMAND_TOOLS } from './command-tools.ts';
import type { Session } from './context.ts';
import { FILE_TOOLS } from './file-tools.ts';
import { planTool } from './plan/tool.ts';
import type { Tool } from './tool.ts';

export async function toolsFor(_session: Session): Promise<Tool[]> {
  return [...FILE_TOOLS, ...COMMAND_TOOLS, planTool];
}
