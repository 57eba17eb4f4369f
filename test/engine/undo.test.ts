import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { dispatch } from '../../src/engine/intents.ts';
import { checkpointWarning } from '../../src/runtime/checkpoints.ts';
import { CLOCK_SLACK_MS } from '../../src/workspace/checkpoints/uncopied.ts';
import { Snapshots } from '../../src/workspace/checkpoints/snapshots.ts';
import { Store } from '../../src/workspace/checkpoints/store.ts';
import { lacks } from '../support/programs.ts';
import { until } from '../support/until.ts';
import { workbench } from '../support/workbench.ts';
import { UNASKED } from '../support/conversation.ts';

const UNDO = { type: 'undo', apply: true };
const REDO = { type: 'redo', apply: true };
const PREVIEW = { type: 'undo', apply: false };
const COMMIT = 'git add -A; git -c user.name=t -c user.email=t@example.com commit -qm first';

/** Waits until what exists now is older than whatever comes next, even by a file system's coarse clock. */
function clockToMoveOn() {
  const then = Date.now() + 2 * CLOCK_SLACK_MS;
  return until(() => Date.now() > then);
}

/** Every file and link below a folder, with its bytes and whether it can be run. */
function contents(folder: string, prefix = '') {
  const entries = fs.readdirSync(folder, { withFileTypes: true }).filter(({ name }) => name !== '.git');
  return entries.flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return contents(path, `${prefix}${entry.name}/`);
    if (entry.isSymbolicLink()) return `${prefix}${entry.name} -> ${fs.readlinkSync(path)}`;
    return `${prefix}${entry.name} ${fs.statSync(path).mode & 0o100} ${fs.readFileSync(path, 'latin1')}`;
  });
}

