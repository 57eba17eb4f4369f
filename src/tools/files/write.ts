import * as z from 'zod';
import { oneLine } from '../../text/sanitise.ts';
import { inStyleOf } from '../../workspace/edit.ts';
import { locate } from '../../workspace/location.ts';
import { defineTool } from '../tool.ts';
import { changeFile } from './change.ts';

export const fileWrite = defineTool({
  name: 'file_write',
  description: 'Create a file, or replace all of it.',
  schema: z.object({ path: z.string().regex(/[^/]$/, "Give a file's path"), content: z.string() }),
  asksFirst: true,
  label: ({ path }) => `Write(${oneLine(path)})`,
  run: ({ path, content }, call) =>
    changeFile(call, locate(call.workspace.root, path), (old) => inStyleOf(old, content)),
});
