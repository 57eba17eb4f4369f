import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import MiniSearch from 'minisearch';
import { describe, expect, test, vi } from 'vitest';
import { passagesOf, TermCounter } from '../../src/search/passages.ts';
import { rank } from '../../src/search/rank.ts';
import { SearchIndex } from '../../src/search/search-index.ts';
import { workbench } from '../support/workbench.ts';

const DOCUMENTS = {
  'billing.md': '\ufeff# Billing\r\n\r\nInvoices are monthly.\r\n\r\n## Retries\r\nA failed payment is retried.\r\n',
  'deploy.md': 'A failed release is rolled back.',
  'src/clock.ts': 'export function parseHTTPDate(raw_header) {}',
  'ja.txt': '東京都の天気は晴れです。',
  'zh.txt': '数据库连接失败时重试。',
  'th.txt': 'การชำระเงินล้มเหลว',
  'fr.txt': 'Le café est fermé.',
};
const search = async (bench, query: string) => (await bench.use('rag_search', { query })).result as string;
const pathsIn = (result: string) => [...result.matchAll(/^(.+):\d+-\d+ \(score/gm)].map(([, path]) => path);
const indexings = (bench) => bench.events('node').flatMap(({ summary }) => summary?.match(/^Indexed.*/) ?? []);

describe('rag_search', () => {
  test('gives passages with path, lines and score', async () => {
    const { summary, result } = await workbench(DOCUMENTS).use('rag_search', { query: 'retry of failed payments' });
    expect(summary).toBe('Retrieved 2 documents');
    expect(result).toMatch(/^billing\.md:5-6 \(score \d+\.\d\)\n## Retries\nA failed payment is retried\.\n\ndeploy/);
  });

  test.each([
    ['parsing dates', 'src/clock.ts'],
    ['parse_http_date', 'src/clock.ts'],
    ['parsehttpdate', 'src/clock.ts'],
    ['rawHeader', 'src/clock.ts'],
    ['clock', 'src/clock.ts'],
    ['天気', 'ja.txt'],
    ['连接失败', 'zh.txt'],
    ['ชำระเงิน', 'th.txt'],
    ['CAFE', 'fr.txt'],
  ])('finds %s in %s', async (query, path) => {
    expect(pathsIn(await search(workbench(DOCUMENTS), query))[0]).toBe(path);
  });

  test.each(['walrus', '???', 'constructor __proto__'])('says that %s finds nothing', async (query) => {
    expect(await search(workbench(DOCUMENTS), query)).toMatch(/^No passage in 7 files/);
    expect(await search(workbench(), query)).toMatch(/^No passage in 0 files/);
  });

  test('finds other files beside a long one that fits the words better throughout', async () => {
    const files = { 'long.md': '# Walrus\nwalrus walrus\n'.repeat(1500), 'short.md': 'A walrus, among other things.' };
    expect(pathsIn(await search(workbench(files), 'walrus'))).toEqual(['long.md', 'long.md', 'long.md', 'short.md']);
  });

  test('leaves out secrets, links, and what is ignored, binary or generated', async () => {
    const names = ['kept.md', '.env', 'built/a.md', '../out/a.md', 'yarn.lock'];
    const bench = workbench({ ...Object.fromEntries(names.map((name) => [name, 'walrus'])), '.gitignore': 'built' });
    bench.write('binary', 'walrus \0');
    bench.sh('ln -s ../out door; ln -s .env innocent');
    expect(pathsIn(await search(bench, 'walrus'))).toEqual(['kept.md']);
  });

  test('keeps to rag.paths, and names the entries that it cannot use', async () => {
    const files = { 'docs/a.md': 'walrus', 'b.md': 'walrus', '.env': 'walrus', '../out/c.md': 'walrus' };
    const bench = workbench(files, { 'rag.paths': ['docs/', 'docs/a.md', '~/notes.md', 'door', '.env', 'dosc'] });
    bench.write('../home/notes.md', 'walrus');
    bench.sh('ln -s ../out door');
    const result = await search(bench, 'walrus');
    expect(pathsIn(result).sort()).toEqual([join(bench.home, 'notes.md'), 'docs/a.md']);
    expect(result).toMatch(/door is a link out[^]*\.env may hold secrets[^]*dosc does not exist/);
  });

  test('indexes under a gauge, then only what changed, in a later engine too', async () => {
    const bench = workbench(DOCUMENTS);
    const live = vi.spyOn(bench.engine, 'live');
    await search(bench, 'release');
    expect(live.mock.lastCall![0]).toMatchObject({ progress: { current: 7, total: 7, unit: 'files' } });
    bench.sh('rm deploy.md; echo release >> fr.txt');
    bench.restart();
    for (const _ of [1, 2]) expect(pathsIn(await search(bench, 'release'))).toEqual(['fr.txt']);
    expect(indexings(bench)).toEqual(['Indexed 7 files', 'Indexed 1 file']);
  });

  test('mends a damaged index, keeps it from growing, and removes those long unused', async () => {
    const bench = workbench({ a: 'walrus', b: 'seal' });
    await search(bench, 'walrus');
    const folder = join(bench.home, '.local/state/wilk/search');
    const file = join(folder, fs.readdirSync(folder)[0]);
    fs.writeFileSync(file, '{"path":3}\n{"torn');
    bench.write(join(folder, 'unused'), '');
    fs.utimesSync(join(folder, 'unused'), 1, 1);
    bench.restart();
    for (let round = 0; round < 8; round++) {
      bench.write('b', 'seal '.repeat(round));
      expect(pathsIn(await search(bench, 'walrus'))).toEqual(['a']);
    }
    expect([bench.read(file).trim().split('\n').length <= 4, fs.readdirSync(folder).length]).toEqual([true, 1]);
  });

  test('lets other work in while it indexes, and can be interrupted', async () => {
    const text = Array.from({ length: 20_000 }, (_, index) => `wordNumber${index}\n`).join('');
    const bench = workbench({ a: text, b: text, c: text });
    const controller = new AbortController();
    bench.engine.onEvent((event) => {
      if (event.type === 'node_opened' && event.kind === 'operation') setImmediate(() => controller.abort());
    });
    expect((await bench.use('rag_search', { query: 'word' }, { signal: controller.signal })).status).toBe(
      'interrupted',
    );
    expect(pathsIn(await search(bench, 'word'))).toHaveLength(9);
  });

  test('stops at its limits', async () => {
    const { cwd } = workbench({ a: 'x', large: 'xxxx', b: 'x', c: 'x' });
    const index = await SearchIndex.open(cwd, { files: 2, bytes: 99, fileBytes: 3 });
    const found = await index.compareWith(['a', 'large', 'b', 'c'], new AbortController().signal);
    expect(found).toMatchObject({ stale: [{ path: 'a' }, { path: 'b' }], leftOut: 1 });
  });
});

test('passages hold each line that has text exactly once', () => {
  const line = fc.constantFrom('', ' ', '# Title', 'word', 'long '.repeat(100), 'wide '.repeat(400));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 40, size: 'max' }), (lines) => {
      const passages = [...passagesOf('a.md', lines.join('\n'), new TermCounter())];
      const covered = passages.flatMap(({ first, last }) => lines.slice(first - 1, last));
      expect(covered.filter((text) => text.trim())).toEqual(lines.filter((text) => text.trim()));
    }),
  );
});

