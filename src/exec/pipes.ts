import { execaSync } from 'execa';
import { constants, mkdtempSync, openSync, readSync, rmSync } from 'node:fs';
import { Socket, type OnReadOpts, type SocketConstructorOpts } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { codeOf } from '../text/errors.ts';

/** Each batch costs a process. */
const MADE_AT_ONCE = 64;
const READ_BYTES = 1 << 16;
/** More than a pipe holds. A writer that is still going must not keep `drain` busy for good. */
const MOST_READS = 32;

type Ends = Record<'read' | 'write', number>;

interface Pipe {
  writeEnd: number;
  reader: Socket;
  /** Reads what is there, and closes the pipe if it has no writer left. On macOS, no event tells of that. */
  drain(this: void): void;
}

const spare: Ends[] = [];
const buffer = Buffer.allocUnsafe(READ_BYTES);

function makePipes(): Ends[] {
  const folder = mkdtempSync(join(tmpdir(), 'wilk-pipes-'));
  const paths = Array.from({ length: MADE_AT_ONCE }, (_, index) => join(folder, String(index)));
  try {
    // The system's own first: the project's folders can be on PATH, and this runs outside the sandbox.
    execaSync('mkfifo', paths, { cwd: folder, env: { PATH: `/usr/bin:/bin:${process.env.PATH}` }, extendEnv: false });
    return paths.map((path) => ({
      read: openSync(path, constants.O_RDONLY | constants.O_NONBLOCK),
      write: openSync(path, constants.O_WRONLY),
    }));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/**
 * A real pipe. Node's own are sockets, on which `echo > /dev/stderr` fails, and two of them lose the order of the lines.
 * `onData` must copy what it keeps: the buffer is used again, so a flood allocates nothing.
 */
export function openPipe(onData: (chunk: Buffer) => void): Pipe {
  if (!spare.length) spare.push(...makePipes());
  const { read, write } = spare.pop() as Ends;
  const callback = (length: number): boolean => {
    onData(buffer.subarray(0, length));
    return true;
  };
  const options: SocketConstructorOpts & { onread: OnReadOpts } = {
    fd: read,
    writable: false,
    onread: { buffer, callback },
  };
  const reader = new Socket(options).resume();
  const drain = (): void => {
    try {
      for (let reads = 0; reads < MOST_READS && !reader.destroyed; reads++) {
        const length = readSync(read, buffer);
        if (length) callback(length);
        else reader.destroy();
      }
    } catch (error) {
      if (codeOf(error) !== 'EAGAIN') throw error;
    }
  };
  return { writeEnd: write, reader, drain };
}
