import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { enginePid, takeLock } from '../../src/journal/lock.ts';
import { gate } from '../support/gate.ts';
import { linesOf, readEvents, saveSession } from '../support/journals.ts';
import { say, sh } from '../support/model.ts';
import { isRunning } from '../support/programs.ts';
import { API_KEY, project } from '../support/project.ts';
import { listening } from '../support/store.ts';
import { until } from '../support/until.ts';
import { sessionThatIs, shareSessions, viewerOf } from '../support/viewer.ts';

const prompt = (text: string) => ({ type: 'prompt', text }) as const;

test('of several viewers that answer at once, one wins and the others are told', async () => {
  const wilk = await project({ script: [sh('echo x >> count'), say('Done.')] });
  const viewers = [await viewerOf(wilk)];
  await viewers[0].link.send(prompt('go'));
  viewers.push(await viewerOf(wilk), await viewerOf(wilk));
  const [{ id }] = await Promise.all(viewers.map(({ question }) => question()));
  const replies = await Promise.all(
    viewers.map(({ link }) => link.send({ type: 'answer', id, answer: { kind: 'yes' } })),
  );
  expect(replies.filter(({ ok }) => !ok).map(({ text }) => text)).toEqual(
    Array(2).fill(expect.stringContaining('answered already')),
  );
  await Promise.all(viewers.map(({ idle }) => idle()));
  expect(wilk.read('count')).toBe('x\n');
  for (const { events } of viewers) expect(events()).toEqual(readEvents(wilk.journal('aaaaaaaaaa')));
});

test('a message in mid-turn is queued in view, can be taken back, and reaches the next request', async () => {
  const wilk = await project({ script: [sh('true'), say('Steered.')] });
  const { link, state, question, idle } = await viewerOf(wilk);
  await link.send(prompt('go'));
  const { id } = await question();
  for (const text of ['use tabs', 'never mind']) await link.send(prompt(text));
  expect((await viewerOf(wilk)).state.queue.map(({ text }) => text)).toEqual(['use tabs', 'never mind']);
  expect(await link.send({ type: 'take_back' })).toEqual({ ok: true, text: 'never mind' });
  await link.send({ type: 'answer', id, answer: { kind: 'yes' } });
  await idle();
  expect([wilk.model.requests.length, state.queue, state.turns.length, wilk.model.faults]).toEqual([2, [], 1, []]);
  expect(wilk.model.heard()).toMatch(/use tabs$/);
  expect(await link.send({ type: 'take_back' })).toMatchObject({ ok: false, text: 'No message is queued.' });
});

test('a message that comes during the last reply is still answered', async () => {
  const held = gate();
  const wilk = await project({ script: [{ pieces: ['Nearly', held.wait, ' done.'] }, say('Heard you.')] });
  const { link, state } = await viewerOf(wilk);
  await link.send(prompt('go'));
  await until(() => state.live.replies.get('main')?.text);
  await link.send(prompt('one more thing'));
  held.open();
  await expect.poll(() => state.turn?.reply).toBe('Heard you.');
  expect(wilk.model.heard()).toMatch(/Nearly done.\none more thing$/);
});

test('a late viewer gets the text in flight, and no viewer or journal gets a key that came in pieces', async () => {
  const [first, second] = [gate(), gate()];
  const pieces = [`Key ${API_KEY.slice(0, 14)}`, first.wait, `${API_KEY.slice(14)} end`, second.wait];
  const wilk = await project({ script: [{ pieces }] });
  const early = await viewerOf(wilk);
  await early.link.send(prompt('go'));
  await until(() => early.state.live.replies.get('main')?.text);
  const late = await viewerOf(wilk);
  expect(late.state.live.replies.get('main')!.text).toBe('Key sk-');
  first.open();
  await expect.poll(() => late.state.live.replies.get('main')?.text).toBe('Key sk-[key hidden] end');
  second.open();
  await early.idle();
  expect(early.state.turn!.reply).toBe('Key [key hidden] end');
  const everything = JSON.stringify([early.updates, late.updates, readEvents(wilk.journal('aaaaaaaaaa'))]);
  expect(everything).not.toContain(API_KEY.slice(0, 7));
});

