import * as z from 'zod';
import { defineTool } from '../tool.ts';

/** SEAM */
export const planTool = defineTool({
  name: 'plan',
  description: 'SEAM',
  schema: z.object({}),
  label: () => 'Plan()',
  run: () => Promise.reject(new Error('SEAM')),
});
