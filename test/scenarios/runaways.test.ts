import { describe, expect, test } from 'vitest';
import { sh, use } from '../support/model.ts';
import { project } from '../support/project.ts';

describe('a runaway is stopped with exit code 3', () => {
  const search = (pattern) => use('file_search', { pattern: `${pattern}` });
  test.each([
    [['--max-steps', '3'], (_, number) => search(number), 3, '--max-steps is 3'],
    [[], () => search('same'), 5, 'the same call with the same result 5 times'],
    [[], (_, number) => search(number % 2), 10, 'the same 2 steps'],
  ])('%j, case %#', async (flags, script, requests, reason) => {
    const wilk = await project({ script });
    expect(await wilk.run([...flags, 'go'])).toMatchObject({ code: 3, stderr: expect.stringContaining(reason) });
    expect(wilk.model.requests).toHaveLength(requests);
  });

  test('but not the same call with changing results', async () => {
    const wilk = await project({ script: Array.from({ length: 7 }, () => sh('echo x >> log; cat log')) });
    expect((await wilk.run(['--no-confirm', 'go'])).code).toBe(0);
  });
});
