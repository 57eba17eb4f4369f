import { describe, expect, test } from 'vitest';
import { say, sh } from '../../support/model.ts';
import { make, numbered, touch } from '../branch/session.ts';
import { SUM, SUM_STEP, WEAKEN, afterNight, blocked } from './session.ts';
import { plan } from '../session.ts';

const QUESTION = `Which one?\n\n${'(a) this, or (b) that. '.repeat(40)}Say zebra.`;

describe('a reply', () => {
  test('gives a blocked step its question, the words and its work so far, and leaves the other failures alone', async () => {
    const markdown = numbered({ One: [make('a'), make('b')], Two: [make('c')], Three: [touch('d', 'run: false')] });
    const half = { calls: [...sh('echo half > begun').calls, ...blocked('1.1', QUESTION).calls] };
    const wilk = await afterNight(markdown, { 1.1: [half], 2.1: [blocked('2.1', 'And this?')] });
    expect(wilk.reported('1.1').reason).toBe(QUESTION);
    const heard = wilk.next({ 1.1: ['mv begun a'], 1.2: ['touch b'], 2.1: ['touch c'] });
    await wilk.reply('1.1', 'Take the walrus.');
    expect(heard[0]).toMatch(/zebra[^]*walrus[^]*work so far/);
    expect([wilk.landed(), wilk.git('show', 'wilk/plan:a')]).toEqual([['1.1', '1.2'], 'half']);
    expect(wilk.report().needsYou).toEqual(['2.1', '3.1']);
    expect([wilk.reported('2.1').reason, wilk.reported('3.1').status]).toEqual(['And this?', 'FAILED']);
  });

  test('that is refused says why, and starts nothing', async () => {
    const wilk = await afterNight(numbered({ One: [make('a'), make('b')], Two: [touch('c')] }), {
      1.1: [blocked('1.1', 'Why?')],
    });
    const turns = wilk.state.turns.length;
    await expect(wilk.reply('9', 'x')).rejects.toThrow('There is no step 9');
    await expect(wilk.reply('1.1', ' ')).rejects.toThrow('empty');
    await expect(wilk.reply('1.2', 'x')).rejects.toThrow('only waits');
    await expect(wilk.reply('2.1', 'x')).rejects.toThrow('is a command');
    await expect(wilk.accept('1.1')).rejects.toThrow('is not on wilk/plan');
    await expect(wilk.accept('2.1')).rejects.toThrow('nothing to accept');
    wilk.write('plan.md', numbered({ One: [make('z')] }));
    await expect(wilk.reply('1.1', 'x')).rejects.toThrow('no longer in');
    expect(wilk.state.turns).toHaveLength(turns);
  });

  test('with no step adds one, which no later night takes for a change of plan', async () => {
    const wilk = await afterNight(numbered({ One: [touch('a')] }));
    const heard = wilk.next({ 2: ['touch asked'] });
    await wilk.reply(undefined, 'Add a file, please.');
    expect([wilk.landed(), wilk.filesOn()]).toEqual([
      ['1.1', '2'],
      ['a', 'asked', 'plan.md'],
    ]);
    expect(heard[0]).toContain('Add a file, please.');
    expect([(await wilk.land()).status, wilk.read()]).toEqual([
      'completed',
      numbered({ One: [touch('a')] }).replace('[ ]', '[x]'),
    ]);
  });
});

describe("a further commit is judged with its step's earlier work", () => {
  const markdown = numbered({ One: [SUM_STEP] });

  test('so it still answers for a test that was changed, until that is put back', async () => {
    const wilk = await afterNight(markdown, { 1.1: [WEAKEN] }, { files: SUM });
    wilk.next({ 1.1: ['echo more > notes'] });
    await wilk.reply('1.1', 'Add notes.');
    expect(wilk.reported('1.1')).toMatchObject({ proof: 'tests_changed', testsChanged: ['test/add.test.sh'] });
    expect((await wilk.send({ type: 'diff', step: '1.1' })).text).toMatch(/add\.test\.sh[^]*notes/);
    wilk.next({ 1.1: ["git checkout main -- test; sed -i 's/-/+/' add.sh"] });
    await wilk.reply('1.1', 'Put the test back.');
    expect([wilk.reported('1.1').proof, wilk.landed()]).toEqual(['turned', ['1.1', '1.1', '1.1']]);
  });

  test('so it may rewrite a test that the step wrote', async () => {
    const version = (word) => `echo ${word} > word; mkdir -p test; echo 'grep -q ${word} word' > test/add.test.sh`;
    const wilk = await afterNight(markdown, { 1.1: [version('one')] });
    wilk.next({ 1.1: [version('two')] });
    await wilk.reply('1.1', 'Say two.');
    expect(wilk.reported('1.1').proof).toBe('turned');
  });
});

