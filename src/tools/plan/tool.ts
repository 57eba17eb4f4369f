import { oneLine } from '../../text/sanitise.ts';
import { defineTool } from '../tool.ts';
import { idNamedIn, planArguments } from './arguments.ts';

const VERBS: Record<string, string> = { add_task: 'add', update_task: 'update', complete_step: 'claim' };

export const planTool = defineTool({
  name: 'plan',
  description:
    'The checklist that the user sees. create, add_task and update (replaces it) take tasks or markdown. ' +
    'update_task changes a task, or with stepId (like "2.1") a step. complete_step runs the step\'s check, a shell command.',
  schema: planArguments,
  label: (args) => `Plan(${oneLine(`${VERBS[args.action] ?? args.action} ${idNamedIn(args) ?? ''}`, 60)})`,
  run: async (args, call) => (await import('./answer.ts')).answer(args, call),
});
