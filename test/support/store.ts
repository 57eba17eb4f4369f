import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { listen } from '../../src/engine/server.ts';
import { scratchFolder } from './scratch.ts';
import { shareSessions } from './viewer.ts';

/** An empty folder of sessions, which code in this process finds. */
export function store() {
  const root = scratchFolder();
  const place = { root, sessionsFolder: join(root, 'wilk/sessions'), cwd: '/here' };
  shareSessions(place);
  return place;
}

/** The socket of an engine that doesn't exist. */
export async function listening(root: string, pid: number) {
  const path = join(root, `sockets/a-${pid}.sock`);
  const server = await listen(path);
  onTestFinished(() => void server.close());
  return { path, server };
}
