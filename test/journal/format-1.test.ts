// Every later version must pass these on the same fixture.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { FORMAT_1, readEvents, saveJournal } from '../support/journals.ts';
import { say } from '../support/model.ts';
import { project } from '../support/project.ts';

async function withFixture() {
  const wilk = await project({ script: [say('Still here.')] });
  saveJournal(
    wilk.sessionsFolder,
    '3fa85f6457',
    fs.readFileSync(FORMAT_1, 'utf8').replaceAll('/home/user/dates', wilk.cwd),
  );
  return wilk;
}

test('the fixture has each event of format 1', () => {
  expect([...new Set(readEvents(FORMAT_1).map(({ type }) => type))].sort().join(' ')).toBe(
    'answer checkpoint compaction message mode node node_opened notice plan plan_item question queued restored session turn turn_opened unqueued usage',
  );
});

test('a journal of format 1 opens with no line skipped', async () => {
  const { stdout, stderr } = await (await withFixture()).run(['tasks', 'export', '--output', '-']);
  const { title, status, plan, nodes } = JSON.parse(stdout);
  expect([stderr, title, status]).toEqual(['', 'fix the failing date test', 'completed']);
  expect(plan.tasks.map(({ steps: [step] }) => [step.status, step.verified])).toEqual([
    ['COMPLETED', false],
    ['COMPLETED', true],
    ['TODO', false],
  ]);
  expect(
    nodes.filter(({ toolName }) => toolName === 'shell_exec').map((node) => `${node.status} ${node.name}`),
  ).toEqual(['failed Shell(sleep 0.4; sh test.sh)', 'completed Shell(sh test.sh)', 'skipped Shell(git tag v1.0.1)']);
});

test('a journal of format 1 is carried on', async () => {
  const wilk = await withFixture();
  expect(await wilk.ok(['--continue', 'and now?'])).toBe('Still here.\n');
  expect([wilk.model.faults, wilk.model.heard()]).toEqual([
    [],
    expect.stringMatching(/year parser was fixed[^]*and now\?/),
  ]);
});
