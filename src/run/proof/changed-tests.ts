// The tests that differ from their earlier versions, and what to put in their place.
import { resolve } from 'node:path';
import type { FileRevision, FileVersion } from '../../protocol/checkpoint-events.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { isSameVersion } from '../../session/revisions.ts';
import { versionAt } from '../../workspace/checkpoints/store.ts';
import type { Substitute } from '../../workspace/swap.ts';
import { spliceFor } from './mixed-files.ts';
import { textAt, type TestFilter } from './test-filter.ts';
import type { Earlier } from './watcher.ts';

/** A file that differs from its earlier version, with what would stand in for it. */
export type ChangedFile = FileRevision & { content?: Substitute['content'] };

/** Those of these files that differ from their earlier versions now, with the bytes of those. */
export async function changedFiles(
  { workspace }: WorkContext,
  earlier: Iterable<[string, FileVersion | null]>,
): Promise<ChangedFile[]> {
  const revisions = [...earlier]
    .map(([path, before]) => ({ path, before: before ?? undefined, after: versionAt(resolve(workspace.root, path)) }))
    .filter(({ before, after }) => !isSameVersion(before, after));
  const changed: ChangedFile[] = revisions.filter(({ before }) => !before);
  const olds = revisions.flatMap(({ before, ...revision }) => (before ? { ...revision, before } : []));
  for await (const [old, bytes] of workspace.store.withBytes(olds, ({ before }) => before.blob)) {
    if (!bytes) throw new Error(`the copy of ${old.path} is gone`);
    changed.push({ ...old, content: { bytes, kind: old.before.kind } });
  }
  return changed.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** For a file that holds more than tests: the present file with its earlier tests, if that is any different. */
function spliced(root: string, file: ChangedFile, stepText: string): ChangedFile[] {
  const { path, content, after } = file;
  // The tests in a source file go with the code that they are for.
  if (!after) return path.endsWith('.rs') ? [] : [file];
  if (after.kind === 'link') return content ? [file] : [];
  const present = textAt(root, path);
  const text = spliceFor(path)?.(content?.bytes.toString() ?? '', present, stepText) ?? present;
  return text === present ? [] : [{ ...file, content: { bytes: Buffer.from(text), kind: 'file' } }];
}

export async function changedTests(context: WorkContext, earlier: Earlier, filter: TestFilter): Promise<ChangedFile[]> {
  const only = (kind: 'whole' | 'part'): Promise<ChangedFile[]> =>
    changedFiles(
      context,
      [...earlier].filter(([path, before]) => filter.kindOf(path, before === null) === kind),
    );
  const parts = (await only('part')).flatMap((file) => spliced(context.workspace.root, file, filter.text));
  // The earlier package.json may run other scripts than the present one.
  const manifest = parts.find(({ path }) => path === 'package.json')?.content;
  if (manifest) filter.addScripts(manifest.bytes.toString());
  return [...(await only('whole')), ...parts];
}

/** Whether every word and sign of the earlier version is still there, in its order. */
export function hasOnlyGrown(root: string, { path, content }: ChangedFile): boolean {
  const tokensOf = (text = ''): string[] => text.match(/\w+|\S/g) ?? [];
  const old = tokensOf(content?.bytes.toString());
  return tokensOf(textAt(root, path)).reduce((found, token) => found + Number(token === old[found]), 0) === old.length;
}
