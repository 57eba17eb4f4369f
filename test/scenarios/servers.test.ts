import { createServer } from 'node:http';
import { describe, expect, test } from 'vitest';
import { delta, events } from '../support/frames.ts';
import { listen } from '../support/http.ts';
import { refuse, say, sh, use } from '../support/model.ts';
import { API_KEY, project } from '../support/project.ts';
import { until } from '../support/until.ts';

const once = (fields, reason = 'stop') => events(delta(fields, reason));
const touch = (file: string, id?: string) => ({
  id,
  function: { name: 'shell_exec', arguments: `{"command":"touch ${file}"}` },
});

test('each request begins with every byte of the one before, and the first is small', async () => {
  const wilk = await project({
    files: { 'a.txt': 'alpha\n' },
    script: [
      {
        reasoning: 'Hm.',
        ...use('plan', { action: 'create', tasks: [{ title: 'T', steps: [{ description: 'S' }] }] }),
      },
      {
        text: 'Reading.',
        calls: [
          ['file_read', { path: 'a.txt' }],
          ['shell_exec', '{"command": "cut'],
        ],
      },
      use('plan', { action: 'complete_step', taskId: '1', stepId: '1.1' }),
      say('run: echo one'),
      say('First.'),
      sh('echo two'),
      say('Second.'),
      say('Third.'),
    ],
  });
  await wilk.ok(['--no-confirm'], 'one\nrun: echo own\n/auto-execute off\ntwo\n');
  await wilk.ok(['tasks', 'stop', 'last']);
  await wilk.ok(['--continue', 'three']);
  const bodies = wilk.model.requests.map((request) => JSON.stringify(request));
  expect(bodies).toHaveLength(8);
  bodies.slice(1).forEach((text, before) => expect(text).toContain(bodies[before].slice(0, -']}'.length)));
  expect(bodies[0].length / 4).toBeLessThan(2000);
});

describe('choosing a model', () => {
  test('with no server, a prompt is wrong usage that says what to set', async () => {
    const { code, stderr } = await (await project()).run(['go']);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/OPENAI_API_KEY.*base_url/)]);
  });

  test("with none named, it takes the server's only one, and /model switches", async () => {
    const wilk = await project({ script: [], env: { OPENAI_MODEL: '', OPENAI_API_KEY: '' } });
    const { stderr } = await wilk.run([], 'one\n/confirm off\n/model other\ntwo\n');
    expect(wilk.model.requests.map(({ model }) => model)).toEqual(['test-model', 'other']);
    expect(stderr).toContain('test-model · auto-execute · no confirm');
  });

  test('with several, it lists them', async () => {
    const port = await listen(createServer((_, response) => response.end('{"data":[{"id":"big"},{"id":"small"}]}')));
    const { code, stderr } = await (await project()).run(['--base-url', `http://127.0.0.1:${port}/v1`, 'go']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('has big, small. Choose one')]);
  });
});

describe('a fault', () => {
  test('ends the turn with a sentence that holds no key, and the session goes on', async () => {
    const wilk = await project({ script: [refuse(400, { error: { message: `Odd key ${API_KEY}` } }), say('Fine.')] });
    const { stdout, stderr } = await wilk.run([], 'one\ntwo\n');
    expect([stdout, stderr]).toEqual(['Fine.\n', expect.stringContaining('Odd key [key hidden]')]);
    expect(wilk.read(wilk.journal((await wilk.sessions())[0].id))).not.toContain(API_KEY);
  });

  test('that is waited out shows its countdown, which Ctrl+C ends', async () => {
    const wilk = await project({ script: [refuse(429, { error: 'Slow down' }, { 'retry-after': '150' })] });
    const { child, output, ended } = wilk.start(['go']);
    await until(
      () => /Slow down.*Trying again in 2m \d+s \(2 of 7\)/.test(output.stderr),
      () => output.stderr,
    );
    child.kill('SIGINT');
    expect([(await ended).code, wilk.model.requests.length]).toEqual([130, 1]);
  });
});

test('calls with no id, or the same one, get their own, and usage is estimated where there is none', async () => {
  const script = [
    once({ tool_calls: [touch('a'), touch('b', '0')] }),
    once({ tool_calls: [touch('c', '0')] }),
    once({ content: 'Made.' }),
  ];
  const wilk = await project({ script });
  const result = JSON.parse((await wilk.ok(['--no-confirm', '--json', 'go'])).trim().split('\n').at(-1));
  const ids = wilk.model.requests[2].messages.flatMap((message) => message.tool_call_id ?? []);
  expect([new Set(ids).size, ids[1], ['a', 'b', 'c'].every(wilk.has)]).toEqual([3, '0', true]);
  expect(result.usage.inputTokens).toBeGreaterThan(1500);
});

test('a reply that is cut off runs its whole calls and lines, and not the broken ones', async () => {
  const cut = { id: 'y', function: { name: 'shell_exec', arguments: '{"command":"touch b' } };
  const wilk = await project({
    script: [
      once({ tool_calls: [touch('a', 'x'), cut] }, 'length'),
      once({ content: 'run: touch c\nrun: touch d' }, 'length'),
      once({ content: 'run: touch e \\\n  f' }, 'length'),
      once({ content: 'run: touch g &&\n  touch h' }, 'length'),
    ],
  });
  const { stderr } = await wilk.run(['--no-confirm', 'go']);
  expect(['abcdefgh'.split('').filter(wilk.has), stderr]).toEqual([['a', 'c'], expect.stringContaining('was cut off')]);
  expect(wilk.model.requests[1].messages[2].tool_calls[1].function.arguments).toBe('{}');
});

test('a model without tools is noticed, and told how to work', async () => {
  const replies = [say('run: touch made'), say('Made.')];
  const wilk = await project({
    script: ({ tools }) => (tools ? refuse(400, { error: 'does not support tools' }) : replies.shift()),
  });
  const { stderr } = await wilk.run(['--no-confirm', 'go']);
  expect([wilk.has('made'), stderr]).toEqual([true, expect.stringContaining("test-model can't use tools")]);
  expect(wilk.model.requests[1].messages[0].content).toContain('run:');
});
