// Every later version must carry on from this: what the release with journal format 2 left when it was killed.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { folderNameFor } from '../../../src/journal/work-lock.ts';
import { stamp } from '../../../src/git/checkouts/copies.ts';
import { branchSession, numbered, touch } from './session.ts';

const MESSAGE = `Make a

Wilk-Step: 1.1
Wilk-Plan: plan.md
Wilk-Task: Checklist
Wilk-Text: Make a
Wilk-Occurrence: 1
Wilk-Proof: turned
Wilk-Check: ea7e718246fd`;

test('its landed step stays proved, and the work in its worktree is kept', async () => {
  const session = await branchSession(numbered({ Checklist: [touch('a'), touch('b')] }), {
    files: { '.gitignore': 'out\n' },
  });
  const { git, write } = session;
  const slot = join(session.root, 'state/wilk/branches', folderNameFor(`${session.path('.git')}\nwilk/plan`), '1');
  const worktree = join(slot, 'project');
  git('worktree', 'add', '-q', '--detach', worktree);
  write(join(worktree, 'a'), '');
  git('-C', worktree, 'add', 'a');
  git('-C', worktree, 'commit', '-qm', MESSAGE);
  const base = git('-C', worktree, 'rev-parse', 'HEAD');
  git('branch', 'wilk/plan', base);
  const admin = session.path('.git/worktrees/project');
  write(join(slot, 'worktree.json'), JSON.stringify({ admin, base, isReady: true, owner: '1.2' }));
  fs.writeFileSync(join(slot, 'excludes'), '');
  await stamp(join(slot, 'later'));
  write(join(worktree, 'half'), 'done');
  write(join(worktree, 'out/notes'), 'mine');

  expect((await session.night()).status).toBe('completed');
  expect([session.steps().map(({ proof }) => proof), git('rev-parse', 'wilk/plan^')]).toEqual([
    ['turned', 'turned'],
    base,
  ]);
  expect([git('show', 'wilk/plan-1.2:half'), git('worktree', 'list').split('\n').length]).toEqual(['done', 1]);
  expect(fs.readFileSync(join(session.engine.folder, 'left-out/1.2/out/notes'), 'utf8')).toBe('mine');
});
