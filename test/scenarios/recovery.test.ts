import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { readEvents } from '../support/journals.ts';
import { say, sh } from '../support/model.ts';
import { isRunning } from '../support/programs.ts';
import { WILK, project } from '../support/project.ts';
import { until } from '../support/until.ts';
import { sessionThatIs, viewerOf } from '../support/viewer.ts';

async function inMidCommand() {
  const wilk = await project({ script: [sh('echo x >> count; sleep 60'), say('Back again.')] });
  await wilk.ok(['--detach', '--no-confirm', 'go']);
  await until(() => wilk.has('count'));
  const { id, pid } = await sessionThatIs(wilk, 'running');
  const kill = async () => {
    const socket = fs.readlinkSync(join(wilk.sessionsFolder, id, 'engine.1'));
    process.kill(pid, 'SIGKILL');
    await until(() => !isRunning(pid));
    return socket;
  };
  return { wilk, id, kill };
}

const commandStatus = async (wilk) => (await wilk.exported()).nodes.find(({ toolName }) => toolName).status;
const isNumberedInOrder = (journal: string) => readEvents(journal).every(({ seq }, index) => seq === index + 1);

test.each([
  ['kill -9', () => {}],
  [
    'a reboot, which also takes the socket and the cache',
    (folder: string, socket: string) => {
      fs.rmSync(socket);
      fs.writeFileSync(join(folder, 'summary.json'), '');
    },
  ],
])('after %s, the command is unknown and is not run again', async (_name, aftermath) => {
  const { wilk, id, kill } = await inMidCommand();
  const socket = await kill();
  aftermath(join(wilk.sessionsFolder, id), socket);
  fs.appendFileSync(wilk.journal(id), '{"seq":');
  const torn = fs.readFileSync(wilk.journal(id), 'utf8');
  expect([await wilk.sessions(), await commandStatus(wilk)]).toMatchObject([
    [{ status: 'interrupted', pid: null }],
    'unknown',
  ]);
  expect(fs.readFileSync(wilk.journal(id), 'utf8')).toBe(torn);

  expect(await wilk.ok(['--continue', '--no-confirm', 'carry on'])).toBe('Back again.\n');
  expect([wilk.read('count'), wilk.model.faults, await commandStatus(wilk)]).toEqual(['x\n', [], 'unknown']);
  expect(wilk.model.results()).toEqual([expect.stringContaining('may or may not have taken effect')]);
  expect([isNumberedInOrder(wilk.journal(id)), fs.existsSync(socket)]).toEqual([true, false]);
});

test('viewers whose engine is killed have the session recovered, with no request to the model', async () => {
  const { wilk, id, kill } = await inMidCommand();
  const viewers = [await viewerOf(wilk, { id }), await viewerOf(wilk, { id })];
  await kill();
  for (const { state, view } of viewers) await until(() => state.status === 'interrupted' && view.hasEngine);
  for (const { events } of viewers) await expect.poll(events).toEqual(readEvents(wilk.journal(id)));
  expect([wilk.read('count'), wilk.model.requests.length, await commandStatus(wilk)]).toEqual(['x\n', 1, 'unknown']);
});

test('four resumes at once make one writer, and each message is heard once', async () => {
  const { wilk, id, kill } = await inMidCommand();
  await kill();
  const words = ['one', 'two', 'three', 'four'];
  await Promise.all(words.map((word) => wilk.ok(['--resume', id, word])));
  const said = readEvents(wilk.journal(id)).flatMap((event) =>
    event.type === 'message' && event.role === 'user' ? [event.text] : [],
  );
  expect([isNumberedInOrder(wilk.journal(id)), said.sort(), wilk.model.faults]).toEqual([
    true,
    ['go', ...words].sort(),
    [],
  ]);
});

test.each([0, 4])('with line %i damaged, the session is carried on and the line is named', async (index) => {
  const wilk = await project({ script: [say('Hello Ada.'), say('Still here.')] });
  await wilk.ok(['I am Ada']);
  const journal = wilk.journal((await wilk.sessions())[0].id);
  fs.writeFileSync(journal, fs.readFileSync(journal, 'utf8').split('\n').with(index, '\0\0\0').join('\n'));
  const { stdout, stderr } = await wilk.run(['--continue', 'again']);
  expect([stdout, wilk.model.heard()]).toEqual(['Still here.\n', expect.stringContaining('I am Ada')]);
  expect(stderr).toContain(`Skipped 1 damaged line of ${journal} (line ${index + 1})`);
});

test('when the journal can take no more, work stops with the reason, and resumes once there is room', async () => {
  let isFull = true;
  const wilk = await project({
    script: (_request, number) =>
      isFull ? { reasoning: 'x'.repeat(20_000), ...sh(`echo ${number} >> ran`) } : say('Room again.'),
    settings: { context_window: 1_000_000 },
  });
  const limited = ['-c', 'ulimit -f 100; exec "$@"', 'bash', ...WILK, '--no-confirm', 'go'];
  const child = spawn('bash', limited, { cwd: wilk.cwd, env: wilk.env, stdio: ['ignore', 'ignore', 'pipe'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  const [stderr, [code]] = await Promise.all([text(child.stderr), once(child, 'close')]);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/journal can't be written \(EFBIG.*wilk --resume/)]);

  isFull = false;
  const ran = wilk.read('ran');
  expect(await wilk.ok(['--continue', 'go on'])).toBe('Room again.\n');
  const events = readEvents(wilk.journal((await wilk.sessions())[0].id));
  const starts = events.filter((event) => event.type === 'node' && event.status === 'running' && event.command);
  expect([wilk.read('ran'), starts.length, wilk.model.faults]).toEqual([ran, ran.trim().split('\n').length, []]);
});

test('a session whose folder is gone can be read, and says why it cannot be carried on', async () => {
  const wilk = await project({ script: [say('Done.')] });
  await wilk.ok(['go']);
  const [{ id }] = await wilk.sessions();
  const { link, state } = await viewerOf({ ...wilk, cwd: join(wilk.root, 'gone') }, { id });
  expect(state.turn!.reply).toBe('Done.');
  expect((await link.send({ type: 'prompt', text: 'more' })).text).toMatch(/gone, is gone. Restore it/);
});
