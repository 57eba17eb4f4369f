import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import { stateFolder } from '../files/paths.ts';

/** A file of Wilk's own about one project, named so that a person can find it. */
export function projectStateFile(kind: string, project: string, extension: string): string {
  const digest = createHash('sha256').update(project).digest('hex').slice(0, 16);
  const name = basename(project).replace(/[^\w.-]/g, '_');
  return join(stateFolder(), kind, `${name.slice(0, 40)}-${digest}.${extension}`);
}
