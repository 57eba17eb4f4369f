import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { listen, vacatedPort } from './http.ts';
import { findProgram } from './programs.ts';
import { WILK } from './project.ts';
import { until } from './until.ts';

/** A loopback port that leads to another, and can be cut like a network. */
async function cable(port: number) {
  const sockets = new Set<Socket>();
  const wire = { isPlugged: true, tries: 0 };
  const server = createServer((near) => {
    wire.tries++;
    if (!wire.isPlugged) return near.destroy();
    const far = connect(port, '127.0.0.1');
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}));
    near.pipe(far).pipe(near);
  });
  const unplug = () => {
    wire.isPlugged = false;
    for (const socket of sockets) socket.destroy();
  };
  onTestFinished(unplug);
  return Object.assign(wire, { port: await listen(server), unplug });
}

/**
 * A real sshd on loopback, with keys of its own, whose logins land in the project's home. The project's `ssh` knows it
 * as `box`, and reads no settings of whoever runs the tests.
 */
export async function sshdFor(wilk, { checkHostKey = 'accept-new' } = {}) {
  const file = (name: string) => join(wilk.root, name);
  const script = (name: string, text: string) => {
    wilk.write(file(name), `#!/bin/sh\n${text}\n`);
    fs.chmodSync(file(name), 0o755);
  };
  for (const key of ['host', 'user']) execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', file(key)]);
  script('remote/wilk', `exec '${WILK.join("' '")}' "$@"`);
  const exports = Object.entries<string>({ ...wilk.env, PATH: file('remote') }).map(
    ([name, value]) => `export ${name}='${value}'`,
  );
  const login = (more: string) =>
    script(
      'login',
      `${exports.join('\n')}\ncd; printf 'Welcome!\\n{"kind":"event"}\\nno newline'\n${more}\neval "$SSH_ORIGINAL_COMMAND"`,
    );
  login(`PATH="$PATH:${wilk.env.PATH}"`);

  const port = await vacatedPort();
  const settings = [
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${file('host')}`,
    `AuthorizedKeysFile ${file('user.pub')}`,
    `ForceCommand ${file('login')}`,
    'AuthenticationMethods publickey',
    'StrictModes no',
    'PermitUserRC no',
    'PidFile none',
  ];
  wilk.write(file('sshd_config'), settings.join('\n'));
  // As root, sshd insists on the folder that its service would have made.
  if (process.getuid!() === 0) fs.mkdirSync('/run/sshd', { recursive: true });
  const sshd = spawn(findProgram('sshd')!, ['-D', '-e', '-f', file('sshd_config')]);
  onTestFinished(() => void sshd.kill());
  let log = '';
  sshd.stderr.on('data', (text) => (log += text));
  await until(
    () => log.includes('Server listening'),
    () => `sshd did not start: ${log}`,
  );

  const wire = await cable(port);
  const host = [
    'Host *',
    'HostName 127.0.0.1',
    `Port ${wire.port}`,
    `IdentityFile ${file('user')}`,
    'IdentitiesOnly yes',
    'IdentityAgent none',
    `UserKnownHostsFile ${file('known_hosts')}`,
    `StrictHostKeyChecking ${checkHostKey}`,
    'RequestTTY force',
    'RemoteCommand tmux attach',
  ];
  wilk.write(file('ssh_config'), host.join('\n'));
  script('local/ssh', `exec '${findProgram('ssh')}' -F '${file('ssh_config')}' "$@"`);
  wilk.env.PATH = `${file('local')}:${wilk.env.PATH}`;
  return { wire, login, script, file };
}
