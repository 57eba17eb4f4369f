import fs from 'node:fs';
import { createServer } from 'node:http';
import { describe, expect, test } from 'vitest';
import { listen } from '../../support/http.ts';
import { lacks } from '../../support/programs.ts';
import { hasNoSandbox, machine } from './machine.ts';

const SERVE = `node -e "require('http').createServer((_, reply) => reply.end('own')).listen(4567, '127.0.0.1')"`;
const FETCH = 'curl -sS 127.0.0.1:4567';
const AWAIT_SERVER = `until ${FETCH} 2>/dev/null; do sleep 0.05; done`;

describe.skipIf(hasNoSandbox || lacks('curl'))('a sandbox', () => {
  test('gives its commands one loopback and one /tmp, which another does not share', async () => {
    const { open } = machine();
    const [one, other] = [await open(), await open()];
    one.start(`echo left > /tmp/wilk-note; ${SERVE}`);
    expect(await one.output(`${AWAIT_SERVER}; cat /tmp/wilk-note`)).toBe('ownleft');
    expect(await other.run(`${FETCH} || cat /tmp/wilk-note`)).toMatchObject({ code: 1, causes: [] });
    expect(fs.existsSync('/tmp/wilk-note')).toBe(false);
  });

  test("reaches its own servers, and the machine's that are allowed, by the same name", async () => {
    const port = await listen(createServer((_, reply) => reply.end('machine')));
    const sandbox = await machine().open({ hosts: [`127.0.0.1:${port}`] });
    sandbox.start(SERVE);
    expect(await sandbox.output(`${AWAIT_SERVER}; curl -sS -p 127.0.0.1:{4567,${port}}`)).toBe('ownownmachine');
  });

  test('tells only the command that asked of a refusal', async () => {
    const sandbox = await machine().open();
    const bystander = sandbox.start('sleep 60');
    const { output, refusals } = await sandbox.run('curl -s https://refused.test/');
    expect([output, refusals]).toEqual(['', [expect.stringContaining('--allow-host refused.test')]]);
    expect(bystander.refusals).toEqual([]);
  });

  test('leaves a command no privilege over what is shared', async () => {
    const sandbox = await machine().open();
    expect(await sandbox.output('grep CapEff /proc/self/status; ls -A /dev/shm')).toMatch(/^CapEff:\s0+$/);
  });

  test('hides secrets, also behind a link or a variable, and keeps other settings', async () => {
    const { open, env, path } = machine({
      'home/.ssh/id_ed25519': 'SECRET',
      'home/.netrc': 'SECRET',
      'home/.cargo/credentials.toml': 'SECRET',
      'home/.local/share/uv/credentials/credentials.toml': 'SECRET',
      'home/dotfiles/aws/credentials': 'SECRET',
      'home/settings/gh/hosts.yml': 'SECRET',
      'home/.npmrc': 'fund=false\n//r.test/:_authToken=SECRET\n',
      'home/.gitconfig': '[user]\n',
    });
    fs.symlinkSync('dotfiles/aws', path('home/.aws'));
    env.XDG_CONFIG_HOME = path('home/settings');
    expect(await (await open()).output('grep -R SECRET ~; cat ~/.npmrc ~/.gitconfig')).toBe('fund=false\n[user]');
  });

  test("has caches that start as the user's, last between commands, and never change the user's", async () => {
    const { open, read, path } = machine({ 'home/.cache/pip/old': 'clean', 'home/.cargo/config.toml': 'settings' });
    const sandbox = await open();
    const folders = '$XDG_CACHE_HOME/pip $npm_config_cache $CARGO_HOME $GOPATH/pkg';
    expect(await sandbox.output('cat ~/.cache/pip/old $CARGO_HOME/config.toml')).toBe('cleansettings');
    await sandbox.run(`for f in ${folders}; do mkdir -p $f; printf x > $f/old; done`);
    expect(await sandbox.output(`for f in ${folders}; do cat $f/old; done`)).toBe('xxxx');
    expect([read('home/.cache/pip/old'), fs.readdirSync(path('home/.cargo'))]).toEqual(['clean', ['config.toml']]);
  });

  test("has an empty cache, with the user's settings, where it can't lay one over the user's", async () => {
    const { open, env, path } = machine({ 'home/a,b/config.toml': 'kept\ntoken = "SECRET"' });
    env.CARGO_HOME = path('home/a,b');
    expect(await (await open()).output('cd $CARGO_HOME && touch new && cat *')).toBe('kept');
  });

  test('keeps programs on PATH under a private folder, and nothing else there', async () => {
    const { open, env, path } = machine({
      'v1/lib/cli': '#!/bin/sh\necho ran',
      'v1/bin/.keep': '',
      'run/other': '',
      'private/file': '',
    });
    fs.chmodSync(path('v1/lib/cli'), 0o755);
    fs.symlinkSync('../lib/cli', path('v1/bin/tool'));
    fs.symlinkSync(path('v1'), path('run/shell'));
    fs.symlinkSync(path('private'), path('project/bin'));
    env.XDG_RUNTIME_DIR = path('run');
    env.PATH = `${path('run/shell/bin')}:${path('run')}:${path('project/bin')}:/tmp:${env.PATH}`;
    expect(await (await open()).output('tool; ls $XDG_RUNTIME_DIR; ls bin/ 2>/dev/null')).toBe('ran');
  });

  test('is blamed for the failures that it caused, and for no others', async () => {
    const port = await listen(createServer());
    const { open, path } = machine({ 'home/.ssh/config': '', elsewhere: '' });
    const sandbox = await open();
    const causes = async (command: string) => (await sandbox.run(command)).causes.join(' ');
    expect(await causes('touch ~/new')).toContain('writes only');
    expect(await causes('cat ~/.ssh/config')).toContain(`The sandbox hides ${path('home/.ssh/config')}.`);
    expect(await causes(`cat ${path('elsewhere')}`)).toContain('hides');
    expect(await causes(`curl -sS localhost:${port}`)).toContain(`--allow-host localhost:${port}`);
    expect(await causes('echo getaddrinfo EAI_AGAIN a.test; false')).toContain('no direct network');
    for (const command of ['false', 'cat ~/missing /tmp/missing', 'no-such-program', FETCH, 'echo x not found in /tmp'])
      expect(await causes(command)).toBe('');
  });
});
