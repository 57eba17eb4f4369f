import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { MASK } from '../../src/config/keys.ts';
import { keystrokesOf } from '../../src/tools/commands/send.ts';
import { wantsEditor } from '../../src/exec/environment.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { say, sh, use, type Reply } from '../support/model.ts';
import { isRunning, lacks } from '../support/programs.ts';
import { API_KEY } from '../support/project.ts';
import { until } from '../support/until.ts';

const tty = (command: string) => use('shell_exec', { command, tty: true });
const send = (input: string, wanted?: string) => use('job', { action: 'send', input, until: wanted });
const wait = (wanted?: string, timeout_s = 15) => use('job', { action: 'wait', until: wanted, timeout_s });
const BASH = tty('PS1="ready> " bash --norc');

async function results(script: Reply[], settings = {}, files = {}) {
  const wilk = await conversation({ script, files, settings: { ...UNASKED, ...settings } });
  await wilk.ask('go');
  return { ...wilk, told: wilk.model.results() };
}

describe.each([false, true])('with the sandbox %s', (isOn) => {
  const settings = { 'commands.sandbox': isOn };
  const isMissing = isOn && lacks('bwrap');

  test.skipIf(isMissing || lacks('python3'))('a Python REPL answers, and survives Ctrl+C', async () => {
    const script = [tty('python3 -q'), wait('>>> '), send('6 * 7\n', '>>> ')];
    script.push(send('print("on"); input()\n', '^on$'), send('^C', '>>> '), send('exit(3)\n'), wait());
    const { told } = await results(script, settings);
    expect(told[2]).toMatch(/>>> 6 \* 7\n42\n>>> $/);
    expect(told[4]).toMatch(/KeyboardInterrupt\n>>> $/);
    expect(told[6]).toMatch(/^Job 1 \(exit 3/);
  });

  test.skipIf(isMissing)('a password is read from /dev/tty, and not shown', async () => {
    const command = 'read -rsp "Password: " word < /dev/tty && echo "$word" > heard';
    const wilk = await results([tty(command), wait('Password'), send('otter\n'), wait()], settings);
    expect(wilk.read('heard')).toBe('otter\n');
    expect(wilk.told.join()).not.toContain('otter');
  });

  test.skipIf(isMissing)('a shell has job control', async () => {
    const script = [BASH, wait('ready> '), send('echo on; sleep 60\n', '^on$'), send('\x03', 'ready> ')];
    const { told } = await results([...script, send('exit 0\n'), wait()], settings);
    expect(told[3]).toMatch(/\^C\nready> $/);
    expect(told[5]).toMatch(/^Job 1 \(exit 0/);
  });
});

test.skipIf(lacks('gdb'))('gdb answers', async () => {
  const { told } = await results([tty('gdb -q -nx'), wait('(gdb) '), send('print 6 * 7\n', '(gdb) ')]);
  expect(told[2]).toMatch(/\$1 = 42\n\(gdb\) $/);
});

describe('git rebase -i', () => {
  const COMMITS = sh(
    'git init -q; git config user.name T; git config user.email t@t; for n in 1 2 3; do touch $n; git add $n; git commit -qm c$n; done',
  );

  test.skipIf(lacks('vi'))('opens an editor on a terminal, even if the user has a graphical one', async () => {
    const script = [COMMITS, tty('git rebase -i HEAD~2'), wait('pick'), send('dd:wq\n'), wait()];
    const wilk = await conversation({ script, settings: UNASKED, env: { EDITOR: 'code --wait' } });
    await wilk.ask('go');
    expect(wilk.model.results()[2]).toMatch(/pick \w+ .*c2\npick \w+ .*c3/);
    expect(execFileSync('git', ['log', '--format=%s'], { cwd: wilk.cwd, encoding: 'utf8' })).toBe('c3\nc1\n');
    expect(wilk.model.heard()).not.toMatch(/Editors| {2}$/m);
  });

  test('without one says that editors are off', async () => {
    const { told } = await results([COMMITS, sh('git rebase -i HEAD~2')]);
    expect(told.map((text) => text.includes('run it with tty'))).toEqual([false, true]);
  });

  test.each(['git add -p', 'git commit --amend', 'git -C a rebase --interactive main'])('is like %s', (command) => {
    expect(wantsEditor(command)).toBe(true);
  });

  test.each(['git commit -am x', 'git rebase main', 'git commit-tree x', 'GIT_SEQUENCE_EDITOR=./x git rebase -i'])(
    'is unlike %s',
    (command) => expect(wantsEditor(command)).toBe(false),
  );
});

describe('what the model reads', () => {
  test('is the screen as drawn, with the lines that scrolled off it once', async () => {
    const command = String.raw`seq 100; printf 'old\r\033[Knew\n'; read`;
    const { told } = await results([tty(command), wait('new'), use('job', { action: 'output' })]);
    expect(told.join('\n')).toMatch(/^1\n2\n3$/m);
    expect(told[2]).toMatch(/\n100\nnew$/);
    expect(told[2]).not.toMatch(/^(50|old)$/m);
  });

  test('goes to viewers in colour, with a key masked even where it wraps', async () => {
    const command = String.raw`printf '\e[31mred   \e[0m\n%95s' ''; cat key; read`;
    const wilk = await results([tty(command), wait('end')], {}, { key: `${API_KEY} end` });
    const shown = () => [...wilk.state.live.terminals.values()][0].text.trimEnd();
    await until(() => shown().includes('end'));
    expect(shown()).toBe(`\x1b[0;38;5;1mred\x1b[0m\n${' '.repeat(95)}${MASK} end`);
  });

  test('has the end of a flood', async () => {
    const { told } = await results([tty('seq 200000'), wait()]);
    expect(told[1]).toMatch(/^Job 1 \(exit 0[^]*\n199999\n200000$/m);
  });

  test('is awaited past an old prompt and the echo', async () => {
    const { told } = await results([BASH, wait('ready> '), send('sleep 0.6; echo done\n', 'done|ready')]);
    expect(told[2]).toMatch(/^done$/m);
  });

  test('says so when the wait runs out, and a job on a pipe is awaited too', async () => {
    const job = use('shell_exec', { command: 'sleep 0.7; echo up on 80; sleep 60', background: true });
    const { told } = await results([job, wait(String.raw`up on \d+`), wait('never', 1), send('x\n')]);
    expect(told.slice(1)).toEqual([
      expect.stringMatching(/\nup on 80$/),
      expect.stringMatching(/\[No "never" after 1s\]$/),
      expect.stringContaining('has no terminal'),
    ]);
  });
});

describe('input', () => {
  test('is confirmed whatever the allow rules say, and "always" stops at a warning', async () => {
    const inputs = ['touch no\n', 'touch a\n', 'touch b\n', 'git reset --hard\n'];
    const script = [BASH, wait('ready> '), ...inputs.map((input) => send(input, 'ready> '))];
    const wilk = await conversation({ script, settings: { 'commands.allow': ['touch'] } });
    await wilk.begin('go');
    await wilk.answer('yes');
    expect(await wilk.answer('no')).toMatchObject({ prompt: 'Type this into job 1?', subject: 'touch no⏎' });
    await wilk.answer('always');
    expect(await wilk.answer('no')).toMatchObject({ subject: 'git reset --hard⏎', warnings: [expect.any(String)] });
    await wilk.ended();
    expect(['no', 'a', 'b'].map(wilk.has)).toEqual([false, true, true]);
    expect(wilk.row('Job(send touch b')).toMatchObject({ files: [{ path: 'b' }] });
  });

  test('meets the deny rules, also in pieces', async () => {
    const script = [tty('cat > typed'), send('touch a\n'), send('tou'), send('ch b\n')];
    const wilk = await results(script, { 'commands.deny': ['touch'] });
    expect(wilk.told.slice(1).map((text) => text.includes('forbid'))).toEqual([true, false, true]);
    expect(wilk.read('typed')).toBe('');
  });

  test.skipIf(process.platform !== 'linux')('has no way in from another command', async () => {
    const { told } = await results([BASH, sh('ls -l /proc/self/fd')]);
    expect(told[1]).not.toMatch(/ptmx|pts/);
  });

  test.each([
    ['^C', '\x03'],
    ['ctrl+d', '\x04'],
    [String.raw`\x1b`, '\x1b'],
    [String.raw`y\n`, 'y\n'],
    ['a\r\n', 'a\n'],
    [`${String.raw`print("a\n")`}\n`, `${String.raw`print("a\n")`}\n`],
  ])('%j means %j', (input, keys) => expect(keystrokesOf(input)).toBe(keys));
});

test('a terminal and all that it started end with the session', async () => {
  const wilk = await results([tty('setsid sleep 60 & echo $! $$ > pids; echo up; read'), wait('up')]);
  const pids = wilk.read('pids').trim().split(' ');
  expect(pids.map(isRunning)).toEqual([true, true]);
  await wilk.engine.close();
  await until(() => !pids.some(isRunning));
});

test.each([false, true])('a daemon with no environment ends with the session (tty: %s)', async (isOnTerminal) => {
  const daemon = "setsid -f env -i sh -c 'echo $$ > pid; exec sleep 60' >log 2>&1; until [ -s pid ]; do :; done";
  const wilk = await results(isOnTerminal ? [tty(`${daemon}; echo up; read`), wait('up')] : [sh(daemon)]);
  const pid = wilk.read('pid').trim();
  expect(isRunning(pid)).toBe(true);
  await wilk.engine.close();
  await until(() => !isRunning(pid));
});

describe('keep', () => {
  const KEPT = use('shell_exec', { command: 'echo $$ > pid; echo up; exec sleep 30', keep: true });

  test('asks despite a rule, says so, and can be stopped', async () => {
    const script = [use('shell_exec', { command: 'sleep 30', keep: true }), use('job', { action: 'stop' })];
    const wilk = await conversation({ script, settings: { 'commands.allow': ['sleep'] } });
    await wilk.begin('go');
    expect((await wilk.answer('yes')).notes).toContain('It will be kept running after the session ends.');
    await wilk.ended();
    expect(isRunning(/kill -- -(\d+)/.exec(wilk.model.results()[0])![1])).toBe(false);
  });

  test.skipIf(lacks('bwrap'))('gives an ordinary job in the sandbox, and says so', async () => {
    const { told } = await results([KEPT, say('Up.')], { 'commands.sandbox': true });
    expect(told[0]).toMatch(/running[^]*not kept/);
  });
});

test.each([
  ['pwd', /\/it's here\n/],
  ['true & wait; pwd', /\/it's here\n/],
])('workdir holds for all of %j', async (command, where) => {
  const script = ["it's here", 'gone', "it's here/a"].map((workdir) => use('shell_exec', { command, workdir }));
  const { told } = await results(script, {}, { "it's here/a": '' });
  expect(told).toEqual([where, /gone does not exist/, /not a folder/].map((it) => expect.stringMatching(it)));
});
