import * as z from 'zod';
import { SETTINGS } from '../config/settings.ts';
import { oneLine } from '../text/sanitise.ts';
import { runCommand, shellLabel } from './command.ts';
import { defineTool, type Tool } from './tool.ts';

const shellExec = defineTool({
  name: 'shell_exec',
  description:
    'Run a command in a fresh bash in the project folder, with no stdin. Use background for servers and watchers.',
  schema: z.object({
    command: z.string().trim().min(1),
    timeout_s: z.optional(SETTINGS['commands.timeout_s'].schema),
    background: z.boolean().optional(),
  }),
  asksFirst: true,
  label: ({ command }) => shellLabel(command),
  run: ({ command, timeout_s: timeoutSeconds, background }, call) =>
    runCommand(call, { command, origin: 'model', timeoutSeconds, background }),
});

const job = defineTool({
  name: 'job',
  description: "List background jobs, read one's output, or stop one.",
  // The ids are numerals, so models send them as numbers too.
  schema: z.object({ action: z.enum(['list', 'output', 'stop']), id: z.coerce.string().optional() }),
  label: ({ action, id = '' }) => `Job(${oneLine(`${action} ${id}`, 40)})`,
  async run({ action, id }, { session }) {
    const { listJobs, readJob, stopJob } = await import('./commands/jobs.ts');
    return { list: listJobs, output: readJob, stop: stopJob }[action](session, id);
  },
});

export const COMMAND_TOOLS: Tool[] = [shellExec, job];
