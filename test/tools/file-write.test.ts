import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { lacks } from '../support/programs.ts';
import { workbench } from '../support/workbench.ts';
import { UNASKED } from '../support/conversation.ts';

const edit = (path: string, old_text: string, new_text: string) => ({ path, old_text, new_text });

describe('a write', () => {
  test('asks under its diff, and reports it', async () => {
    const bench = workbench({ a: 'one\r\ntwo\r\n' });
    const outcome = await bench.use('file_edit', edit('a', 'two', '2\n3'));
    const diff = 'a\n@@ -1,2 +1,3 @@\n one\n-two\n+2\n+3';
    expect(bench.events('question')).toMatchObject([{ kind: 'write', prompt: 'Apply this change?', subject: diff }]);
    expect(outcome).toMatchObject({ summary: '+2 −1', detail: diff, files: [{ path: 'a', change: 'modified' }] });
    expect(bench.read('a')).toBe('one\r\n2\r\n3\r\n');
  });

  test('makes folders only once it is approved', async () => {
    const bench = workbench();
    bench.answer = () => ({ kind: 'no', reason: 'not there' });
    expect((await bench.use('file_write', { path: 'x/y/z', content: '' })).result).toContain('not there');
    expect(bench.has('x')).toBe(false);
    bench.answer = () => ({ kind: 'yes' });
    const { files } = await bench.use('file_write', { path: 'x/y/z', content: '' });
    expect([files, bench.read('x/y/z')]).toEqual([[{ path: 'x/y/z', change: 'created' }], '']);
  });

  test('keeps the BOM, line endings, mode and links', async () => {
    const bench = workbench({ real: '\ufeffold\r\n' }, UNASKED);
    bench.sh('chmod 750 real; ln -s real link; ln -s later dangling');
    await bench.use('file_write', { path: 'link', content: 'a\nb\n' });
    await bench.use('file_write', { path: 'dangling', content: 'c' });
    expect([bench.read('real'), bench.read('later')]).toEqual(['\ufeffa\r\nb\r\n', 'c']);
    expect(fs.statSync(bench.path('real')).mode & 0o777).toBe(0o750);
    expect(bench.sh('readlink link; readlink dangling; ls -A')).toBe('real\nlater\ndangling\nlater\nlink\nreal\n');
  });

  test.each([
    ['file_edit', edit('twice', 'absent', 'y'), /old_text is not in twice/],
    ['file_edit', edit('twice', 'x', 'y'), /occurs 2 times in twice \(lines 1, 3\)/],
    ['file_edit', edit('missing', 'x', 'y'), /does not exist/],
    ['file_edit', edit('latin', 'x', 'y'), /not UTF-8/],
    ['file_write', { path: 'binary', content: 'y' }, /binary/],
    ['file_write', { path: 'huge', content: 'y' }, /too large/],
    ['file_write', { path: 'locked', content: 'y' }, /read-only/],
    ['file_write', { path: '.', content: 'y' }, /is a folder/],
    ['file_write', { path: 'twice/below', content: 'y' }, /is a file, not a folder/],
  ])('%s %j is refused, and harms nothing', async (tool, args, message) => {
    const bench = workbench({
      twice: 'x\n\nx',
      latin: Buffer.from('xé', 'latin1'),
      binary: 'x\0',
      locked: 'x',
      huge: '',
    });
    fs.chmodSync(bench.path('locked'), 0o444);
    fs.truncateSync(bench.path('huge'), 10_000_001);
    const before = bench.sh('cksum *');
    expect(await bench.use(tool, args)).toMatchObject({ status: 'failed', result: expect.stringMatching(message) });
    expect([bench.sh('cksum *'), bench.events('question')]).toEqual([before, []]);
  });

  test('is refused if the file changed since it was read, under an earlier engine too', async () => {
    const bench = workbench({ a: 'one' }, UNASKED);
    await bench.use('file_read', { path: 'a' });
    bench.write('a', 'one, and mine');
    bench.restart();
    expect((await bench.use('file_write', { path: 'a', content: 'x' })).result).toMatch(/changed since you read it/);
    await bench.use('file_read', { path: 'a' });
    bench.sh('touch a');
    await bench.use('file_edit', edit('a', 'one', 'two'));
    await bench.use('file_edit', edit('a', 'two', 'three'));
    expect(bench.read('a')).toBe('three, and mine');
  });

  test("doesn't take one agent's read for another's", async () => {
    const bench = workbench({ a: 'one' }, UNASKED);
    await bench.use('file_read', { path: 'a' });
    const turn = bench.engine.state.turn!.node.id;
    const parent = String(bench.engine.commit({ type: 'open_node', parent: turn, kind: 'agent', name: 'Agent' }).seq);
    await bench.use('file_write', { path: 'a', content: 'theirs' }, { parent, conversation: parent });
    await bench.use('file_write', { path: 'a', content: 'stale' });
    expect(bench.read('a')).toBe('theirs');
  });

  test.each([
    ['old', 'echo mine > old', 'old'],
    ['new', 'echo mine > new', 'new'],
    ['sub/new', 'mkdir ../out; echo mine > ../out/new; ln -s ../out sub', '../out/new'],
  ])('leaves %s alone if it changed while the question waited', async (path, meanwhile, harmed) => {
    const bench = workbench({ old: 'old' });
    bench.answer = () => (bench.sh(meanwhile), { kind: 'yes' });
    expect((await bench.use('file_write', { path, content: 'x' })).result).toMatch(/changed while this call waited/);
    expect([bench.read(harmed), bench.events('checkpoint')]).toEqual(['mine\n', []]);
  });

  test('of two at once on one file, one is applied whole and the other refused', async () => {
    const bench = workbench({ a: 'left right' }, UNASKED);
    const both = ['left', 'right'].map((word) => bench.use('file_edit', edit('a', word, word.toUpperCase())));
    const applied = (await Promise.all(both)).filter(({ status }) => status === 'completed');
    expect(bench.read('a').match(/LEFT|RIGHT/g)).toHaveLength(applied.length);
    expect(applied.length).toBeGreaterThan(0);
  });

  test("shows none of a secret's other lines", async () => {
    const bench = workbench({ '.env': 'KEY=hush\nPORT=1\n' });
    await bench.use('file_edit', edit('.env', 'PORT=1', 'PORT=2'));
    expect(JSON.stringify([bench.events('question'), bench.events('node')])).toMatch(/^(?!.*hush).*PORT=2/);
  });

  test.each(['.env', '../outside'])("asks before it says whether a guess at %s's text was right", async (path) => {
    const bench = workbench({ [path]: 'KEY=hush\nKEY=hush\n' });
    bench.answer = () => ({ kind: 'no' });
    const guesses = [
      await bench.use('file_edit', edit(path, 'KEY=hu', 'x')),
      await bench.use('file_edit', edit(path, 'KEY=no', 'x')),
      await bench.use('file_write', { path, content: 'KEY=hush\nKEY=hush\n' }),
      await bench.use('file_write', { path, content: 'KEY=no\n' }),
    ];
    expect(new Set(guesses.map(({ result }) => result))).toEqual(new Set(['The user declined, so this was not done.']));
    bench.answer = () => ({ kind: 'yes' });
    expect((await bench.use('file_edit', edit(path, 'KEY=hu', 'x'))).result).toContain('occurs 2 times');
  });

  test('on a read-only secret answers the same to a right guess and a wrong one', async () => {
    const bench = workbench({ '.env': 'KEY=hush\n' });
    bench.sh('chmod 444 .env');
    for (const guess of ['KEY=hu', 'KEY=no'])
      expect((await bench.use('file_edit', edit('.env', guess, 'x'))).result).toMatch(/is read-only/);
    expect(bench.events('question')).toEqual([]);
  });

  test('that is too large for a secret asks before it says so', async () => {
    const bench = workbench({ '.env': 'KEY=hush\n' });
    const { result } = await bench.use('file_edit', edit('.env', 'hush', 'x'.repeat(10_000_000)));
    expect([result, bench.events('question').length]).toEqual([expect.stringMatching(/over the limit/), 1]);
  });
});

