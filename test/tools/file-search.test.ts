import { describe, expect, test } from 'vitest';
import { workbench } from '../support/workbench.ts';

const FILES = {
  '.gitignore': 'built/\n*.log\n',
  '.github/ci.yml': 'needle',
  '.git/config': 'needle',
  '.env': 'needle=hush',
  'built/out.ts': 'needle',
  'run.log': 'needle',
  'src/a.ts': 'hay\r\nneedle\r\n',
  'src/deep/b: c.md': '--needle',
  'src/server.key': 'needle hush',
  'src/image': 'needle\0',
  '../out/far': 'needle hush',
};
const [CI, A, B] = ['.github/ci.yml:1:needle', 'src/a.ts:2:needle', 'src/deep/b: c.md:1:--needle'];

describe('file_search', () => {
  test.each([
    [{ pattern: 'needle' }, [CI, A, B]],
    [{ pattern: 'needle', glob: '**/*' }, [CI, A, B]],
    [{ pattern: '^needle$', path: 'src' }, [A]],
    [{ pattern: '--needle' }, [B]],
    [{ pattern: '(?<=-)needle' }, [B]],
    [{ pattern: 'needle', path: 'src/a.ts' }, [A]],
    [{ pattern: 'needle', glob: '*.ts' }, [A]],
    [{ pattern: 'needle', path: 'src', glob: 'src/**/*.md' }, [B]],
    [{ pattern: 'needle', path: 'src', glob: 'deep/*' }, [B]],
    [{ pattern: 'needle', path: 'built' }, ['built/out.ts:1:needle']],
    [{ glob: './src/*.{ts,key}' }, ['src/a.ts', 'src/server.key']],
    [{ path: 'src/deep', pattern: '', glob: '' }, ['src/deep/b: c.md']],
  ])('%j', async (args, hits) => {
    const bench = workbench(FILES);
    bench.sh('ln -s ../out door; ln -s .env innocent');
    expect((await bench.use('file_search', args)).result.split('\n')).toEqual(hits);
    expect(bench.events('question')).toEqual([]);
  });

  test.each(['.env', '*.key', 'door/**', 'innocent'])('the glob %s reaches no secret', async (glob) => {
    const bench = workbench(FILES);
    bench.sh('ln -s ../out door; ln -s .env innocent');
    expect((await bench.use('file_search', { pattern: 'hush', glob })).summary).toBe('No matches');
  });

  test.each(['.env', 'door', '../out/far'])('asks before it searches %s', async (path) => {
    const bench = workbench(FILES);
    bench.sh('ln -s ../out door');
    expect((await bench.use('file_search', { pattern: 'hush', path })).summary).toBe('Found 1 match in 1 file');
    bench.answer = () => ({ kind: 'no' });
    expect((await bench.use('file_search', { pattern: 'hush', path })).status).toBe('skipped');
  });

  test('tells a glob that fits no file from a text that is in none', async () => {
    const { use } = workbench({ 'a.js': 'x' });
    expect((await use('file_search', { pattern: 'x', glob: '*.ts' })).result).toMatch(
      /^No file matches the glob \*\.ts/,
    );
    expect((await use('file_search', { pattern: 'y', glob: '*.js' })).result).toMatch(/^No matches/);
  });

  test('is bounded, and says so', async () => {
    const { use } = workbench({ many: 'x\n'.repeat(100_000), wide: 'y'.repeat(100_000) });
    const { summary, result } = await use('file_search', { pattern: 'x' });
    expect([summary, result.split('\n').at(-1)]).toEqual([
      'Found over 200 matches in 1 file',
      expect.stringMatching(/more/),
    ]);
    expect((await use('file_search', { pattern: 'y' })).result.length).toBeLessThan(400);
  });

  test.each([
    [{ pattern: 'call(' }, /^The pattern is not a valid regex: unclosed group\. .*backslash before it\.$/],
    [{ glob: '[' }, /glob/],
    [{ path: 'scr' }, /does not exist\. Did you mean src/],
    [{ path: 'pipe', pattern: 'x' }, /pipe/],
  ])('says what is wrong with %j', async (args, message) => {
    const bench = workbench(FILES);
    bench.sh('mkfifo pipe');
    const outcome = await bench.use('file_search', args);
    expect(outcome).toMatchObject({ status: 'failed', result: expect.stringMatching(message) });
  });

  test('finds nothing in an empty folder, without a fault', async () => {
    const { use } = workbench();
    expect((await use('file_search', { pattern: 'x' })).summary).toBe('No matches');
    expect((await use('file_search', { glob: '*' })).summary).toBe('No files');
  });
});

describe('ignore files', () => {
  const needles = async (bench, args = {}) => {
    const { result } = await bench.use('file_search', { pattern: 'needle', ...args });
    return result.split('\n').map((hit) => hit.replace(':1:needle', ''));
  };

  describe.each([
    ['a repository', 'git init -q'],
    ['no repository', 'true'],
    ['a folder that its repository ignores', 'git init -q ..'],
  ])('above %s', (_, prepare) => {
    test.each([{}, { path: 'src' }, { glob: '*.js' }])('hide nothing from %j, and its own still hold', async (args) => {
      const own = { '.gitignore': 'b.js\n', 'src/a.js': 'needle', 'src/b.js': 'needle' };
      const bench = workbench({ '../.gitignore': '*\n', ...own }, {}, 'outer/project');
      bench.sh(prepare);
      expect(await needles(bench, args)).toEqual(['src/a.js']);
    });
  });

  test('of the repository hold in a project inside it', async () => {
    const bench = workbench({ '../.gitignore': '*.log\n', 'a.js': 'needle', 'b.log': 'needle' }, {}, 'outer/project');
    bench.sh('git init -q ..');
    expect(await needles(bench)).toEqual(['a.js']);
  });

  test.each([
    { '.gitignore': 'out/*\n' },
    { '.gitignore': 'out/**\n' },
    { '.gitignore': 'out/\n*.js\n' },
    { '.gitignore': 'out/*\n!out/.gitkeep\n', 'out/.gitkeep': '' },
    { 'out/.gitignore': '*\n!.gitignore\n' },
    { '.ignore': 'out/*\n' },
  ])('%j do not hide a folder that is named', async (rules) => {
    const bench = workbench({ ...rules, 'main.c': '', 'out/deep/a.js': 'needle', 'out/.env': 'needle' });
    bench.sh('git init -q');
    for (const args of [{ path: 'out' }, { path: 'out/deep' }, { path: 'out', glob: '*.js' }])
      expect(await needles(bench, args)).toEqual(['out/deep/a.js']);
    expect((await bench.use('file_search', { pattern: 'needle' })).summary).toBe('No matches');
  });
});
