import * as z from 'zod';
import { oneLine } from '../../text/sanitise.ts';
import { replaceText } from '../../workspace/edit.ts';
import { locate } from '../../workspace/location.ts';
import { defineTool } from '../tool.ts';
import { changeFile } from './change.ts';
import { requireFound } from './missing.ts';

export const fileEdit = defineTool({
  name: 'file_edit',
  description: 'Replace exact text in a file. old_text must occur once, unless replace_all.',
  schema: z.object({
    path: z.string().min(1),
    old_text: z.string().min(1, 'Give the text to replace. To create a file, use file_write'),
    new_text: z.string(),
    replace_all: z.boolean().optional(),
  }),
  asksFirst: true,
  label: ({ path }) => `Edit(${oneLine(path)})`,
  async run({ path, old_text: find, new_text: put, replace_all: everywhere }, call) {
    const file = locate(call.workspace.root, path);
    await requireFound(call, file);
    return changeFile(call, file, (old) => replaceText(file.name, old, { find, put, everywhere }));
  },
});
