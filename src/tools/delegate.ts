import * as z from 'zod';
import { oneLine } from '../text/sanitise.ts';
import { defineTool, type Tool } from './tool.ts';

export interface Delegate {
  name: string;
  description: string;
}

export function agentLabel(name: string): string {
  return `Agent(${oneLine(name, 60)})`;
}

export function delegateTool(agents: readonly Delegate[]): Tool {
  const listed = agents.map(({ name, description }) => `${name}: ${description}`);
  return defineTool({
    name: 'delegate',
    description: ['Give a job to an agent, which sees only your prompt. Several run at once.', ...listed].join('\n'),
    schema: z.object({
      agent: z
        .string()
        .trim()
        .overwrite((name) => name.replace(/^@/, '')),
      prompt: z.string().trim().min(1),
    }),
    agentOf: ({ agent }) => oneLine(agent, 60),
    concurrent: true,
    asksFirst: true,
    label: ({ agent }) => agentLabel(agent),
    run: ({ agent, prompt }, context) => context.delegate(agent, prompt),
  });
}
