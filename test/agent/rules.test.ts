import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { UNASKED, conversation } from '../support/conversation.ts';
import { commitAll } from '../support/git.ts';
import { say, use } from '../support/model.ts';

const ANIMALS = /zebra|okapi|walrus|otter|heron|lemur/g;
const inSystemPrompt = (wilk) => wilk.model.requests.at(-1).messages[0].content.match(ANIMALS) ?? [];

async function heardFrom(files) {
  const wilk = await conversation({ files });
  await wilk.ask('go');
  return { heard: inSystemPrompt(wilk), notices: wilk.notices };
}

test.each([
  ['CLAUDE.md alone', { 'CLAUDE.md': 'zebra' }, ['zebra']],
  ['AGENTS.md before CLAUDE.md', { 'CLAUDE.md': 'zebra', 'AGENTS.md': 'okapi' }, ['okapi']],
  ['.claude/CLAUDE.md', { '.claude/CLAUDE.md': 'zebra @../a.md', 'a.md': 'okapi' }, ['zebra', 'okapi']],
  ['CLAUDE.local.md as well', { 'AGENTS.md': 'zebra', 'CLAUDE.local.md': 'okapi' }, ['zebra', 'okapi']],
  [
    "the user's own first, with its imports",
    { '../config/wilk/AGENTS.md': 'zebra @~/more.md', '../home/more.md': 'okapi', 'AGENTS.md': 'otter' },
    ['zebra', 'okapi', 'otter'],
  ],
  ["the user's CLAUDE.md", { '../home/.claude/CLAUDE.md': 'zebra' }, ['zebra']],
])('rules are read from %s', async (_from, files, heard) => {
  expect(await heardFrom(files)).toEqual({ heard, notices: [] });
});

describe('an import', () => {
  test.each([
    ['@docs/a.md', true],
    ['\ufeffSee @docs/a.md.\r\n', true],
    ['- (@./docs/a.md), **@docs/a.md**', true],
    ['@docs/a.md#style', true],
    ['```\ncode\n```\n@docs/a.md', true],
    ['`@docs/a.md` and ``a ` @docs/a.md ``', false],
    ['~~~\n```\n@docs/a.md\n~~~', false],
    ['````md\n```\n@docs/a.md\n```\n````', false],
    ['<!-- @docs/a.md -->', false],
    ['me@docs/a.md, @types/node and @docs', false],
  ])('written as %j is followed: %s', async (text, isFollowed) => {
    const heard = isFollowed ? ['zebra'] : [];
    expect(await heardFrom({ 'CLAUDE.md': text, 'docs/a.md': 'zebra' })).toEqual({ heard, notices: [] });
  });

  test('is relative to its file, read once, and four deep at most', async () => {
    const { heard, notices } = await heardFrom({
      'CLAUDE.md': '@docs/1.md',
      'docs/1.md': 'zebra @2.md @../CLAUDE.md',
      'docs/2.md': 'okapi @3.json @1.md',
      'docs/3.json': 'walrus @4.md',
      'docs/4.md': 'otter @5.md',
      'docs/5.md': 'heron',
    });
    expect(heard).toEqual(['zebra', 'okapi', 'walrus', 'otter']);
    expect(notices).toEqual([expect.stringMatching(/5.md, which .*4.md imports, is left out.*4 deep/)]);
  });

  test('that is no text is named, and the others are read', async () => {
    expect(await heardFrom({ 'CLAUDE.md': '@a.png @b.md', 'a.png': Buffer.from([0x89, 0]), 'b.md': 'zebra' })).toEqual({
      heard: ['zebra'],
      notices: [expect.stringMatching(/a.png.*not UTF-8/)],
    });
  });

  describe.each(['../diary.md', '~/diary.md', '.env', '.git/config', 'link.md'])('of %s asks, once', (path) => {
    test.each(['yes', 'no'])('and heeds %s', async (answer) => {
      const files = { '../diary.md': 'zebra', '../home/diary.md': 'zebra', '.env': 'zebra', '.git/config': 'zebra' };
      const wilk = await conversation({ files: { ...files, 'CLAUDE.md': `@${path}` }, settings: UNASKED });
      fs.symlinkSync('../diary.md', wilk.path('link.md'));
      await wilk.begin('one');
      await wilk.answer(answer);
      await wilk.ended();
      await wilk.ask('two');
      expect(inSystemPrompt(wilk)).toEqual(answer === 'yes' ? ['zebra'] : []);
    });
  });
});

test("a subfolder's rules come once, when a file there is read or changed, and leave the system prompt alone", async () => {
  const wilk = await conversation({
    settings: UNASKED,
    files: {
      'web/AGENTS.md': 'zebra',
      'web/ui/CLAUDE.md': 'okapi',
      'web/ui/a.js': '',
      'api/AGENTS.md': 'walrus',
      'docs/AGENTS.md': 'otter',
      'node_modules/x/AGENTS.md': 'heron',
      'node_modules/x/a.js': '',
    },
    script: [
      use('file_read', { path: 'web/ui/a.js' }),
      use('file_write', { path: 'web/b.js', content: 'b' }),
      use('file_write', { path: 'api/new/c.js', content: 'c' }),
      use('file_read', { path: 'node_modules/x/a.js' }),
    ],
  });
  await wilk.ask('go');
  expect(wilk.model.heard().match(ANIMALS)).toEqual(['zebra', 'okapi', 'walrus']);
  expect(new Set(wilk.model.requests.map(({ messages }) => messages[0].content)).size).toBe(1);
  expect(wilk.model.faults).toEqual([]);
});

test('on a branch, rules, skills and commands work whether git tracks them or not', async () => {
  const skill = (name: string, text: string) => `---\nname: ${name}\ndescription: d\n---\n${text}`;
  const wilk = await conversation({
    files: {
      'CLAUDE.md': '@a.md',
      'a.md': 'zebra',
      'web/a.js': '',
      '.agents/skills/kept/SKILL.md': skill('kept', 'x'),
    },
    script: (request, number) =>
      [
        use('file_read', { path: /loose \((.*)\)/.exec(request.messages[0].content)![1] }),
        use('file_read', { path: 'web/a.js' }),
      ][number] ?? say('Done.'),
  });
  commitAll(wilk.cwd);
  wilk.write('CLAUDE.local.md', 'okapi');
  wilk.write('.claude/commands/go.md', 'walrus');
  wilk.write('.claude/skills/loose/SKILL.md', skill('loose', 'otter'));
  wilk.write('web/AGENTS.md', 'heron');
  wilk.engine.configure({ ...wilk.engine.invocation, branch: 'work' });
  await wilk.ask('/go');
  const system = wilk.model.requests[0].messages[0].content;
  expect(system).not.toContain(`working in ${wilk.cwd}`);
  expect(system).toContain('kept (.agents/skills/kept/SKILL.md)');
  expect(inSystemPrompt(wilk)).toEqual(['zebra', 'okapi']);
  expect(wilk.model.heard().match(ANIMALS)).toEqual(['walrus', 'otter', 'heron']);
});
