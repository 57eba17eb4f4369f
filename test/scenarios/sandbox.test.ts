import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sh } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { until } from '../support/until.ts';

const hasNoSandbox = process.platform !== 'linux' || lacks('bwrap');

describe.skipIf(hasNoSandbox)('in the sandbox', () => {
  test('a command runs unasked, and writes only to the project and a temporary folder of its own', async () => {
    const commands = [
      'touch inside $TMPDIR/mine && test -w /tmp',
      'test -e /tmp/mine',
      'touch ~/outside',
      'test -w /usr',
    ];
    const wilk = await project({ script: commands.map(sh) });
    await wilk.ok(['--sandbox', 'go']);
    expect(wilk.model.results().map((result) => /exit (\d)/.exec(result)![1])).toEqual(['0', '1', '1', '1']);
    expect(wilk.model.results()[2]).toContain('sandbox');
    expect([wilk.has('inside'), existsSync(join(wilk.home, 'outside'))]).toEqual([true, false]);
  });

  test("git's hooks and settings and Wilk's are read-only, and Wilk's state is hidden even inside the project", async () => {
    const files = { '.git/config': 'kept', '.wilkrc.json': '{}' };
    const command =
      'touch .git/index .git/hooks/a; echo x | tee .git/config .wilkrc.json; mv .git b; ls -A state/wilk > seen';
    const wilk = await project({ files, script: [sh(command)] });
    wilk.env.XDG_STATE_HOME = wilk.path('state');
    await wilk.ok(['--sandbox', 'go']);
    expect(['.git/index', '.git/hooks/a', 'b', 'state/wilk/sessions'].filter(wilk.has)).toEqual([
      '.git/index',
      'state/wilk/sessions',
    ]);
    expect(['.git/config', '.wilkrc.json', 'seen'].map(wilk.read)).toEqual(['kept', '{}', '']);
  });

  test('neither a port nor a socket on disk can be reached, though both can without it', async () => {
    const probe = `for (const to of process.argv.slice(2))
      require('net').connect(+to ? { port: +to, host: '127.0.0.1' } : to, () => console.log('reached')).on('error', () => {}).end();`;
    const wilk = await project({
      files: { 'probe.cjs': probe },
      script: (_, number) => (number % 2 ? {} : sh(`node probe.cjs a.sock ${new URL(wilk.model.url).port}`)),
    });
    const server = createServer((socket) => socket.end()).listen(wilk.path('a.sock'));
    onTestFinished(() => void server.close());
    await once(server, 'listening');
    await wilk.ok(['--no-confirm', 'go']);
    expect(wilk.model.results()[0]).toMatch(/^reached\nreached\n/);
    await wilk.ok(['--sandbox', 'go']);
    expect(wilk.model.results()[0]).toMatch(/^\[no output\]\n\[exit 0/);
  });

  test('Ctrl+C ends a command', async () => {
    const wilk = await project({ script: [sh('touch begun; sleep 60')] });
    const { child, ended } = wilk.start(['--sandbox', 'go']);
    await until(() => wilk.has('begun'));
    child.kill('SIGINT');
    expect((await ended).code).toBe(130);
  });
});

describe.skipIf(process.platform !== 'linux')('--sandbox refuses to start', () => {
  test("without bubblewrap, and does not take the project's", async () => {
    const wilk = await project({ files: { 'bin/bwrap': '#!/bin/sh\n' }, script: [sh('touch made')] });
    chmodSync(wilk.path('bin/bwrap'), 0o755);
    wilk.env.PATH = wilk.path('bin');
    const { code, stderr } = await wilk.run(['--sandbox', 'go']);
    expect([code, stderr, wilk.model.requests]).toEqual([2, expect.stringContaining('install bubblewrap'), []]);
  });

  test('where bubblewrap does not work', async () => {
    const wilk = await project({ files: { '../bin/bwrap': '#!/bin/sh\necho no namespaces >&2; exit 1' }, script: [] });
    chmodSync(wilk.path('../bin/bwrap'), 0o755);
    wilk.env.PATH = wilk.path('../bin');
    expect(await wilk.run(['--sandbox', 'go'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('(no namespaces)'),
    });
  });
});
