import { expect, test } from 'vitest';
import { numbered, worker } from '../run/branch/session.ts';
import {
  ADD,
  ALMOST,
  FILES,
  FINDING,
  FIX,
  SIGN_TEST,
  WRITE_TEST,
  reviewer,
  stepReviewed,
} from '../run/review/session.ts';
import { commitAll } from '../support/git.ts';
import { refuse, say } from '../support/model.ts';
import { project } from '../support/project.ts';

const PROVE = ['prove', 'HEAD^..HEAD', '--check', 'sh test/add.sh', '--no-confirm'];

async function withCommit(script, settings?) {
  const wilk = await project({ files: FILES, script, settings });
  const git = commitAll(wilk.path('.'));
  wilk.write('add.sh', 'echo $((${1#-} + $2))\n');
  git('commit', '-qam', 'Make it add\n\nFor any two numbers.');
  return { ...wilk, git };
}

test('wilk prove --review prints each proved finding with its test, and leaves the checkout alone', async () => {
  const wilk = await withCommit(reviewer(WRITE_TEST, `${FINDING}\nREMARK: The name is short.`));
  const { code, stdout } = await wilk.run([...PROVE, '--review']);
  expect(stdout).toMatch(/Finding in 1.1: It drops the sign.\n\$ sh test\/sign.sh\n.*got 2/s);
  expect(stdout).toContain(`--- test/sign.sh\n${SIGN_TEST}\n`);
  expect(stdout).toContain(`The reviewer's opinion: "The name is short."`);
  expect(wilk.model.heard()).toContain('For any two numbers.');
  expect([code, wilk.git('status', '--porcelain')]).toEqual([3, '']);
});

test('wilk prove reviews only when asked, and then does not pass without a review', async () => {
  const wilk = await withCommit(() => refuse(400, { error: { message: 'a bad day' } }), { review: true });
  expect([(await wilk.run(PROVE)).code, wilk.model.requests]).toEqual([0, []]);
  const { code, stdout } = await wilk.run([...PROVE, '--review']);
  expect([code, stdout]).toEqual([3, expect.stringMatching(/Not reviewed: .*a bad day/)]);
});

test('a review that could not happen is refused before any work', async () => {
  const wilk = await project({ files: { ...FILES, 'plan.md': numbered({ Sums: [ADD] }) }, script: [] });
  commitAll(wilk.path('.'));
  const inPlace = await wilk.run(['run', 'plan.md', '--review']);
  const unknown = await wilk.run(['run', 'plan.md', '--branch', 'b', '--review', 'claud']);
  expect([inPlace.code, unknown.code, wilk.model.requests]).toEqual([2, 2, []]);
  expect(inPlace.stderr + unknown.stderr).toMatch(/--review needs a run on a branch[^]*Did you mean claude/);
});

test('a reply inherits the review, and one that mends a finding lifts its doubt and lands its test', async () => {
  const working = worker({ 1.1: [ALMOST, 'true', FIX], 1.2: [say('Which name?'), say('Which name?'), 'touch named'] });
  const finds = reviewer(WRITE_TEST, FINDING);
  const wilk = await project({
    files: { ...FILES, 'plan.md': numbered({ Sums: [ADD, ['Name it', 'check: test -f named']] }) },
    script: (request) =>
      ({ 1.1: finds, 1.2: () => say('NO FINDINGS') })[stepReviewed(request)]?.(request) ?? working(request),
  });
  const git = commitAll(wilk.path('.'));
  expect((await wilk.run(['run', 'plan.md', '--unattended', '--no-confirm', '--review'])).code).toBe(3);
  await wilk.run(['reply', '1.2', 'Any name.', '--no-confirm']);
  await wilk.ok(['reply', '1.1', 'The reviewer is right.', '--no-confirm']);
  expect(JSON.parse(await wilk.ok(['tasks', 'report', '--json'])).steps).toMatchObject([
    { doubts: [], review: { findings: [{ mended: true }] } },
    { review: { failure: null } },
  ]);
  expect(git('show', 'wilk/plan:test/sign.sh')).toBe(SIGN_TEST);
});
