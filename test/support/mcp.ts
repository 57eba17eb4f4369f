import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { until } from './until.ts';

const EVERYTHING = resolve('node_modules/@modelcontextprotocol/server-everything/dist/index.js');

/** The protocol's own test server over stdio. Each run adds its process id to `mcp.pids` in the project. */
export const everything = {
  command: 'sh',
  args: ['-c', 'echo $$ >> mcp.pids; exec "$@"', 'sh', process.execPath, EVERYTHING, 'stdio'],
};

// It would listen on every interface, and can't be told to take a free port.
const ON_LOOPBACK = `
  const { Server } = require('node:net');
  const { listen } = Server.prototype;
  Server.prototype.listen = function () {
    return listen.call(this, Number(process.env.PORT), '127.0.0.1', () => console.log('port', this.address().port));
  };
  process.argv[2] = 'streamableHttp';
  import(process.argv[1]);`;

/** The same server over HTTP. */
export async function everythingOverHttp(port = 0) {
  const child = spawn(process.execPath, ['-e', ON_LOOPBACK, EVERYTHING], { env: { PORT: String(port) } });
  const exited = once(child, 'exit');
  const kill = async () => {
    child.kill('SIGKILL');
    await exited;
  };
  onTestFinished(kill);
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const taken = Number(
    await until(
      () => /^port (\d+)/m.exec(output)?.[1],
      () => output,
    ),
  );
  return { port: taken, url: `http://127.0.0.1:${taken}/mcp`, kill, output: () => output };
}
