import { once } from 'node:events';
import { chmodSync, lstatSync, mkdirSync, rmSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import * as z from 'zod';
import { socketFolder } from '../config/paths.ts';
import { socketName } from '../journal/lock.ts';
import { lineSplitter, type Request } from '../protocol/frames.ts';
import { intent } from '../protocol/intents.ts';

const request = z.object({ id: z.number(), intent });

function privateSocketFolder(): string {
  const folder = socketFolder();
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.()) {
    throw new Error(`${folder} is not a folder of yours, so Wilk can't keep its sockets there. Have it removed.`);
  }
  chmodSync(folder, 0o700);
  return folder;
}

export async function listen(id: string): Promise<{ server: Server; path: string }> {
  const path = join(privateSocketFolder(), socketName(id, process.pid));
  rmSync(path, { force: true });
  process.on('exit', () => rmSync(path, { force: true }));
  const server = createServer((socket) => socket.on('error', () => socket.destroy()));
  await once(server.listen(path), 'listening');
  chmodSync(path, 0o600);
  return { server, path };
}

/** Whoever sends anything but requests is disconnected. */
export function readRequests(socket: Socket, onRequest: (request: Request) => void): void {
  const take = (line: string): void => {
    let parsed: Request;
    try {
      parsed = request.parse(JSON.parse(line));
    } catch {
      socket.destroy();
      return;
    }
    onRequest(parsed);
  };
  socket.setEncoding('utf8').on('data', lineSplitter(take));
}
