import { describe, expect, test } from 'vitest';
import { branchState, branchStates } from '../../src/git/branch-state.ts';
import { Repository } from '../../src/git/repository.ts';
import { keysOfSteps, stepMessage } from '../../src/git/trailers.ts';
import { loadPlan } from '../../src/plan/load.ts';
import { commitAll } from '../support/git.ts';
import { folderWith, scratchFolder } from '../support/scratch.ts';

const lines = (changed = {}) => Array.from({ length: 20 }, (_, at) => `${changed[at] ?? at}\n`).join('');
const message = (key: string) => stepMessage({ id: key, key, plan: 'plan.md', planId: 'p', subject: `Step ${key}` });

/** The branch `work` has two steps, and the user is on main. */
async function twoSteps() {
  const folder = folderWith(scratchFolder(), { list: lines() });
  const git = commitAll(folder.cwd);
  const commit = (files, text = 'Theirs') => {
    for (const [path, content] of Object.entries(files)) folder.write(path, content);
    commitAll(folder.cwd, text);
  };
  git('switch', '-qc', 'work');
  commit({ list: lines({ 2: 'ours' }) }, message('1'));
  commit({ added: 'x' }, message('2'));
  git('switch', '-q', 'main');
  const repository = await Repository.around(folder.cwd, { PATH: process.env.PATH, HOME: folder.cwd });
  const query = { name: 'work', base: 'main', tip: git('rev-parse', 'work') };
  const squash = () => (git('merge', '-q', '--squash', 'work'), git('commit', '-qm', 'All'));
  return { git, commit, squash, repository, state: () => branchState(repository, query) };
}

test.each([
  ['nothing', () => {}, 'ready'],
  ['a change elsewhere in its file', ({ commit }) => commit({ list: lines({ 15: 'theirs' }) }), 'ready'],
  ['a change to its line', ({ commit }) => commit({ list: lines({ 2: 'theirs' }) }), 'conflicts'],
  ['a copy of one step', ({ git }) => git('cherry-pick', 'work'), 'ready'],
  ['a merge and a deletion', ({ git }) => (git('merge', '-q', 'work'), git('branch', '-d', 'work')), 'merged'],
  ['a rebase', ({ git, commit }) => (commit({ other: '' }), git('cherry-pick', 'main..work')), 'merged'],
  [
    'a squash between two other changes to its file',
    ({ commit, squash }) => (commit({ list: lines({ 15: 'theirs' }) }), squash(), commit({ list: 'all new' })),
    'merged',
  ],
  ['a squash and a deletion', ({ git, squash }) => (squash(), git('branch', '-D', 'work')), 'merged'],
  [
    'a squash and more work',
    ({ git, commit, squash }) => (
      squash(),
      git('switch', '-q', 'work'),
      commit({ more: '' }),
      git('switch', '-q', 'main')
    ),
    'ready',
  ],
  ['a deletion', ({ git }) => git('branch', '-D', 'work'), undefined],
  ['a merge into another branch', ({ git }) => (git('switch', '-qc', 'other'), git('merge', '-q', 'work')), 'ready'],
])('after %s', async (_name, act, merge) => {
  const made = await twoSteps();
  act(made);
  const objects = made.git('count-objects');
  expect(await made.state()).toMatchObject({ base: 'main', merge, conflicts: merge === 'conflicts' ? ['list'] : [] });
  expect(made.git('count-objects')).toBe(objects);
});

test('many branches take as many runs of git as two', async () => {
  const { git, commit, repository } = await twoSteps();
  commit({ list: lines({ 2: 'theirs' }) });
  const queries = Array.from({ length: 30 }, (_, at) => ({ name: `night-${at}`, base: 'main' }));
  for (const { name } of queries) git('branch', name, 'work');
  let runs = 0;
  const run = repository.run.bind(repository);
  repository.run = (...args) => (runs++, run(...args));
  expect(new Set((await branchStates(repository, queries)).map(({ merge }) => merge))).toEqual(new Set(['conflicts']));
  expect(runs).toBeLessThan(6);
});

describe("a branch's steps", () => {
  test('leave out one that the user reverted, after a rebase too, until that is reverted', async () => {
    const { git, commit, state } = await twoSteps();
    const keys = async () => (await state()).steps.map(({ key }) => key);
    const rebase = (file) => (git('switch', '-q', 'main'), commit({ [file]: '' }), git('rebase', '-q', 'main', 'work'));
    git('switch', '-q', 'work');
    git('revert', '--no-edit', 'HEAD^');
    rebase('one');
    expect(await keys()).toEqual(['2']);
    git('revert', '--no-edit', 'HEAD');
    rebase('two');
    expect(await keys()).toEqual(['1', '2']);
  });

  test('are read from the trailers of the first releases', async () => {
    const { git, commit, state } = await twoSteps();
    const trailers = [
      'Step: 1.1',
      'Plan: plan.md',
      'Task: One',
      'Text: Make a',
      'Occurrence: 1',
      'Proof: turned',
      'Check: abc',
    ];
    git('switch', '-q', 'work');
    commit({}, `Make a\n\nA note.\n\n${trailers.map((line) => `Wilk-${line}`).join('\n')}`);
    const key = keysOfSteps(loadPlan({ tasks: [{ text: 'One', steps: [{ text: 'Make a' }] }] }, 0)).get('1.1');
    expect((await state()).steps.at(-1)).toMatchObject({ key, proof: 'turned', check: 'abc', note: 'A note.' });
  });
});
