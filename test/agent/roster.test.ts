import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { findAgent, loadRoster } from '../../src/agent/roster/roster.ts';
import { TOOL_NAMES } from '../../src/tools/names.ts';
import { folderWith, scratchFolder, type Files } from '../support/scratch.ts';

const CLEAN =
  '---\ndescription: Reviews code\ntools: [file_read, file_search]\nmodel: small\n---\nBe brief.\nBe kind.\n';
const file = (head: string, body = 'Be brief.') => `---\n${head}\n---\n${body}\n`;

function rosterOf(files: Files, cwd = '.') {
  const { path } = folderWith(scratchFolder(), { '.git/HEAD': '', ...files });
  vi.stubEnv('HOME', path('home')).stubEnv('XDG_CONFIG_HOME', path('config'));
  onTestFinished(() => void vi.unstubAllEnvs());
  return loadRoster(path(cwd));
}
const load = async (text: string) => findAgent(await rosterOf({ '.wilk/agents/reviewer.md': text }), 'reviewer');

describe('an agent file', () => {
  test.each([
    ['clean', CLEAN],
    ['with CRLF', CLEAN.replaceAll('\n', '\r\n')],
    ['with a BOM', `\ufeff${CLEAN}`],
    ['with blank lines first and spaces after the dashes', `\n\n${CLEAN.replaceAll('---', '--- ')}`],
    ['with tools between commas', CLEAN.replace(/[[\]]/g, '')],
    ['with tools on lines', CLEAN.replace('[file_read, file_search]', '\n  - file_read\n  - file_search')],
    ['with a folded description', CLEAN.replace('Reviews code', '>\n  Reviews\n  code')],
    ['with its own name', CLEAN.replace('model', 'name: reviewer\nmodel')],
  ])('reads the same %s', async (_how, text) => {
    expect(await load(text)).toEqual({
      name: 'reviewer',
      description: 'Reviews code',
      tools: ['file_read', 'file_search'],
      model: 'small',
      instructions: 'Be brief.\nBe kind.',
      source: 'project',
      path: expect.stringContaining('reviewer.md'),
    });
  });

  test('keeps a colon in its description, a model that looks like a number, and rules in its body', async () => {
    expect(await load(file('description: Reviews: style, bugs\nmodel: 4.10', 'One\n---\nTwo'))).toMatchObject({
      description: 'Reviews: style, bugs',
      model: '4.10',
      instructions: 'One\n---\nTwo',
    });
  });

  test('has no tools if the list is empty, and all if there is none', async () => {
    expect((await load(file('description: x\ntools:'))).tools).toEqual([]);
    expect((await load(file('description: x'))).tools).toBeUndefined();
  });

  test.each([
    ['Just words.', 'front matter between two "---" lines'],
    ['---\ndescription: x\nBe brief.', 'front matter between two "---" lines'],
    [file('description: x\ntools: [file_read\nmodel: y'), /not YAML.*line 4/],
    [file('description: x\ndescription: y'), /not YAML.*unique/],
    [file('- a\n- b'), '"key: value"'],
    [file('model: y'), 'needs a "description"'],
    [file('description: x\ntool: [file_read]'), 'no key "tool". Did you mean tools'],
    [file('description: x\ntools: [file_raed]'), 'no tool "file_raed". Did you mean file_read'],
    [file('description: x\ntools: Bash'), 'The tools are file_read'],
    [file('description: x\ntools: {a: b}'), '"tools" must be a list'],
    [file('description: x\ntools: [plan]'), 'Only the main conversation has "plan"'],
    [file('description: x\nname: other'), 'rename the file to other.md'],
    [file('description: x', ''), 'no instructions'],
    [Buffer.from(`\ufeff${CLEAN}`, 'utf16le'), 'not UTF-8'],
    [file('description: x', 'x'.repeat(70_000)), 'over 64 kB'],
  ])('that is broken (%#) is named with its fault, and the others load', async (text, fault) => {
    const roster = await rosterOf({ '.wilk/agents/bad.md': text, '.wilk/agents/good.md': CLEAN });
    expect(() => findAgent(roster, 'bad')).toThrow(fault);
    expect([...roster.faults.values()]).toEqual([expect.stringContaining('.wilk/agents/bad.md')]);
    expect(findAgent(roster, 'Good').model).toBe('small');
  });

  test('with a name that could not be typed after @ is refused', async () => {
    const { faults } = await rosterOf({ '.wilk/agents/my agent.md': CLEAN, '.wilk/agents/.#lock.md': '' });
    expect([...faults.values()]).toEqual([expect.stringContaining('only letters')]);
  });
});

