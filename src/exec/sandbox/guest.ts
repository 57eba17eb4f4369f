import { mkdirSync, rmSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { isWithin, resolveLinks, statsOf } from '../../files/paths.ts';
import type { Bind, Guest } from '../host.ts';
import { bind, existing, type Mount, type Mounts } from './mounts.ts';

function drop({ list }: Mounts, isDropped: (mount: Mount) => boolean): void {
  list.splice(0, list.length, ...list.filter((mount) => !isDropped(mount)));
}

function show(mounts: Mounts, path: string): void {
  const [real] = existing([path]);
  if (!real) return;
  if (!mounts.shows(real)) mounts.add(bind('readOnly', real));
  // A program may go by the name that it is called by, so its link is kept.
  const folder = mounts.shows(dirname(path)) ? resolveLinks(dirname(path)) : dirname(path);
  const link = join(folder, basename(path));
  if (link !== real && !mounts.shows(link) && !mounts.list.some((mount) => mount.path === link))
    mounts.add({ path: link, kind: 'readOnly', args: ['--symlink', real, link] });
}

/** The guest keeps this folder from one launch to the next, and a link that it left there would redirect a mount. */
function removeLinksUnderMounts({ list }: Mounts, { source, path }: Bind): void {
  for (const mount of list.filter((each) => each.path !== path && isWithin(path, each.path))) {
    let point = source;
    for (const name of relative(path, mount.path).split('/')) {
      point = join(point, name);
      if (statsOf(point)?.isSymbolicLink()) rmSync(point);
    }
  }
}

/** Adds what a guest finds to what any command does. Its own folders take the place of the hidden ones. */
export function admitGuest(mounts: Mounts, { home, binds, shown }: Guest): void {
  // A home folder that is part of the project stays as it is.
  if (home.path !== '/' && mounts.kindAt(home.path) !== 'writable')
    mounts.replace(bind('private', home.path, home.source));
  for (const { source, path, isWritable } of binds) {
    drop(mounts, (mount) => ['hidden', 'secret'].includes(mount.kind) && isWithin(path, mount.path));
    // In a read-only folder, a mount needs something to cover.
    if (isWritable && mounts.kindAt(path) === 'readOnly') mkdirSync(path, { recursive: true });
    mounts.replace(bind(isWritable ? 'private' : 'readOnly', path, source));
  }
  for (const path of shown) show(mounts, path);
  for (const folder of binds.filter(({ isWritable }) => isWritable)) removeLinksUnderMounts(mounts, folder);
}
