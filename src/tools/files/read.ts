import * as z from 'zod';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { Excerpt } from '../../workspace/excerpt.ts';
import type { Location } from '../../workspace/location.ts';
import { textPieces, requireExisting } from '../../workspace/text-file.ts';
import { defineTool } from '../tool.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { readAsImage } from './image.ts';
import { isSessionFile, confirmRead, locateToRead } from './permission.ts';
import { newDigest, noteSeen } from './seen.ts';
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { listProjectFiles } from '../../workspace/ripgrep.ts';
import type { NodeContext } from '../../runtime/context.ts';

const MAX_SUGGESTIONS = 3;

/** Models often have a file's name right and its folder wrong, so a miss says where else that name is. */
export async function requireFound({ workspace, signal }: NodeContext, file: Location): Promise<void> {
  if (existsSync(file.real)) return;
  const paths = file.isOutside ? [] : await listProjectFiles(workspace.root, signal);
  const sameName = paths.filter((path) => basename(path) === basename(file.name)).slice(0, MAX_SUGGESTIONS);
  if (sameName.length) throw new Error(`${file.name} does not exist. Did you mean ${sameName.join(' or ')}?`);
  requireExisting(file);
}

const LARGEST_READ = 200_000_000;
const GAUGE_FROM = 1_000_000;

function outcomeOf(name: string, { lines, total }: Excerpt, first: number): Outcome {
  if (!total) return { summary: 'Read 0 lines', result: `${name} is empty.` };
  if (!lines.length) throw new Error(`${name} has ${plural(total, 'line')}, so offset ${first} is past its end.`);
  const last = first + lines.length - 1;
  const onward = last < total ? [`[Lines ${first}-${last} of ${total}. Read on with offset ${last + 1}.]`] : [];
  return {
    summary: `Read ${plural(lines.length, 'line')}${lines.length < total ? ` of ${total}` : ''}`,
    result: [...lines, ...onward].join('\n'),
    view: 'code',
  };
}

export const fileRead = defineTool({
  name: 'file_read',
  description: 'Read an image, or a text file as numbered lines. offset: first line. limit: how many.',
  schema: z.object({
    path: z.string().min(1),
    offset: z.int().min(0).optional(),
    limit: z.int().min(1).optional(),
  }),
  concurrent: true,
  asksFirst: true,
  label: ({ path }) => `Read(${oneLine(path)})`,
  async run({ path, offset, limit }, context) {
    const file = locateToRead(context, path);
    const refusal = await confirmRead(context, file, 'Read this file?');
    if (refusal) return refusal;
    await requireFound(context, file);
    const image = await readAsImage(context.session, file);
    if (image) return image;

    const first = offset || 1;
    const [excerpt, digest] = [new Excerpt(first, limit), newDigest()];
    const pieces = textPieces(file, {
      maxBytes: LARGEST_READ,
      isLenient: isSessionFile(context.session, file),
      signal: context.signal,
      onProgress(current, total) {
        if (total > GAUGE_FROM) context.progress({ current, total, unit: 'bytes' });
      },
    });
    for await (const piece of pieces) {
      excerpt.add(piece);
      digest.update(piece);
    }
    excerpt.end();
    const outcome = outcomeOf(file.name, excerpt, first);
    noteSeen(context, file, digest);
    return outcome;
  },
});