test('a viewer that is frozen delays no work, and afterwards misses nothing', async () => {
  const held = gate();
  const long = Array.from({ length: 8 }, (_, index) => ({
    reasoning: 'word '.repeat(200_000),
    ...sh(`echo step-${index}`),
  }));
  const wilk = await project({
    script: [{ pieces: [held.wait], ...sh('true') }, ...long, say('All done.')],
    settings: { context_window: 100_000_000 },
  });
  const { child, ended } = wilk.start(['--no-confirm', 'go']);
  await until(() => wilk.model.requests.length);
  child.kill('SIGSTOP');
  held.open();
  await sessionThatIs(wilk, 'completed');
  child.kill('SIGCONT');
  const { code, stdout, stderr } = await ended;
  expect([code, stdout, stderr.match(/✓ Shell\(echo step-\d\)/g)?.length]).toEqual([0, 'All done.\n', 8]);
});

test("attaching leaves an engine's settings alone, and resuming replaces them", async () => {
  const wilk = await project({ script: [] });
  const first = await viewerOf(wilk, { settings: { 'commands.confirm': false }, takesOver: true });
  await first.link.send({ type: 'expand_all' });
  const attached = await viewerOf(wilk);
  await attached.link.send({ type: 'expand_all' });
  expect(attached.state.mode!.confirm).toBe(false);
  await (await viewerOf(wilk, { takesOver: true })).link.send({ type: 'switch' });
  await expect.poll(() => first.state.mode!.confirm).toBe(true);
});

test('an engine whose starter was refused takes the settings of the next viewer', async () => {
  const wilk = await project({ script: [say('Hello.')] });
  const starter = await viewerOf(wilk, { settings: { 'commands.sandbox': true } });
  const path = wilk.env.PATH;
  wilk.env.PATH = wilk.cwd;
  expect((await starter.link.send(prompt('go'))).ok).toBe(false);
  wilk.env.PATH = path;
  const { link, state } = await viewerOf(wilk);
  await link.send(prompt('go'));
  await expect.poll(() => state.turn?.reply).toBe('Hello.');
});

test('a viewer of a finished session follows when somebody else carries it on', async () => {
  const wilk = await project({ script: [say('Again.')] });
  saveSession(wilk, 'aaaaaaaaaa');
  const { view, events } = await viewerOf(wilk);
  expect(view.hasEngine).toBe(false);
  await wilk.ok(['--continue', 'more']);
  await expect.poll(events).toEqual(readEvents(wilk.journal('aaaaaaaaaa')));
});

test('an engine of another version is named, and its journal is followed', async () => {
  const wilk = await project();
  const journal = saveSession(wilk, 'aaaaaaaaaa');
  shareSessions(wilk);
  const { path, server } = await listening(wilk.root, 77);
  server.on('connection', (connection) =>
    connection.resume().write('{"kind":"hello","version":"99.0.0"}\nunreadable\n'),
  );
  await takeLock('aaaaaaaaaa', path);

  const { link, state, notices } = await viewerOf(wilk);
  fs.appendFileSync(
    journal,
    linesOf([{ seq: 4, time: 1, type: 'turn_opened', id: '4', status: 'running', title: 'later' }]),
  );
  await expect.poll(() => state.turn!.node.name).toBe('later');
  expect(notices()).toEqual([expect.stringMatching(/is Wilk 99.0.0, and this is .*wilk tasks stop aaaaaaaaaa/)]);
  expect(await link.send(prompt('go'))).toMatchObject({ ok: false, text: expect.stringContaining('99.0.0') });
});

