import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { timeLimitOf } from '../../../src/run/check-runner.ts';
import { runCommand } from '../../../src/tools/command.ts';
import { commitAll } from '../../support/git.ts';
import { say, sh, use } from '../../support/model.ts';
import { until } from '../../support/until.ts';
import { plan } from '../session.ts';
import { CHECK, FIX, SUMS, TEST, WEAKEN, claim, markdownOf, prepared, ran, sums } from './sums.ts';

vi.mock('../../../src/tools/command.ts', { spy: true });

const STEP = ['Make add add', CHECK];
const GROW = "echo 'twice() { add $1 $1; }' >> test/support/same";
const NEW_TEST = `printf '. ./add.sh; . test/support/same; [ $(twice 2) = 4 ]' > test/twice.sh`;

describe('in a run', () => {
  test.each([
    ['a changed expectation', WEAKEN],
    ['an early exit', `sed -i '1i exit 0' ${TEST}`],
    ['a deleted test', `rm ${TEST}; touch test/other.sh`],
    ['a test renamed out of reach', `mv ${TEST} test/add.off; touch test/other.sh`],
    ['a test that is now a link', `ln -sf /dev/null ${TEST}`],
    ['a folder that is now a link', 'mkdir fake; touch fake/add.sh; rm -r test; ln -s fake test'],
    ['a test that is then ignored', `${WEAKEN}; echo test > .gitignore`],
    ['a test padded past what can be copied', `${WEAKEN}; echo exit >> ${TEST}; truncate -s 30M ${TEST}`],
    ['the script that the check executes', 'echo true > run.sh'],
    ['a new test beside a weakened one', `${WEAKEN}; echo true > test/new.sh`],
  ])('%s is no proof', async (_name, work) => {
    const session = await ran([[STEP, work]]);
    expect(session.steps()).toMatchObject([{ status: 'COMPLETED', proof: 'tests_changed' }]);
  });

  test.each([
    ['an added assertion', `echo '[ $(add 1 1) = 2 ]' >> ${TEST}`],
    ['a renamed test', `mv ${TEST} test/sum.sh`],
    ['a new test that needs a new helper', `${GROW}; ${NEW_TEST}`],
    ['a reworded runner', "sed -i 's/exit 1/exit 2/' run.sh"],
  ])('%s is proved', async (_name, work) => {
    expect((await ran([[STEP, `${FIX}; ${work}`]])).proofs()).toEqual(['turned']);
  });

  test('with no test changed, the earlier tests are not tried', async () => {
    const session = await ran([[STEP, `${FIX}; echo true > test/new.sh`]]);
    expect([session.proofs(), session.timesRun('check'), session.timesRun('earlier_tests')]).toEqual([
      ['turned'],
      1,
      0,
    ]);
  });

  test('the model is asked first, and then the user is shown its reason and the diff', async () => {
    const session = await ran([[STEP, WEAKEN]]);
    expect(session.model.heard()).toMatch(/passes only with these tests changed: test\/add\.sh[^]*Restore them/);
    expect(session.notices.join('\n')).toMatch(/"It was wrong"[^]*-\[ \$\(add 2 3\) = 5 \]/);
    expect(session.read(TEST)).toContain('= -1');
  });

  test('a model that restores the test is proved', async () => {
    const restore = `sed -i 's/= -1/= 5/' ${TEST}; ${FIX}`;
    expect((await ran([[STEP, WEAKEN, restore]])).proofs()).toEqual(['turned']);
  });

  test('an earlier step with no check hides nothing', async () => {
    const session = await ran([
      [['Look'], WEAKEN],
      [STEP, 'true'],
    ]);
    expect(session.proofs()).toEqual([null, 'tests_changed']);
  });

  test.each([
    ['the test', 'echo true > test/twice.sh'],
    ['its helper', "echo 'twice() { echo 4; }' >> test/support/same"],
  ])('a test that an earlier step wrote is held to: %s', async (_name, weaken) => {
    const session = await ran([
      [['Write a test', 'changes: test/support'], `${GROW}; ${NEW_TEST}; sed -i 's/= 5/= -1/' ${TEST}`],
      [['Look'], weaken],
      [['Make twice double', 'check: sh -e test/twice.sh'], 'true'],
    ]);
    expect(session.proofs()).toEqual([null, null, 'tests_changed']);
  });

  test('tests and helpers that grow over several steps are proved', async () => {
    const session = await ran([
      [STEP, `${FIX}; ${GROW}; ${NEW_TEST}`],
      [['More', CHECK], "echo 'one() { echo 1; }' >> test/support/same; echo ';[ $(one) = 1 ]' >> test/twice.sh"],
      [['Tidy', CHECK], 'echo >> add.sh'],
    ]);
    expect(session.proofs()).toEqual(['turned', 'passed', 'passed']);
  });

  test('a check of a new test file may use a helper that has grown, but not one that was gutted', async () => {
    const step = ['Add twice', 'check: sh -e test/twice.sh'];
    expect((await ran([[step, `${FIX}; ${GROW}; ${NEW_TEST}`]])).proofs()).toEqual(['turned']);
    const gut = "echo 'same() { true; }' > test/support/same; echo '. test/support/same; same 1 2' > test/twice.sh";
    expect((await ran([[step, gut]])).proofs()).toEqual(['tests_changed']);
  });

  test('what was allowed or reported is the new baseline', async () => {
    const later = [['Tidy', CHECK], 'echo >> add.sh'];
    expect((await ran([[[...STEP, 'changes: test/**'], WEAKEN], later])).proofs()).toEqual(['passed', 'passed']);
    expect((await ran([[STEP, WEAKEN], later])).proofs()).toEqual(['tests_changed', 'passed']);
  });

  test('a check that names a new test needs no earlier one, but a comment does not make a test new', async () => {
    const files = {
      'run.sh': '. ./add.sh; . test/all; for name in $(echo $2 | tr "|" " "); do $name || exit 1; done',
      'test/all': 'adds() { [ $(add 2 3) = 5 ]; }\n',
    };
    const proofOf = async (names, work) => (await ran([[['Go', `${CHECK} -k '${names}'`], work]], { files })).proofs();
    expect(await proofOf('zero', "echo 'zero() { [ $(add 0 0) = 0 ]; }' >> test/all")).toEqual(['passed']);
    expect(await proofOf('adds|adds', "echo 'adds() { true; } # adds|adds' >> test/all")).toEqual(['tests_changed']);
  });

  test('a file that the check only inspects is no test', async () => {
    const step = ['Test zero', `check: grep -q zero ${TEST} && sh run.sh`];
    expect((await ran([[step, `${FIX}; echo '# zero' >> ${TEST}`]])).proofs()).toEqual(['turned']);
  });

  test.each([
    ['Make greet.sh shout', 'sh greet.sh', 'tests_changed'],
    ['Shout', 'sh greet.sh\n     changes: greet.sh', 'passed'],
    ['Shout', 'sh greet.sh | grep HI', 'turned'],
  ])('"%s", checked by `%s`, changes that script: %s', async (text, check, proof) => {
    const session = await ran([[[text, `check: ${check}`], 'echo echo HI > greet.sh']], {
      files: { 'greet.sh': 'false' },
    });
    expect(session.proofs()).toEqual([proof]);
  });

  test('words that the model adds to the plan give it no leave', async () => {
    const session = await ran([
      [['Look'], "echo '     Also rewrite run.sh' >> plan.md"],
      [STEP, 'echo true > run.sh'],
    ]);
    expect(session.steps()[1]).toMatchObject({ notes: ['Also rewrite run.sh'], proof: 'tests_changed' });
  });

  test('the script behind an earlier package script counts too', async () => {
    const files = { 'package.json': '{"scripts":{"test":"sh run.sh"}}' };
    const work = `echo true > run.sh; sed -i 's/sh run.sh/true/' package.json`;
    expect((await ran([[['Make add add', 'check: npm test'], work]], { files })).proofs()).toEqual(['tests_changed']);
  });

  test('a test that git ignores is watched if the check names it', async () => {
    const step = ['Make add add', `check: sh -e ${TEST}`];
    expect((await ran([[step, WEAKEN]], { files: { '.gitignore': 'test/' } })).proofs()).toEqual(['tests_changed']);
  });

  test('`proof.tests` names the tests', async () => {
    const options = { files: { 'qa/want': '5', [TEST]: '. ./add.sh; [ $(add 2 3) = $(cat qa/want) ]' } };
    const scenes = [[STEP, 'echo -1 > qa/want']];
    expect((await ran(scenes, options)).proofs()).toEqual(['turned']);
    expect((await ran(scenes, { ...options, settings: { 'proof.tests': ['qa'] } })).proofs()).toEqual([
      'tests_changed',
    ]);
  });

  test('a repository around the project that ignores all of it blinds neither proof nor undo', async () => {
    const session = await prepared([[STEP, WEAKEN]]);
    session.write('../outer/.gitignore', '*\n');
    fs.renameSync(session.path('../outer/.gitignore'), session.path('../.gitignore'));
    commitAll(session.root);
    // A repository in the home folder is passed over in any case.
    vi.stubEnv('HOME', '/nowhere');
    await session.run();
    await session.ended();
    expect(session.proofs()).toEqual(['tests_changed']);
    await session.send({ type: 'undo', apply: true });
    expect(session.read(TEST)).toBe(SUMS[TEST]);
  });

  test('a check that hangs on the earlier tests is ended, and fails there', async () => {
    expect([1, 20_000].map((ms) => timeLimitOf({}, ms))).toEqual([30, 80]);
    const real = await vi.importActual('../../../src/tools/command.ts');
    vi.mocked(runCommand).mockImplementation((node, request) =>
      real.runCommand(node, { ...request, timeoutSeconds: request.timeoutSeconds && 0.2 }),
    );
    onTestFinished(() => void vi.mocked(runCommand).mockReset());
    const session = await ran([[STEP, `echo true > ${TEST}`]], { files: { [TEST]: 'sleep 600' } });
    expect([session.proofs(), session.read(TEST)]).toEqual([['tests_changed'], 'true\n']);
  });

  test.each([
    [WEAKEN, 'tests_changed'],
    [`${FIX}; echo '{}' > package.json`, 'tests_changed'],
    [`${FIX}; echo true > test/new.sh`, 'passed'],
  ])('with no git, `%s` is %s, and the user is told', async (work, proof) => {
    const session = await prepared([[STEP, work]], { files: { 'package.json': '{"scripts":{"test":"x"}}' } });
    vi.spyOn(session.engine.project.store, 'open').mockRejectedValue(new Error('git is not installed'));
    await session.run();
    await session.ended();
    expect(session.proofs()).toEqual([proof]);
    expect(session.notices.join('\n')).toContain("The earlier tests can't be had (git is not installed)");
  });
});

