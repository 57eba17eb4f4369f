import { expect, test } from 'vitest';
import { subjectFor } from '../../../src/run/branch/subject.ts';
import { endingIn } from '../../../src/run/workers/agent.ts';
import { scriptedAgent } from '../../support/acp.ts';
import { commitAll } from '../../support/git.ts';
import { sh } from '../../support/model.ts';
import { branchSession, make, numbered } from '../branch/session.ts';
import { plan } from '../session.ts';

const TYPED = ['feat(cli): add a flag', 'fix: mend it', 'docs: say so'];
const entry = { mode: '100644', id: '1' };
const [added, edited] = [null, entry].map((before) => (path) => ({ path, before, after: entry }));

test.each([
  ['Add a flag.', [added('src/a.ts')], [], 'Add a flag'],
  ['Add a flag', [added('src/a.ts')], TYPED, 'feat: add a flag'],
  ['Handle years', [edited('src/a.ts'), added('test/a.test.ts')], TYPED, 'fix: handle years'],
  ['Cover years', [added('test/a.test.ts')], TYPED, 'test: cover years'],
  ['README gets an example', [edited('README.md')], TYPED, 'docs: README gets an example'],
  ['perf: go faster', [edited('a.ts')], TYPED, 'perf: go faster'],
  ['Close it', [edited('net/http/a.go')], ['net/http: a', 'os: b', 'fmt: c'], 'net/http: close it'],
  ['Close it', [edited('lib/io.js')], ['io: Open', 'os: Mend', 'fmt: Pad'], 'io: Close it'],
  [`Read years of two digits. ${'Also more. '.repeat(9)}`, [], [], 'Read years of two digits'],
  ['word '.repeat(30), [], [], `${'word '.repeat(14).trim()}…`],
])('%s', (words, changes, recent, subject) => {
  expect(subjectFor(words, changes, recent)).toBe(subject);
});

test("a worker is shown the project's subjects, and its own subject and whole note are the commit's", async () => {
  const note = `${'I left this out. '.repeat(40)}\n\nAnd that.`.replace(' \n', '\n');
  const script = [sh('touch a'), plan('complete_step', { reason: note, subject: 'feat: add a\n' })];
  const wilk = await branchSession(numbered({ One: [make('a')] }), { script });
  commitAll(wilk.cwd, 'fix(zebra): mend it');
  await wilk.night();
  expect(JSON.stringify(wilk.model.requests[0].messages)).toContain('fix(zebra): mend it');
  const lines = wilk.git('log', '-1', '--format=%B', 'wilk/plan').split('\n');
  expect([lines[0], lines.filter((line) => line.length > 72)]).toEqual(['feat: add a', []]);
  expect(lines.slice(-4).map((line) => line.split(':')[0])).toEqual([
    'Wilk-Step',
    'Wilk-Plan',
    'Wilk-Key',
    'Wilk-Proof',
  ]);
  await wilk.night();
  expect(wilk.reported('1.1').note).toBe(note);
});

test('another agent gives its subject in a line', async () => {
  // Its first claim is doubted, since it changes nothing.
  const other = scriptedAgent([
    [{ say: 'DONE: Well.\n**SUBJECT:** `docs: say so`' }],
    [{ say: 'DONE: Really.' }],
  ]).settings;
  const wilk = await branchSession('- [ ] Think\n', { settings: { with: 'other', acp_agents: { other } } });
  await wilk.night();
  expect(wilk.git('log', '-1', '--format=%B', 'wilk/plan')).toMatch(/^docs: say so\n/);
});

test("an agent's long question is whole", () => {
  const question = `${'Which one? '.repeat(200)}\nOr none?`.replace(' \n', '\n');
  expect(endingIn(`BLOCKED: ${question}`)).toEqual({ status: 'blocked', reason: question });
});
