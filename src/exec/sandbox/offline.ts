// Before each `uv run`, uv asks its index whether what it has cached is still the newest, and fails if it is refused.
import { join } from 'node:path';
import { allowsHost } from '../../config/hosts.ts';
import { textAt } from '../../files/paths.ts';
import { sourceFolders } from '../../files/walk.ts';
import { portOf } from './route.ts';

/** A project's parts are near its top, and this is done for every command. */
const FOLDERS_SEARCHED = 50;

function indexesIn(project: string): URL[] {
  const locks = [...sourceFolders([project], FOLDERS_SEARCHED)].flatMap(([folder, entries]) =>
    entries.some((entry) => entry.name === 'uv.lock' && entry.isFile()) ? textAt(join(folder, 'uv.lock')) : [],
  );
  const named = new Set(locks.flatMap((lock) => lock.match(/(?<=registry = ")https?:[^"]+/g) ?? []));
  return [...named].flatMap((url) => (URL.canParse(url) ? new URL(url) : []));
}

/** Tells uv to use its cache alone, if none of the project's indexes can be reached. */
export function offlineVariables(project: string, hosts: readonly string[]): Record<string, string> {
  const indexes = hosts.length ? indexesIn(project) : [];
  const mayReach = indexes.length
    ? indexes.some((url) => allowsHost(hosts, url.hostname, portOf(url)))
    : hosts.length > 0;
  return mayReach ? {} : { UV_OFFLINE: '1' };
}