describe('scores are those of a whole MiniSearch index', () => {
  const words = fc.array(fc.constantFrom('cat', 'catfish', 'fish', 'dog', 'owl', 'eel', 'yak', 'elk'), {
    minLength: 1,
  });
  const expectSame = (texts: string[][], query: string[]) => {
    const whole = new MiniSearch({ fields: ['text'] });
    whole.addAll(texts.map((text, id) => ({ id, text: text.join(' ') })));
    const files = texts.map((text, id) => ({
      path: String(id),
      size: 0,
      changedAt: 0,
      passages: [...passagesOf('', text.join(' '), new TermCounter())],
    }));
    const best = whole.search([...new Set(query)].join(' ')).slice(0, 10);
    const scores = rank(files, query.join(' ')).map(({ score }) => score);
    expect(scores).toEqual(best.map(({ score }) => expect.closeTo(score, 6)));
  };

  test('for a few passages', () => {
    fc.assert(fc.property(fc.array(words, { maxLength: 12 }), words, expectSame));
  });

  test('for more than the shortlist holds', () => {
    expectSame(fc.sample(words, 3000), ['cat', 'dog', 'owl']);
  });
});

test('neither a .gitignore above the repository nor one that hides a named folder leaves the index empty', async () => {
  const files = { '../.gitignore': '*\n', '.gitignore': 'notes/*\n', 'src/a.md': 'needle', 'notes/b.md': 'needle' };
  const bench = workbench(files, { 'rag.paths': ['.', 'notes'] }, 'outer/project');
  bench.sh('git init -q');
  const { result } = await bench.use('rag_search', { query: 'needle' });
  expect(result.match(/^\S+\.md/gm).sort()).toEqual(['notes/b.md', 'src/a.md']);
});
