import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join, resolve } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { mcpToolName } from '../../src/tools/mcp/tools.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { everything, everythingOverHttp } from '../support/mcp.ts';
import { say, use, type Reply } from '../support/model.ts';
import { isRunning } from '../support/programs.ts';
import { API_KEY } from '../support/project.ts';
import { serve, site } from '../support/site.ts';
import { until } from '../support/until.ts';

const tool = (name: string, args = {}) => use(`mcp__demo__${name}`, args);
const echo = (message: string) => tool('echo', { message });
const longOperation = (duration: number, steps: number) => tool('trigger-long-running-operation', { duration, steps });

async function using(demo, script: Reply[], settings: object = UNASKED, files = {}) {
  const wilk = await conversation({
    script,
    files,
    settings: { mcp_servers: { demo }, ...settings },
    env: { MINE: 'kept' },
  });
  const pids = () => readFileSync(join(wilk.cwd, 'mcp.pids'), 'utf8').trim().split('\n').map(Number);
  const gauge = () => until(() => [...wilk.state.live.gauges.values()][0], 'no gauge');
  return { ...wilk, pids, gauge };
}

describe('a server over stdio', () => {
  test("is not sent a key's mask", async () => {
    const script = [use('file_read', { path: 'key' }), echo('[key hidden]')];
    const wilk = await using(everything, script, UNASKED, { key: API_KEY });
    await wilk.ask('go');
    expect(wilk.model.results()[1]).toMatch(/stands for a key.*nothing was done/);
  });

  test('gives its tools, and each kind of result as text', async () => {
    const wilk = await using({ ...everything, env: { GIVEN: 'yes' } }, [
      tool('get-sum', { a: 2, b: 3 }),
      tool('get-sum', { a: 'two' }),
      tool('get-tiny-image'),
      tool('get-resource-reference'),
      tool('get-resource-links', { count: 1 }),
      tool('get-structured-content', { location: 'Chicago' }),
      tool('get-env'),
    ]);
    await wilk.ask('go');
    const [sum, wrong, image, resource, link, structured, env] = wilk.model.results();
    expect(wilk.row('MCP(demo)').summary).toMatch(/^Connected, \d+ tools$/);
    expect(wilk.rows()[1]).toMatchObject({ name: 'demo:get-sum("a":2,"b":3)', status: 'completed' });
    expect([sum, wilk.rows()[2].status]).toEqual(['The sum of 2 and 3 is 5.', 'failed']);
    expect(wrong).toMatch(/failed[^]*expected number/i);
    expect(image).toContain('[image]');
    expect(JSON.stringify(wilk.model.requests.at(-1))).toContain('data:image/png;base64,iVBOR');
    expect(resource).toMatch(/\[demo:\/\/.*\]\nResource 1/);
    expect(link).toMatch(/\[.*: demo:\/\//);
    expect(JSON.parse(structured)).toHaveProperty('temperature');
    expect(JSON.parse(env)).toMatchObject({ GIVEN: 'yes', MINE: 'kept' });
    expect(Object.keys(JSON.parse(env))).not.toContain('OPENAI_API_KEY');
    expect(env).not.toContain(API_KEY);

    await wilk.engine.close();
    await expect.poll(() => wilk.pids().filter(isRunning)).toEqual([]);
    expect(wilk.notices).toEqual([]);
  });

  test('is confirmed like a command, sandbox or not, and "always" covers one tool', async () => {
    const script = [echo('a'), echo('b'), echo('c'), echo('d'), tool('get-sum', { a: 1, b: 1 })];
    const wilk = await using(everything, script, { 'commands.sandbox': true });
    await wilk.begin('go');
    expect(await wilk.answer('yes')).toMatchObject({
      kind: 'action',
      subject: 'demo:echo {\n  "message": "a"\n}',
      warnings: ['this tool runs outside the sandbox'],
    });
    await wilk.answer('no');
    await wilk.answer('always');
    expect((await wilk.answer('no')).subject).toContain('get-sum');
    await wilk.ended();
    const declined = expect.stringContaining('declined');
    expect(wilk.model.results()).toEqual(['Echo: a', declined, 'Echo: c', 'Echo: d', declined]);
  });

  test('is not called when auto-execute is off', async () => {
    const wilk = await using(everything, [echo('a')], { ...UNASKED, 'commands.auto_execute': false });
    await wilk.ask('go');
    expect([wilk.row('demo:echo').status, wilk.model.results()[0]]).toEqual([
      'skipped',
      expect.stringMatching('not run'),
    ]);
  });

  test('drives the gauge, and survives an interrupted call and a silent one', async () => {
    const wilk = await using(everything, [
      longOperation(50, 500),
      say('Stopped.'),
      longOperation(50, 1),
      echo('alive'),
    ]);
    await wilk.begin('go');
    expect(await wilk.gauge()).toMatchObject({ total: 500 });
    await wilk.send({ type: 'interrupt', node: wilk.row('demo:').id });
    await wilk.ended();
    wilk.engine.changeSettings({ 'commands.timeout_s': 1 });
    await wilk.ask('again');
    expect(wilk.model.results()).toEqual(['The user interrupted this.', 'It was silent for 1 s.', 'Echo: alive']);
    expect(wilk.pids()).toHaveLength(1);
  });

  test('that dies is reported, keeps its tools, and is started again', async () => {
    const wilk = await using(everything, [longOperation(50, 500), echo('back')]);
    await wilk.begin('go');
    await wilk.gauge();
    process.kill(wilk.pids()[0], 'SIGKILL');
    expect((await wilk.ended()).status).toBe('completed');
    expect(wilk.model.results()).toEqual([expect.stringContaining('It exited.'), 'Echo: back']);
    expect(wilk.notices).toEqual([expect.stringContaining('"demo" has stopped')]);
    expect(wilk.model.requests.at(-1).tools).toEqual(wilk.model.requests[0].tools);
  });

  test('serves the agents that name it, and is stopped once the settings do not', async () => {
    const files = { '.wilk/agents/a.md': '---\ndescription: x\ntools: [mcp__demo__get-s*, mcp__demo__echo]\n---\nGo.' };
    const wilk = await using(everything, [], UNASKED, files);
    await wilk.ask('@a go');
    expect(wilk.model.requests[0].tools.map((it) => it.function.name.slice(11))).toEqual([
      'echo',
      'get-structured-content',
      'get-sum',
    ]);
    wilk.engine.changeSettings({ mcp_servers: {} });
    await wilk.ask('go');
    expect([JSON.stringify(wilk.model.requests[1].tools).includes('mcp__'), wilk.pids().filter(isRunning)]).toEqual([
      false,
      [],
    ]);
  });
});

test('a server over HTTP drives the gauge, is reported when it dies, and is found again', async () => {
  const server = await everythingOverHttp();
  const wilk = await using({ url: server.url }, [echo('hi'), longOperation(50, 500), say('Lost.'), echo('back')]);
  await wilk.begin('go');
  await wilk.gauge();
  await server.kill();
  await wilk.ended();
  expect(wilk.notices).toEqual([expect.stringContaining('The connection was lost.')]);
  const again = await everythingOverHttp(server.port);
  await wilk.ask('again');
  expect(wilk.model.results()).toEqual(['Echo: hi', 'The connection was lost.', 'Echo: back']);
  await wilk.engine.close();
  await expect.poll(again.output).toContain('session termination request');
});

describe('a server that speaks only revision 2026-07-28', () => {
  const program = resolve('test/support/mcp-2026.mjs');

  test('works over stdio, and its new tools are seen', async () => {
    const wilk = await using({ command: process.execPath, args: [program] }, [echo('grow'), echo('hi')]);
    await wilk.ask('go');
    expect([wilk.model.results(), wilk.notices]).toEqual([['Echo: grow', 'Echo: hi'], []]);
    expect(JSON.stringify(wilk.model.requests.at(-1).tools)).toContain('mcp__demo__later');
  });

  test('works over HTTP', async () => {
    const child = spawn(process.execPath, [program, 'http']);
    onTestFinished(() => void child.kill());
    const wilk = await using({ url: String(await once(child.stdout, 'data')).trim() }, [echo('hi')]);
    await wilk.ask('go');
    expect([wilk.model.results(), wilk.notices]).toEqual([['Echo: hi'], []]);
  });
});

test.each([
  ['"npx -y server" can\'t be run (ENOENT)', async () => ({ command: 'npx -y server' })],
  ['Its last output: no token', async () => ({ command: 'sh', args: ['-c', 'echo no token >&2; exit 1'] })],
  ['HTTP 401', async () => ({ url: (await site(serve('text/plain', '', 401))).url })],
  ["can't be reached (ECONNREFUSED)", async () => site(() => {}).then(({ url, close }) => (close(), { url }))],
])('a server that does not start is reported once, with %j, and the session goes on', async (why, config) => {
  const wilk = await using(await config(), [say('One.'), say('Two.')]);
  expect([(await wilk.ask('go')).reply, (await wilk.ask('go')).reply]).toEqual(['One.', 'Two.']);
  expect([wilk.row('MCP(demo)').status, wilk.notices]).toEqual(['failed', [expect.stringContaining(why)]]);
});

test('a server that never answers can be skipped, and is stopped', async () => {
  const wilk = await using({ command: 'sh', args: ['-c', 'echo $$ > mcp.pids; exec cat > /dev/null'] }, [say('Fine.')]);
  await wilk.begin('go');
  await until(() => wilk.has('mcp.pids'));
  await wilk.send({ type: 'interrupt', node: wilk.row('MCP(demo)').id });
  expect((await wilk.ended()).reply).toBe('Fine.');
  await expect.poll(() => wilk.pids().filter(isRunning)).toEqual([]);
});

test("any tool gets a name that model servers take, and that no other tool of its server's has", () => {
  const name = fc.string({ unit: 'grapheme', maxLength: 80, size: 'max' });
  fc.assert(
    fc.property(name, name, (server, own) => {
      expect(mcpToolName(server, own)).toMatch(/^[\w-]{1,64}$/);
      expect(mcpToolName(server, `${own}.`)).not.toBe(mcpToolName(server, `${own}/`));
    }),
  );
});

describe('a message with no end', () => {
  const LIMIT = /message of over 10 MB/;

  test('stops a server over stdio', async () => {
    const wilk = await using({ command: 'sh', args: ['-c', 'echo $$ > mcp.pids; cat /dev/zero; sleep 30'] }, [
      say('Hi.'),
    ]);
    await wilk.ask('go');
    expect(wilk.row('MCP(demo)')).toMatchObject({ status: 'failed', result: expect.stringMatching(LIMIT) });
    await until(() => !isRunning(wilk.pids()[0]), 'it still runs');
  });

  test.each(['application/json', 'text/event-stream'])('is cut off in %s', async (type) => {
    const server = createServer((_, response) => {
      const pour = () => response.write('x'.repeat(100_000), (error) => error || pour());
      response.writeHead(200, { 'content-type': type }).write('data: ', pour);
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const wilk = await using({ url: `http://127.0.0.1:${server.address().port}/mcp` }, [say('Hi.')]);
    await wilk.ask('go');
    expect(wilk.row('MCP(demo)')).toMatchObject({ status: 'failed', result: expect.stringMatching(LIMIT) });
  });
});
