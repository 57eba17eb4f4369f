import { expect, test } from 'vitest';
import { project } from '../support/project.ts';

test('the built program reads, searches and ranks', async () => {
  const calls: [string, object][] = [
    ['file_read', { path: 'old.txt' }],
    ['file_search', { pattern: 'ol+d' }],
    ['rag_search', { query: 'old' }],
  ];
  const wilk = await project({ files: { 'old.txt': 'old\n' }, script: [{ calls }] });
  const { stderr } = await wilk.run(['go']);
  expect(wilk.model.results()).toEqual(['1\told', 'old.txt:1:old', expect.stringMatching(/^old\.txt:1-1 \(score/)]);
  for (const row of ['Read(old.txt)  Read 1 line', 'Search("ol+d")  Found 1 match', 'RAG Search("old")  Retrieved 1'])
    expect(stderr).toContain(row);
});
