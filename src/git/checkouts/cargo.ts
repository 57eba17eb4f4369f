// What of Cargo's target folder may serve the next commit's check. Building a crate's dependencies again takes minutes.
import { basename, join } from 'node:path';
import { removeAll } from '../../files/remove.ts';
import { entriesOf, smallText } from '../../files/walk.ts';

/** The programs beside these go, since a check could run one without building it. */
const CACHES = ['deps', 'build', '.fingerprint', 'incremental'];
const KEPT_FILES = ['.rustc_info.json', 'CACHEDIR.TAG'];

/** The same as ignore rules, for a target folder in the checkout. */
export const CARGO_RULES = [
  ...CACHES.map((name) => `**/target/*/**/${name}/`),
  ...KEPT_FILES.map((name) => `**/target/${name}`),
];

const crateOf = (folder: string): string => basename(folder).replace(/-\w+$/, '');

/** Cargo never empties a build script's `OUT_DIR`, so a file that an earlier commit generated would still be included. */
async function dropGenerated(build: string): Promise<void> {
  const folders = entriesOf(build).flatMap((entry) => (entry.isDirectory() ? join(build, entry.name) : []));
  const names = (folder: string): string[] => entriesOf(folder).map(({ name }) => name);
  // The sources of the project's own crates are listed by relative paths.
  const isOwn = (folder: string): boolean =>
    names(folder).some((name) => name.endsWith('.d') && /^.*?: [^/]/.test(smallText(join(folder, name))));
  const own = new Set(folders.filter(isOwn).map(crateOf));
  await Promise.all(folders.filter((each) => own.has(crateOf(each)) && names(each).includes('out')).map(removeAll));
}

/** Leaves only what Cargo builds again when its sources change. */
export async function dropCargoOutputs(target: string): Promise<void> {
  for (const entry of entriesOf(target)) {
    const path = join(target, entry.name);
    if (!entry.isDirectory() && !KEPT_FILES.includes(entry.name)) await removeAll(path);
    else if (entry.name === 'build') await dropGenerated(path);
    else if (!CACHES.includes(entry.name)) await dropCargoOutputs(path);
  }
}
