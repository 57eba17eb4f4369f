import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { say, sh, use } from '../support/model.ts';
import { project } from '../support/project.ts';
import { until } from '../support/until.ts';

describe('a question in plain mode', () => {
  test.each([
    ['Y\n', ['asked'], 0],
    ['yes\r\n', ['asked'], 0],
    ['no, use pnpm\n', [], 0],
    ['e\ntouch edited\n', ['edited'], 0],
    ['', [], 3],
    ['yes please\ny\n', [], 3],
  ])('answered %j makes %j and exits %i', async (input, made, code) => {
    const wilk = await project({ script: [sh('touch asked'), say('Noted.')] });
    const result = await wilk.run(['go'], input);
    expect(result.stderr).toContain('$ touch asked\n');
    expect(result.stderr).toContain('Execute this command? (y/n/edit):');
    expect([['asked', 'edited'].filter(wilk.has), result.code, result.stdout]).toEqual([made, code, 'Noted.\n']);
  });

  test('reads no more input after a line that is no answer', async () => {
    const wilk = await project({ script: [sh('touch first'), sh('touch second')] });
    await wilk.run(['go'], 'diff --git a b\ny\n');
    expect(['first', 'second'].filter(wilk.has)).toEqual([]);
  });

  test("passes the user's reason to the model", async () => {
    const wilk = await project({ script: [sh('npm i')] });
    await wilk.ok(['go'], 'n use pnpm\n');
    expect(wilk.model.results()[0]).toContain('use pnpm');
  });
});

test('with no prompt it shows a banner, and takes a message a line', async () => {
  const wilk = await project({ script: [say('One.'), say('Two.')] });
  const { stdout, stderr, code } = await wilk.run(
    [],
    'first\nrun: echo $((6 * 7))\n/confirm off\nsecond\nexit\nthird\n',
  );
  expect([stdout, code]).toEqual(['One.\nTwo.\n', 0]);
  expect(stderr).toMatch(/test-model · auto-execute · confirm\n[^]*run: <command>[^]*no confirm/);
  expect(wilk.model.heard()).toMatch(/first[^]*42[^]*second$/);
});

test('@- attaches standard input, and without it a pipe gets a hint', async () => {
  const wilk = await project({ script: [] });
  expect((await wilk.run(['review @-'], '+ added line\n')).stderr).not.toContain('put @-');
  expect(wilk.model.heard()).toContain('+ added line');
  expect((await wilk.run(['review'], '+ added line\n')).stderr).toContain('put @- in the prompt');
  expect(await wilk.run(['review @-'], 'x'.repeat(1_000_001))).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('over 1 MB'),
  });
});

test('--json prints the session first, each change of status, and the result last', async () => {
  const wilk = await project({ script: [sh('true'), say('Fine.')] });
  const lines = (await wilk.ok(['--json', 'go'], 'y\n'))
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines[0]).toEqual({ type: 'session', version: 1, id: (await wilk.sessions())[0].id });
  const statuses = lines.filter(({ node }) => node?.toolName === 'shell_exec').map(({ node }) => node.status);
  expect(statuses).toEqual(['pending', 'waiting', 'running', 'completed']);
  expect(lines.filter(({ type }) => type === 'message').map(({ text }) => text)).toEqual(['go', 'Fine.']);
  expect(lines.at(-1)).toMatchObject({
    type: 'result',
    status: 'completed',
    text: 'Fine.',
    usage: { outputTokens: 40 },
  });
});

test('a bad call is answered with what was wrong, and the turn goes on', async () => {
  const wilk = await project({ script: [use('shell_exe', {}), use('shell_exec', { command: 5 }), say('Sorry.')] });
  expect(await wilk.ok(['go'])).toBe('Sorry.\n');
  expect(wilk.model.results()).toEqual([
    expect.stringContaining('Did you mean shell_exec?'),
    expect.stringMatching(/Wrong arguments[^]*command/),
  ]);
});

