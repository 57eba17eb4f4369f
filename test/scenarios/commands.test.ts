import { readFileSync, readdirSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { say, sh, use } from '../support/model.ts';
import { isRunning } from '../support/programs.ts';
import { API_KEY, project } from '../support/project.ts';
import { until } from '../support/until.ts';

const shellRows = async (wilk) => (await wilk.exported()).nodes.filter(({ toolName }) => toolName === 'shell_exec');
const pidsIn = (wilk, count: number) =>
  until(() => {
    const pids = wilk.has('pids') ? wilk.read('pids').trim().split('\n') : [];
    return pids.length === count && pids;
  });

describe('running', () => {
  test('keeps both streams in order, with the exit code, and gives the model no colours', async () => {
    const command = String.raw`echo a; echo b > /dev/stderr; printf '1%%\r\033[31m99%%\033[0m\n'; cat; exit 3`;
    const wilk = await project({ script: [sh(command), sh('kill -KILL $$'), sh('echo \0')] });
    await wilk.ok(['--no-confirm', 'go']);
    expect(wilk.model.results()).toEqual([
      expect.stringMatching(/^a\nb\n99%\n\[exit 3 after [\d.]+m?s\]$/),
      expect.stringContaining('killed by SIGKILL'),
      expect.stringContaining('NUL character'),
    ]);
    expect((await shellRows(wilk))[0]).toMatchObject({ status: 'failed', summary: 'exit 3 · 3 lines' });
  });

  test("has no key of Wilk's in its environment, and no pager", async () => {
    const wilk = await project({
      script: [sh('env > seen')],
      env: { COPY: `Bearer ${API_KEY}`, PAGER: 'less', MINE: '1' },
    });
    await wilk.ok(['--no-confirm', 'go']);
    expect(wilk.read('seen')).not.toContain(API_KEY);
    expect(wilk.read('seen').split('\n')).toEqual(expect.arrayContaining(['PAGER=cat', 'MINE=1']));
  });

  test("times out by the setting, which is not for the user's own commands", async () => {
    const wilk = await project({ script: [sh('echo so far; sleep 60')], settings: { commands: { timeout_s: 0.5 } } });
    await wilk.ok(['--no-confirm'], 'go\nrun: sleep 0.7; touch mine\n');
    expect([wilk.model.results()[0], wilk.has('mine')]).toEqual([expect.stringMatching(/^so far\n\[Timed out/), true]);
  });

  test('of a flood keeps the ends, with the rest in a capped file that holds no key', async () => {
    const flood = 'cat key; yes | head -c 200000000; echo last';
    const wilk = await project({ files: { key: `first ${API_KEY}\n` }, script: [sh(flood)] });
    await wilk.ok(['--no-confirm', 'go']);
    const [, file] = /^first [^]{0,20000}last\n.* is in (.*)\]\n/.exec(wilk.model.results()[0])!;
    expect(readFileSync(file, 'utf8').slice(0, 21)).toBe('first [key hidden]\ny\n');
    expect(statSync(file).size).toBeLessThan(4_000_000);
    expect(statSync(wilk.journal((await wilk.sessions())[0].id)).size).toBeLessThan(30_000);
  });

  test('says how much there was of a flood that draws next to nothing', async () => {
    const wilk = await project({ script: [sh('head -c 20000000 /dev/zero')] });
    await wilk.ok(['--no-confirm', 'go']);
    expect(wilk.model.results()[0]).toContain('20 MB of output');
  });

  test("shows the command's own progress as a gauge", async () => {
    const wilk = await project({ script: [sh('echo "[30/120] Building"; until test -e go; do sleep 0.02; done')] });
    const { output, ended } = wilk.start(['--no-confirm', 'go']);
    await until(() => output.stderr.includes('  [30/120] Building\n'));
    wilk.write('go', '');
    await ended;
    expect((await shellRows(wilk))[0].progress).toMatchObject({ current: 30, total: 120 });
  });
});

describe('nothing is left running', () => {
  const stubborn = `(trap '' TERM; echo $BASHPID >> pids; sleep 60) & set -m; sleep 60 & echo $! >> pids; echo so far; wait`;

  test('after Ctrl+C, and the output so far is kept', async () => {
    const wilk = await project({ script: [sh(stubborn)] });
    const { child, output, ended } = wilk.start(['--no-confirm', 'go']);
    const pids = await pidsIn(wilk, 2);
    await until(() => output.stderr.includes('  so far\n'));
    child.kill('SIGINT');
    await ended;
    await until(() => !pids.some(isRunning), 'a child outlived the interrupt');
    await wilk.ok(['--continue', 'go on']);
    expect(wilk.model.results()[0]).toMatch(/^so far\n[^]*\[Interrupted/);
  });

  test('after the engine is killed', async () => {
    const wilk = await project({ script: [sh('sleep 60 & echo $! >> pids; wait')] });
    const { ended } = wilk.start(['--no-confirm', 'go']);
    const [pid] = await pidsIn(wilk, 1);
    process.kill((await wilk.sessions())[0].pid, 'SIGKILL');
    await expect.poll(() => isRunning(pid)).toBe(false);
    // The viewer starts another engine to recover, which the clean-up can end only once it is up.
    await ended;
  });

  test('after the session, though a child in the background holds no turn and lives until then', async () => {
    const wilk = await project({ script: [sh('sleep 60 & echo $! > pids'), sh('kill -0 $(cat pids)')] });
    await wilk.ok(['--no-confirm', 'go']);
    expect(wilk.model.results()).toEqual([
      expect.stringContaining('left processes'),
      expect.stringContaining('exit 0'),
    ]);
    await expect.poll(() => isRunning(wilk.read('pids'))).toBe(false);
  });
});

describe('rules', () => {
  test('"always" shows its rule, and saves it outside the project for later sessions', async () => {
    const wilk = await project({
      script: [sh('cd . && pwd | wc -l'), say('.'), sh('wc -c < /dev/null'), say('.'), sh('ls')],
    });
    expect((await wilk.run(['go'], 'a\n')).stderr).toContain('"always" allows "cd .", "pwd", "wc"');
    expect([(await wilk.run(['go'])).code, (await wilk.run(['go'])).code]).toEqual([0, 3]);
    expect(readdirSync(wilk.cwd)).toEqual([]);
  });

  test("a deny rule refuses the model, holds for an edit, and makes the user's own command ask", async () => {
    const wilk = await project({
      files: { a: '' },
      script: [sh('env rm a'), sh('ls')],
      settings: { commands: { deny: ['rm', 'a | b'] } },
    });
    const { stderr } = await wilk.run([], 'go\ne\nrm a\nrun: rm a\nn\n');
    expect(wilk.model.results()).toEqual([
      expect.stringContaining('Rule: rm'),
      expect.stringMatching(/changed the command to: rm a\n.*forbid/),
    ]);
    expect(stderr).toMatch(/Ignoring "a \| b" in commands.deny[^]*⚠ matches the deny rule "rm"\n\$ rm a/);
    expect(wilk.has('a')).toBe(true);
  });

  test('after an edit, the model is told what really ran', async () => {
    const wilk = await project({ script: [sh('echo asked')] });
    await wilk.ok(['go'], 'edit\necho edited\n');
    expect(wilk.model.results()[0]).toMatch(/^The user changed the command to: echo edited\nedited\n/);
  });
});

describe('a run: line', () => {
  test('asks like a call, and earns the model its result and a further turn', async () => {
    const wilk = await project({ script: [say('run: echo $((6 * 7))\nrun: touch b\nrun: cat > c <<E'), say('Good.')] });
    expect(await wilk.ok(['go'], 'y\nn not that\n')).toBe('Good.\n');
    expect(wilk.model.heard()).toMatch(/\n42\n[^]*not that[^]*never closed/);
    expect(['b', 'c'].filter(wilk.has)).toEqual([]);
  });

  test('that repeats a call of the same reply runs once', async () => {
    const wilk = await project({ script: [{ ...sh('echo x >> count'), text: 'run: echo x >> count' }] });
    await wilk.ok(['--no-confirm', 'go']);
    expect(wilk.read('count')).toBe('x\n');
  });

  test('is only shown while auto-execute is off, and earns no turn', async () => {
    const wilk = await project({ script: [say('run: touch shown'), say('run: touch later')] });
    const { stderr } = await wilk.run(['--no-auto-execute', '--no-confirm'], 'go\n/auto-execute on\nagain\n');
    expect(stderr).toMatch(/Shell\(touch shown\) +Not run/);
    expect([['shown', 'later'].filter(wilk.has), wilk.model.requests.length]).toEqual([['later'], 3]);
  });
});

describe('a job', () => {
  const background = (command: string) => use('shell_exec', { command, background: true });

  test('is listed, read and stopped, even if its shell has gone on without it', async () => {
    const wilk = await project({
      script: [
        background('sleep 60 & echo $! > pids; echo ready'),
        sh('until test -s pids; do sleep 0.02; done'),
        use('job', { action: 'list' }),
        use('job', { action: 'output', id: 1 }),
        use('job', { action: 'stop', id: '7' }),
        use('job', { action: 'stop' }),
      ],
    });
    await wilk.ok(['--no-confirm', 'go']);
    expect(wilk.model.results().slice(2)).toEqual(
      [/^Job 1 \(running/, /\nready$/, /no job 7.\nJob 1/, /^Stopped job 1/].map((text) => expect.stringMatching(text)),
    );
    expect(isRunning(wilk.read('pids'))).toBe(false);
  });

  test('outlives its turn, is reported when it ends, and ends with the session', async () => {
    const first = background('until test -e go; do sleep 0.02; done; exit 4');
    const wilk = await project({ script: [first, background('echo $$ > pids; exec yes'), say('Started.')] });
    const { child, output, ended } = wilk.start(['--no-confirm']);
    child.stdin.write('go\n');
    await until(() => output.stdout.includes('Started.'));
    const [pid] = await pidsIn(wilk, 1);
    wilk.write('go', '');
    await until(() => output.stderr.includes('exit 4\n'));
    expect(isRunning(pid)).toBe(true);
    child.stdin.end('and now?\nexit\n');
    await ended;
    expect(wilk.model.heard()).toContain('Ended: Job 1 (exit 4)');
    await expect.poll(() => isRunning(pid)).toBe(false);
  });
});
