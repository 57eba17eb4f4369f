import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { listen } from '../support/http.ts';
import { say } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { scratchFolder } from '../support/scratch.ts';

const splice = (socket, port: number) => pipeline(socket, connect(port, '127.0.0.1'), socket, () => {});

/** The scripted model as `https://model.test`, a name that only the proxy knows. */
async function behindProxy() {
  const folder = scratchFolder();
  const request = 'req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=model.test';
  execFileSync('openssl', request.split(' '), { cwd: folder, stdio: 'ignore' });
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(folder, name)));

  const wilk = await project({ script: [say('Tunnelled.')], env: { OPENAI_BASE_URL: 'https://model.test/v1' } });
  const modelPort = Number(new URL(wilk.model.url).port);
  const securePort = await listen(createTlsServer({ key, cert }, (socket) => splice(socket, modelPort)));
  const proxy = createServer().on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    splice(socket, securePort);
  });
  wilk.env.HTTPS_PROXY = `http://127.0.0.1:${await listen(proxy)}`;
  return { wilk, certificate: join(folder, 'cert.pem') };
}

describe.skipIf(lacks('openssl'))('through HTTPS_PROXY', () => {
  test('a server is reached once its certificate is trusted, and is sent nothing before', async () => {
    const { wilk, certificate } = await behindProxy();
    expect(await wilk.run(['go'])).toMatchObject({ code: 1, stderr: expect.stringContaining('NODE_EXTRA_CA_CERTS') });
    expect(wilk.model.requests).toEqual([]);
    wilk.env.NODE_EXTRA_CA_CERTS = certificate;
    expect(await wilk.ok(['go'])).toBe('Tunnelled.\n');
  });
});
