import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { saveSession } from '../support/journals.ts';
import { say, sh, use } from '../support/model.ts';
import { isRunning } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { until } from '../support/until.ts';
import { sessionThatIs, viewerOf } from '../support/viewer.ts';
import { gate } from '../support/gate.ts';

const DAY = 86_400_000;

async function waiting(script, options = {}) {
  const wilk = await project({ script, ...options });
  await wilk.ok(['--detach', 'go']);
  return { wilk, ...(await sessionThatIs(wilk, 'waiting')) };
}

test('list shows a table, newest first, and --active only what runs or waits', async () => {
  const { wilk, id, pid } = await waiting([sh('true')]);
  saveSession({ ...wilk, cwd: `${wilk.home}/日本` }, '0123456789', {
    title: 'old \x1b[31mone',
    start: Date.now() - 3.5 * DAY,
  });
  const [headings, newest, old] = (await wilk.ok(['tasks', 'list'])).split('\n');
  expect([headings, newest, old]).toEqual([
    expect.stringMatching(/^ID +STATUS +UPDATED +PLAN +FOLDER +TITLE$/),
    expect.stringMatching(new RegExp(`^${id}  \\? waiting +\\d+s ago .*project +go$`)),
    expect.stringMatching(/^0123456789  ✓ completed +3d ago +~\/日本 +old one$/),
  ]);
  expect(old.indexOf('old one') + '日本'.length).toBe(headings.indexOf('TITLE'));
  expect(JSON.parse(await wilk.ok(['tasks', 'list', '--active', '--json']))).toEqual([
    { id, title: 'go', cwd: wilk.cwd, status: 'waiting', pid },
  ]);
});

test('approve and deny print what they answered, with hidden characters shown', async () => {
  const { wilk, id } = await waiting([sh('touch made # \x1b[8m'), sh('touch refused')]);
  expect(await wilk.ok(['tasks', 'approve', id.slice(0, 4)])).toMatch(
    new RegExp(`^Approved in ${id}: Execute this command\\?\\n[^]*\\$ touch made # \\\\x1b\\[8m\\n$`),
  );
  await until(() => wilk.has('made'));
  await sessionThatIs(wilk, 'waiting');
  expect(await wilk.ok(['tasks', 'deny'])).toMatch(/^Denied in [^]*\$ touch refused\n$/);
  await sessionThatIs(wilk, 'completed');
  expect(wilk.has('refused')).toBe(false);
  expect(await wilk.run(['tasks', 'approve'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('No question is waiting'),
  });
});

test('approve does not pick from a menu', async () => {
  const { wilk } = await waiting([use('ask_user', { question: 'Which one?', options: ['a', 'b'] })]);
  expect(await wilk.run(['tasks', 'approve'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('wilk attach'),
  });
  expect((await wilk.sessions())[0].status).toBe('waiting');
});

test('stop ends the turn, its command and its engine, even a frozen one', async () => {
  const wilk = await project({ script: [sh('echo $$ > pid; exec sleep 60')] });
  const id = (await wilk.ok(['--detach', '--no-confirm', 'go'])).trim();
  const command = await until(() => wilk.has('pid') && wilk.read('pid').trim());
  process.kill((await wilk.sessions())[0].pid, 'SIGSTOP');
  expect(await wilk.ok(['tasks', 'stop'])).toBe(`Stopped ${id}.\n`);
  await until(() => !isRunning(command));
  expect(await wilk.sessions()).toMatchObject([{ status: 'interrupted', pid: null }]);
  expect(await wilk.ok(['tasks', 'stop'])).toBe(`${id} was not running.\n`);
});

test('delete refuses a session at work, and a viewer of a deleted one is told', async () => {
  const { wilk, id } = await waiting([sh('true')]);
  expect(await wilk.run(['tasks', 'delete', id])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('tasks stop'),
  });
  const { link, idle } = await viewerOf(wilk, { id });
  await link.send({ type: 'interrupt' });
  await idle();
  expect(await wilk.ok(['tasks', 'delete', id])).toBe(`Deleted ${id}: go\n`);
  expect((await link.send({ type: 'prompt', text: 'more' })).text).toContain('has been deleted');
  expect(fs.readdirSync(wilk.sessionsFolder)).toEqual([]);
});

test('delete refuses a session whose turn is over while its job runs', async () => {
  const wilk = await project({ script: [use('shell_exec', { command: 'sleep 600', background: true }), say('Up.')] });
  await wilk.ok(['--detach', '--no-confirm', 'go']);
  await sessionThatIs(wilk, 'completed');
  expect(await wilk.run(['tasks', 'delete', 'last'])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/background job.*wilk tasks stop/),
  });
  expect(await wilk.sessions()).toHaveLength(1);
});