describe('an engine', () => {
  test('stays for a question, and exits when idle and unwatched, however often it is listed', async () => {
    const wilk = await project({ script: [sh('true')] });
    const id = (await wilk.ok(['--detach', 'go'])).trim();
    const { pid } = await sessionThatIs(wilk, 'waiting');
    await wilk.ok(['tasks', 'approve']);
    shareSessions(wilk);
    await until(async () => !(await enginePid(id)), 'the engine stayed');
    await until(() => !isRunning(pid));
    expect(await wilk.sessions()).toMatchObject([{ status: 'completed', pid: null }]);
  });

  test('that never had a turn is in no list, and leaves nothing behind', async () => {
    const wilk = await project({ script: [] });
    const { link } = await viewerOf(wilk);
    await link.send({ type: 'complete', prefix: '' });
    expect([await wilk.sessions(), fs.readdirSync(wilk.sessionsFolder)]).toEqual([[], ['aaaaaaaaaa']]);
    link.close();
    await expect.poll(() => fs.readdirSync(wilk.sessionsFolder)).toEqual([]);
  });

  test('keeps its folder, journal and socket private, and the environment out of them', async () => {
    const wilk = await project({ script: [sh('true')], env: { MARKER: 'from-the-environment' } });
    await wilk.ok(['--detach', 'go']);
    const folder = join(wilk.sessionsFolder, (await sessionThatIs(wilk, 'waiting')).id);
    const socket = fs.readlinkSync(join(folder, 'engine.1'));
    const files = ['journal.jsonl', 'summary.json'].map((name) => join(folder, name));
    const modes = [wilk.sessionsFolder, folder, join(socket, '..'), socket, ...files].map((path) =>
      (fs.statSync(path).mode & 0o777).toString(8),
    );
    expect(modes).toEqual(['700', '700', '700', '600', '600', '600']);
    expect(fs.readFileSync(files[0], 'utf8')).not.toContain('from-the-environment');
  });
});

describe("a viewer's own settings", () => {
  const asks = async (viewer) => {
    await viewer.link.send({ type: 'prompt', text: 'go' });
    return (await viewer.question()).subject;
  };
  const script = ({ messages }) => (messages.at(-1).content === 'go' ? sh('touch made') : say('Fine.'));

  test("hold for its next message, whatever another's flags were", async () => {
    const wilk = await project({ script });
    const viewer = await viewerOf(wilk, { takesOver: true });
    await viewer.link.send({ type: 'prompt', text: 'hello' });
    await wilk.ok(['--resume', 'aaaa', '--no-confirm', 'hello']);
    expect(await asks(viewer)).toBe('touch made');
  });

  test('keep a switch when the engine is replaced', async () => {
    const wilk = await project({ script });
    const viewer = await viewerOf(wilk, { takesOver: true, settings: { 'commands.confirm': false } });
    await viewer.link.send({ type: 'prompt', text: 'hello' });
    await viewer.link.send({ type: 'switch', confirm: true });
    await wilk.ok(['tasks', 'stop', 'aaaa']);
    await until(() => viewer.view.hasEngine === false);
    expect(await asks(viewer)).toBe('touch made');
  });

  test('are read again for each message', async () => {
    const wilk = await project({ script });
    const { child, output, ended } = wilk.start(['--no-confirm']);
    child.stdin.write('hello\n');
    await until(() => output.stdout.includes('Fine.'));
    await wilk.ok(['config', 'set', 'commands.deny', 'touch']);
    child.stdin.end('go\n');
    expect([(await ended).stderr.includes('Denied'), wilk.has('made')]).toEqual([true, false]);
  });
});

test('a plan file that is being run is not run a second time at once', async () => {
  const wilk = await project({ files: { 'plan.md': '- [ ] Go\n  run: true\n' } });
  const id = (await wilk.ok(['run', 'plan.md', '--detach'])).trim();
  await sessionThatIs(wilk, 'waiting');
  expect(await wilk.run(['run', 'plan.md'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(`wilk attach ${id}`),
  });
});