describe("another agent's file", () => {
  const claude = async (head: string, name = 'scout', at = '.claude/agents/scout.md') =>
    findAgent(await rosterOf({ [at]: file(head) }), name);

  test.each([
    ['Read, Grep, Glob, TodoWrite', ['file_read', 'file_search']],
    ['["Bash(git diff:*, git log)", "MultiEdit"]', ['shell_exec', 'job', 'file_edit']],
    ['\n  - WebFetch # docs only\n  - mcp__docs\n  - mcp__db__query', ['web_fetch', 'mcp__docs__*', 'mcp__db__query']],
    ['[Read, Write', ['file_read', 'file_write']],
    ['NotebookEdit, constructor', []],
    ['All tools', undefined],
  ])('has its tools %j mapped', async (written, tools) => {
    expect((await claude(`description: x\ncolor: blue\ntools: ${written}`)).tools).toEqual(tools);
  });

  test.each([
    'Use when: lost. Examples:\\n\\n<example>\\nContext: a maze\\nuser: "Help"\\n</example>',
    'Use when: lost.\n\n<example>\nContext: a maze\nuser: "Help"\n</example>',
    '|\n  Use when: lost.\n\n  <example>\n  user: "Help"\n  </example>',
    '"Use when: lost."',
  ])('has its description read, and what follows it: %j', async (written) => {
    expect(await claude(`description: ${written}\ntools: Read`)).toMatchObject({
      description: 'Use when: lost.',
      tools: ['file_read'],
    });
  });

  test.each([
    ['inherit', undefined],
    ['sonnet', undefined],
    ['claude-haiku-4-5', undefined],
    ['small', 'small'],
  ])('with the model %s runs on %s', async (written, model) => {
    expect((await claude(`description: x\nmodel: ${written}`)).model).toBe(model);
  });

  test('is named by its front matter, in any subfolder, and may be in the home folder', async () => {
    expect((await claude('name: Guide\ndescription: x', 'guide', '.claude/agents/team/a b.md')).source).toBe('project');
    expect((await claude('description: x', 'scout', 'home/.claude/agents/scout.md')).source).toBe('user');
  });

  test('that is broken is named, but a README is no agent', async () => {
    const { faults } = await rosterOf({ '.claude/agents/bad.md': 'Words.', '.claude/agents/README.md': 'Words.' });
    expect([...faults.values()]).toEqual([expect.stringMatching(/bad.md was not loaded.*"description"/)]);
  });
});

describe('the roster', () => {
  test('takes the nearest file of a name', async () => {
    const { agents } = await rosterOf(
      {
        'config/wilk/agents/researcher.md': file('description: user'),
        'config/wilk/agents/a.md': file('description: user'),
        '.wilk/agents/a.md': file('description: root'),
        '.wilk/agents/b.md': file('description: root'),
        'app/.wilk/agents/b.md': file('description: app'),
      },
      'app',
    );
    const own = agents.filter(({ source }) => source !== 'built-in');
    expect(own.map(({ name, description, source }) => `${name} ${description} ${source}`)).toEqual([
      'a root project',
      'b app project',
      'researcher user user',
    ]);
  });

  test('does not run a built-in agent in place of a broken one', async () => {
    const roster = await rosterOf({ '.wilk/agents/researcher.md': 'oops' });
    expect(() => findAgent(roster, 'researcher')).toThrow('was not loaded');
  });

  test('has three agents built in, none of which can write a file', async () => {
    const { agents } = await rosterOf({});
    expect(agents.map(({ name }) => name)).toEqual(['code-analyzer', 'researcher', 'security-expert']);
    const allowed = TOOL_NAMES.filter((name) => !/write|edit/.test(name));
    for (const { tools } of agents) expect(allowed).toEqual(expect.arrayContaining(tools!));
  });
});
