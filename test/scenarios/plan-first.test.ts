import { describe, expect, test } from 'vitest';
import { use } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';

const step = (name) => `   - [ ] Make ${name}\n     run: touch ${name}\n     check: test -f ${name}\n`;
const drafts = (...names) => [use('plan', { markdown: `1. Files\n${names.map(step).join('')}` })];
const env = { EDITOR: 'sed -i s/first/edited/g' };

test('in plain mode the end of input keeps the file, and nothing overwrites it', async () => {
  const wilk = await project({ script: drafts('first') });
  const args = ['plan', 'new', 'make', 'files', '--output', 'docs/next.md'];
  const shown = /check: test -f first\n[^]*Run this plan\? \(y\/n\/edit\)[^]*wilk run docs\/next.md/;
  expect(await wilk.run(args)).toMatchObject({ code: 0, stderr: expect.stringMatching(shown) });
  expect(await wilk.run(args)).toMatchObject({ code: 2, stderr: expect.stringContaining('never overwritten') });
  expect([wilk.has('first'), (await wilk.sessions()).length]).toEqual([false, 1]);
});

test('in plain mode /plan is edited, run and saved', async () => {
  const wilk = await project({ script: drafts('first'), env });
  await wilk.ok(['--no-confirm'], '/plan make files\nedit\ny\n/plan save copy.md\n');
  expect(['first', 'edited'].filter(wilk.has)).toEqual(['edited']);
  expect(wilk.read('copy.md')).toBe(`1. Files\n${step('edited').replace('[ ]', '[x]')}`);
});

test('a plan is made from a document, and runs with the flags of a run', async () => {
  const wilk = await project({ script: drafts('first', 'second'), files: { 'plan.md': 'Feed the heron' } });
  await wilk.ok(
    ['plan', 'new', '--from', 'plan.md', '--no-confirm', '--skip', '1.2', '--check', 'touch checked'],
    'y\n',
  );
  expect([wilk.model.heard(), wilk.read('plan.md')]).toEqual([expect.stringContaining('heron'), 'Feed the heron']);
  expect(['plan-2.md', 'first', 'second', 'checked'].filter(wilk.has)).toEqual(['plan-2.md', 'first', 'checked']);
});

test('a document on standard input answers no question', async () => {
  const wilk = await project({ script: drafts('first') });
  await wilk.ok(['plan', 'new', '--from', '-', '--no-confirm'], 'y\n');
  expect([wilk.model.heard(), wilk.has('plan.md'), wilk.has('first')]).toEqual([
    expect.stringMatching(/<document>.{1,2}y/s),
    true,
    false,
  ]);
});

test('a document that is no use is refused before any session', async () => {
  const wilk = await project({ files: { empty: '\n', binary: 'a\0', long: 'a'.repeat(1_000_001) } });
  for (const [from, cause] of Object.entries({
    empty: 'empty',
    binary: 'UTF-8',
    long: 'over',
    gone: 'ENOENT',
    '.': 'EISDIR',
  }))
    expect(await wilk.run(['plan', 'new', '--from', from])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(cause),
    });
  expect(await wilk.sessions()).toEqual([]);
});

describe.skipIf(lacks('tmux'))('in the dashboard', () => {
  const small = { columns: 80, rows: 24 };

  test('a long draft scrolls to its end, and runs once it has been edited', async () => {
    const wilk = await project({ script: drafts('first', ...'abcdefg'.split(''), 'last'), env });
    const screen = wilk.open(['plan', 'new', 'make files', '--no-confirm'], small);
    await screen.see('Run this plan? (y/n/edit)', 'check: test -f c', 'more lines (PgDn)');
    screen.enter('edit');
    await screen.see('Make edited');
    screen.press('NPage');
    await screen.see('check: test -f last');
    screen.enter('y');
    await screen.see('Done in');
    expect(['first', 'edited', 'last'].filter(wilk.has)).toEqual(['edited', 'last']);
  });

  test('a no leaves, with the command that runs it', async () => {
    const wilk = await project({ script: drafts('first') });
    const screen = wilk.open(['plan', 'new', 'make files'], small);
    await screen.see('Run this plan?');
    screen.enter('n');
    await screen.see('wilk run plan.md', '[exit 0]');
  });
});
