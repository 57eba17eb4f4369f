// Runs that are killed, or that start together.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import { refuse, say, sh, use } from '../support/model.ts';
import { claimStep } from '../support/night.ts';
import { isRunning } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { until } from '../support/until.ts';

const RUN = ['run', 'plan.md', '--no-confirm'];
/** A command's parent is the engine. */
const KILL_ONCE = 'test -f $HOME/killed || { touch $HOME/killed; kill -9 $PPID; sleep 5; }';
const tick = use('file_edit', { path: 'plan.md', old_text: '[ ] Fix', new_text: '[x] Fix' });

describe("a model's tick is not trusted by the next run", () => {
  const files = { 'plan.md': '- [ ] Fix it\n  check: false\n' };

  test.each([
    ['after a kill', [tick, sh(KILL_ONCE)], []],
    ['after a failed request', [tick, refuse(400, { error: { message: 'No.' } })], []],
    ['after a run that may not write the file', [tick, refuse(400, { error: { message: 'No.' } })], ['--no-save']],
  ])('%s', async (_name, script, flags) => {
    const wilk = await project({ files, script });
    await wilk.run([...RUN, ...flags]);
    expect([(await wilk.run(RUN)).code, wilk.read('plan.md')]).toEqual([3, '- [ ] Fix it\n  check: false\n']);
  });

  test('after a later turn that was killed', async () => {
    const late = use('file_edit', { path: 'plan.md', old_text: '[!]', new_text: '[x]' });
    const wilk = await project({
      files: { 'plan.md': '- [ ] Fix it\n  run: true\n  check: false\n' },
      script: [{ calls: [...late.calls, ...sh(KILL_ONCE).calls] }],
    });
    await wilk.run(RUN);
    await wilk.run(['--continue', '--no-confirm', 'fix it']);
    expect(wilk.read('plan.md')).toContain('[x]');
    expect((await wilk.run(RUN)).code).toBe(1);
  });

  test("but the user's own tick after a run that ended is", async () => {
    const wilk = await project({ files, script: () => say('Done.') });
    await wilk.run(RUN);
    wilk.write('plan.md', '- [x] Fix it\n  check: false\n');
    expect((await wilk.run(RUN)).code).toBe(0);
  });
});

describe('a test that a worker weakened in the folder is still held against the next run', () => {
  const COMMIT = 'git -c user.name=Test -c user.email=test@example.com commit -qm Mine test';
  const WEAKEN = 'echo true > test/sum.sh';
  const claim = claimStep('1.1');
  const stop = refuse(400, { error: { message: 'No.' } });

  async function cutShort(script, check = 'sh test/sum.sh') {
    const files = { 'plan.md': `- [ ] Fix it\n  check: ${check}\n`, 'test/sum.sh': 'false\n' };
    const wilk = await project({ files, script: (_request, turn) => script[turn] ?? claim });
    commitAll(wilk.cwd);
    await wilk.run(RUN);
    return wilk;
  }

  test.each([
    ['a kill during its command', [sh(`${WEAKEN}; ${KILL_ONCE}`)], undefined],
    ['a kill during the trial', [sh(WEAKEN), claim], `sh test/sum.sh || { ${KILL_ONCE}; false; }`],
    ['a commit of its own', [sh(`${WEAKEN}; ${COMMIT}`), stop], undefined],
  ])('after %s', async (_name, script, check) => {
    const wilk = await cutShort(script, check);
    expect(await wilk.run(RUN)).toMatchObject({ code: 3, stderr: expect.stringContaining('tests changed: 1.1') });
  });

  test.each([
    ['until the user commits it', WEAKEN, COMMIT, 'No file was changed'],
    ['though its commit is rebased', `${WEAKEN}; ${COMMIT}`, `${COMMIT} --amend`, 'tests changed: 1.1'],
  ])('%s', async (_name, work, byUser, said) => {
    const wilk = await cutShort([sh(work), stop]);
    const later = new Date(Date.now() + 60_000).toISOString();
    execSync(byUser, {
      cwd: wilk.cwd,
      env: { PATH: process.env.PATH, GIT_AUTHOR_DATE: later, GIT_COMMITTER_DATE: later },
    });
    expect((await wilk.run(RUN)).stderr).toContain(said);
  });
});

