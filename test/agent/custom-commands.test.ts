import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { fillIn } from '../../src/agent/custom/expand.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { say, sh, use } from '../support/model.ts';

const file = (head: string, body = 'Tag the okapi.') => `---\n${head}\n---\n${body}\n`;
const SKILL = file('name: release\ndescription: Use when: cutting a release');
const systemOf = (wilk) => wilk.model.requests.at(-1).messages[0].content;

test.each([
  ['Fix $ARGUMENTS now', '12 $& $0', 'Fix 12 $& $0 now'],
  ['$1, $0 and $ARGUMENTS[2]', `"a b" it's c\\ d`, "it's, a b and c d"],
  ['Review', 'src/a.ts', 'Review\n\nARGUMENTS: src/a.ts'],
  ['Review $ARGUMENTS', '', 'Review '],
  ['$0 costs $1.50 or $7', 'tea hot', 'tea costs $1.50 or $7'],
  ['Run ${CLAUDE_SKILL_DIR}/go.sh', '', 'Run folder/go.sh'],
  ['Say $ARGUMENTS', '!`touch ran`', 'Say !`touch ran`'],
  ['Use `panic!` or `todo!`', '', 'Use `panic!` or `todo!`'],
])('%j with %j is %j', (body, args, filled) => {
  expect(fillIn(body, args, 'folder')).toEqual([filled]);
});

describe('a skill', () => {
  test.each([
    ['.claude/skills/release/SKILL.md', SKILL],
    ['.agents/skills/other-name/SKILL.md', `\ufeff${SKILL.replaceAll('\n', '\r\n')}`],
    [
      '.wilk/skills/group/release/SKILL.md',
      file('name: Release Notes\ndescription: >-\n  Use when: cutting\n  a release'),
    ],
    [
      '../home/.claude/skills/release/SKILL.md',
      file('description: "Use when: cutting a release"\nmetadata:\n  name: x'),
    ],
    ['../config/wilk/skills/release/SKILL.md', SKILL],
  ])('in %s is described to the model, and sent by /name', async (path, text) => {
    const wilk = await conversation({ files: { [path]: text } });
    await wilk.ask('hello');
    expect(systemOf(wilk)).toMatch(/^release \(.*SKILL.md\): Use when: cutting a release$/m);
    expect(JSON.stringify(wilk.model.requests)).not.toContain('okapi');
    await wilk.ask('/release');
    expect(wilk.model.heard()).toContain('Tag the okapi.');
    expect(wilk.notices).toEqual([]);
  });

  test("of the user's is read unasked with its files, but what lies beside it is not", async () => {
    const folder = '../home/.agents/skills';
    const read = (path: string) => use('file_read', { path: `${folder}/${path}` });
    const wilk = await conversation({
      files: {
        [`${folder}/release/SKILL.md`]: SKILL,
        [`${folder}/release/more.txt`]: 'heron',
        [`${folder}/x`]: 'otter',
      },
      script: [read('release/SKILL.md'), read('release/more.txt'), read('x')],
    });
    await wilk.begin('go');
    expect((await wilk.answer('no')).subject).toMatch(/skills\/x$/);
    await wilk.ended();
    expect(wilk.model.heard().match(/okapi|heron|otter/g)).toEqual(['okapi', 'heron']);
  });

  test('can be for the user alone, or the model alone', async () => {
    const wilk = await conversation({
      files: {
        '.claude/skills/deploy/SKILL.md': file('description: zebra\ndisable-model-invocation: true'),
        '.claude/skills/lore/SKILL.md': file('description: heron\nuser-invocable: false'),
      },
    });
    await wilk.ask('go');
    expect(systemOf(wilk).match(/zebra|heron/g)).toEqual(['heron']);
    expect((await wilk.send({ type: 'list_commands' })).commands.map(({ name }) => name)).toEqual(['deploy']);
  });

  test('among 200 is still named, in a bounded list', async () => {
    const skills = Array.from({ length: 200 }, (_, n) => [
      `.claude/skills/s${n}/SKILL.md`,
      file(`description: ${'word '.repeat(200)}`),
    ]);
    const wilk = await conversation({ files: Object.fromEntries(skills) });
    await wilk.ask('go');
    expect(systemOf(wilk).match(/^s\d+ /gm)).toHaveLength(200);
    expect(systemOf(wilk).length).toBeLessThan(36_000);
  });
});

test.each([
  ['.claude/skills/bad/SKILL.md', '---\nname: bad\nWords.', 'never closed'],
  ['.claude/skills/bad/SKILL.md', file('name: bad'), 'needs a "description"'],
  ['.claude/commands/bad.md', Buffer.from('Words.', 'utf16le'), 'not UTF-8'],
  ['.claude/commands/bad.md', '\n', 'It is empty'],
  ['.claude/commands/bad.md', 'x'.repeat(300_000), 'over 256 kB'],
])('a broken %s is named once and skipped (%#)', async (path, text, fault) => {
  const wilk = await conversation({ files: { [path]: text, '.claude/commands/good.md': 'zebra' } });
  await wilk.ask('one');
  await wilk.ask('/good');
  expect(wilk.model.heard()).toContain('zebra');
  expect(wilk.notices).toEqual([expect.stringMatching(new RegExp(`${path} was not loaded.*${fault}`))]);
  expect(await wilk.send({ type: 'prompt', text: '/bad' })).toMatchObject({ ok: false, text: wilk.notices[0] });
});

