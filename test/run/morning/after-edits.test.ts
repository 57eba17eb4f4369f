// Between the night and the landing, the user works on both branches with git. Nothing unproved lands, and nothing is lost.
import { describe, expect, test } from 'vitest';
import { branchReader } from '../../../src/run/branch/facts.ts';
import { reportOutlineOf } from '../../../src/report/outline.ts';
import { reportOf } from '../../../src/report/report.ts';
import { make, numbered, touch } from '../branch/session.ts';
import { SUM, SUM_STEP, WEAKEN, afterNight, blocked, trailer } from './session.ts';

const FIX = "echo 'echo $(($1 + $2))' > add.sh";
const MAKEFILE = {
  Makefile: '.PHONY: test\ntest:\n\tcat test/*.sh | sh -e\n',
  'test/run.sh': 'test -f needed\n',
  needed: '',
};

function onBranch(wilk, work: () => unknown) {
  wilk.git('switch', '-q', 'wilk/plan');
  work();
  wilk.git('switch', '-q', 'main');
}

function amend(wilk, path: string) {
  onBranch(wilk, () => {
    wilk.write(path, 'mine');
    wilk.git('add', path);
    wilk.git('commit', '-q', '--amend', '--no-edit', '--signoff');
  });
}

const rebase = (wilk) => onBranch(wilk, () => wilk.git('rebase', '-q', 'main'));

const factsOf = ({ state, cwd }) => branchReader()(Object.assign(state, { cwd }));

async function standing(wilk) {
  const outline = reportOutlineOf(wilk.state, { facts: await factsOf(wilk) });
  return outline.standing.map(({ text }) => text).join('\n');
}

describe('a check that has not been seen to pass on the last files runs at the landing', () => {
  test("the project's, which the branch broke before a reply", async () => {
    const markdown = numbered({ One: [make('a'), make('b')] });
    const work = { 1.1: ['touch a; rm needed'], 1.2: [blocked('1.2', 'Which?')] };
    const wilk = await afterNight(markdown, work, { files: MAKEFILE });
    wilk.next({ 1.2: ['touch b', blocked('1.2', 'It is red.')] });
    await wilk.reply('1.2', 'Any.');
    expect(wilk.notices()).toContain('"make test" passed when wilk/plan began');
    expect([wilk.landed(), (await wilk.land()).status, wilk.log()]).toEqual([['1.1'], 'failed', ['start']]);
  });

  test("the project's, after a last step whose check must fail", async () => {
    const markdown = numbered({ One: [['Break it', 'check: ! sh test/run.sh']] });
    const wilk = await afterNight(markdown, { 1.1: ['rm needed'] }, { files: MAKEFILE });
    expect([wilk.landed(), (await wilk.land()).status, wilk.log()]).toEqual([['1.1'], 'failed', ['start']]);
  });

  test("the project's, which a worker's turn at the landing was excused", async () => {
    const markdown = numbered({ One: [make('a')], Red: [make('b')], Green: [make('c')] });
    const red = 'echo ours > b; echo test -f c > test/c.sh';
    const work = { 1.1: ['touch a'], 2.1: [red], 3.1: [blocked('3.1', 'Why?')] };
    const wilk = await afterNight(markdown, work, { files: MAKEFILE });
    wilk.commit({ b: 'theirs\n' });
    wilk.next({ 2.1: ['echo both > b'], 1.1: [blocked('1.1', 'It needs c.')] });
    expect([wilk.landed(), (await wilk.land()).status]).toEqual([['1.1', '2.1'], 'failed']);
  });

  test.each([
    ['a command', 'touch a log', 'touch b out'],
    ['a worker', 'touch a out', 'touch b'],
  ])("the plan's, which passes only with what %s left in the worktree", async (_who, work, command) => {
    const markdown = numbered({ One: [['Work'], ['Stamp', `run: ${command}`]] });
    const options = {
      files: { '.gitignore': 'out\nlog' },
      settings: { 'plan.checks': ['test ! -f a || test -f out'] },
    };
    const wilk = await afterNight(markdown, { 1.1: [work] }, options);
    expect([wilk.landed(), wilk.reported('1.2').proof]).toEqual([['1.1', '1.2'], null]);
    expect((await wilk.land()).status).toBe('failed');
  });

  test("a step's own, though a reply to it was blocked", async () => {
    const wilk = await afterNight(numbered({ One: [make('a')] }), { 1.1: ['touch a'] });
    onBranch(wilk, () => wilk.commit({ a: null }));
    wilk.next({ 1.1: [blocked('1.1', 'Why?')] });
    await wilk.reply('1.1', 'Mend it.');
    expect((await wilk.preview()).text).toContain('These checks run:\n  test -f a');
    expect([(await wilk.land()).status, wilk.log()]).toEqual(['failed', ['start']]);
  });

  test("the plan's, after a launch that had nothing to do", async () => {
    const options = { files: { needed: '' }, settings: { 'plan.checks': ['test -f needed'] } };
    const wilk = await afterNight(numbered({ One: [touch('a')] }), {}, options);
    await wilk.night();
    expect([await standing(wilk), (await wilk.preview()).text]).toEqual([
      expect.stringContaining('Checks that pass'),
      expect.stringContaining('no check needs to run'),
    ]);
    onBranch(wilk, () => wilk.commit({ needed: null }));
    await wilk.night();
    expect(await standing(wilk)).toContain('Checks not seen to pass');
    expect([(await wilk.land()).status, wilk.log()]).toEqual(['failed', ['start']]);
    expect(await standing(wilk)).toContain('Checks that fail: test -f needed');
  });
});

