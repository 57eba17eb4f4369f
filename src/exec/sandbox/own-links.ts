// Tells the user's links to other folders from a worker's, which must not widen what the sandbox shows, even in a later
// session. A link is a worker's if it appeared while a sandbox could write to the user's folder.
import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isWithin, stateFolder } from '../../files/paths.ts';
import { replaceFile } from '../../files/replace.ts';
import { smallText } from '../../files/walk.ts';
import { parseJson } from '../../text/json.ts';

interface LinkRecord {
  users: string[];
  workers: string[];
  /** A sandbox is open, or was killed. */
  isOpen: boolean;
}

const fileOf = (top: string): string =>
  join(stateFolder(), 'links', `${createHash('sha256').update(top).digest('hex')}.json`);

export function sortLinks(top: string, linked: readonly string[]): Omit<LinkRecord, 'isOpen'> {
  const { users = [], workers = [], isOpen } = (parseJson(smallText(fileOf(top))) ?? {}) as Partial<LinkRecord>;
  const isUsers = (path: string): boolean =>
    isWithin(top, path) || (isOpen ? users.includes(path) : !workers.includes(path));
  return { users: linked.filter(isUsers), workers: linked.filter((path) => !isUsers(path)) };
}

export function recordLinks(top: string, record: LinkRecord): void {
  mkdirSync(dirname(fileOf(top)), { recursive: true, mode: 0o700 });
  replaceFile(fileOf(top), JSON.stringify(record));
}
