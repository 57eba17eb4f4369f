import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parsePlan } from '../../src/plan/index.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';

const RUNBOOK = `# Release

1. Build
   - [ ] Compile
     run: echo >> built
     check: test -f built
2. Ship
   - [ ] Upload
     run: true
     check: test -f uploaded
   - [ ] Announce
`;

test('a run fails with 1, carries on, stops at prose with 3, and ends with 0', async () => {
  const wilk = await project({ files: { 'plan.md': RUNBOOK } });
  const run = () => wilk.run(['run', 'plan.md', '--no-confirm']);
  expect(await run()).toMatchObject({ code: 1, stderr: expect.stringContaining('1 step failed · 1 step still open') });
  const steps = (await wilk.exported()).plan.tasks.flatMap((task) => task.steps);
  expect(steps.map(({ status, verified }) => `${status} ${verified}`)).toEqual([
    'COMPLETED true',
    'FAILED false',
    'BLOCKED false',
  ]);

  wilk.write('uploaded', '');
  expect(await run()).toMatchObject({ code: 3, stderr: expect.stringContaining('tick it in plan.md') });
  wilk.write('plan.md', wilk.read('plan.md').replace('[ ]', '[x]'));
  expect((await run()).code).toBe(0);
  expect([wilk.read('plan.md'), wilk.read('built')]).toEqual([RUNBOOK.replaceAll('[ ]', '[x]'), '\n']);
});

test('plan show prints ids and counts, and lets nothing hide', async () => {
  const wilk = await project({ files: { 'plan.md': '- [x] a\n- [ ] b\n  check: true \x1b[8m; rm x\n' } });
  expect(await wilk.ok(['plan', 'show', 'plan.md'])).toBe(
    '1. Checklist\n   - [x] 1.1 a\n   - [ ] 1.2 b\n     check: true \\x1b[8m; rm x\n\n1 of 2 steps done · 1 with a check\n',
  );
});

test('a file with no items says so', async () => {
  const wilk = await project({ files: { 'plan.md': '# Only prose\n' } });
  const stderr = expect.stringContaining('plan.md has no items');
  const shown = await wilk.run(['plan', 'show', 'plan.md', '--json']);
  expect({ ...shown, stdout: JSON.parse(shown.stdout) }).toEqual({
    code: 0,
    stdout: { checks: [], tasks: [] },
    stderr,
  });
  expect(await wilk.run(['run', 'plan.md'])).toMatchObject({ code: 2, stderr });
});

test.each([
  ['latin.md', 'is not UTF-8', Buffer.from('- [ ] caf\xe9', 'latin1')],
  ['wide.md', 'is not UTF-8', Buffer.from('- [ ] a', 'utf16le')],
  ['huge.md', 'is over 10 MB', Buffer.alloc(10_000_001, '- [ ] a\n')],
  ['.', 'is not a regular file', undefined],
  ['absent.md', 'There is no file', undefined],
])('%s is refused: %s', async (name, reason, content) => {
  const wilk = await project({ files: content && { [name]: content } });
  const { code, stderr } = await wilk.run(['run', name]);
  expect([code, stderr.includes(name), stderr.includes(reason), fs.existsSync(wilk.sessionsFolder)]).toEqual([
    2,
    true,
    true,
    false,
  ]);
});

describe('the examples', () => {
  test('the first one proves every step with no model', async () => {
    const wilk = await project();
    for (const part of ['dist', 'examples', 'package.json', 'LICENSE'])
      fs.cpSync(part, wilk.path(part), { recursive: true });
    await wilk.ok(['run', 'examples/package.md', '--no-save', '--no-confirm']);
    const steps = (await wilk.exported()).plan.tasks.flatMap((task) => task.steps);
    expect(steps.map(({ verified }) => verified)).toEqual([true, true, true]);
  });

  test.each(fs.readdirSync('examples').filter((name) => name.endsWith('.md')))(
    '%s is open, and has a command for every step',
    (name) => {
      const steps = parsePlan(fs.readFileSync(`examples/${name}`, 'utf8')).tasks.flatMap((task) => task.steps);
      expect(steps.length).toBeGreaterThan(2);
      expect(steps.filter(({ status, run, check }) => status !== 'TODO' || !(run ?? check))).toEqual([]);
    },
  );
});

describe.skipIf(lacks('tmux'))('in the dashboard', () => {
  test('a run waits at a step in prose, and goes on when it is answered', async () => {
    const wilk = await project({ files: { 'plan.md': RUNBOOK, uploaded: '' } });
    const screen = wilk.open(['run', 'plan.md', '--no-confirm']);
    await screen.see(/Ship \(1\/2\)[^]*Is this step done\?/);
    screen.enter('y');
    await screen.see(/Ship \(2\/2\)[^]*Done in/);
    expect(wilk.read('plan.md')).toBe(RUNBOOK.replaceAll('[ ]', '[x]'));
  });
});
