import * as z from 'zod';
import { runCommand, shellLabel } from './command.ts';
import { defineTool, type Tool } from './tool.ts';

const shellExec = defineTool({
  name: 'shell_exec',
  description: 'Run a bash command in the project folder.',
  schema: z.object({ command: z.string().trim().min(1) }),
  asksFirst: true,
  label: ({ command }) => shellLabel(command),
  run: ({ command }, call) => runCommand(call, { command, origin: 'model' }),
});

export const COMMAND_TOOLS: Tool[] = [shellExec];