test.each([[[]], [['--branch', 'work']]])(
  'a kill during a check does not repeat the finished command (%j)',
  async (flags) => {
    const wilk = await project({
      files: {
        'plan.md': `- [ ] Migrate\n  run: echo ran >> $HOME/count; touch made\n  check: ${KILL_ONCE}; test -f made\n`,
      },
    });
    commitAll(wilk.cwd);
    await wilk.run([...RUN, ...flags]);
    await wilk.ok([...RUN, ...flags]);
    expect(wilk.read('../home/count')).toBe('ran\n');
  },
);

describe('on a branch, a command that had finished when the engine was killed', () => {
  const ON_BRANCH = [...RUN, '--branch', 'work'];

  /** Kills a run in its check, and then lands `list` on the branch, as another step would. */
  async function overtaken(command: string, check: string, list: string) {
    const plan = `- [ ] Add\n  run: echo ran >> $HOME/count; ${command}\n  check: ${KILL_ONCE}; ${check}\n`;
    const wilk = await project({ files: { 'plan.md': plan, list: 'start\n' } });
    const git = commitAll(wilk.cwd);
    // Dated, since within the same second the next run's copy of the worktree would be the very same commit.
    await wilk.run(ON_BRANCH, '', ['env', 'GIT_COMMITTER_DATE=2020-01-01T00:00:00Z']);
    git('checkout', '--quiet', 'work');
    wilk.write('list', list);
    git('commit', '--quiet', '--allow-empty', '--all', '--message', 'Meanwhile');
    git('checkout', '--quiet', 'main');
    return { wilk, git };
  }

  test.each([
    ['is put on top of what has landed since', 'echo new > made', 'true', 'made', 'new', 1],
    ['runs again if that conflicts', 'echo new >> list', 'true', 'list', 'start\nother\nnew', 2],
    ['runs again if its check fails there', 'cp list made', 'cmp list made', 'made', 'start\nother', 2],
  ])('%s', async (_name, command, check, path, text, runs) => {
    const { wilk, git } = await overtaken(command, check, 'start\nother\n');
    await wilk.ok(ON_BRANCH);
    expect([git('show', `work:${path}`), wilk.read('../home/count')]).toEqual([text, 'ran\n'.repeat(runs)]);
  });

  test('lands none of a second run that was cut short', async () => {
    const killSecond = 'test $(wc -l < $HOME/count) != 2 || { kill -9 $PPID; sleep 5; }';
    const { wilk, git } = await overtaken(`echo a >> list; ${killSecond}; echo b >> list`, 'true', 'other\n');
    await wilk.run(ON_BRANCH);
    await wilk.ok(ON_BRANCH);
    expect(git('show', 'work:list')).toBe('other\na\nb');
  });

  test("does not run again after the user's git has dropped all that no branch holds", async () => {
    const { wilk, git } = await overtaken('echo new > made', 'true', 'start\n');
    git('prune');
    await wilk.ok(ON_BRANCH);
    expect([git('show', 'work:made'), wilk.read('../home/count')]).toEqual(['new', 'ran\n']);
  });

  test('is asked about before it runs again', async () => {
    const { wilk } = await overtaken('echo new >> list', 'true', 'other\n');
    await wilk.run(['run', 'plan.md', '--branch', 'work']);
    expect(wilk.read('../home/count')).toBe('ran\n');
  });
});

