import { expect, test } from 'vitest';
import { readMemoryFile } from '../../src/journal/memory-file.ts';
import { UsageError } from '../../src/text/errors.ts';
import { say, sh } from '../support/model.ts';
import { API_KEY, project } from '../support/project.ts';

const PAST = [
  { role: 'system', content: 'Be brief' },
  { role: 'user', content: 'My cat is Tofu', at: 'Monday' },
  { role: 'assistant', content: 'Noted' },
];
const memory = ['--memory', 'memory.json'];
const contents = (wilk) => JSON.parse(wilk.read('memory.json')).map(({ content }) => content);

test('the model hears the file in its roles, and the file gains the turn with every command', async () => {
  const wilk = await project({
    files: { 'memory.json': `\ufeff${JSON.stringify(PAST, null, 1).replaceAll('\n', '\r\n')}` },
    script: [sh('echo $((6 * 7))'), sh('echo proposed'), sh('echo never'), say(`Hello Tofu ${API_KEY}`)],
  });
  const { stdout } = await wilk.run([...memory, '--json', 'go'], 'y\ne\necho edited\nn not that\n');
  expect(wilk.model.requests[0].messages.slice(-2)).toMatchObject([PAST[2], { role: 'user', content: 'go' }]);
  expect(wilk.model.heard()).toMatch(/^Be brief\s+My cat is Tofu/);
  expect(stdout).not.toContain('Noted');
  expect(JSON.parse(wilk.read('memory.json'))).toEqual([
    ...PAST,
    { role: 'user', content: 'go' },
    { role: 'user', content: expect.stringMatching(/^Command \(completed\):\n\$ echo \$\(\(6 \* 7\)\)\n[^]*42/) },
    { role: 'user', content: expect.stringMatching(/edited from: echo proposed\):\n\$ echo edited\n/) },
    { role: 'user', content: expect.stringMatching(/skipped\):\n\$ echo never\n.*not that/) },
    { role: 'assistant', content: 'Hello Tofu [key hidden]' },
  ]);
});

test('with --continue nothing is doubled, and each side learns what only the other knew', async () => {
  const wilk = await project({
    files: { 'memory.json': JSON.stringify(PAST) },
    script: [sh('echo once'), ...['A', 'B', 'C', 'D'].map(say)],
  });
  await wilk.ok([...memory, '--no-confirm', 'again']);
  const [{ id }] = await wilk.sessions();
  await wilk.ok(['--resume', id, 'without the file']);
  expect(contents(wilk)).not.toContain('without the file');
  await wilk.ok([...memory, 'in another session']);
  await wilk.ok([...memory, '--resume', id, 'again']);

  expect(wilk.model.heard().match(/Tofu|again|once|without the file|in another session/g)).toEqual([
    'Tofu',
    'again',
    'once',
    'without the file',
    'in another session',
    'again',
  ]);
  expect(contents(wilk).slice(3)).toEqual([
    'again',
    expect.stringContaining('$ echo once'),
    'A',
    'in another session',
    'C',
    'without the file',
    'B',
    'again',
    'D',
  ]);
});

test('a file that does not parse is refused with exit code 2, and left as it is', async () => {
  const wilk = await project({ files: { 'memory.json': '[{"role"' }, script: [] });
  const { code, stderr } = await wilk.run([...memory, 'go']);
  expect([code, stderr]).toEqual([2, expect.stringContaining("memory.json can't be used as memory")]);
  expect([wilk.read('memory.json'), wilk.model.requests, await wilk.sessions()]).toEqual(['[{"role"', [], []]);
});

test('a missing file is made, and one that is damaged during a turn is not overwritten', async () => {
  const wilk = await project({ script: [say('One.'), sh('echo oops > memory.json')] });
  await wilk.ok([...memory, 'first']);
  expect(contents(wilk)).toEqual(['first', 'One.']);
  const { stderr } = await wilk.run([...memory, '--no-confirm', 'second']);
  expect([wilk.read('memory.json'), stderr]).toEqual(['oops\n', expect.stringContaining('The memory was not saved')]);
});

test.each([
  ['{"messages":[]}', 'it is no array'],
  ['[{"role":"user","content":"a"},{"role":"user"}]', 'entry 2 needs a role and a content'],
  [Buffer.from('\ufeff[]', 'utf16le'), 'utf-8'],
  [Buffer.alloc(20_000_001, ' '), 'over 20 MB'],
])('the cause of refusal %# is named', async (content, cause) => {
  const wilk = await project({ files: { 'memory.json': content, 'empty.json': '\n' } });
  expect(() => readMemoryFile(wilk.path('memory.json'))).toThrow(cause);
  expect(() => readMemoryFile(wilk.cwd)).toThrow(UsageError);
  expect(readMemoryFile(wilk.path('empty.json'))).toEqual([]);
});
