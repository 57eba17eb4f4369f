// The report is read after the user has used git on the branch.
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import { project } from '../support/project.ts';

const NIGHT = ['run', 'plan.md', '--unattended', '--no-confirm'];
const PLAN = `# Two files\n\n## Work\n\n${['a', 'b'].map((name) => `- [ ] Make ${name}\n  run: echo ${name} > ${name}\n  check: test -f ${name}\n`).join('')}`;

async function morning(flags: string[] = []) {
  const wilk = await project({ files: { 'plan.md': PLAN } });
  const git = commitAll(wilk.path('.'));
  await wilk.ok([...NIGHT, '--no-save', ...flags]);
  const commit = (file: string, text = 'mine') => {
    wilk.write(file, text);
    commitAll(wilk.path('.'), `Add ${file}`);
  };
  const onBranch = (...args: string[]) => {
    git('switch', '-q', 'wilk/plan');
    git(...args);
    git('switch', '-q', 'main');
  };
  const text = () => wilk.ok(['tasks', 'report']);
  const json = async () => JSON.parse(await wilk.ok(['tasks', 'report', '--json']));
  return { ...wilk, git, commit, onBranch, text, json };
}

test('it says whether the branch merges, and never offers a merge that would conflict', async () => {
  const { text, json, commit } = await morning(['--check', 'test -f plan.md']);
  expect(await text()).toMatch(
    /Merges cleanly into main\n.*Checks that pass: test -f plan\.md[^]*wilk land +# take 2 steps into main\n$/,
  );
  commit('b');
  expect(await json()).toMatchObject({ merge: 'conflicts', base: 'main', conflicts: ['b'] });
  expect(await text()).toMatch(/Conflicts with main in b[^]*wilk land +# have the conflicts resolved/);
});

test('after a rebase, a revert and a reset, it has the commits and the steps that git has', async () => {
  const { git, text, json, commit, onBranch } = await morning();
  commit('mine');
  onBranch('rebase', '-q', 'main');
  expect((await json()).steps.map((step) => step.commit)).toEqual(
    git('rev-parse', 'wilk/plan~', 'wilk/plan').split('\n'),
  );
  expect(await text()).toContain('has changed since its checks ran');
  onBranch('revert', '--no-edit', 'HEAD');
  expect((await json()).steps[1]).toMatchObject({ status: 'TODO', proof: null, commit: null });
  expect(await text()).toMatch(/1 of 2 landed[^]*Make b +reverted/);
  git('branch', '-f', 'wilk/plan', 'main');
  expect(await json()).toMatchObject({ merge: null, steps: [{ status: 'TODO' }, { status: 'TODO' }] });
  expect(await text()).toMatch(/Make a +no longer on the branch/);
});

test('a squash counts as merged, also once the branch is deleted or has the next night on it', async () => {
  const { git, text, json, commit, ok, sessions, write } = await morning();
  const [{ id }] = await sessions();
  const tip = git('rev-parse', '--short=12', 'wilk/plan');
  git('branch', '-D', 'wilk/plan');
  expect(await text()).toMatch(new RegExp(`was deleted, and is not in main[^]*git branch wilk/plan ${tip}`));
  git('merge', '-q', '--squash', tip);
  commit('mine');
  const merged = { merge: 'merged', steps: [{ status: 'COMPLETED' }, { status: 'COMPLETED' }] };
  expect(await json()).toMatchObject(merged);
  expect(await text()).not.toContain('wilk land');
  write('plan.md', '- [ ] Make c\n  run: touch c\n');
  await ok(NIGHT);
  expect(JSON.parse(await ok(['tasks', 'report', id, '--json']))).toMatchObject(merged);
});

test('a step that is reverted after a plain merge is not done', async () => {
  const { git, json } = await morning();
  git('merge', '-q', '--ff-only', 'wilk/plan');
  git('revert', '--no-edit', 'HEAD~');
  expect(await json()).toMatchObject({ merge: 'merged', steps: [{ status: 'TODO' }, { status: 'COMPLETED' }] });
});

test('a kill between a commit and its record loses no step', async () => {
  const { git, json, sessions, journal } = await morning();
  const [{ id }] = await sessions();
  const [lines, tip] = [readFileSync(journal(id), 'utf8'), git('rev-parse', 'wilk/plan')];
  writeFileSync(journal(id), lines.slice(0, lines.lastIndexOf('\n', lines.indexOf(tip)) + 1));
  expect(await json()).toMatchObject({
    status: 'interrupted',
    merge: 'ready',
    steps: [{}, { status: 'COMPLETED', commit: tip }],
  });
});

test('the open report and the board follow git, with one row for a branch', async () => {
  const wilk = await morning();
  const { git, commit, ok } = wilk;
  await ok([...NIGHT, '--no-save']);
  const [report, board] = [wilk.open(['attach']), wilk.open(['tasks'])];
  await report.see('Merges cleanly into main');
  await board.see(/Two files +wilk\/plan .* ready/, '1 in all');
  commit('b');
  await report.see('Conflicts with main in b');
  await board.see('conflicts · b');
  git('merge', '-q', '-X', 'theirs', '--no-edit', 'wilk/plan');
  await report.see('Merged into main');
  await board.see(/Two files .* merged/);
});