test.each([[[]], [['--jobs', '1']]])('of two runs that start together, one is refused (%j)', async (flags) => {
  const wilk = await project({
    files: { 'plan.md': '- [ ] Wait\n  run: echo ran >> $HOME/count; until [ -f $HOME/go ]; do sleep 0.05; done\n' },
  });
  commitAll(wilk.cwd);
  const runs = [wilk.run([...RUN, ...flags]), wilk.run([...RUN, ...flags])];
  expect(await Promise.race(runs)).toMatchObject({ code: 2, stderr: expect.stringContaining('is working on') });
  wilk.write('../home/go', '');
  await Promise.all(runs);
  expect(wilk.read('../home/count')).toBe('ran\n');
});

const stepShape = fc.record({
  after: fc.uniqueArray(fc.nat(7), { maxLength: 2 }),
  fault: fc.constantFrom(undefined, undefined, undefined, undefined, 'run', 'check'),
  conflicts: fc.boolean(),
});
/** A kill comes once the journal has this many more lines. */
const nights = fc.record({
  steps: fc.array(stepShape, { minLength: 6, maxLength: 8 }),
  kills: fc.array(fc.integer({ min: 10, max: 70 }), { minLength: 1, maxLength: 2 }),
});

/** Each run of a command leaves a file with a name of its own, and logs that name once the file is there. */
function stepLines({ after, fault, conflicts }, index: number) {
  const needs = after.filter((other) => other < index);
  const early = needs.map((other) => `test -f done-${other} || echo ${index} >> $HOME/early; `).join('');
  const work = `f=$(mktemp work-${index}-XXXXXX); touch done-${index}; ${conflicts ? `echo ${index} >> list; ` : ''}echo $f >> $HOME/worked`;
  const order = needs.map((other) => `1.${other + 1}`).join(', ') || 'none';
  return `   - [ ] Step ${index}\n     after: ${order}\n     run: ${early}${work}${fault === 'run' ? '; false' : ''}\n     check: ${fault === 'check' ? 'false' : `test -f done-${index}`}\n`;
}

test.each(fc.sample(nights, { numRuns: 4, seed: Number(process.env.FAULT_SEED ?? 16) }))(
  'whatever the graph, the failures, the conflicts and the kills, only good steps land, once and in order, and all work is kept (%#)',
  async ({ steps, kills }) => {
    const wilk = await project({ files: { 'plan.md': `1. All\n${steps.map(stepLines).join('')}`, list: 'start\n' } });
    const git = commitAll(wilk.cwd);
    const command = [...RUN, '--jobs', '3', '--keep-going'];
    for (const lines of kills) {
      const journal = wilk.journal((await wilk.ok([...command, '--detach'])).trim());
      const [{ pid }] = await wilk.sessions();
      await until(() => !pid || !isRunning(pid) || fs.readFileSync(journal, 'utf8').split('\n').length > lines);
      if (pid && isRunning(pid)) process.kill(pid, 'SIGKILL');
      await until(() => !pid || !isRunning(pid));
    }
    const { stderr } = await wilk.run(command);

    const canLand = (index: number) =>
      !steps[index].fault && steps[index].after.filter((other) => other < index).every(canLand);
    const good = steps.flatMap((_step, index) => (canLand(index) ? `1.${index + 1}` : []));
    const landed = git('log', '--format=%(trailers:key=Wilk-Step,valueonly)', 'main..wilk/plan')
      .split('\n')
      .filter(Boolean);
    expect(landed.sort(), stderr).toEqual(good);
    expect([git('rev-list', '--merges', 'wilk/plan'), wilk.has('../home/early'), git('status', '--porcelain')]).toEqual(
      ['', false, ''],
    );
    expect(git('show', 'wilk/plan:list')).toMatch(/^start(?:\n\d)*$/);
    // A command that conflicted is run again, and that run's work stands for the dropped one's.
    const everywhere = git('log', '--branches', '--name-only', '--format=', '-m');
    const worked = wilk.has('../home/worked') ? wilk.read('../home/worked').trim().split('\n') : [];
    const isRedone = (name: string) =>
      steps[name.split('-')[1]].conflicts || steps[name.split('-')[1]].fault === 'check';
    expect(worked.filter((name) => !everywhere.includes(isRedone(name) ? name.slice(0, -6) : name))).toEqual([]);
  },
);
