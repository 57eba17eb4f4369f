import { describe, expect, test } from 'vitest';
import { Engine } from '../../src/engine/engine.ts';
import { Recorder } from '../../src/engine/recorder.ts';
import { journalFile } from '../../src/journal/folders.ts';
import { openJournal } from '../../src/journal/writer.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { commitAll } from '../support/git.ts';
import { readEvents } from '../support/journals.ts';
import { say, sh } from '../support/model.ts';

/** "first" is only answered, and "second" makes a file. */
async function twoTurns(more = {}) {
  const replies = [say('Noted the zebra.'), sh('echo new > made'), say('Made the okapi.')];
  const wilk = await conversation({ script: () => replies.shift() ?? say('A walrus.'), settings: UNASKED, ...more });
  const file = journalFile(wilk.engine.id);
  wilk.recorder.journal = openJournal(file, 0);
  await wilk.ask('first');
  await wilk.ask('second');
  const preview = (back = 1) => wilk.send({ type: 'rewind', back });
  const rewind = async (take: string, back = 1) =>
    wilk.send({ type: 'rewind', back, take, previewed: (await preview(back)).previewed });
  const heard = async () => {
    await wilk.ask('next');
    return JSON.stringify(wilk.model.requests.at(-1).messages.slice(1));
  };
  return { ...wilk, file, preview, rewind, heard };
}

describe('/rewind', () => {
  test('previews, then takes back the conversation and the files, and the journal keeps both', async () => {
    const wilk = await twoTurns();
    expect((await wilk.preview()).text).toMatch(/before "second"[^]*Delete:\n {2}made/);
    expect(wilk.has('made')).toBe(true);
    expect(await wilk.rewind('both')).toMatchObject({ ok: true, draft: 'second' });
    expect(wilk.has('made')).toBe(false);
    const heard = await wilk.heard();
    expect([/zebra/.test(heard), /second|okapi|made/.test(heard)]).toEqual([true, false]);
    expect(JSON.stringify(readEvents(wilk.file))).toContain('okapi');
    expect((await wilk.send({ type: 'list_messages' })).items).toEqual(['next', 'first']);
  });

  test('with the conversation alone, the model is told which files stay changed', async () => {
    const wilk = await twoTurns();
    await wilk.rewind('conversation');
    const heard = await wilk.heard();
    expect([wilk.has('made'), /okapi/.test(heard), /made may have changed/.test(heard)]).toEqual([true, false, true]);
  });

  test('with the files alone, the model remembers all', async () => {
    const wilk = await twoTurns();
    expect((await wilk.rewind('files')).draft).toBeUndefined();
    expect([wilk.has('made'), /okapi/.test(await wilk.heard())]).toEqual([false, true]);
  });

  test("leaves the user's own later edit alone", async () => {
    const wilk = await twoTurns();
    wilk.write('made', 'mine\n');
    expect((await wilk.preview()).text).toContain('Left alone');
    await wilk.rewind('both');
    expect(wilk.read('made')).toBe('mine\n');
  });

  test('goes back across a compaction, twice, and a new engine agrees', async () => {
    const wilk = await twoTurns();
    await wilk.ask('third');
    await wilk.send({ type: 'compact' });
    await wilk.ended();
    const texts = (engine = wilk.engine) => engine.conversations.messagesOf('main').map(({ text }) => text);
    expect(texts()[0]).toContain('was shortened');
    await wilk.rewind('both');
    expect(texts().at(-1)).toBe('Made the okapi.');
    await wilk.rewind('both');
    expect(texts()).toEqual(['first', 'Noted the zebra.']);

    const recorder = new Recorder();
    for (const event of readEvents(wilk.file)) recorder.fold(event);
    expect(texts(new Engine(wilk.engine.id, wilk.cwd, recorder))).toEqual(['first', 'Noted the zebra.']);
  });

  test('refuses a stale preview, and a message that is not there', async () => {
    const wilk = await twoTurns();
    const { previewed } = await wilk.preview();
    await wilk.ask('third');
    expect((await wilk.send({ type: 'rewind', back: 1, take: 'both', previewed })).text).toContain('has moved on');
    expect(await wilk.preview(4)).toMatchObject({ ok: false, text: 'There are 3 messages to go back to.' });
  });

  test('on a branch, says that only the conversation can go back', async () => {
    const wilk = await twoTurns();
    commitAll(wilk.cwd);
    wilk.engine.configure({ ...wilk.engine.invocation, branch: 'work' });
    await wilk.ask('third');
    expect((await wilk.preview(2)).text).toContain('Only the conversation can go back');
    expect((await wilk.rewind('files', 2)).ok).toBe(false);
    expect([(await wilk.rewind('both', 2)).draft, wilk.has('made')]).toEqual(['second', true]);
  });
});