describe('which writes ask', () => {
  const PATHS = ['a', 'b', '../outside', '.git/hooks/pre-commit', '.wilkrc.json'];
  const WARNED = PATHS.slice(2);
  const SANDBOXED = [
    [{ 'commands.sandbox': true }, 'yes', WARNED],
    [{ 'commands.sandbox': true, ...UNASKED }, 'yes', WARNED],
  ];
  test.each([
    [{}, 'yes', PATHS],
    [{}, 'always', ['a', ...WARNED]],
    [UNASKED, 'yes', []],
    ...(lacks('bwrap') ? [] : SANDBOXED),
  ])('with %j, answering %s', async (settings, kind, expected) => {
    const bench = workbench({}, settings);
    const asked: string[] = [];
    for (const path of PATHS) {
      bench.answer = ({ always }) => (asked.push(path), { kind: always ? kind : 'yes' });
      await bench.use('file_write', { path, content: 'x' });
    }
    expect([asked, PATHS.every(bench.has)]).toEqual([expected, true]);
  });

  test('one that fails asks only where one that succeeds would', async () => {
    const bench = workbench({ '.env': 'a', '../outside': 'a' }, { 'commands.sandbox': true });
    for (const path of ['.env', '../outside']) await bench.use('file_edit', edit(path, 'b', 'c'));
    expect(bench.events('question')).toMatchObject([{ subject: expect.stringContaining('outside') }]);
  });

  test('"always" outlasts a switch of model or mode', async () => {
    const bench = workbench();
    bench.answer = () => ({ kind: 'always' });
    await bench.use('file_write', { path: 'a', content: 'x' });
    bench.engine.changeSettings({ model: 'another' });
    await bench.send({ type: 'switch', autoExecute: false });
    await bench.use('file_write', { path: 'b', content: 'x' });
    expect([bench.events('question').length, bench.has('b')]).toEqual([1, true]);
  });

  test('"always" ends with its invocation', async () => {
    const bench = workbench();
    bench.answer = () => ({ kind: 'always' });
    await bench.use('file_write', { path: 'a', content: 'x' });
    bench.engine.configure({ settings: bench.engine.invocation.settings, viewer: 2, env: {} });
    await bench.use('file_write', { path: 'b', content: 'x' });
    expect(bench.events('question')).toHaveLength(2);
  });
});