test("a `!` check that only inspects files doesn't spare its task the project's checks", async () => {
  const markdown = numbered({ One: [['Tidy', 'check: ! grep -q TODO notes']] });
  const work = { 1.1: ['echo > notes; rm needed', 'touch needed'] };
  const wilk = await afterNight(markdown, work, { files: { ...MAKEFILE, notes: 'TODO' } });
  expect([wilk.landed(), wilk.filesOn()]).toEqual([['1.1'], expect.arrayContaining(['needed'])]);
});

describe('a commit that the user has rewritten', () => {
  test('loses its double tick if the base has the work by now', async () => {
    const wilk = await afterNight(numbered({ One: [SUM_STEP] }), { 1.1: [FIX] }, { files: SUM });
    wilk.commit({ 'add.sh': 'echo $(($1 + $2))\n' });
    rebase(wilk);
    expect((await wilk.preview()).text).toContain('rebased or amended is proved again');
    await wilk.land();
    expect(wilk.log(trailer('Proof'))).toEqual(['passed']);
  });

  test.each(['a', 'a ignored'])("doesn't land if its command's check fails there (%s)", async (made) => {
    const markdown = numbered({ One: [['Make a', `run: touch ${made}`, 'check: test -f a -a -f needed']] });
    const wilk = await afterNight(markdown, {}, { files: { needed: '', '.gitignore': 'ignored' } });
    wilk.commit({ needed: null });
    rebase(wilk);
    expect([(await wilk.land()).status, wilk.log()]).toEqual(['failed', ['start', 'Mine']]);
  });

  test('lands with what was added to it', async () => {
    const wilk = await afterNight(numbered({ One: [touch('a')] }));
    amend(wilk, 'extra');
    expect(reportOf(wilk.state, { facts: await factsOf(wilk) }).steps[0].proof).toBeNull();
    await wilk.land();
    expect([wilk.read('extra'), wilk.git('log', '-1', '--format=%B')]).toEqual([
      'mine',
      expect.stringMatching(/Wilk-Proof: passed\nSigned-off-by/),
    ]);
  });

  test('is not made anew by its command', async () => {
    const markdown = numbered({ One: [['Add ours', 'run: echo ours >> list', 'check: grep -qx ours list']] });
    const wilk = await afterNight(markdown, {}, { files: { list: 'first\n' } });
    amend(wilk, 'extra');
    // A landing that is taken back leaves the commit proved as it was amended, as a pull request does.
    await wilk.land();
    wilk.git('branch', 'wilk/plan');
    wilk.git('reset', '-q', '--hard', 'HEAD^');
    wilk.commit({ list: 'first\ntheirs\n' });
    expect(await wilk.land()).toMatchObject({ status: 'stopped', reason: expect.stringContaining('git rebase main') });
    expect(wilk.filesOn()).toContain('extra');
  });

  test("can't land unproved under a merge", async () => {
    const wilk = await afterNight(numbered({ One: [touch('a')] }));
    amend(wilk, 'extra');
    wilk.commit({ other: '' });
    onBranch(wilk, () => wilk.git('merge', '-q', '--no-edit', 'main'));
    expect(await wilk.land()).toMatchObject({ status: 'stopped', reason: expect.stringContaining('under a merge') });
  });

  test('lands unchecked if its check needs what its command built', async () => {
    const markdown = numbered({ One: [['Build', 'run: touch out; sed -i s/1/one/ list', 'check: test -f out']] });
    const wilk = await afterNight(markdown, {}, { files: { '.gitignore': 'out', list: '1\n\n\n\n2\n' } });
    wilk.commit({ list: '1\n\n\n\ntwo\n' });
    rebase(wilk);
    expect([(await wilk.land()).status, wilk.log(trailer('Proof'))]).toEqual(['completed', []]);
  });

  test('is not merged by a copy from before that', async () => {
    const wilk = await afterNight(numbered({ One: [touch('a')] }));
    const original = wilk.git('rev-parse', 'wilk/plan');
    amend(wilk, 'extra');
    wilk.commit({ other: '' });
    wilk.git('cherry-pick', original);
    await wilk.land();
    expect(wilk.filesOn('main')).toContain('extra');
  });
});