describe.skipIf(lacks('git'))('undo and redo', () => {
  const FILES = {
    a: 'a\r\n',
    'dir/b': 'b',
    'git~1': '',
    'odd \n*name': Buffer.from([0, 255]),
    '.gitattributes': '* text=auto ident',
  };

  test.each([
    'echo more >> a; mkdir -p x/y; echo new > x/y/z',
    'rm -r ./*',
    'mv dir moved; mv a b',
    'chmod +x a; ln -s a link',
    'rm a; ln -s dir/b a',
    'rm a; mkdir a; echo x > a/inner',
    'rm a; mkdir -p a/empty/too',
    'rm -r dir; echo x > dir',
    'mv dir real; ln -s real dir',
    'git init -q sub; echo x > sub/file; git init -q empty; git init -q sub/inner; echo y > sub/inner/file',
    'mkdir many; for n in $(seq 150); do echo $n > many/$n; done',
  ])('%s', async (command) => {
    const bench = workbench(FILES);
    const before = contents(bench.cwd);
    expect((await bench.command(command)).status).toBe('completed');
    const after = contents(bench.cwd);
    await bench.send(UNDO);
    expect(contents(bench.cwd)).toEqual(before);
    bench.restart();
    await bench.send(REDO);
    expect(contents(bench.cwd)).toEqual(after);
  });

  test('any run of turns is undone and redone one by one', async () => {
    const name = fc.constantFrom('a', 'dir', 'dir/b', 'c');
    const step = fc.oneof(
      fc.tuple(fc.nat(9), name).map(([text, to]) => `echo ${text} >> ${to}`),
      fc.tuple(fc.constantFrom('rm -r', 'mkdir', 'chmod u+x', 'ln -s c'), name).map((words) => words.join(' ')),
      fc.tuple(name, name).map(([from, to]) => `mv ${from} ${to}`),
    );
    const turns = fc.array(fc.array(step, { minLength: 1, maxLength: 3 }), { minLength: 2, maxLength: 3 });
    const holds = async (steps: string[][]) => {
      const bench = workbench({ a: 'a', 'dir/b': 'b' });
      const states = [contents(bench.cwd)];
      for (const turn of steps) {
        for (const command of [...turn, 'echo x >> count']) await bench.command(command);
        bench.endTurn();
        states.push(contents(bench.cwd));
      }
      const path = [...states.slice(0, -1).reverse(), ...states.slice(1)];
      for (const [index, state] of path.entries()) {
        await bench.send(index < steps.length ? UNDO : REDO);
        expect(contents(bench.cwd)).toEqual(state);
      }
    };
    await fc.assert(fc.asyncProperty(turns, holds), { numRuns: 8 });
  });

  test('previews, then tells the viewers and the model', async () => {
    const bench = workbench({ kept: '1', gone: '1' });
    const { files } = await bench.command('echo 2 > kept; rm gone; touch new');
    expect(files!.map(({ change }) => change)).toEqual(['deleted', 'modified', 'created']);
    expect((await bench.send(PREVIEW)).text).toBe(
      'Undo the turn "turn 1".\nRestore:\n  kept\nBring back:\n  gone\nDelete:\n  new',
    );
    expect(bench.has('new')).toBe(true);
    const { text } = await bench.send(UNDO);
    expect(bench.events('notice')).toMatchObject([{ text }]);
    expect(bench.events('message')).toMatchObject([{ role: 'note', text: expect.stringContaining(text!) }]);
    expect(await bench.send(PREVIEW)).toMatchObject({ ok: false, text: expect.stringMatching(/nothing to undo/) });
  });

  test("leaves the user's changes, and names them", async () => {
    const bench = workbench({ later: '0', between: '0', mine: '0' }, UNASKED);
    await bench.command('echo 1 > later; echo 1 > between; touch new');
    bench.sh('echo user > between; echo user > mine');
    await bench.command('echo 2 >> between');
    bench.sh('echo user >> later');
    expect((await bench.send(UNDO)).text).toMatch(/changed since:\n {2}later\n.*somebody else made:\n {2}between$/);
    expect([bench.sh('cat later between mine'), bench.has('new')]).toEqual(['1\nuser\nuser\nuser\n', false]);
  });

  test('passes over a turn of which nothing can be restored', async () => {
    const bench = workbench();
    await bench.command('touch first');
    bench.endTurn();
    await bench.command('touch second');
    bench.write('second', 'mine');
    expect((await bench.send(PREVIEW)).text).toMatch(/No file will change/);
    for (const _ of [1, 2]) await bench.send(UNDO);
    expect(bench.sh('ls')).toBe('second\n');
  });

  test("covers a file tool's writes to ignored files and outside the project", async () => {
    const bench = workbench({ '.gitignore': '.env', '.env': 'old', '../outside': 'old' }, UNASKED);
    for (const path of ['.env', '../outside']) await bench.use('file_write', { path, content: 'new' });
    await bench.send(UNDO);
    expect(['.env', '../outside'].map(bench.read)).toEqual(['old', 'old']);
  });

  test.each([
    ['rm .gitignore; echo more >> cache/data', ['.env', 'cache/data']],
    ['mv .env visible', ['visible']],
    ['mv ../download .', ['download']],
    ['cat ../download > here; rm ../download', ['here']],
    ['echo small > large', ['large']],
    ['head -c 11000000 /dev/zero > grows', ['grows']],
  ])('after %s, deletes nothing that was there before', async (command, kept) => {
    const files = { '.gitignore': '.env\ncache/', '.env': '1', 'cache/data': '2', '../download': '3', grows: '4' };
    const bench = workbench({ ...files, large: Buffer.alloc(10_000_001) });
    await clockToMoveOn();
    await bench.command('touch made');
    await bench.command(command);
    await bench.send(UNDO);
    expect([...kept, 'made'].filter(bench.has)).toEqual(kept);
  });

  test('names what it has no copy of', async () => {
    const bench = workbench({ '.gitignore': '.env\ndist', '.env': '1', 'dist/a': '', large: Buffer.alloc(10_000_001) });
    await bench.command('rm -r dist large; echo 2 > .env');
    expect(await bench.send(PREVIEW)).toMatchObject({
      ok: false,
      text: expect.stringMatching(/no copy was kept.*\n {2}large\n {2}\.env\n {2}dist\/$/),
    });
  });

  test.each([
    ['echo 2 > local.db', 'local.db'],
    ['rm data/deep/a', 'data/'],
    ['echo 2 >> data/deep/a', 'data/'],
    ['rm ../outside', '/outside'],
    [COMMIT, '.git/'],
  ])('after %s, names %s', async (command, name) => {
    const bench = workbench({ '.gitignore': '*.db\ndata', 'local.db': '1', 'data/deep/a': '1', '../outside': '1' });
    bench.sh('git init -q');
    await bench.command(`${command}; touch made`);
    expect((await bench.send(PREVIEW)).text).toMatch(new RegExp(`no copy was kept.*\n {2}\\S*${name}$`));
  });

  test.each([
    ['sh ../fetch new', true],
    ['sh ../fetch a', true],
    ['cp -p ../old new', false],
  ])('a file that appears with an old date after %s is left: %s', async (command, isLeft) => {
    // As a move from another disk does it.
    const bench = workbench({ a: 'a', '../old': 'only copy', '../fetch': 'rm -f $1; cp -p ../old $1; rm ../old' });
    bench.sh('touch -d 2020-01-01 ../old');
    await bench.command(`${command}; touch made`);
    await bench.send(UNDO);
    expect([bench.sh('cat *').includes('only copy'), bench.has('made')]).toEqual([isLeft, false]);
  });

  test('takes a move back by a rename, which needs no space', async () => {
    const bench = workbench({ a: 'a' });
    const { ino } = fs.statSync(bench.path('a'));
    await bench.command('mkdir dir; mv a dir/b');
    await bench.send(UNDO);
    expect([fs.statSync(bench.path('a')).ino, bench.sh('ls')]).toEqual([ino, 'a\n']);
  });

  test('does only what was previewed', async () => {
    const bench = workbench({ a: 'old', b: 'old' });
    await bench.command('echo new > a; echo new > b');
    bench.write('b', 'mine');
    const { previewed } = await bench.send(PREVIEW);
    bench.write('b', 'new\n');
    await bench.send({ ...UNDO, previewed });
    expect(['a', 'b'].map(bench.read)).toEqual(['old', 'new\n']);

    await bench.command('touch one');
    const stale = await bench.send(PREVIEW);
    await bench.command('touch two');
    expect((await bench.send({ ...UNDO, previewed: stale.previewed })).text).toMatch(/moved on since that preview/);
    expect(bench.sh('ls')).toBe('a\nb\none\ntwo\n');
  });

  test.each([
    [[UNDO], 'before'],
    [[REDO], 'after'],
    [[UNDO, REDO], 'after'],
  ])('one that partly fails is finished or taken back (%#)', async (intents, state) => {
    const bench = workbench({ 'dir/a': 'a', b: 'b' });
    await bench.command('touch earlier');
    bench.endTurn();
    const before = contents(bench.cwd);
    await bench.command('mv dir/a moved; rmdir dir; echo 2 > b; touch made');
    const after = contents(bench.cwd);
    bench.write('dir', 'in the way');
    expect(await bench.send(UNDO)).toMatchObject({ isPartial: true, text: expect.stringMatching(/undo again/) });
    expect(bench.sh('rm dir; ls')).toBe('b\nearlier\nmoved\n');
    for (const intent of intents) expect(await bench.send(intent)).toMatchObject({ ok: true, isPartial: false });
    expect(contents(bench.cwd)).toEqual({ before, after }[state]);
  });

  test('copies a file again before it deletes it, if the first copy is gone', async () => {
    const bench = workbench();
    await bench.command('echo work > made');
    bench.sh(`rm -r ${bench.engine.project.store.folder}/objects/??`);
    await bench.send(UNDO);
    expect(bench.has('made')).toBe(false);
    await bench.send(REDO);
    expect(bench.read('made')).toBe('work\n');
  });

  test('removes the folders that the turn made, and no others', async () => {
    const bench = workbench({ a: '' });
    bench.sh('mkdir empty');
    await clockToMoveOn();
    await bench.command('mkdir -p empty/x/y; touch empty/x/y/z');
    await bench.send(UNDO);
    expect(['empty', 'empty/x'].filter(bench.has)).toEqual(['empty']);
  });

  test('leaves nothing of a renamed folder, and keeps the empty one that it was moved into', async () => {
    const bench = workbench({ 'old/inner/a': 'a', 'old/b': 'b' });
    bench.sh('mkdir empty');
    await clockToMoveOn();
    await bench.command('mv old empty/new');
    await bench.send(UNDO);
    expect(['old/inner/a', 'empty', 'empty/new'].filter(bench.has)).toEqual(['old/inner/a', 'empty']);
    await bench.send(REDO);
    expect(['old', 'empty/new/inner/a'].filter(bench.has)).toEqual(['empty/new/inner/a']);
  });

  test('brings a private file back private, in a resumed session too', async () => {
    const bench = workbench({ diary: 'a', tool: 'b' });
    bench.sh('chmod 600 diary; chmod 700 tool');
    await bench.command('true');
    bench.endTurn();
    bench.restart();
    await bench.command('rm diary tool');
    await bench.send(UNDO);
    expect(['diary', 'tool'].map((name) => fs.statSync(bench.path(name)).mode & 0o777)).toEqual([0o600, 0o700]);
  });

  test('writes through no link that has appeared since, and brings a secret back private', async () => {
    const bench = workbench({ 'dir/a': 'a', 'server.key': 'k', '../out/other': '' });
    await bench.command('rm -r dir server.key');
    bench.sh('ln -s ../out dir');
    expect((await bench.send(UNDO)).text).toMatch(/dir\/a now lies behind a symbolic link/);
    expect([bench.has('../out/a'), fs.statSync(bench.path('server.key')).mode & 0o777]).toEqual([false, 0o600]);
  });

  test("never touches the user's repository, and follows its rules from a subfolder", async () => {
    const files = { '../.gitignore': '*.log\n/app/built\n/a', a: '1', 'forced.log': '1' };
    const bench = workbench(files, {}, 'repository/app');
    bench.sh(`git init -q ..; git add -f forced.log; ${COMMIT}; echo 2 > a; git add a`);
    const before = contents(bench.path('../.git'));
    const outcome = await bench.command('echo 3 > a; echo 3 > forced.log; touch run.log built');
    await bench.send(UNDO);
    expect(outcome.files!.map(({ path }) => path)).toEqual(['a', 'forced.log']);
    expect([bench.sh('cat a forced.log'), contents(bench.path('../.git'))]).toEqual(['2\n1', before]);
  });

  test('covers the files of a repository inside the project', async () => {
    const bench = workbench({ 'inner/a': 'old' });
    bench.sh(`cd inner; git init -q; ${COMMIT}`);
    await bench.command('echo new > inner/a');
    await bench.send(UNDO);
    expect(bench.read('inner/a')).toBe('old');
  });

  test('goes back to a step', async () => {
    const bench = workbench();
    const item = { status: 'TODO', checkbox: null, createdAt: 0, updatedAt: 0 };
    const steps = ['1.1', '1.2', '1.3', '1.4'].map((id) => ({ ...item, id }));
    Object.assign(bench.engine.state, { plan: { tasks: [{ ...item, id: '1', steps }] } });
    for (const stepId of ['1.1', '1.2', '1.3']) {
      await bench.command(`touch ${stepId}`, { stepId });
      bench.endTurn();
    }
    expect(await bench.send({ ...UNDO, toStep: '7' })).toMatchObject({ ok: false, usage: true });
    expect((await bench.send({ ...UNDO, toStep: '1.4' })).text).toMatch(/no call has run for step 1\.4/);
    await bench.send({ ...UNDO, toStep: '1.2' });
    expect(bench.sh('ls')).toBe('1.1\n');
  });

  test('is refused during a turn, and redo after a new change', async () => {
    const bench = workbench();
    await bench.command('touch a');
    expect((await dispatch(bench.engine, UNDO as never)).text).toMatch(/under way/);
    await bench.send(UNDO);
    await bench.command('touch b');
    expect((await bench.send(REDO)).text).toMatch(/nothing to redo/);
  });

  test("the session's diff is the net change, less what was undone", async () => {
    const bench = workbench({ a: 'one\n' }, UNASKED);
    expect((await bench.send({ type: 'diff' })).text).toBe('This session has changed no files.');
    await bench.use('file_write', { path: 'a', content: 'two\n' });
    await bench.command("echo three > a; printf '\\0' > binary");
    bench.endTurn();
    await bench.command('echo x > undone');
    await bench.send(UNDO);
    expect((await bench.send({ type: 'diff' })).text).toBe(
      '--- a/a\n+++ b/a\n@@ -1,1 +1,1 @@\n-one\n+three\n--- /dev/null\n+++ b/binary\nBinary files differ',
    );
    await bench.command('seq 100000 > long; for n in $(seq 205); do echo $n > x$n; done');
    expect((await bench.send({ type: 'diff' })).text).toMatch(/b\/long\nThis diff is too long[^]*… and 8 more files$/);
  });
});

