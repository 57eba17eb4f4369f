import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { say, sh, use } from '../support/model.ts';
import { isRunning, lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { sshdFor } from '../support/sshd.ts';
import { until } from '../support/until.ts';

const tty = (command: string) => use('shell_exec', { command, tty: true });
const WAIT = use('job', { action: 'wait', timeout_s: 60 });

describe.skipIf(lacks('tmux'))('the user takes over a terminal', () => {
  const LOGIN = 'read -rsp "Password: " word; echo "$word" > heard; echo; stty size; read -rp "Go on? "';

  test.for([
    ['here', []],
    ['over ssh', ['--host', 'box']],
  ] as const)('%s, and the password is recorded nowhere', async ([, host], { skip }) => {
    if (host.length && lacks('sshd')) skip();
    const wilk = await project({ script: [tty(LOGIN), WAIT, say('Logged in.')] });
    if (host.length) await sshdFor(wilk);
    await wilk.ok(['--detach', '--no-confirm', 'go']);
    const terminal = wilk.open(['attach', 'last', ...host], { columns: 80, rows: 24 });
    await terminal.see('asks for a password');
    terminal.press('C-]');
    await terminal.see('your keys go to it', /^ Password:/m);
    terminal.enter('otter-secret');
    await terminal.see('22 78', 'Go on?');
    terminal.press('Enter');
    await terminal.see('ended: exit 0');
    terminal.enter('otter-secret');
    terminal.press('C-]');
    await terminal.see('Logged in.');
    expect(wilk.read('heard')).toBe('otter-secret\n');
    const [{ id }] = await wilk.sessions();
    const everything = [
      fs.readFileSync(wilk.journal(id), 'utf8'),
      JSON.stringify(wilk.model.requests),
      terminal.screen(),
    ];
    expect(everything.join()).not.toContain('otter');
  });
});

test('a kept job outlives its engine and goes on printing, until a later one stops it', async () => {
  const command = 'echo $$ > pid; for n in $(seq 600); do echo tick || exit; sleep 0.05; done';
  const script = [use('shell_exec', { command, keep: true }), say('Up.'), use('job', { action: 'stop', id: 1 })];
  const wilk = await project({ script });
  await wilk.ok(['--no-confirm', 'go']);
  const pid = Number(wilk.read('pid'));
  onTestFinished(() => {
    if (isRunning(pid)) process.kill(pid);
  });
  await until(async () => !(await wilk.sessions())[0].pid, 'the engine stayed');
  const log = /writes to (\S+)\. /.exec(wilk.model.results()[0])![1];
  const { size } = fs.statSync(log);
  await until(() => fs.statSync(log).size > size + 20, 'it stopped printing');
  await wilk.ok(['--continue', 'stop it']);
  expect([wilk.model.results()[1], isRunning(pid)]).toEqual(['Stopped job 1.', false]);
});

test.each([
  ['the library', []],
  ['its binary', ['node-pty']],
])('without %s, only terminal jobs are lost', async (_, packages) => {
  const wilk = await project({ script: [tty('true'), WAIT, sh('echo fine')] });
  const install = join(wilk.root, 'install');
  for (const path of ['dist', ...packages.map((name) => `node_modules/@lydell/${name}`)])
    fs.cpSync(path, join(install, path), { recursive: true });
  const instead = ['sh', '-c', 'node=$1; shift 2; exec "$node" "$0" "$@"', join(install, 'dist/wilk.cjs')];
  expect((await wilk.run(['--no-confirm', 'go'], '', instead)).code).toBe(0);
  expect(wilk.model.results().slice(1)).toEqual([
    expect.stringMatching(/can't open a terminal.*without tty/),
    expect.stringMatching(/^fine/),
  ]);
});

test.skipIf(lacks('bwrap'))("a terminal works in an unattended run's worktree", async () => {
  const script = [
    tty('read -p "Name? " name; echo $name > name'),
    use('job', { action: 'send', input: 'Ada\n' }),
    WAIT,
  ];
  const wilk = await project({ script, files: { 'plan.md': '- [ ] Name it\n  check: grep -q Ada name\n' } });
  const git = (...args: string[]) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@t', ...args], { cwd: wilk.cwd, encoding: 'utf8' });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Start'],
  ])
    git(...args);
  await wilk.ok(['run', 'plan.md', '--unattended']);
  expect([git('show', 'wilk/plan:name'), wilk.has('name')]).toEqual(['Ada\n', false]);
});
