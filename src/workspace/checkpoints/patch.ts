import { isUtf8 } from 'node:buffer';
import type { FileRevision } from '../../protocol/checkpoint-events.ts';
import { plural } from '../../text/format.ts';
import { diffOf } from '../diff.ts';
import type { Store } from './store.ts';

const MOST_FILES = 200;
const MOST_CHARACTERS = 300_000;

async function hunksOf(store: Store, { before, after }: FileRevision): Promise<string[]> {
  const sides = [before, after].map((version) => ({ version, text: '' }));
  const present = sides.filter(({ version }) => version);
  for await (const [side, bytes] of store.withBytes(present, ({ version }) => version?.blob ?? '')) {
    if (!bytes) return ["The copy of this file is gone from the session's folder."];
    if (bytes.includes(0) || !isUtf8(bytes)) return ['Binary files differ'];
    side.text = bytes.toString();
  }
  const { lines } = diffOf(sides[0]?.text ?? '', sides[1]?.text ?? '');
  return before && after && before.kind !== after.kind ? [`Was: ${before.kind}. Now: ${after.kind}.`, ...lines] : lines;
}

/** A unified diff, of bounded length. */
export async function patchOf(store: Store, revisions: readonly FileRevision[]): Promise<string> {
  let patch = '';
  for (const [index, revision] of revisions.entries()) {
    const { path, before, after } = revision;
    const head = [`--- ${before ? `a/${path}` : '/dev/null'}`, `+++ ${after ? `b/${path}` : '/dev/null'}`];
    const body = (await hunksOf(store, revision)).join('\n');
    const fits = patch.length + body.length <= MOST_CHARACTERS;
    patch += `${[...head, fits ? body : 'This diff is too long to show.'].filter(Boolean).join('\n')}\n`;
    const left = revisions.length - index - 1;
    if (left && index + 1 === MOST_FILES) return `${patch}… and ${plural(left, 'more file')}`;
  }
  return patch.slice(0, -1);
}