test('accepting survives a rebase and a new launch, and ends with the next change', async () => {
  const wilk = await afterNight(numbered({ One: [SUM_STEP] }), { 1.1: [WEAKEN] }, { files: SUM });
  expect((await wilk.preview()).isHeld).toBe(true);
  await wilk.accept('1.1');
  expect(wilk.report().needsYou).toEqual([]);
  wilk.commit({ mine: '' });
  wilk.git('rebase', '-q', 'main', 'wilk/plan');
  wilk.git('switch', '-q', 'main');
  expect([(await wilk.night()).status, wilk.reported('1.1').proof]).toEqual(['completed', 'tests_changed']);
  wilk.next({ 1.1: ['echo true > test/add.test.sh'] });
  await wilk.reply('1.1', 'Simplify.');
  expect(wilk.report().needsYou).toEqual(['1.1']);
});

test("undo can be repeated, and takes a step's last change before the step", async () => {
  const wilk = await afterNight(numbered({ One: [make('a')], Two: [touch('b')] }), { 1.1: ['touch a'] });
  wilk.next({ 1.1: ['touch more'] });
  await wilk.reply('1.1', 'More.');
  await wilk.undo();
  expect([wilk.filesOn(), wilk.states()]).toEqual([
    ['a', 'b', 'plan.md'],
    ['verified', 'verified'],
  ]);
  await wilk.undo();
  await wilk.undo();
  expect([wilk.git('diff', 'main', 'wilk/plan'), wilk.states()]).toEqual(['', ['todo', 'todo']]);
  await expect(wilk.undo()).rejects.toThrow('no commit of Wilk');
});

test("a prompt's commits and stash are saved, and the user is told how to have them", async () => {
  const command =
    'echo 1 > a; git add -A; git commit -qm First; echo 2 > a; git commit -qam Second; echo aside > a; git stash -q';
  const wilk = await afterNight(numbered({ One: [touch('b')] }));
  wilk.answerWith([sh(command), say('Done.')]);
  await wilk.send({ type: 'prompt', text: 'tidy up' });
  await wilk.engine.idle();
  const [, file, refspec] = /made history of its own \(commits, a stash\).*git fetch (\S+) '(\S+)'/.exec(
    wilk.notices(),
  );
  wilk.git('fetch', '-q', file, refspec);
  const kept = refspec.split(':')[1].replace('*', '');
  expect(wilk.log('%s', `${kept}head`).slice(-2)).toEqual(['First', 'Second']);
  expect([wilk.git('show', `${kept}stash-0:a`), wilk.git('show', 'wilk/plan:a')]).toEqual(['aside', '2']);
});

test('a step that a reply added can ask a question, and get its answer', async () => {
  const wilk = await afterNight(numbered({ One: [make('a')] }), { 1.1: ['touch a'] });
  wilk.next({ 2: [plan('update_task', { taskId: '2', status: 'BLOCKED', reason: 'Which docs?' })] });
  await wilk.request('Add docs.');
  const heard = wilk.next({ 2: ['touch docs'] });
  await wilk.reply('2', 'The manual.');
  expect(heard[0]).toMatch(/Add docs\.[^]*Which docs\?[^]*The manual\./);
  expect([wilk.landed(), wilk.notices()]).toEqual([
    ['1.1', '2'],
    expect.stringContaining('with the reply: The manual.'),
  ]);
});