describe('a commit that the branch started from', () => {
  async function startedFrom() {
    const wilk = await afterNight(numbered({ One: [touch('a')] }));
    wilk.git('branch', '-D', 'wilk/plan');
    wilk.commit({ feature: '', password: '' }, 'Add a feature');
    await wilk.night();
    return wilk;
  }

  test('lands as the user has amended it on the base', async () => {
    const wilk = await startedFrom();
    wilk.git('rm', '-q', 'password');
    wilk.git('commit', '-q', '--amend', '--no-edit');
    await wilk.land();
    expect(wilk.filesOn('main')).toEqual(['a', 'feature', 'plan.md']);
  });

  test("is not landed again once the base has been rebased, though it is another plan's step", async () => {
    const wilk = await afterNight(numbered({ One: [touch('a')] }));
    await wilk.land();
    wilk.commit({ 'two.md': numbered({ Two: [touch('b')] }) }, 'Plan');
    await wilk.night({ path: wilk.path('two.md') });
    wilk.git('switch', '-qc', 'upstream', 'main~2');
    wilk.commit({ theirs: '' }, 'Theirs');
    wilk.git('rebase', '-q', 'upstream', 'main');
    await wilk.land();
    expect(wilk.log()).toEqual(['start', 'Theirs', 'Make a', 'Plan', 'Make b']);
  });

  test.each([false, true])("doesn't come back once it is dropped from the base (merged in: %s)", async (isMerged) => {
    const wilk = await startedFrom();
    wilk.git('reset', '-q', '--hard', 'HEAD^');
    if (isMerged) {
      wilk.commit({ other: '' });
      onBranch(wilk, () => wilk.git('merge', '-q', '--no-edit', 'main'));
    }
    const { status, reason } = await wilk.land();
    expect(status).toBe('stopped');
    onBranch(wilk, () => wilk.git(...reason.split(': git ')[1].split(' ')));
    await wilk.land();
    expect(['a', 'password'].filter(wilk.has)).toEqual(['a']);
  });

  test("doesn't come back though it is a step of the same plan", async () => {
    const wilk = await afterNight(numbered({ One: [touch('a')] }));
    await wilk.land();
    wilk.write('plan.md', wilk.read('plan.md') + numbered({ Two: [touch('b')] }).replace('1.', '2.'));
    await wilk.night();
    wilk.git('reset', '-q', '--hard', 'HEAD^');
    expect(await wilk.land()).toMatchObject({ status: 'stopped', reason: expect.stringContaining('rebase --onto') });
    expect(wilk.has('a')).toBe(false);
  });

  test('is no obstacle if it was only reworded', async () => {
    const wilk = await startedFrom();
    wilk.git('commit', '-q', '--amend', '-m', 'Reworded');
    await wilk.land();
    expect(wilk.log()).toEqual(['start', 'Reworded', 'Make a']);
  });
});