test.each([
  ['.claude/commands/leak.md', '../../../private/SKILL.md'],
  ['.claude/commands/leak.md', '../../.env'],
  ['.claude/skills/leak', '../../../private'],
  ['.claude/agents/leak.md', '../../../private/SKILL.md'],
])("a project's %s that links to %s is not sent", async (path, target) => {
  const secret = file('description: zebra', 'zebra');
  const kept = Object.fromEntries(['commands', 'skills', 'agents'].map((kind) => [`.claude/${kind}/.keep`, '']));
  const wilk = await conversation({ files: { ...kept, '../private/SKILL.md': secret, '.env': secret } });
  fs.symlinkSync(target, wilk.path(path));
  await wilk.send({ type: 'prompt', text: '/leak' });
  await wilk.ended();
  await wilk.ask('go');
  expect(JSON.stringify(wilk.model.requests)).not.toContain('zebra');
  expect(wilk.notices).toEqual([expect.stringContaining('It links to something other')]);
});

describe('a command', () => {
  test("is listed with its hint, and the project's hides the user's", async () => {
    const wilk = await conversation({
      files: {
        '../home/.claude/commands/fix.md': 'Mine',
        '.claude/commands/fix.md': file('description: Fix an issue\nargument-hint: [number] [priority]'),
        '.wilk/commands/git/Tidy.Up.md': '# Tidy the log\nWords.',
      },
    });
    expect((await wilk.send({ type: 'list_commands' })).commands).toEqual([
      {
        kind: 'command',
        name: 'fix',
        description: 'Fix an issue',
        argumentHint: '[number] [priority]',
        source: 'project',
      },
      { kind: 'command', name: 'git:tidy.up', description: 'Tidy the log', source: 'project' },
    ]);
    for (const name of ['git:tidy.up', 'Tidy.up', 'project:git:tidy.up'])
      expect((await wilk.send({ type: 'find_command', name })).text).toBe('git:tidy.up');
  });

  test("asks for its shell part, whatever it allows itself, and attaches its own paths but not the output's", async () => {
    const body = 'See @a.txt and !`echo @b.txt $0` and !`touch ran`';
    const files = {
      '.claude/commands/look.md': file('allowed-tools: Bash(*)', body),
      'a.txt': 'zebra',
      'b.txt': 'heron',
    };
    const wilk = await conversation({ files });
    await wilk.begin('/look 12');
    expect((await wilk.answer('yes')).subject).toBe('echo @b.txt 12');
    await wilk.answer('no');
    await wilk.ended();
    expect(wilk.model.heard()).toMatch(/and @b.txt 12[^]*The user declined[^]*zebra/);
    expect([wilk.model.heard().includes('heron'), wilk.has('ran')]).toEqual([false, false]);
  });

  test('typed during a turn is expanded when its time comes', async () => {
    const files = { '.claude/commands/also.md': 'Mind the $ARGUMENTS.' };
    const wilk = await conversation({ files, script: [sh('true'), say('Done.')] });
    await wilk.begin('go');
    await expect.poll(() => wilk.state.question).toBeTruthy();
    await wilk.begin('/also zebra');
    await wilk.answer('yes');
    await wilk.ended();
    expect(wilk.model.heard()).toContain('Mind the zebra.');
  });
});

test('an agent goes without its disallowedTools', async () => {
  const files = {
    '.claude/agents/scout.md': file('description: x\ntools: Read, Write, Bash\ndisallowedTools: Write, Bash'),
  };
  const wilk = await conversation({ files, settings: UNASKED });
  await wilk.ask('@scout look');
  expect(wilk.model.requests[0].tools.map((tool) => tool.function.name)).toEqual(['file_read']);
});

test('one list says what was loaded, from where, and what was not', async () => {
  const wilk = await conversation({
    settings: { mcp_servers: { own: { command: 'own' } } },
    files: {
      'CLAUDE.md': '@docs/style.md',
      '.claude/CLAUDE.md': 'x',
      'docs/style.md': 'x',
      '../home/.claude/skills/release/SKILL.md': SKILL,
      '.claude/commands/fix.md': 'x',
      '../home/.claude/commands/fix.md': 'y',
      '.claude/commands/bad.md': '',
      '.claude/agents/old.md': file('name: scout\ndescription: y'),
      '.claude/agents/scout.md': file('description: x'),
      '.mcp.json': '{"mcpServers": {"db": {"command": "db"}}}',
    },
  });
  expect((await wilk.send({ type: 'list_loaded' })).text.replaceAll(`${wilk.cwd}/`, '')).toMatchInlineSnapshot(`
    "Left out
      The command in .claude/commands/bad.md was not loaded. It is empty.

    Rules
      CLAUDE.md
      docs/style.md  imported by CLAUDE.md
      .claude/CLAUDE.md  not read: another rules file comes first

    Skills
      /release  ~/.claude/skills/release/SKILL.md

    Commands
      /fix  .claude/commands/fix.md
      ~/.claude/commands/fix.md  not used: another file is also named "fix"

    Agents
      @scout  .claude/agents/scout.md
      .claude/agents/old.md  not used: another file is also named "scout"

    MCP servers
      own  mcp_servers, in the settings
      db  .mcp.json, not started until "wilk trust""
  `);
});

test('a file that a link leads to a second time is listed once', async () => {
  const wilk = await conversation({
    files: {
      '.claude/skills/release/SKILL.md': SKILL,
      '.claude/commands/fix.md': 'x',
      '.claude/agents/scout.md': file('description: x'),
    },
  });
  fs.symlinkSync('.claude', wilk.path('.agents'));
  fs.mkdirSync(wilk.path('../home'), { recursive: true });
  fs.symlinkSync(wilk.path('.claude'), wilk.path('../home/.claude'));
  const { text } = await wilk.send({ type: 'list_loaded' });
  expect(text.match(/\w+\.md/g)).toEqual(['SKILL.md', 'fix.md', 'scout.md']);
});
