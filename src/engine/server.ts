import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server } from 'node:net';
import { dirname } from 'node:path';
import { isOwnFolder } from '../journal/lock.ts';

const CHECK_MS = 5000;

async function bind(server: Server, path: string): Promise<void> {
  const folder = dirname(path);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!isOwnFolder(folder)) {
    throw new Error(`${folder} is not a folder of yours, so Wilk can't keep its sockets there. Have it removed.`);
  }
  chmodSync(folder, 0o700);
  rmSync(path, { force: true });
  await once(server.listen(path), 'listening');
  chmodSync(path, 0o600);
}

/** Listens on a socket that only the user can reach, and binds again if a /tmp cleaner removes it. */
export async function listen(path: string): Promise<Server> {
  const server = createServer((socket) => socket.on('error', () => socket.destroy()));
  await bind(server, path);
  setInterval(() => {
    // A failure is tried again at the next check, and is no reason to end the work.
    if (!existsSync(path)) bind(server.close(), path).catch(() => {});
  }, CHECK_MS).unref();
  return server;
}
