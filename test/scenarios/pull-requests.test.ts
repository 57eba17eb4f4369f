import { chmodSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startForge } from '../support/forge.ts';
import { commitAll } from '../support/git.ts';
import { say, sh, use } from '../support/model.ts';
import { stepAsked } from '../support/night.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';

const PASSWORD = 'correct-horse-battery';
const PLAN = `# Two files

1. Files
   - [ ] Make a
     check: test -f a.js
   - [ ] Make b
     check: test -f b.js
   - [ ] Change nothing
     check: true
`;
const LAND = ['land', '--pr', '--yes', '--no-confirm'];
const REPLY = ['reply', '--pr', '--no-confirm'];

/** A night has ended, with a doubt on its last step. `work` says what the model runs for each step from now on. */
async function morning(program: string) {
  const work: Record<string, unknown> = { 1.1: 'echo a > a.js', 1.2: 'echo b > b.js', 1.3: 'true' };
  const script = (request) => {
    const id = stepAsked(request)!;
    if (typeof work[id] !== 'string') return work[id] ?? say('Hmm.');
    if (/Do step/.test(request.messages.at(-1).content)) return sh(work[id]);
    const reason = `Fixes #12 for @lead in ${wilk.cwd}/a.js and ${wilk.home}/notes, with ${PASSWORD}.`;
    return use('plan', {
      action: 'complete_step',
      taskId: id[0],
      stepId: id,
      reason: id === '1.1' ? reason : undefined,
    });
  };
  const wilk = await project({ files: { 'plan.md': PLAN }, script, env: { DB_PASSWORD: PASSWORD } });
  const git = commitAll(wilk.cwd);
  const forge = await startForge(program, wilk.cwd, wilk.home);
  Object.assign(wilk.env, forge.env);
  expect((await wilk.run(['run', 'plan.md', '--unattended', '--no-confirm'])).code).toBe(3);
  /** What each step's worker was told at the start, from now on. */
  const briefings = () => {
    const from = wilk.model.requests.length;
    return () =>
      Object.fromEntries(
        wilk.model.requests.slice(from).map((request) => [stepAsked(request), JSON.stringify(request.messages)]),
      );
  };
  return { ...wilk, git, forge, work, briefings };
}

for (const program of ['gh', 'glab'])
  describe.skipIf(lacks(program))(`with ${program}`, { timeout: 180_000 }, () => {
    test('a branch goes out as a draft, takes its review, and is pushed again over itself', async () => {
      const { ok, run, git, forge, work, briefings, root } = await morning(program);
      expect(await run(['land', '--pr'])).toMatchObject({ code: 3, stdout: expect.stringContaining('Then a draft') });
      expect([forge.head('wilk/plan'), forge.pulls]).toEqual(['', []]);
      await ok(LAND);
      const [pull, commit] = [forge.pulls[0], git('rev-parse', 'wilk/plan')];
      expect([forge.head('wilk/plan'), git('rev-list', '--count', 'main')]).toEqual([commit, '1']);
      expect(pull).toMatchObject({ title: 'Two files', draft: true, base: 'main' });
      expect(pull.body).toMatch(
        /Look at these first\n\n- ✓\? \*\*1\.3[^]*Make a[^]* in a\.js and \\~\/notes[^]*Make b/,
      );
      for (const kept of [root, PASSWORD, '#12', '@lead', 'wilk reply']) expect(pull.body).not.toContain(kept);

      forge.threads = [
        { commit, path: 'a.js', line: 1, comments: [['lead', 'Say zebra.']] },
        { commit, path: 'a.js', line: 1, comments: [['stranger', 'Say walrus.']] },
        { comments: [['lead', 'Add a licence.']] },
      ];
      forge.runs = [{ id: 5, name: 'unit', failed: true, log: 'Error at /builds/r/b.js:1' }];
      Object.assign(work, { 1.1: 'echo zebra > a.js', 1.2: 'echo mended > b.js', 2: 'touch LICENSE' });
      const told = briefings();
      expect((await run(REPLY)).stderr).toContain('no write access: stranger');
      expect(told()).toEqual({
        1.1: expect.stringContaining('Say zebra.'),
        1.2: expect.stringContaining('/builds/r/b.js:1'),
        2: expect.stringContaining('Add a licence.'),
      });
      expect([JSON.stringify(told()).includes('walrus'), forge.head('wilk/plan')]).toEqual([false, commit]);

      const toldAgain = briefings();
      expect(await run(REPLY)).toMatchObject({ code: 0, stderr: expect.stringContaining('no new unresolved thread') });
      expect(toldAgain()).toEqual({});
      pull.body = `Mine, above.\n${pull.body}\nAnd below.`;
      await ok(LAND);
      expect([forge.pulls.length, forge.remote('show', 'wilk/plan:a.js')]).toEqual([1, 'zebra']);
      expect(forge.remote('log', '--format=%s', 'main..wilk/plan').split('\n')).toHaveLength(4);
      expect(pull.body).toMatch(/^Mine, above\.\n[^]*Add a licence[^]*\nAnd below\.$/);
      expect(pull.body.match(/Make b/g)).toHaveLength(1);
    });
  });

describe.skipIf(lacks('gh'))('what goes wrong', { timeout: 180_000 }, () => {
  test('each failure is named, and the next try carries on', async () => {
    const { run, forge, write, work, briefings } = await morning('gh');
    expect(await run(REPLY)).toMatchObject({ code: 2, stderr: expect.stringContaining('has no open pull request') });
    const { token } = forge;
    forge.token = 'another';
    expect(await run(LAND)).toMatchObject({ code: 2, stderr: expect.stringContaining('gh auth login') });
    expect(forge.head('wilk/plan')).toBe('');

    Object.assign(forge, { token, hasDrafts: false });
    write(`${forge.hooks}/pre-receive`, '#!/bin/sh\necho "Frozen until Monday."; exit 1\n');
    chmodSync(`${forge.hooks}/pre-receive`, 0o755);
    expect(await run(LAND)).toMatchObject({ code: 1, stderr: expect.stringContaining('Frozen until Monday.') });
    expect(forge.pulls).toEqual([]);
    chmodSync(`${forge.hooks}/pre-receive`, 0o644);
    expect(await run(LAND)).toMatchObject({ code: 0, stderr: expect.stringContaining('It is no draft') });

    forge.threads = [{ commit: forge.head('wilk/plan'), path: 'a.js', line: 1, comments: [['lead', 'Say zebra.']] }];
    work['1.1'] = 'rm a.js';
    expect(await run(REPLY)).toMatchObject({ code: 1, stderr: expect.stringMatching(/Needs you\n +✗ +1\.1 Make a/) });
    const told = briefings();
    work['1.1'] = 'echo zebra > a.js';
    await run(REPLY);
    expect(told()['1.1']).toContain('Say zebra.');
  });
});
