import * as z from 'zod';
import { messageOf } from '../../text/errors.ts';
import { oneLine } from '../../text/sanitise.ts';
import { inStyleOf } from '../../workspace/edit.ts';
import { defineTool } from '../tool.ts';
import { changeFiles, type Rewrite } from './change.ts';
import { replaceMaskedText, unmaskContent } from './masked.ts';
import { requireFound } from './read.ts';

const NO_OLD_TEXT = 'Give the text to replace. To create a file, use file_write';

const replacement = z.object({
  old_text: z.string().min(1, NO_OLD_TEXT),
  new_text: z.string(),
  replace_all: z.boolean().optional(),
});

const editArguments = z
  .object({
    path: z.string().min(1),
    ...replacement.partial().shape,
    old_text: z.string().optional(),
    edits: z.array(replacement).optional(),
  })
  .superRefine(({ old_text: find, new_text: put, edits }, context) => {
    // Some models fill in every argument, and leave those that they don't mean empty.
    if (edits?.length && !find && !put) return;
    if (find === '') context.addIssue({ code: 'custom', path: ['old_text'], message: NO_OLD_TEXT });
    for (const [name, given] of Object.entries({ old_text: find, new_text: put }))
      if (given === undefined) context.addIssue({ code: 'custom', path: [name], message: 'missing' });
  });

export const fileEdit = defineTool({
  name: 'file_edit',
  description:
    'Replace exact text in a file. old_text must occur once, unless replace_all. edits makes several, all or none.',
  schema: editArguments,
  asksFirst: true,
  label: ({ path }) => `Edit(${oneLine(path)})`,
  async run({ path, edits: listed = [], ...single }, context) {
    const file = context.workspace.locate(path);
    await requireFound(context, file);
    const edits = [...(single.old_text ? [replacement.parse(single)] : []), ...listed];
    const rewrite: Rewrite['rewrite'] = (old = '', note) =>
      edits.reduce((text, { old_text: find, new_text: put, replace_all: everywhere = single.replace_all }, index) => {
        const which = edits.length > 1 ? `edit ${index + 1} of ${edits.length}` : 'old_text';
        const onNearMatch = (difference: string): void => note(`${which} differed from the file in ${difference}`);
        try {
          return replaceMaskedText(context.session.secrets, file.name, text, { find, put, everywhere, onNearMatch });
        } catch (error) {
          throw edits.length > 1 ? new Error(`No edit was made. In ${which}: ${messageOf(error)}`) : error;
        }
      }, old);
    const isTargeted = ![single, ...edits].some(({ replace_all: everywhere }) => everywhere);
    return changeFiles(context, [{ file, rewrite, isTargeted }]);
  },
});

export const fileWrite = defineTool({
  name: 'file_write',
  description: 'Create a file, or replace all of it.',
  schema: z.object({ path: z.string().regex(/[^/]$/, "Give a file's path"), content: z.string() }),
  asksFirst: true,
  label: ({ path }) => `Write(${oneLine(path)})`,
  async run({ path, content }, context) {
    const { secrets } = context.session;
    const file = context.workspace.locate(path);
    const rewrite = (old = ''): string => inStyleOf(old, unmaskContent(secrets, file.name, old, content));
    return changeFiles(context, [{ file, rewrite }]);
  },
});

export const applyPatch = defineTool({
  name: 'apply_patch',
  description: `Edit files, all or none. input:
*** Begin Patch
*** Update File: path
@@ a line before it
 context
-old
+new
*** Add File: path
+line
*** Delete File: path
*** End Patch`,
  schema: z.object({ input: z.string() }),
  asksFirst: true,
  label: ({ input }) => `Patch(${oneLine(input.match(/(?<=^\*\*\* \w+ File: ).*/gm)?.join(', ') ?? '')})`,
  run: async ({ input }, context) => (await import('./patch.ts')).runPatch(context, input),
});