test('--continue keeps the conversation, but not --no-confirm', async () => {
  const wilk = await project({ script: [say('Hello Ada.'), sh('touch made')] });
  await wilk.ok(['--no-confirm', 'I am Ada']);
  expect((await wilk.run(['--continue', 'again'])).code).toBe(3);
  expect([wilk.has('made'), wilk.model.heard().includes('I am Ada')]).toEqual([false, true]);
});

test('Ctrl+C exits 130, and leaves a conversation that a server accepts', async () => {
  const wilk = await project({
    script: [{ calls: [...sh('touch begun; exec sleep 60').calls!, ...sh('touch later').calls!] }],
  });
  const { child, ended } = wilk.start(['--no-confirm', 'go']);
  await until(() => wilk.has('begun'));
  child.kill('SIGINT');
  expect((await ended).code).toBe(130);
  await wilk.ok(['--continue', 'go on']);
  expect([wilk.model.faults, wilk.has('later')]).toEqual([[], false]);
});

test.each([[['--max-steps', '0', 'go']], [['--frobnicate']], [['--resume', 'nope']], [['--continue']], [['--detach']]])(
  'wilk %j is wrong usage',
  async (args) => {
    const { code, stderr } = await (await project()).run(args);
    expect([code, stderr]).toEqual([2, expect.not.stringContaining('    at ')]);
  },
);

test('"exit" at a question ends a one-shot run as interrupted, so that a script does not go on', async () => {
  expect((await (await project({ script: [sh('true')] })).run(['go'], 'exit\n')).code).toBe(130);
});

test('--continue with no prompt first follows the turn that is under way', async () => {
  const wilk = await project({ script: [sh('touch made'), say('Made.')] });
  await wilk.ok(['--detach', 'go']);
  expect([await wilk.ok(['--continue'], 'y\n'), wilk.has('made')]).toEqual(['Made.\n', true]);
});

test('SIGTERM ends the work, and --json still ends with its result', async () => {
  const wilk = await project({ script: [sh('touch begun; exec sleep 60')] });
  const { child, ended } = wilk.start(['--json', '--no-confirm', 'go']);
  await until(() => wilk.has('begun'));
  child.kill('SIGTERM');
  expect(JSON.parse((await ended).stdout.trim().split('\n').at(-1)!)).toMatchObject({
    type: 'result',
    status: 'interrupted',
  });
});

test('a reader that goes away ends the work too', async () => {
  const wilk = await project({ script: (_, number) => sh(`echo ${number}`) });
  const { child, ended, output } = wilk.start(['--json', '--no-confirm', 'go']);
  await until(() => output.stdout.includes('Shell('));
  child.stdout.destroy();
  await ended;
  expect(await wilk.sessions()).toMatchObject([{ status: 'interrupted', pid: null }]);
});

test.each([
  [['help'], 'Usage: wilk'],
  [['--json', 'tasks', 'list'], '[]'],
  [['tasks', 'lst'], 'Did you mean list?'],
  [['run', 'the', 'tests'], 'needs "quotes"'],
])('wilk %j says %j', async (args, said) => {
  const { stdout, stderr } = await (await project()).run(args);
  expect(stdout + stderr).toContain(said);
});

test('a command in a folder that has gone says so', async () => {
  const wilk = await project();
  expect((await wilk.run([], 'run: mv ../project ../moved\nrun: ls\n')).stderr).toContain('is gone, so nothing ran');
  renameSync(`${wilk.root}/moved`, wilk.cwd);
});

test('an unanswered question that no flag waives names no flag', async () => {
  const wilk = await project({ script: [use('ask_user', { question: 'Which?', options: ['a', 'b'] })] });
  const { code, stderr } = await wilk.run(['--no-confirm', 'go']);
  expect([code, stderr]).toEqual([3, expect.stringContaining('unanswered. Answer on standard input.')]);
});
