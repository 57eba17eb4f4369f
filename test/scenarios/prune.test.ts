import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import { isRunning } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { until } from '../support/until.ts';

/** A run whose first step has landed, and whose second has done `work` and waits. */
async function atWork(work: string) {
  const plan = `- [ ] One\n  run: touch one\n- [ ] Two\n  run: ${work}; echo begun; sleep 60\n`;
  const wilk = await project({ files: { 'plan.md': plan, '.gitignore': '*.log\n' } });
  const git = commitAll(wilk.path('.'));
  const { output, ended } = wilk.start(['run', 'plan.md', '--unattended', '--no-confirm']);
  await until(() => output.stderr.includes('  begun'));
  const state = join(wilk.home, '.local/state/wilk');
  const kill = async () => {
    const [{ pid }] = await wilk.sessions();
    process.kill(pid, 'SIGKILL');
    await Promise.all([ended, until(() => !isRunning(pid))]);
  };
  const left = () => readdirSync(join(state, 'branches'));
  return { ...wilk, git, state, kill, left, prune: () => wilk.ok(['tasks', 'prune', '--yes']) };
}

test("a branch's worktree is freed once it is merged and nobody works on it, after asking", async () => {
  const { git, state, kill, left, prune, ok, sessions } = await atWork('true');
  expect(await prune()).toContain('No merged branch has left anything');
  git('merge', '-q', '--ff-only', 'wilk/plan');
  expect(await prune()).toContain('Kept: a session is using it');
  await kill();
  mkdirSync(join(state, 'proofs/0123456789abcdef/clean-1'), { recursive: true });
  expect(await ok(['tasks', 'prune'])).toMatch(
    /wilk prove[^]*wilk\/plan in .*, which is merged[^]*Nothing was deleted/,
  );
  expect(left()).toHaveLength(1);
  expect(await prune()).toMatch(/Freed \d/);
  expect([left(), readdirSync(join(state, 'proofs')), (await sessions()).length]).toEqual([[], [], 1]);
});

test.each(['draft', 'results.log'])(
  'a worktree stays while only it has %s, even with no branch or session',
  async (file) => {
    const { git, state, kill, left, prune, ok } = await atWork(`echo work > ${file}`);
    await kill();
    git('branch', '-D', 'wilk/plan');
    await ok(['tasks', 'delete', 'last']);
    expect(await prune()).toMatch(/which is gone\nKept: .* has work of step 1\.2 that no commit holds/);
    expect(existsSync(join(state, 'branches', left()[0], '1/project', file))).toBe(true);
  },
);
