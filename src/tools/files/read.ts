import * as z from 'zod';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { Excerpt } from '../../workspace/excerpt.ts';
import { locate } from '../../workspace/location.ts';
import { textPieces } from '../../workspace/text-file.ts';
import { defineTool } from '../tool.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { requireFound } from './missing.ts';
import { isSessionsOwn, confirmRead } from './permission.ts';
import { newDigest, noteSeen } from './seen.ts';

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
  description: 'Read a text file as numbered lines. offset: first line. limit: how many.',
  schema: z.object({
    path: z.string().min(1),
    offset: z.int().min(0).optional(),
    limit: z.int().min(1).optional(),
  }),
  concurrent: true,
  asksFirst: true,
  label: ({ path }) => `Read(${oneLine(path)})`,
  async run({ path, offset, limit }, call) {
    const file = locate(call.workspace.root, path);
    const refusal = await confirmRead(call, file, 'Read this file?');
    if (refusal) return refusal;
    await requireFound(call, file);

    const first = offset || 1;
    const [excerpt, digest] = [new Excerpt(first, limit), newDigest()];
    const pieces = textPieces(file, {
      maxBytes: LARGEST_READ,
      isLenient: isSessionsOwn(call.session, file),
      signal: call.signal,
      onProgress(current, total) {
        if (total > GAUGE_FROM) call.progress({ current, total, unit: 'bytes' });
      },
    });
    for await (const piece of pieces) {
      excerpt.add(piece);
      digest.update(piece);
    }
    excerpt.end();
    const outcome = outcomeOf(file.name, excerpt, first);
    noteSeen(call, file, digest);
    return outcome;
  },
});
