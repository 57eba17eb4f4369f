import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { SshLink } from '../../src/client/ssh-link.ts';
import { linesOf, readEvents, saveSession } from '../support/journals.ts';
import { say, sh } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { sshdFor } from '../support/sshd.ts';
import { until } from '../support/until.ts';
import { sessionThatIs, watchThrough } from '../support/viewer.ts';

async function remoteViewer(wilk) {
  vi.stubEnv('PATH', wilk.env.PATH);
  onTestFinished(() => void vi.unstubAllEnvs());
  const link = new SshLink('box', 'last');
  await link.connect(() => {});
  return watchThrough(link);
}

test.each([
  [['last', '--host=-oProxyCommand=x'], 'not an ssh destination'],
  [['last', '--host', 'box; x'], 'not an ssh destination'],
  [['last', '--host', ''], 'not an ssh destination'],
  [['$(x)', '--host', 'box'], "not a session's id"],
])('attach %j is refused before ssh runs', async (args, complaint) => {
  const wilk = await project({ env: { PATH: '/nowhere' } });
  expect(await wilk.run(['attach', ...args])).toMatchObject({ code: 2, stderr: expect.stringContaining(complaint) });
});

test('attach --host says so when there is no ssh', async () => {
  const wilk = await project({ env: { PATH: '/nowhere' } });
  expect(await wilk.run(['attach', '--host', 'box'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('OpenSSH client'),
  });
});

describe.skipIf(lacks('sshd') || lacks('ssh'))('over ssh', () => {
  test('a question is answered past a login banner', async () => {
    const wilk = await project({ script: [sh('touch made'), say('Made it.')] });
    await sshdFor(wilk);
    await wilk.ok(['--detach', 'go']);
    await sessionThatIs(wilk, 'waiting');
    expect([await wilk.ok(['attach', '--host', 'box'], 'y\n'), wilk.has('made')]).toEqual(['Made it.\n', true]);
  });

  test('a dropped link is mended, and no event is lost or repeated', async () => {
    const wilk = await project({ script: [sh('echo one >> ran'), sh('echo two >> ran'), say('Done.')] });
    const { wire } = await sshdFor(wilk);
    const id = (await wilk.ok(['--detach', 'go'])).trim();
    const { link, view, state, events, question, idle } = await remoteViewer(wilk);
    const first = await question();

    wire.unplug();
    await until(() => view.outage && wire.tries > 1);
    expect(view.outage).toContain('Reconnecting');
    expect(await link.send({ type: 'answer', id: first.id, answer: { kind: 'no' } })).toMatchObject({ ok: false });
    await wilk.ok(['tasks', 'approve']);
    saveSession(wilk, 'newer');
    wire.isPlugged = true;
    await until(() => !view.outage && state.question && state.question.id !== first.id);

    expect(await link.send({ type: 'answer', id: state.question!.id, answer: { kind: 'yes' } })).toEqual({ ok: true });
    await idle();
    expect([events(), wilk.read('ran')]).toEqual([readEvents(wilk.journal(id)), 'one\ntwo\n']);
  });

  test.skipIf(lacks('tmux'))(
    'the dashboard says that it is reconnecting, keeps a message, and catches up',
    async () => {
      const wilk = await project({ script: [sh('true'), say('Ran it.'), say('Heard you.')] });
      const { wire } = await sshdFor(wilk);
      await wilk.ok(['--detach', 'go']);
      const terminal = wilk.open(['attach', '--host', 'box'], { columns: 80, rows: 24 });
      await terminal.see('(y/n/edit)');
      wire.unplug();
      await terminal.see(/⚠ Reconnecting… ssh did not reach/);
      await wilk.ok(['tasks', 'approve']);
      wire.isPlugged = true;
      await terminal.see('Ran it.');
      await terminal.seeNo('Reconnecting');

      wire.unplug();
      await terminal.see('⚠ Reconnecting');
      terminal.enter('still there?');
      await terminal.see('Nothing was sent', '› still there?');
      wire.isPlugged = true;
      await terminal.seeNo('⚠ Reconnecting');
      terminal.press('Enter');
      await terminal.see('Heard you.');
    },
  );

  test('a message starts an engine at the far end', async () => {
    const wilk = await project({ script: [say('From afar.')] });
    await sshdFor(wilk);
    saveSession(wilk, 'abc');
    const { link, state } = await remoteViewer(wilk);
    expect(await link.send({ type: 'prompt', text: 'hello' })).toEqual({ ok: true });
    await expect.poll(() => state.turn!.reply).toBe('From afar.');
  });

  test.each([
    ['Permission denied', (box) => fs.writeFileSync(box.file('user.pub'), '')],
    ['lost the session', (_box, journal) => fs.writeFileSync(journal, linesOf(readEvents(journal).slice(0, 1)))],
  ])('reconnecting gives up on "%s"', async (why, spoil) => {
    const wilk = await project();
    const box = await sshdFor(wilk);
    const journal = saveSession(wilk, 'abc');
    const { link, notices } = await remoteViewer(wilk);
    box.wire.unplug();
    spoil(box, journal);
    box.wire.isPlugged = true;
    await expect.poll(notices).toEqual([expect.stringMatching(new RegExp(`${why}.*attach again`))]);
    expect((await link.send({ type: 'diff' })).text).toContain('Nothing was sent');
  });

  test('another version at the far end is named', async () => {
    const wilk = await project();
    const { script } = await sshdFor(wilk);
    const lines = [
      { kind: 'wilk-relay', version: '99.0.0', id: 'abc' },
      { kind: 'event', event: { type: 'new' } },
      { kind: 'caught_up', engine: false },
    ];
    script('remote/wilk', `echo; echo '${linesOf(lines).trim()}'; cat`);
    const { notices, events } = await remoteViewer(wilk);
    expect([notices(), events()]).toEqual([[expect.stringContaining('box has Wilk 99.0.0')], []]);
  });

  test('each way of failing names its cause', async () => {
    const wilk = await project();
    const { wire, login, file } = await sshdFor(wilk);
    const attach = async () => Object.values(await wilk.run(['attach', 'abc', '--host', 'box'])).join(' ');
    expect(await attach()).toMatch(/^2 [^]*On box: There is no session "abc"/);
    login('');
    fs.rmSync(file('remote/wilk'));
    expect(await attach()).toMatch(/^1 [^]*box has no wilk .*"ssh box wilk --version" must work/);
    wire.unplug();
    expect(await attach()).toMatch(/^1 [^]*ssh did not reach Wilk on box \(Connection /);
  });

  test.skipIf(lacks('tmux'))('ssh may ask its question before the dashboard opens', async () => {
    const wilk = await project({ script: [sh('touch made'), say('Made it.')] });
    await sshdFor(wilk, { checkHostKey: 'ask' });
    const id = (await wilk.ok(['--detach', 'go'])).trim();
    const terminal = wilk.open(['attach', '--host', 'box']);
    await terminal.see('Are you sure');
    terminal.enter('yes');
    await terminal.see('Tasks', '(y/n/edit)');
    terminal.enter('y');
    await terminal.see('Made it.');
    terminal.press('C-d');
    await terminal.see(`wilk attach ${id} --host box`, '[exit 0]');
  });
});
