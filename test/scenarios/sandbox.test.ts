import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readFileSync, readdirSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { listen } from '../support/http.ts';
import { say, sh, use } from '../support/model.ts';
import { isRunning, lacks } from '../support/programs.ts';
import { WILK, project } from '../support/project.ts';
import { until } from '../support/until.ts';

const hasNoSandbox = process.platform !== 'linux' || lacks('bwrap');
const AS_NOBODY = ['setpriv', '--reuid=65534', '--regid=65534', '--clear-groups'];
/** That takes root. For anybody else, the other tests show the same. */
const canRunAsNobody = spawnSync(AS_NOBODY[0], [...AS_NOBODY.slice(1), ...WILK, '--version']).status === 0;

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
    expect(wilk.model.results().map((result) => /exit (\d)/.exec(result)![1])).toEqual(['0', '0', '1', '1']);
    expect(wilk.model.results().map((result) => result.includes('sandbox'))).toEqual([false, false, true, false]);
    expect([wilk.has('inside'), existsSync(join(wilk.home, 'outside'))]).toEqual([true, false]);
  });

  test("git's directory and Wilk's settings are read-only, and Wilk's state is hidden even inside the project", async () => {
    const files = { '.git/config': '# kept', '.wilkrc.json': '{}' };
    const command =
      'touch .git/index .git/hooks/a; echo x | tee .git/config .wilkrc.json; mv .git b; ls -A state/wilk > seen';
    const wilk = await project({ files, script: [sh(command)] });
    wilk.env.XDG_STATE_HOME = wilk.path('state');
    await wilk.ok(['--sandbox', 'go']);
    expect(['.git/index', '.git/hooks/a', 'b', 'state/wilk/sessions'].filter(wilk.has)).toEqual([
      'state/wilk/sessions',
    ]);
    expect(['.git/config', '.wilkrc.json', 'seen'].map(wilk.read)).toEqual(['# kept', '{}', '']);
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

  test("npm installs from an allowed registry that the user's settings name, without their token", async () => {
    const install = sh('npm install --no-audit --no-update-notifier tiny');
    const files = { 'package.json': '{}', '../package/package.json': '{"name":"tiny","version":"1.0.0"}' };
    const wilk = await project({ files, script: (_, number) => (number % 2 ? say('Done.') : install) });
    const tarball = execFileSync('tar', ['-cz', 'package'], { cwd: wilk.root });
    const logins = new Set();
    const registry = createHttpServer(({ url, headers }, response) => {
      logins.add(headers.authorization);
      const version = { name: 'tiny', version: '1.0.0', dist: { tarball: `http://${host}/tiny.tgz` } };
      response.end(url === '/tiny' ? JSON.stringify({ name: 'tiny', versions: { '1.0.0': version } }) : tarball);
    });
    const host = `127.0.0.1:${await listen(registry)}`;
    wilk.write(join(wilk.home, '.npmrc'), `registry=http://${host}/\n//${host}/:_authToken=secret\n`);
    wilk.write(join(wilk.home, '.npm/kept'), '');
    await wilk.ok(['--sandbox', '--allow-host', host, '--allow-host', 'other.test', 'go']);
    expect(wilk.model.results()[0]).toContain('added 1 package');
    expect([wilk.has('node_modules/tiny/package.json'), [...logins]]).toEqual([true, [undefined]]);
    expect(readdirSync(join(wilk.home, '.npm'))).toEqual(['kept']);
  });

  test.skipIf(lacks('curl'))('the model and the user hear of a refusal that the command hides', async () => {
    const job = use('shell_exec', { command: 'curl -s https://job.test; touch asked; sleep 60', background: true });
    const script = [sh('curl -s https://refused.test || true'), job, sh('until test -e asked; do sleep 0.05; done')];
    const wilk = await project({ script, files: { '.wilkrc.json': '{"commands": {"hosts": ["refused.test"]}}' } });
    const { stdout, stderr } = await wilk.run(['--sandbox', 'go']);
    expect(stderr).toContain('Ignoring commands.hosts');
    for (const heard of [stdout + stderr, JSON.stringify(wilk.model.requests.at(-1))])
      expect(heard).toMatch(/--allow-host refused\.test[^]*--allow-host job\.test/);
  });

  test('nothing of it outlives an engine that is killed', async () => {
    const wilk = await project({ script: [sh('touch begun; sleep 60')] });
    await wilk.ok(['--sandbox', '--detach', 'go']);
    await until(() => wilk.has('begun'));
    const descendants = (pid) =>
      (readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []).flatMap((child) => [
        child,
        ...descendants(child),
      ]);
    const [{ pid }] = await wilk.sessions();
    const started = descendants(pid);
    expect(started.length).toBeGreaterThan(4);
    process.kill(pid, 'SIGKILL');
    await until(() => !started.some(isRunning));
  });

  test.skipIf(!canRunAsNobody)('it works for a user who is not root, under their own id', async () => {
    const commands = [
      'touch /tmp/a ~/.cache/b made',
      'ls /tmp/a ~/.cache; id -u; cat ~/.netrc 2>/dev/null; ! touch ~/c 2>/dev/null',
    ];
    const files = { '../home/.cache/pip': '', '../home/.netrc': 'secret' };
    const wilk = await project({ files, script: commands.map(sh) });
    execFileSync('chown', ['-R', '65534:65534', wilk.root]);
    const { code } = await wilk.run(['--sandbox', 'go'], '', AS_NOBODY);
    expect(wilk.model.results()[1]).toMatch(/^\/tmp\/a\n[^]*\nb\npip\n65534\n\[exit 0/);
    expect([code, wilk.has('made'), wilk.has('../home/.cache/b')]).toEqual([0, true, false]);
  });

  test('the model is told that what it starts with & has ended', async () => {
    const wilk = await project({ script: ['sleep 60 &', 'true & wait', 'true && true 2>&1'].map(sh) });
    await wilk.ok(['--sandbox', 'go']);
    expect(wilk.model.results().map((result) => /background|left processes/.exec(result)?.[0])).toEqual([
      'background',
      undefined,
      undefined,
    ]);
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

  test('with a host that is none', async () => {
    const wilk = await project({ script: [] });
    const { code, stderr } = await wilk.run(['--sandbox', '--allow-host', 'https://a.test/', 'go']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('no scheme or path')]);
  });

  test("where AppArmor stops bubblewrap, and names Ubuntu's remedy as the doctor does", async () => {
    const bwrap = '#!/bin/sh\necho "bwrap: setting up uid map: Permission denied" >&2; exit 1';
    const wilk = await project({ files: { '../bin/bwrap': bwrap }, script: [] });
    chmodSync(wilk.path('../bin/bwrap'), 0o755);
    wilk.env.PATH = wilk.path('../bin');
    expect((await wilk.run(['--sandbox', 'go'])).stderr).toContain('sudo apparmor_parser');
    expect((await wilk.run(['doctor'])).stdout).toContain('sudo apparmor_parser');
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
