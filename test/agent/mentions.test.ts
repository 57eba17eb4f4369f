import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addresseesOf, beginsWithName, mentionedPaths } from '../../src/agent/mentions.ts';
import { loadRoster } from '../../src/agent/roster/roster.ts';
import { UsageError } from '../../src/text/errors.ts';
import { conversation } from '../support/conversation.ts';

const files = {
  'a.txt': 'alpha',
  'my notes.md': 'spaced',
  Makefile: 'all:',
  'src/date.ts': 'dated',
  'src/.hidden': '',
  'test/x': '',
  '.env': 'TOKEN=hunter2',
};

describe('an @ in a message', () => {
  test.each([
    ['see @a.txt', ['a.txt']],
    ['@a.txt, and (@src/date.ts).', ['a.txt', 'src/date.ts']],
    ["is @a.txt's end right? @a.txt?", ['a.txt']],
    ['@"my notes.md" or @my\\ notes.md', ['my notes.md']],
    ['@Makefile explain', ['Makefile']],
    ['list @src/', ['src/']],
    ['mail me@a.txt or see https://example.com/@a.txt', []],
    ['ask @researcher about @types/node, `@a.txt` and @test @ noon', []],
    ['why is @pytest.mark.skip used by anybody @example.com?', []],
    ['review @-', []],
  ])('%j attaches %j and runs no agent', async (text, attached) => {
    const wilk = await conversation({ files });
    await wilk.ask(text);
    expect(wilk.rows().map(({ toolArgs }) => (toolArgs as { path: string }).path)).toEqual(attached);
    expect([wilk.notices, wilk.model.heard().startsWith(text)]).toEqual([[], true]);
  });

  test("gives the model a file's text and a folder's list", async () => {
    const wilk = await conversation({ files });
    await wilk.ask('compare @a.txt with @src/');
    expect(wilk.model.heard()).toMatch(/path="a.txt">\n.*alpha[^]*path="src\/">[^]*src\/date.ts/);
  });

  test.each(['.env', '../outside.txt'])('asks before it reads %s', async (path) => {
    const wilk = await conversation({ files: { ...files, '../outside.txt': 'hunter2' } });
    await wilk.begin(`see @${path}`);
    await wilk.answer('no');
    await wilk.ended();
    expect(wilk.model.heard()).toContain('declined');
    expect(wilk.model.heard()).not.toContain('hunter2');
  });

  test('says so if a file is missing or binary, and cuts a huge one', async () => {
    const wilk = await conversation({ files: { 'x.png': Buffer.from([0, 1]), 'big.log': 'line\n'.repeat(500_000) } });
    await wilk.ask('see @nope.ts @x.png @big.log');
    expect(wilk.notices).toEqual(['Not attached, as there is no such file: nope.ts']);
    expect(wilk.model.heard()).toMatch(/binary[^]*of 500000/);
    expect(wilk.model.heard().length).toBeLessThan(100_000);
  });

  test('attaches twenty paths at most', async () => {
    const names = Array.from({ length: 21 }, (_, index) => `f${index}.txt`);
    const wilk = await conversation({ files: Object.fromEntries(names.map((name) => [name, 'x'])) });
    await wilk.ask(`see @${names.join(' @')}`);
    expect([wilk.rows().length, wilk.notices]).toEqual([20, ['Only the first 20 paths are attached.']]);
  });

  test('never does worse than a usage error, whatever is typed', async () => {
    const { cwd } = await conversation({ files });
    const roster = await loadRoster(cwd);
    const piece = fc.constantFrom('@', ' ', '\n', '"', '\\', '/', '.', ',', '\0', '~', 'researcher', 'a.txt', 'é', '-');
    const agentsOf = (text: string) => {
      try {
        return addresseesOf(text, roster, cwd).agents;
      } catch (error) {
        if (error instanceof UsageError) return ['refused'];
        throw error;
      }
    };
    const holds = (pieces: string[]) => {
      const text = pieces.join('');
      mentionedPaths(text, cwd);
      return beginsWithName(text) || agentsOf(text).length === 0;
    };
    fc.assert(fc.property(fc.array(piece), holds));
  });
});

test.each([
  ['t', ['test/', 'test/x', 'a.txt', 'my\\ notes.md', 'src/date.ts']],
  ['sec', ['security-expert']],
  ['ATE', ['src/date.ts']],
  ['src/', ['src/date.ts', 'src/.hidden']],
  ['li', ['link/']],
  ['link/', ['link/date.ts']],
  ['src/.', ['src/.hidden']],
  ['my\\ ', ['my\\ notes.md']],
  ['a.txt/', []],
  ['nowhere/x', []],
])('@%s completes to %j', async (prefix, items) => {
  const wilk = await conversation({ files });
  fs.symlinkSync('src', join(wilk.cwd, 'link'));
  expect(await wilk.send({ type: 'complete', prefix })).toEqual({ ok: true, items });
});

test.each([
  ['@n.js:2', 'two'],
  ['(@n.js:2:14).', 'two'],
  ['@n.js:2-3,', 'two three'],
  ['@n.js#L1-L2', 'one two'],
  ['@n.js:4', 'a file of that name'],
])('%s attaches %s', async (mention, expected) => {
  const wilk = await conversation({ files: { 'n.js': 'one\ntwo\nthree\nfour\n', 'n.js:4': 'a file of that name' } });
  await wilk.ask(`explain ${mention}`);
  const { content } = wilk.model.requests[0].messages.at(-1);
  expect([...content.matchAll(/^ *\d+\W+(.+)$/gm)].map(([, text]) => text).join(' ')).toBe(expected);
});