test('prune previews, deletes only when told to, and spares what is recent or has an engine', async () => {
  const { wilk, id } = await waiting([sh('true')]);
  for (const days of [2, 10, 40]) saveSession(wilk, `days${days}`, { start: Date.now() - days * DAY });
  const left = () =>
    fs
      .readdirSync(wilk.sessionsFolder)
      .filter((name) => name !== id)
      .sort();
  expect(await wilk.ok(['tasks', 'prune', '--older-than', '1w'])).toMatch(/days10[^]*days40[^]*Nothing was deleted/);
  expect(left()).toEqual(['days10', 'days2', 'days40']);
  await wilk.ok(['tasks', 'prune', '--older-than', '30 days'], 'Y\n');
  expect(left()).toEqual(['days10', 'days2']);
  expect(await wilk.ok(['tasks', 'prune', '--older-than', '0s', '--yes'])).toContain('Deleted 2 sessions.');
  expect(fs.readdirSync(wilk.sessionsFolder)).toEqual([id]);
  for (const age of ['30', '3months', '1M'])
    expect((await wilk.run(['tasks', 'prune', '--older-than', age])).code).toBe(2);
});

test('expand prints everything, reaches attached viewers, and starts no engine', async () => {
  const wilk = await project({ script: [sh('echo out-$((6 * 7))')] });
  await wilk.ok(['--no-confirm', 'go']);
  const [{ id }] = await wilk.sessions();
  expect(await wilk.ok(['tasks', 'expand', '--all'])).toMatch(/^✓ Task\(go\).*\n└─ ✓ Shell\(echo .*\n +out-42\n$/);
  expect(fs.readdirSync(`${wilk.sessionsFolder}/${id}`).filter((name) => name.startsWith('engine'))).toEqual([
    'engine.1',
  ]);
  const { link, updates } = await viewerOf(wilk, { id });
  await link.send({ type: 'complete', prefix: '' });
  await wilk.ok(['tasks', 'expand', '--all']);
  await expect.poll(() => updates).toContainEqual({ kind: 'live', update: { type: 'expand_all' } });
});

test('export writes a file and prints its name, taking the format from the flag or the name', async () => {
  const wilk = await project();
  const more = [{ type: 'message', agent: 'main', role: 'assistant', text: `ghp\x1b[31m_${'a1'.repeat(18)}` }];
  saveSession(wilk, 'abc', { more, title: 'clone https://me:hunter2@example.com/x' });
  expect(await wilk.ok(['tasks', 'export'])).toBe('wilk-abc.json\n');
  expect(await wilk.ok(['tasks', 'export', 'abc', '--format', 'html'])).toBe('wilk-abc.html\n');
  await wilk.ok(['tasks', 'export', '--output', 'notes.md']);
  const texts = ['wilk-abc.json', 'wilk-abc.html', 'notes.md'].map(wilk.read);
  expect(texts.map((text) => text.slice(0, 2))).toEqual(['{\n', '<!', '# ']);
  expect(texts.join('')).not.toMatch(/hunter2|a1a1/);
  expect(await wilk.run(['tasks', 'export', '--output', 'no/such.md'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('--output'),
  });
});

describe('attach without a terminal', () => {
  test('waits at a question when its input is empty, and follows the turn to its end', async () => {
    const { wilk } = await waiting([sh('touch made'), say('Made it.')]);
    const { child, output, ended } = wilk.start(['attach']);
    child.stdin.end();
    await until(() => output.stderr.includes('wilk tasks approve'));
    await wilk.ok(['tasks', 'approve']);
    expect([await ended, wilk.has('made')]).toMatchObject([{ code: 0, stdout: 'Made it.\n' }, true]);
  });

  test('leaves open a question that is only for a dashboard', async () => {
    const wilk = await project({ script: [sh('true'), say('Went on.')] });
    await wilk.ok(['--detach', '--no-confirm', '--max-steps', '1', 'go']);
    await sessionThatIs(wilk, 'waiting');
    const { output, ended } = wilk.start(['attach']);
    await until(() => output.stderr.includes('wilk tasks approve'));
    await wilk.ok(['tasks', 'approve']);
    expect(await ended).toMatchObject({ code: 0, stdout: 'Went on.\n' });
  });

  test('reports a turn that has ended as if it had followed it', async () => {
    const wilk = await project({ script: [say('Early.')] });
    await wilk.ok(['go']);
    expect(await wilk.ok(['attach'])).toBe('Early.\n');
    await wilk.run(['--continue', 'run: false']);
    expect((await wilk.run(['attach'])).code).toBe(1);
  });

  test('answers from its input', async () => {
    const { wilk } = await waiting([sh('touch made'), say('Made it.')]);
    expect([await wilk.ok(['attach'], 'y\n'), wilk.has('made')]).toEqual(['Made it.\n', true]);
  });

  test('leaves the work running when it is ended', async () => {
    const { wilk, pid } = await waiting([sh('true')]);
    const { child, output, ended } = wilk.start(['attach']);
    await until(() => output.stderr.includes('(y/n/edit)'));
    child.kill('SIGINT');
    await ended;
    expect(await wilk.sessions()).toMatchObject([{ status: 'waiting', pid }]);
  });
});

describe('notify.command', () => {
  const settings = { notify: { command: 'echo "$WILK_STATUS|$WILK_SESSION|$WILK_TITLE|$WILK_TEXT" >> told' } };
  const told = (wilk) => (wilk.has('told') ? wilk.read('told').trimEnd().split('\n') : []);

  test('hears of a question and of the end, as text that no shell parses', async () => {
    const { wilk, id } = await waiting([sh('true'), say('"; touch injected; $(touch injected)')], { settings });
    await until(() => told(wilk).length);
    await wilk.ok(['tasks', 'deny']);
    await expect
      .poll(() => told(wilk))
      .toEqual([
        `waiting|${id}|go|Execute this command? true`,
        expect.stringMatching(/^completed\|.*\|Done in .*: "; touch injected; \$\(touch injected\)$/),
      ]);
    expect(wilk.has('injected')).toBe(false);
  });

  test('names the agent that asks and the risk, and so does the answer', async () => {
    const files = { '.wilk/agents/ann.md': '---\ndescription: Tidies\ntools: [shell_exec]\n---\nTidy.' };
    const wilk = await project({ files, settings, script: [sh('rm -rf dist')] });
    await wilk.ok(['--detach', '@ann go']);
    await expect.poll(() => told(wilk)[0]).toMatch(/\|ann asks: Execute this command\? ⚠ .*recursively: rm -rf dist$/);
    expect(await wilk.ok(['tasks', 'deny'])).toMatch(/^Denied in \w+, for ann: .*\n⚠ .*recursively/);
  });

  test('is silent while somebody watches, and speaks up when they leave a question behind', async () => {
    const wilk = await project({ script: [say('Seen.'), sh('true')] });
    const { link, idle, question } = await viewerOf(wilk, { settings: { 'notify.command': settings.notify.command } });
    await link.send({ type: 'prompt', text: 'first' });
    await idle();
    await link.send({ type: 'prompt', text: 'second' });
    await question();
    expect([(await wilk.sessions())[0].status, told(wilk)]).toEqual(['waiting', []]);
    link.close();
    await expect.poll(() => told(wilk)).toEqual([expect.stringMatching(/^waiting/)]);
  });

  test('that fails is noted in the session', async () => {
    const held = gate();
    const wilk = await project({
      script: [{ pieces: [held.wait], ...sh('true') }],
      settings: { notify: { command: 'exit 7' } },
    });
    const id = (await wilk.ok(['--detach', 'go'])).trim();
    held.open();
    await expect.poll(() => fs.readFileSync(wilk.journal(id), 'utf8')).toContain('notify.command exited with 7');
  });
});
