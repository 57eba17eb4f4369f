// Before each `uv run`, uv asks its index whether what it has cached is still the newest, and fails if it is refused.
import { join } from 'node:path';
import { allowsHost } from '../../config/hosts.ts';
import { statsOf, textAt } from '../../files/paths.ts';
import { portOf } from './route.ts';

/** Tells uv to use its cache alone, if none of the project's indexes can be reached. */
export function offlineVariables(folder: string, hosts: readonly string[]): Record<string, string> {
  const file = join(folder, 'uv.lock');
  const lock = hosts.length && statsOf(file)?.isFile() ? textAt(file) : '';
  const indexes = [...new Set(lock.match(/(?<=registry = ")https?:[^"]+/g))].filter((url) => URL.canParse(url));
  const isAllowed = (url: URL): boolean => allowsHost(hosts, url.hostname, portOf(url));
  const mayReach = indexes.length ? indexes.some((url) => isAllowed(new URL(url))) : hosts.length > 0;
  return mayReach ? {} : { UV_OFFLINE: '1' };
}