describe.skipIf(lacks('git'))('a checkpoint', () => {
  test('holds other writes back but no read, and records an interrupted command', async () => {
    const bench = workbench({ a: 'a' }, UNASKED);
    const [running, waiting] = [new AbortController(), new AbortController()];
    const command = bench.command('touch begun; exec sleep 60', { signal: running.signal });
    await until(() => bench.has('begun'));
    const given = bench.use('file_write', { path: 'given-up', content: '' }, { signal: waiting.signal });
    const write = bench.use('file_write', { path: 'b', content: '' });
    expect((await bench.use('file_search', {})).result).toBe('a\nbegun');
    waiting.abort();
    expect((await given).status).toBe('interrupted');
    running.abort();
    expect(await command).toMatchObject({ status: 'interrupted', files: [{ path: 'begun', change: 'created' }] });
    await write;
    expect(bench.sh('ls')).toBe('a\nb\nbegun\n');
  });

  test('is never taken of the home folder, which the prompt and the undo say', async () => {
    const bench = workbench({ a: 'old' }, UNASKED, 'home');
    const { engine: session } = bench;
    const context = { session, workspace: session.project, signal: new AbortController().signal };
    expect(await checkpointWarning(context)).toMatch(/can't be undone.*home folder/);
    await bench.command('touch b');
    await bench.command('touch c');
    await bench.use('file_write', { path: 'a', content: 'new' });
    expect(bench.events('notice')).toHaveLength(1);
    expect((await bench.send(UNDO)).text).toMatch(/2 calls ran without a checkpoint:\n.*home folder/);
    expect([bench.read('a'), bench.has('b')]).toEqual(['old', true]);
  });

  test('needs git, and a write goes ahead without it', async () => {
    const bench = workbench();
    vi.stubEnv('PATH', bench.home);
    const { files } = await bench.use('file_write', { path: 'a', content: 'x' });
    expect(bench.events('question')[0].notes).toEqual([expect.stringMatching(/git is not installed/)]);
    expect([bench.read('a'), files]).toEqual(['x', [{ path: 'a', change: 'created' }]]);
  });

  test.each([
    [{ files: 1 }, /over 1 files/],
    [{ bytes: 5 }, /over 5 B to copy/],
    [{ storeBytes: -1 }, /checkpoints fill/],
    [{ seconds: 0 }, /took over 0 s/],
  ])('is refused past the limit %j', async (limit, message) => {
    const bench = workbench({ a: 'aaa', b: 'bbb' });
    const limits = { files: 9, bytes: 99, storeBytes: 1e6, seconds: 30, ...limit };
    await expect(new Snapshots(new Store(bench.cwd, join(bench.root, 'store')), limits).take()).rejects.toThrow(
      message,
    );
  });

  test('runs no git that is found in the project', async () => {
    const bench = workbench({ 'bin/git': '#!/bin/sh\ntouch ../ran' });
    bench.sh('chmod +x bin/git');
    vi.stubEnv('PATH', `bin:${bench.path('bin')}:${process.env.PATH}`);
    expect([(await bench.command('touch a')).files?.length, bench.has('../ran')]).toEqual([1, false]);
  });

  test("leaves out Wilk's own state where that is in the project", async () => {
    const bench = workbench();
    vi.stubEnv('XDG_STATE_HOME', bench.path('state'));
    bench.restart();
    expect((await bench.command('touch a')).files).toEqual([{ path: 'a', change: 'created' }]);
  });
});
