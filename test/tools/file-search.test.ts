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
