import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { stateFolder } from '../../../src/files/paths.ts';
import { folderNameFor } from '../../../src/journal/work-lock.ts';
import { sh } from '../../support/model.ts';
import { make, numbered, touch } from '../branch/session.ts';
import { SUM, SUM_STEP, WEAKEN, afterNight, blocked, trailer } from './session.ts';

const TWO = numbered({ One: [make('a')], Two: [make('b')] });
const WORK = { 1.1: ['echo 1 > a'], 2.1: ['echo 2 > b'] };

test('twenty steps on a base that has not moved land as they are, and no check runs', async () => {
  const wilk = await afterNight(numbered({ All: Array.from({ length: 20 }, (_, at) => touch(`f${at}`)) }));
  const [tip, from] = [wilk.git('rev-parse', 'wilk/plan'), wilk.events.length];
  expect((await wilk.preview()).text).not.toContain('checks run');
  expect((await wilk.land()).status).toBe('completed');
  expect([wilk.git('rev-parse', 'main'), wilk.branches(), wilk.git('status', '-s')]).toEqual([tip, ['main'], '']);
  expect(wilk.events.slice(from).filter(({ type }) => type.startsWith('node'))).toEqual([]);
}, 120_000);

test("on a base that has moved: a change is folded, an undone step goes, the user's commit stays, and each mark is true", async () => {
  const markdown = numbered({ One: [make('a')], Two: [make('b')], Three: [touch('c')], Four: [make('d')] });
  const half = { calls: [...sh('touch half').calls, ...blocked('4.1', 'Why?').calls] };
  const wilk = await afterNight(markdown, { ...WORK, 4.1: [half] });
  wilk.next({ 1.1: ['echo better > a'] });
  await wilk.reply('1.1', 'Better.');
  await wilk.undo('3.1');
  wilk.git('switch', '-q', 'wilk/plan');
  wilk.write('mine', '');
  wilk.git('add', 'mine');
  wilk.git('commit', '-qm', 'My own', '--author=Ann <ann@example.com>');
  wilk.git('switch', '-q', 'main');
  wilk.commit({ b: '2\n' }, 'Add b too');
  expect((await wilk.preview()).text).toMatch(/Land 2 steps and 1 other commit[^]*Not landed:[^]*4.1 Make d \(blocked/);

  expect((await wilk.land()).status).toBe('completed');
  expect(wilk.log()).toEqual(['start', 'Add b too', 'Make a', 'Make b', 'My own']);
  expect([wilk.git('show', 'main~2:a'), wilk.log('%an').at(-1)]).toEqual(['better', 'Ann']);
  // Main has b by itself now, so that step no longer turns its check.
  expect(wilk.log(trailer('Proof'))).toEqual(['turned', 'passed']);
  expect([wilk.git('show', 'main~2:plan.md').match(/\[x\]/g).length, wilk.read().match(/\[x\]/g).length]).toEqual([
    1, 2,
  ]);
  expect(wilk.branches()).toEqual(['main', 'wilk/plan-3.1', 'wilk/plan-4.1']);

  wilk.next({ 4.1: ['mv half d'] });
  await wilk.reply('4.1', 'Because.');
  await wilk.land();
  expect([wilk.filesOn('main'), wilk.branches()]).toEqual([['a', 'b', 'c', 'd', 'mine', 'plan.md'], ['main']]);
}, 120_000);

test('a change that needs a later step stays a commit of its own', async () => {
  const markdown = numbered({ One: [['Make a', 'check: sh a']], Two: [make('b')] });
  const wilk = await afterNight(markdown, { 1.1: ['echo true > a'], 2.1: ['touch b'] });
  wilk.next({ 1.1: ['echo test -f b > a'] });
  await wilk.reply('1.1', 'Use b.');
  await wilk.land();
  expect(wilk.log(trailer('Step'))).toEqual(['1.1', '2.1', '1.1']);
});

test('an acceptance becomes a trailer of its step, also on a base that has moved', async () => {
  const wilk = await afterNight(numbered({ One: [SUM_STEP] }), { 1.1: [WEAKEN] }, { files: SUM });
  await wilk.accept('1.1');
  wilk.commit({ other: '' });
  expect((await wilk.land()).status).toBe('completed');
  expect([wilk.log(), wilk.log(trailer('Proof')), wilk.log(trailer('Accepted'))]).toEqual([
    ['start', 'Mine', 'Fix add'],
    ['tests_changed'],
    ['yes'],
  ]);
});

test('a conflict that its worker is stuck on moves nothing, and a reply gets it going', async () => {
  const markdown = numbered({ One: [['Add ours', 'check: grep -qx ours list']], Two: [make('b')] });
  const wilk = await afterNight(markdown, { ...WORK, 1.1: ['echo ours >> list'] }, { files: { list: 'first\n' } });
  wilk.commit({ list: 'first\ntheirs\n' });
  const tips = wilk.git('rev-parse', 'main', 'wilk/plan');
  let heard = wilk.next({ 1.1: [blocked('1.1', 'Which comes first?')] });
  expect(await wilk.land()).toMatchObject({
    status: 'failed',
    reason: expect.stringMatching(/Which comes first[^]*wilk reply 1.1/),
  });
  expect(heard[0]).toContain('conflicts with the branch in list');
  expect([wilk.git('rev-parse', 'main', 'wilk/plan'), wilk.states()]).toEqual([tips, ['verified', 'verified']]);

  heard = wilk.next({ 1.1: ["printf 'first\\ntheirs\\nours\\n' > list"] });
  expect((await wilk.reply('1.1', 'Theirs.')).status).toBe('completed');
  expect(heard[0]).toMatch(/Which comes first[^]*Theirs\./);
  await wilk.land();
  expect([wilk.read('list'), wilk.log(), wilk.branches()]).toEqual([
    'first\ntheirs\nours\n',
    ['start', 'Mine', 'Add ours', 'Make b'],
    ['main'],
  ]);
});

test("a commit of the user's on the branch is proved too, and a worker mends what it broke", async () => {
  const wilk = await afterNight(TWO, WORK);
  wilk.git('switch', '-q', 'wilk/plan');
  wilk.commit({ a: null });
  wilk.git('switch', '-q', 'main');
  wilk.next({ 1.1: ['touch a'] });
  expect([(await wilk.land()).status, wilk.filesOn('main')]).toEqual(['completed', ['a', 'b', 'plan.md']]);
});

test('it lands on the branch that it started from, wherever the user now is, and though the plan is gone', async () => {
  const wilk = await afterNight(TWO, WORK);
  wilk.commit({ other: '' });
  wilk.git('switch', '-qc', 'elsewhere');
  wilk.commit({ 'plan.md': null });
  expect((await wilk.land()).status).toBe('completed');
  expect([wilk.filesOn('main'), wilk.filesOn('HEAD'), wilk.git('status', '-s')]).toEqual([
    ['a', 'b', 'other', 'plan.md'],
    ['other'],
    '',
  ]);
});

describe('the next night', () => {
  const feature = (name) =>
    numbered({ [`Feature ${name}`]: [touch(name)], Docs: [['Add a note', `run: touch note-$(ls | wc -l)`]] });
  const MERGES = {
    'a merge': (git) => git('merge', '-q', '--no-edit', 'wilk/plan'),
    'a rebase': (git) => git('cherry-pick', 'main..wilk/plan'),
    'a squash': (git) => (git('merge', '-q', '--squash', 'wilk/plan'), git('commit', '-qm', 'Squashed')),
    'a squash and a deletion': (git) => (MERGES['a squash'](git), git('branch', '-D', 'wilk/plan')),
  };

  test.each(Object.keys(MERGES))(
    'after %s starts from main, and counts steps only for their own plan',
    async (kind) => {
      const wilk = await afterNight(numbered({ Old: [touch('old')] }));
      await wilk.land();
      wilk.git('rm', '-q', 'plan.md');
      wilk.commit({ '.gitignore': 'plan.md\n' });
      wilk.write('plan.md', feature('a'));
      await wilk.night();
      wilk.commit({ colleague: '' });
      MERGES[kind](wilk.git);
      wilk.write('plan.md', `${feature('a')}3. More\n   - [ ] Make c\n     run: touch c\n`);
      await wilk.night();
      expect([wilk.landed(), wilk.git('rev-parse', 'wilk/plan^')]).toEqual([['3.1'], wilk.git('rev-parse', 'main')]);
      await wilk.land();
      await wilk.night();
      expect(wilk.landed()).toEqual([]);
      wilk.write('plan.md', feature('b'));
      await wilk.night();
      expect(wilk.landed()).toEqual(['1.1', '2.1']);
    },
    90_000,
  );
});

test("landing frees the branch's folder, though a step is left", async () => {
  const wilk = await afterNight(TWO, { ...WORK, 2.1: [blocked('2.1', 'Why?')] });
  const folder = `${stateFolder()}/branches/${folderNameFor(`${fs.realpathSync(wilk.path('.git'))}\nwilk/plan`)}`;
  expect(fs.existsSync(folder)).toBe(true);
  await wilk.land();
  expect(fs.existsSync(folder)).toBe(false);
});

test("half a task doesn't land if it fails the plan's checks, which only its last step runs", async () => {
  const markdown = numbered({ One: [make('a'), make('b')] });
  const wilk = await afterNight(
    markdown,
    { 1.1: ['touch a'], 1.2: [blocked('1.2', 'Why?')] },
    { settings: { 'plan.checks': ['test ! -f a || test -f b'] } },
  );
  expect((await wilk.preview()).text).toContain('These checks run:\n  test ! -f a');
  expect(await wilk.land()).toMatchObject({ status: 'failed', reason: expect.stringContaining('not done yet: 1.2') });
  expect(wilk.log()).toEqual(['start']);
});

test("failing tests that the run let pass while work was left don't land", async () => {
  const files = {
    Makefile: '.PHONY: test\ntest:\n\tfor t in test/*.sh; do sh $$t || exit 1; done\n',
    'test/a.sh': 'true\n',
  };
  const markdown = numbered({ One: [make('a')], Red: [make('test/b.sh')], Green: [make('b')] });
  const work = { 1.1: ['touch a'], 2.1: ["echo 'test -f b' > test/b.sh"], 3.1: [blocked('3.1', 'Why?')] };
  const wilk = await afterNight(markdown, work, { files });
  expect(wilk.landed()).toEqual(['1.1', '2.1']);
  wilk.next({ 1.1: [blocked('1.1', 'It needs b.')] });
  expect([(await wilk.land()).status, wilk.log()]).toEqual(['failed', ['start']]);
});

test.each([
  [false, ['main']],
  [true, ['main', 'wilk/plan-1.1']],
])('the kept work of a step that landed goes, unless the user has amended it: %s', async (isAmended, left) => {
  const wilk = await afterNight(numbered({ One: [make('a')] }), { 1.1: ['touch half', blocked('1.1', 'Why?')] });
  wilk.next({ 1.1: ['touch a'] });
  await wilk.reply('1.1', 'Because.');
  if (isAmended) {
    wilk.git('switch', '-q', 'wilk/plan-1.1');
    wilk.write('half', 'mine');
    wilk.git('commit', '-qa', '--amend', '--no-edit');
    wilk.git('switch', '-q', 'main');
  }
  await wilk.land();
  expect(wilk.branches()).toEqual(left);
});
