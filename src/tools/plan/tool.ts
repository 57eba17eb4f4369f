import { oneLine } from '../../text/sanitise.ts';
import { defineTool } from '../tool.ts';
import { planArguments } from './arguments.ts';

export const planTool = defineTool({
  name: 'plan',
  description:
    'The checklist that the user sees. create, add_task and update (replaces it) take tasks or markdown. ' +
    'update_task changes a task, or with stepId (like "2.1") a step. complete_step runs the step\'s check, a shell command.',
  schema: planArguments,
  label: ({ action, stepId, taskId }) =>
    `Plan(${oneLine(`${action.replace('_', ' ')} ${stepId || taskId || ''}`, 60)})`,
  run: async (args, call) => (await import('./actions.ts')).act(args, call),
});
