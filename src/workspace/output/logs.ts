import { appendFileSync, mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const SESSION_BYTES = 30_000_000;

/** Keeps a node's output as a file in the session's folder, and gives its path. Old logs are deleted to fit. */
export function saveLog(
  sessionFolder: string,
  node: string,
  pieces: Iterable<string>,
  mask = (text: string): string => text,
): string {
  const folder = join(sessionFolder, 'output');
  const file = join(folder, `${node}.log`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(file, '', { mode: 0o600 });
  for (const piece of pieces) appendFileSync(file, mask(piece));

  const logs = readdirSync(folder).map((name) => ({ path: join(folder, name), stats: statSync(join(folder, name)) }));
  let total = 0;
  for (const { path, stats } of logs.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    total += stats.size;
    if (total > SESSION_BYTES && path !== file) rmSync(path, { force: true });
  }
  return file;
}
