// Every later version must pass these on the same fixtures.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { JournalReader } from '../../src/journal/reader.ts';
import { commitAll } from '../support/git.ts';
import { FORMAT_1, FORMAT_2, FORMAT_3, readEvents, saveJournal } from '../support/journals.ts';
import { say } from '../support/model.ts';
import { project } from '../support/project.ts';

async function withFixture(file = FORMAT_1) {
  const wilk = await project({ script: [say('Still here.')] });
  saveJournal(
    wilk.sessionsFolder,
    '3fa85f6457',
    fs.readFileSync(file, 'utf8').replaceAll('/home/user/dates', wilk.cwd),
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

test('a journal of format 1 says that it is of format 3 before it is added to, and keeps its age', async () => {
  const wilk = await withFixture();
  const [{ createdAt }] = await wilk.sessions();
  await wilk.ok(['--continue', 'and now?']);
  const added = readEvents(wilk.journal('3fa85f6457')).slice(readEvents(FORMAT_1).length);
  expect([added[0].type, added[0].version, (await wilk.sessions())[0].createdAt]).toEqual(['session', 3, createdAt]);
});

test("an agent in a journal of format 1 gets its name from its node's label", () => {
  const agents = [];
  new JournalReader(FORMAT_1).read((event) => event.kind === 'agent' && agents.push(event.agent));
  expect(agents).toEqual(['code-analyzer']);
});

test('a turn in a journal of format 1 is undone', async () => {
  const wilk = await withFixture();
  const year = (century) =>
    `# Prints a year in four digits.\nyear=$1\n[ \${#year} = 2 ] && year=${century}$year\necho $year\n`;
  const store = `${wilk.sessionsFolder}/3fa85f6457/checkpoints`;
  execFileSync('git', ['init', '-q', '--bare', store]);
  execFileSync('git', ['--git-dir', store, 'hash-object', '-w', '--stdin'], { input: year(19) });
  wilk.write('src/year.sh', year(20));
  wilk.write('NOTES.md', 'Two-digit years belong to this century.\n');
  await wilk.ok(['undo', '--yes']);
  expect([wilk.read('src/year.sh'), wilk.has('NOTES.md')]).toEqual([year(19), false]);
});

test.each([FORMAT_1, FORMAT_2, FORMAT_3])('every line of %s is read, and keeps each tick', async (file) => {
  const read = [];
  new JournalReader(file).read((event) => read.push(event));
  expect(read.map(({ seq }) => seq)).toEqual(readEvents(file).map(({ seq }) => seq));
  const ticks = (events, isTicked) =>
    events.flatMap(({ seq, type, step }) => (type === 'plan_item' && step && isTicked(step) ? seq : []));
  const stored = ticks(readEvents(file), ({ verified, proof }) => verified || proof);
  expect([stored.length > 0, ticks(read, ({ proof }) => proof)]).toEqual([true, stored]);
});

test('a journal of format 2 opens with its run, and is carried on', async () => {
  const wilk = await withFixture(FORMAT_2);
  const git = commitAll(wilk.cwd);
  git('branch', 'wilk/plan');
  const { stdout, stderr } = await wilk.run(['tasks', 'export', '--output', '-']);
  expect([stderr, JSON.parse(stdout).plan.tasks[0].steps]).toMatchObject([
    '',
    [{ description: 'Note the version', status: 'COMPLETED' }],
  ]);
  expect(await wilk.ok(['--continue', 'and now?'])).toBe('Still here.\n');
  expect(wilk.model.heard()).toMatch(/year parser was fixed[^]*and now\?/);
});
