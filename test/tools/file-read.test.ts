import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { workbench } from '../support/workbench.ts';
import { UNASKED } from '../support/conversation.ts';

const numbers = (count: number) => Array.from({ length: count }, (_, index) => `line ${index + 1}\n`).join('');

describe('file_read', () => {
  test.each(['one\ntwo\n', 'one\ntwo', '\ufeffone\r\ntwo\r\n'])('numbers the lines of %j', async (text) => {
    const outcome = await workbench({ a: text }).use('file_read', { path: 'a' });
    expect(outcome).toMatchObject({ summary: 'Read 2 lines', result: '1\tone\n2\ttwo', view: 'code' });
  });

  test('reads a part, and says how to read on', async () => {
    const { use } = workbench({ a: numbers(3000), empty: '' });
    expect((await use('file_read', { path: 'a', offset: 7, limit: 2 })).result).toBe(
      '7\tline 7\n8\tline 8\n[Lines 7-8 of 3000. Read on with offset 9.]',
    );
    expect((await use('file_read', { path: 'a', limit: 9999 })).summary).toBe('Read 2000 lines of 3000');
    expect((await use('file_read', { path: 'a', offset: 3001 })).result).toMatch(/3000 lines.*past its end/);
    expect((await use('file_read', { path: 'empty' })).result).toBe('empty is empty.');
  });

  test('bounds wide lines, and one endless line', async () => {
    const { use } = workbench({ wide: `${'x'.repeat(999)}\n`.repeat(100), endless: 'é'.repeat(2_000_000) });
    expect((await use('file_read', { path: 'wide' })).result).toMatch(/\[Lines 1-39 of 100\. Read on with offset 40/);
    expect((await use('file_read', { path: 'endless' })).result).toMatch(/^1\té{8000}… \[the rest of this line/);
  });

  test('shows a gauge over 1 MB only, and joins characters that lie across pieces', async () => {
    const bench = workbench({ small: 'a', large: '€€€€\n'.repeat(100_000) });
    const live = vi.spyOn(bench.engine, 'live');
    await bench.use('file_read', { path: 'small' });
    expect(live).not.toHaveBeenCalled();
    const { result } = await bench.use('file_read', { path: 'large', offset: 20_165, limit: 1 });
    expect(result).toMatch(/^20165\t€€€€\n/);
    expect(live.mock.calls.length).toBeGreaterThan(2);
    expect(live.mock.lastCall![0]).toMatchObject({ progress: { current: 1_300_000, total: 1_300_000, unit: 'bytes' } });
  });

  test.each([
    ['dates.ts', /does not exist\. Did you mean date\.ts\?/],
    ['no/such/file', /does not exist\.$/],
    ['folder', /is a folder/],
    ['image', /is binary/],
    ['wide', /UTF-16/],
    ['latin', /is not UTF-8/],
    ['huge', /too large: 300 MB, and the limit is 200 MB/],
    ['pipe', /pipe/],
    ['loop', /loop of symbolic links/],
    ['date.ts/x', /is a file, not a folder/],
    ['a\0b', /NUL character/],
  ])('says what is wrong with %j', async (path, message) => {
    const bench = workbench({
      'date.ts': '',
      huge: '',
      image: Buffer.from([0x89, 0x50, 0, 0]),
      wide: Buffer.from('\ufeffhi', 'utf16le'),
      latin: Buffer.from('café', 'latin1'),
    });
    bench.sh('mkdir folder; mkfifo pipe; ln -s loop loop');
    fs.truncateSync(bench.path('huge'), 300_000_000);
    expect(await bench.use('file_read', { path })).toMatchObject({
      status: 'failed',
      result: expect.stringMatching(message),
    });
  });

  test.each(['../outside', 'link', '~/notes', '.env', 'innocent', 'keys/id_rsa'])('asks for %s', async (path) => {
    const files = { '../outside': 'hush', '../home/notes': 'hush', '.env': 'hush', 'keys/id_rsa': 'hush' };
    const bench = workbench(files, UNASKED);
    bench.sh('ln -s ../outside link; ln -s .env innocent');
    expect((await bench.use('file_read', { path })).result).toBe('1\thush');
    bench.answer = () => ({ kind: 'no' });
    const declined = await bench.use('file_read', { path });
    expect([declined.status, declined.result.includes('hush')]).toEqual(['skipped', false]);
    expect(bench.events('question').map(({ kind }) => kind)).toEqual(['action', 'action']);
  });

  test("doesn't ask for a template, a name that begins with dots, or a command's log", async () => {
    const bench = workbench({ '.env.example': 'a', '..odd': 'a' });
    const log = join(bench.engine.folder, 'output/7.log');
    bench.write(log, Buffer.from('a\xff', 'latin1'));
    for (const path of ['.env.example', '..odd', bench.path('..odd'), log])
      expect((await bench.use('file_read', { path })).result).toMatch(/^1\ta/);
    expect(bench.events('question')).toEqual([]);
  });
});

test.each([
  ['file_read', {}],
  ['file_edit', { old_text: 'a', new_text: 'b' }],
])('%s says where a file is that it looked for in the wrong folder', async (tool, args) => {
  const { use } = workbench({ 'lib/index.js': 'a', 'built/index.js': 'a', '.gitignore': 'built' });
  const { result } = await use(tool, { path: 'src/index.js', ...args });
  expect(result).toBe('src/index.js does not exist. Did you mean lib/index.js?');
});