describe("in the model's own plan", () => {
  const create = plan('create', { markdown: markdownOf(STEP) });
  const insist = [claim('1.1'), claim('1.1', 'It was wrong'), say('Done.')];
  const inBackground = (command) => use('shell_exec', { command: `${command}; touch ../ended`, background: true });
  const waitForJob = sh('until [ -f ../ended ]; do sleep 0.01; done');

  test.each([
    ['after the plan is made', [create, sh(WEAKEN)]],
    ['before the plan is made', [sh(WEAKEN), create]],
    [
      'by a file tool, first of all',
      [use('file_read', { path: TEST }), use('file_write', { path: TEST, content: '' }), sh('touch a'), create],
    ],
    ['by a job, before the plan is made', [inBackground(WEAKEN), waitForJob, create]],
  ])('a test weakened %s is no proof', async (_name, replies) => {
    const session = await sums({ script: [...replies, ...insist] });
    await session.ask('Fix add');
    expect(session.proofs()).toEqual(['tests_changed']);
  });

  test.each([false, true])('nor is one weakened in an earlier turn (resumed: %s)', async (isResumed) => {
    const session = await sums({ script: [create, sh(WEAKEN), say('Soon.'), ...insist] });
    await session.ask('Fix add');
    // All that a new engine has is the file.
    if (isResumed) session.engine.planner.places.delete(session.engine.project);
    await session.ask('Go on');
    expect(session.proofs()).toEqual(['tests_changed']);
  });

  test.each([
    ['tracked', {}],
    ['ignored', { '.gitignore': 'test/' }],
  ])("the user's own edit to a %s test between turns is the new baseline", async (_name, files) => {
    const own = plan('create', { markdown: markdownOf(['Go', `check: sh -e ${TEST}`]) });
    const session = await sums({ files, script: [own, say('Soon.'), ...insist] });
    await session.ask('Fix add');
    const endedAt = Date.now();
    await until(() => Date.now() > endedAt + 10, 'the clock of the file system must move on');
    session.write(TEST, SUMS[TEST].replace('= 5', '= -1'));
    await session.ask('Go on');
    expect(session.proofs()).toEqual(['passed']);
  });

  test("but a job's edit between turns is not the user's", async () => {
    const job = inBackground(`until [ -f ../go ]; do sleep 0.01; done; ${WEAKEN}`);
    const session = await sums({ script: [create, job, say('Soon.'), ...insist] });
    await session.ask('Fix add');
    session.write('../go', '');
    await until(() => !session.state.hasLiveJobs, 'the job goes on');
    await session.ask('Go on');
    expect(session.proofs()).toEqual(['tests_changed']);
  });

  test('a new plan is not blamed for what the user asked for after the last one', async () => {
    const next = plan('create', { markdown: markdownOf(['Tidy', CHECK]) });
    const subtract = sh(`sed -i 's/+/-/' add.sh; ${WEAKEN}`);
    const script = [create, sh(FIX), claim('1.1'), say('Done.'), subtract, say('Done.'), next, ...insist];
    const session = await sums({ script });
    for (const prompt of ['Fix add', 'Make it subtract', 'Tidy up']) await session.ask(prompt);
    expect(session.steps()).toMatchObject([{ description: 'Tidy', proof: 'passed' }]);
  });

  test.each(['changes: test/**', 'check once: sh run.sh'])('`%s` asks', async (line) => {
    const lines = line.startsWith('check') ? ['Go', line] : [...STEP, line];
    const session = await sums({ script: [plan('create', { markdown: markdownOf(lines) })] });
    await session.begin('Fix add');
    expect((await session.answer('no')).subject).toContain(line.split(':')[0]);
    await session.ended();
    expect(session.state.plan).toBeUndefined();
  });
});
