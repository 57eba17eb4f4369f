import { expect, test } from 'vitest';
import { gate } from '../support/gate.ts';
import { everything } from '../support/mcp.ts';
import { say, use } from '../support/model.ts';
import { isRunning } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { serve, site } from '../support/site.ts';
import { until } from '../support/until.ts';

const isAgent = (role: string) => (request) => request.messages[0].content.startsWith(`You are a ${role}`);

test('agents list shows each agent and its source, and names a broken file', async () => {
  const wilk = await project({
    files: {
      '.wilk/agents/docs.md': '---\ndescription: Writes \x1b[2Jdocs\nmodel: small\n---\nWrite.',
      '.wilk/agents/bad.md': 'No front matter',
      '../home/.config/wilk/agents/mine.md': '---\ndescription: Mine\ntools: file_read\n---\nRead.',
    },
  });
  const { stdout, stderr, code } = await wilk.run(['agents', 'list']);
  expect(stdout).toContain('@docs (project)\n  Writes docs\n  tools: all\n  model: small\n');
  expect(stdout).toMatch(/@mine \(user\)\n  Mine\n  tools: file_read\n[^]*@researcher \(built-in\)/);
  expect([code, stderr]).toEqual([0, expect.stringMatching(/bad\.md was not loaded.*front matter/)]);
});

test('an unknown @name is wrong usage', async () => {
  const { code, stderr } = await (await project({ script: [] })).run(['@reseacher', 'go']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Did you mean researcher?')]);
});

test('two agents get standard input, and only the synthesis is printed', async () => {
  const wilk = await project({ script: (_request, number) => say(number < 2 ? 'A finding.' : 'All told.') });
  expect(await wilk.ok(['@code-analyzer', '@security-expert', 'review @-'], '+ added line')).toBe('All told.\n');
  for (const request of wilk.model.requests) expect(JSON.stringify(request)).toContain('+ added line');
  const { nodes } = await wilk.exported();
  expect(nodes.map(({ type, name }) => `${type} ${name}`).slice(1)).toEqual([
    'agent Agent(code-analyzer)',
    'agent Agent(security-expert)',
    'operation Synthesis',
  ]);
});

test('after a crash, the session goes on with the findings that were in', async () => {
  const wilk = await project({
    script: (request) =>
      isAgent('researcher')(request)
        ? { pieces: [gate().wait] }
        : say(isAgent('code')(request) ? 'C-finding' : 'Resumed.'),
  });
  const { output, ended } = wilk.start(['@code-analyzer', '@researcher', 'go']);
  await until(() => output.stderr.includes('✓ Agent(code-analyzer)'));
  process.kill((await wilk.sessions())[0].pid, 'SIGKILL');
  await ended;
  expect(await wilk.ok(['--continue', 'what do we know?'])).toBe('Resumed.\n');
  expect(wilk.model.heard()).toContain('C-finding');
  const { nodes } = await wilk.exported();
  expect(nodes.filter(({ type }) => type === 'agent').map(({ status }) => status)).toEqual(['completed', 'unknown']);
});

test.each([
  ['3\n', 'chose: Fix them', 0],
  ['1\nOnly the first\n', 'answered: Only the first', 0],
  ['', 'Nobody was there', 3],
])('the menu in plain mode takes %j', async (input, told, code) => {
  const wilk = await project({
    script: [use('ask_user', { question: 'What next?', options: ['Show it', 'Fix them'] })],
  });
  const result = await wilk.run(['--no-confirm', 'go'], input);
  expect(result.stderr).toContain('What next?\n  1. Custom prompt\n  2. Show it\n  3. Fix them\n');
  expect([wilk.model.results()[0], result.code]).toEqual([expect.stringContaining(told), code]);
});

test('each request begins with the one before, across engines, with the web and MCP in use', async () => {
  const { url } = await site(serve('text/html', '<h1>Title</h1>'));
  const wilk = await project({
    files: { 'AGENTS.md': 'Use tabs.', 'a.txt': 'alpha' },
    settings: { mcp_servers: { demo: everything } },
    script: [use('web_fetch', { url }), say('One.'), use('mcp__demo__echo', { message: 'hi' }), say('Two.')],
  });
  await wilk.ok(['see @a.txt'], 'y\n');
  await wilk.ok(['tasks', 'stop', 'last']);
  await wilk.ok(['--continue', '--no-confirm', 'more']);
  await wilk.ok(['tasks', 'stop', 'last']);

  expect(wilk.model.results()).toEqual([expect.stringContaining('# Title'), 'Echo: hi']);
  const texts = wilk.model.requests.map(({ tools, messages }) => JSON.stringify([tools, ...messages]).slice(0, -1));
  expect(texts.slice(1).map((text, index) => text.startsWith(texts[index]))).toEqual([true, true, true]);
  await expect.poll(() => wilk.read('mcp.pids').trim().split('\n').map(isRunning)).toEqual([false, false]);
});
