import { existsSync, mkdirSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { formatBytes } from '../../text/format.ts';
import { inStyleOf, plainText } from '../../workspace/edit.ts';
import { withFileErrors } from '../../files/errors.ts';
import { replaceFile } from '../../files/replace.ts';
import { warn } from '../../runtime/notices.ts';
import { resolveLinks } from '../../files/paths.ts';
import { locate, type Location } from '../../workspace/location.ts';
import { LARGEST_FILE, readTextFile, requireWritable } from '../../workspace/text-file.ts';
import { withFileCheckpoint } from '../../runtime/checkpoints.ts';
import type { NodeContext } from '../../runtime/context.ts';
import { outcomeOfError, type Outcome } from '../../runtime/outcome.ts';
import { replaceMaskedText, unmaskContent } from './masked.ts';
import { describeFile, confirmFailedWrite, confirmWrite } from './permission.ts';
import { hasChangedSinceSeen, newDigest, noteSeen } from './seen.ts';
import * as z from 'zod';
import { oneLine } from '../../text/sanitise.ts';
import { defineTool } from '../tool.ts';
import { requireFound } from './read.ts';

const DETAIL_CHARACTERS = 100_000;

async function textIfAny(file: Location): Promise<string | undefined> {
  return existsSync(file.real) ? readTextFile(file) : undefined;
}

async function requireUnchanged(context: NodeContext, file: Location, text: string | undefined): Promise<void> {
  if (resolveLinks(resolve(context.workspace.root, file.name)) === file.real && (await textIfAny(file)) === text)
    return;
  throw new Error(`${file.name} changed while this call waited, so nothing was written. Read it again.`);
}

function requireWithinLimit(file: Location, text: string): void {
  if (Buffer.byteLength(text) > LARGEST_FILE)
    throw new Error(`${file.name} would be over the limit of ${formatBytes(LARGEST_FILE)}, so nothing was written.`);
}

function bounded(diff: string): string {
  if (diff.length <= DETAIL_CHARACTERS) return diff;
  return `${diff.slice(0, diff.lastIndexOf('\n', DETAIL_CHARACTERS))}\n… the rest of this diff is cut`;
}

/** What every write goes through: the checks, the question under its diff, and the checkpoint. */
async function changeFile(context: NodeContext, file: Location, rewrite: (old: string) => string): Promise<Outcome> {
  const old = await textIfAny(file);
  const isNew = old === undefined;
  if (!isNew && hasChangedSinceSeen(context, file, old))
    throw new Error(`${file.name} has changed since you read it, so nothing was written. Read it again.`);
  if (isNew) context.session.secrets.refuseMasks(file.name);
  else await requireWritable(file);
  const toldIfAllowed = async (outcome: Outcome): Promise<Outcome> =>
    (await confirmFailedWrite(context, file)) ?? outcome;
  let text: string;
  try {
    text = rewrite(old ?? '');
    requireWithinLimit(file, text);
  } catch (error) {
    return toldIfAllowed(outcomeOfError(context.signal, error));
  }
  if (text === old) return toldIfAllowed({ summary: 'No change', result: `${file.name} already has that content.` });

  const { diffOf } = await import('../../workspace/diff.ts');
  // The diff is journalled, and a secret's other lines have no business there.
  const { lines, added, removed } = diffOf(plainText(old ?? ''), plainText(text), file.isSecret ? 0 : undefined);
  const diff = [`${describeFile(file)}${isNew ? ' (new file)' : ''}`, ...lines].join('\n');
  const refusal = await confirmWrite(context, file, diff);
  if (refusal) return { ...refusal, detail: bounded(diff), view: 'diff' };

  return withFileCheckpoint(context, file, async () => {
    await requireUnchanged(context, file, old);
    const bytes = Buffer.from(text);
    const warnings: string[] = [];
    withFileErrors(file.name, () => {
      mkdirSync(dirname(file.real), { recursive: true });
      replaceFile(file.real, bytes, { warn: (warning) => warnings.push(warning) });
    });
    for (const warning of warnings) warn(context.session, warning);
    noteSeen(context, file, newDigest().update(bytes));
    const summary = `+${added} −${removed}`;
    return {
      summary,
      result: [`${isNew ? 'Created' : 'Changed'} ${file.name} (${summary}).`, ...warnings].join(' '),
      detail: bounded(diff),
      view: 'diff',
      files: [{ path: file.path, change: isNew ? 'created' : 'modified' }],
    };
  });
}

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
  async run({ path, old_text: find, new_text: put, replace_all: everywhere }, context) {
    const file = locate(context.workspace.root, path);
    await requireFound(context, file);
    const edit = { find, put, everywhere };
    return changeFile(context, file, (old) => replaceMaskedText(context.session.secrets, file.name, old, edit));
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
    const file = locate(context.workspace.root, path);
    return changeFile(context, file, (old) => inStyleOf(old, unmaskContent(secrets, file.name, old, content)));
  },
});