test.each([
  ['reset to its base', (wilk) => wilk.git('branch', '-f', 'wilk/plan', 'main')],
  ['undone', (wilk) => wilk.undo()],
])('a branch that was %s has no work, and is not merged', async (_how, empty) => {
  const wilk = await afterNight(numbered({ One: [touch('a')] }));
  await empty(wilk);
  expect(await wilk.land()).toMatchObject({ status: 'stopped', reason: expect.stringContaining('no work to land') });
  expect(await standing(wilk)).not.toContain('Merged');
});

test('a branch that was rebased, worked on and then reset to its base is not merged', async () => {
  const wilk = await afterNight(numbered({ One: [touch('a')], Two: [touch('b')] }));
  wilk.git('branch', '-f', 'wilk/plan', 'main');
  wilk.commit({ other: '' });
  rebase(wilk);
  await wilk.night();
  wilk.git('branch', '-f', 'wilk/plan', 'main');
  expect(await wilk.land()).toMatchObject({ status: 'stopped', reason: expect.stringContaining('no work to land') });
});

test('the report offers no landing for a branch whose last step was dropped, and the rest merged', async () => {
  const wilk = await afterNight(numbered({ One: [touch('a'), touch('b')] }));
  wilk.git('branch', '-f', 'wilk/plan', 'wilk/plan^');
  wilk.git('merge', '-q', '--ff-only', 'wilk/plan');
  const { next } = reportOutlineOf(wilk.state, { facts: await factsOf(wilk) });
  expect(Object.keys(next)).toEqual(['again']);
});

test('a file that both sides have added and committed is not in the way', async () => {
  const wilk = await afterNight(numbered({ One: [touch('a'), touch('b')] }));
  wilk.commit({ a: '' });
  expect([(await wilk.preview()).ok, (await wilk.land()).status]).toEqual([true, 'completed']);
});

test('a step that has left the plan still shows its mark, and can be accepted', async () => {
  const wilk = await afterNight(numbered({ One: [SUM_STEP] }), { 1.1: [WEAKEN] }, { files: SUM });
  wilk.write('plan.md', numbered({ One: [touch('a')] }));
  await wilk.night();
  wilk.git('checkout', 'plan.md');
  expect(await standing(wilk)).toContain('Fix add (tests changed)');
  expect((await wilk.land()).reason).toContain('no longer in the plan');
  await wilk.accept('1.1');
  expect((await wilk.land()).status).toBe('completed');
});

test('a night after the branch was deleted starts with no figures of the last', async () => {
  const wilk = await afterNight(numbered({ One: [make('a')], Two: [make('b')] }), {
    1.1: ['touch a'],
    2.1: ['touch b'],
  });
  wilk.git('branch', '-D', 'wilk/plan');
  await wilk.night({ only: ['2'] });
  expect([wilk.reported('1.1'), wilk.reported('2.1')]).toMatchObject([
    { files: [], note: null, seconds: 0, tries: 0 },
    { tries: 1 },
  ]);
});

test('a reply starts from all of a kept branch that the user has added to', async () => {
  const wilk = await afterNight(numbered({ One: [make('a')] }), { 1.1: ['touch half', blocked('1.1', 'Why?')] });
  wilk.git('switch', '-q', 'wilk/plan-1.1');
  wilk.commit({ mine: '' });
  wilk.git('switch', '-q', 'main');
  wilk.next({ 1.1: ['touch a'] });
  await wilk.reply('1.1', 'Because.');
  expect(wilk.filesOn()).toEqual(['a', 'half', 'mine', 'plan.md']);
});

test('a landing that changes the dependencies says to install them, and so does the next rehearsal', async () => {
  const manifest = (...names) => JSON.stringify({ dependencies: Object.fromEntries(names.map((name) => [name, '1'])) });
  const markdown = numbered({ One: [['Declare', `run: echo '${manifest('old', 'ms')}' > package.json`]] });
  const files = { '.gitignore': 'node_modules', 'package.json': manifest('old'), 'node_modules/old/a': '' };
  const wilk = await afterNight(markdown, {}, { files });
  await wilk.land();
  expect(wilk.notices()).toContain('Install the packages again, since package.json changed');
  expect(wilk.notices()).not.toContain('node_modules lacks');
  wilk.write('plan.md', numbered({ Two: [['Stamp', 'run: touch b']] }));
  await wilk.night();
  expect(wilk.notices()).toContain('declares ms, which node_modules lacks');
});
