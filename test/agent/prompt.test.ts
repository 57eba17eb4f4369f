import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { leadAgent } from '../../src/agent/lead-agent.ts';
import { quoteRules, readRules } from '../../src/agent/custom/rules.ts';
import { systemPrompt } from '../../src/agent/prompt.ts';
import { TOOL_NAMES } from '../../src/tools/names.ts';
import { conversation } from '../support/conversation.ts';

test('the first request, with every built-in tool, is under 1,800 tokens of four characters', async () => {
  const wilk = await conversation({ settings: { 'web.provider': 'searxng', 'web.url': 'http://127.0.0.1:1' } });
  await wilk.ask('fix the failing test');
  const [request] = wilk.model.requests;
  expect(request.tools.map((tool) => tool.function.name)).toEqual(TOOL_NAMES);
  const withoutPicture = JSON.stringify(request).replace(/When this session began[^"]*/, '');
  expect(withoutPicture.replace(wilk.cwd, '/home/me/project').length / 4).toBeLessThan(1800);
});

test('a model without tools is taught run: lines and plan fences, and hears of no tool', async () => {
  const { engine } = await conversation();
  const agent = await leadAgent(
    { session: engine, workspace: engine.project, conversation: 'main' },
    engine.planner.hooks,
  );
  expect(systemPrompt(agent, false)).toMatch(/^run: [^]*```plan/m);
  expect(systemPrompt(agent, false)).not.toMatch(/file_read|ask_user|plan tool/);
  expect(systemPrompt(agent, true)).not.toMatch(/^run: /m);
  expect(systemPrompt({ ...agent, tools: [], hooks: undefined }, false)).not.toMatch(/run:|```plan/);
});

describe('AGENTS.md', () => {
  test("is read from the repository's root down to the working folder", async () => {
    const { cwd } = await conversation({
      files: {
        '../AGENTS.md': 'above',
        '.git/HEAD': '',
        'AGENTS.md': '\ufeffroot\r\nrule\r\n',
        'app/AGENTS.md': ' \n',
        'app/web/AGENTS.md': 'web',
        'app/web/deeper/AGENTS.md': 'below',
      },
    });
    const { files } = await readRules(join(cwd, 'app/web'));
    expect(files.map((file) => quoteRules(file, join(cwd, 'app/web'))).join('\n')).toMatch(
      /^<rules from="..\/..\/AGENTS.md">\nroot\nrule\n<\/rules>\n<rules from="AGENTS.md">\nweb\n<\/rules>$/,
    );
  });

  test('reaches agents too, and an edit counts from the next message', async () => {
    const wilk = await conversation({ files: { 'AGENTS.md': 'Use tabs.' } });
    await wilk.ask('@researcher go');
    wilk.write('AGENTS.md', 'Use spaces.');
    await wilk.ask('go');
    expect(wilk.model.requests.map(({ messages }) => /Use (tabs|spaces)/.exec(messages[0].content)?.[1])).toEqual([
      'tabs',
      'spaces',
    ]);
  });

  test.each([
    ['RULES.md', true],
    ['.env', false],
    ['../diary.md', false],
  ])('as a link to %s is followed: %s', async (target, isFollowed) => {
    const wilk = await conversation({ files: { [target]: 'linked text' } });
    fs.symlinkSync(target, join(wilk.cwd, 'AGENTS.md'));
    await wilk.ask('go');
    expect(JSON.stringify(wilk.model.requests).includes('linked text')).toBe(isFollowed);
    expect(wilk.notices).toHaveLength(isFollowed ? 0 : 1);
  });

  test('that cannot be used is named once, as a broken agent file is', async () => {
    const wilk = await conversation({ files: { 'AGENTS.md': 'x'.repeat(70_000), '.wilk/agents/bad.md': '' } });
    await wilk.ask('one');
    await wilk.ask('two');
    expect(wilk.notices).toEqual([
      expect.stringContaining('bad.md'),
      expect.stringMatching(/AGENTS.md is ignored.*64 kB/),
    ]);
  });
});
