import { lstatSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { MASK } from '../../config/keys.ts';
import type { NodeContext } from '../../runtime/context.ts';
import type { Outcome } from '../../runtime/outcome.ts';
import { messageOf } from '../../text/errors.ts';
import { inStyleOf } from '../../workspace/edit.ts';
import type { Location } from '../../workspace/location.ts';
import { applyHunks, parsePatch, type FilePatch, type Hunk } from '../../workspace/patch.ts';
import { changeFiles, type Rewrite } from './change.ts';
import { unmaskContent } from './masked.ts';
import { confirmRead } from './permission.ts';
import { requireFound } from './read.ts';

function patched({ session: { secrets } }: NodeContext, file: Location, hunks: Hunk[]): Rewrite['rewrite'] {
  return (old = '', note) => {
    const hasMasks = hunks.some(({ lines }) => lines.some((line) => line.includes(MASK)));
    let text: string;
    try {
      text = applyHunks(file.name, hasMasks ? secrets.mask(old) : old, hunks, note);
    } catch (error) {
      throw new Error(`Nothing changed. ${messageOf(error)}.`, { cause: error });
    }
    return hasMasks ? unmaskContent(secrets, file.name, old, text) : text;
  };
}

async function rewritesOf(context: NodeContext, patch: FilePatch): Promise<Rewrite[]> {
  const { root } = context.workspace;
  const file = context.workspace.locate(patch.path);
  if (patch.kind === 'add') {
    const { secrets } = context.session;
    return [{ file, rewrite: (old = '') => inStyleOf(old, unmaskContent(secrets, file.name, old, patch.content)) }];
  }
  await requireFound(context, file);
  const target = patch.kind === 'update' ? context.workspace.locate(patch.moveTo ?? patch.path) : undefined;
  const update = patched(context, file, patch.kind === 'update' ? patch.hunks : []);
  if (target?.real === file.real) return [{ file, rewrite: update, isTargeted: true }];
  if (lstatSync(resolve(root, file.name)).isSymbolicLink())
    throw new Error(`${file.name} is a symbolic link, so nothing changed. Use rm or mv on it.`);
  if (!target) return [{ file, rewrite: () => undefined }];
  // Under another name, its text would be in the diff and open to any read.
  if (file.isSecret) throw new Error(`${file.name} may hold secrets, so nothing changed. Use mv on it.`);
  let moved: string | undefined;
  const arrive: Rewrite['rewrite'] = (old) => {
    if (old !== undefined) throw new Error(`${target.name} exists already, so nothing changed.`);
    return moved;
  };
  return [
    { file, isTargeted: true, rewrite: (old, note) => void (moved = update(old, note)) },
    { file: target, rewrite: arrive, mode: statSync(file.real).mode & 0o777 },
  ];
}

/** A file that a patch names twice gets one rewrite, the second on top of the first. */
function combined(rewrites: Rewrite[]): Rewrite[] {
  const byFile = new Map<string, Rewrite>();
  for (const later of rewrites) {
    const earlier = byFile.get(later.file.real);
    const both = earlier && {
      ...later,
      isTargeted: earlier.isTargeted && later.isTargeted,
      rewrite: (old: string | undefined, note: (text: string) => void) =>
        later.rewrite(earlier.rewrite(old, note), note),
    };
    byFile.set(later.file.real, both ?? later);
  }
  return [...byFile.values()];
}

export async function runPatch(context: NodeContext, input: string): Promise<Outcome> {
  const rewrites: Rewrite[] = [];
  for (const patch of parsePatch(input)) {
    const source = context.workspace.locate(patch.path);
    // A move into the project is a way to read a file outside it.
    const isReadOut = patch.kind === 'update' && patch.moveTo && source.isOutside;
    const refusal = isReadOut && (await confirmRead(context, source, 'Read this file, to move it?'));
    if (refusal) return refusal;
    rewrites.push(...(await rewritesOf(context, patch)));
  }
  return changeFiles(context, combined(rewrites));
}
