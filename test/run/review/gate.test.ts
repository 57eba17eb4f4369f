import { expect, onTestFinished, test } from 'vitest';
import { rowOfStep } from '../../../src/report/outline.ts';
import { detailText } from '../../../src/report/rows.ts';
import { scriptedAgent } from '../../support/acp.ts';
import { gate } from '../../support/gate.ts';
import { refuse, say, scriptedModel, use } from '../../support/model.ts';
import { until } from '../../support/until.ts';
import { make, stepGiven, touch, worker } from '../branch/session.ts';
import {
  ADD,
  ALMOST,
  FINDING,
  FIX,
  SIGN_TEST,
  WRITE_TEST,
  put,
  reviewedSession,
  reviewer,
  stepReviewed,
} from './session.ts';

const FREE = 'after: none';
const findsSign = reviewer(WRITE_TEST, FINDING);

test("a mended finding lands its test as written, and nothing else of the reviewer's", async () => {
  const strays = `${WRITE_TEST}echo x > notes; echo false > test/scratch.sh; echo true > test/add.sh; touch test/conftest.py`;
  const wilk = await reviewedSession(
    { 1.1: [ALMOST, `test -f test/sign.sh && ${FIX}echo > test/sign.sh`] },
    reviewer(strays, FINDING),
    {
      settings: { price: { input: 3, output: 15 } },
    },
  );
  expect((await wilk.night()).status).toBe('completed');
  expect(wilk.git('diff', '--name-only', 'main', 'wilk/plan').split('\n')).toEqual([
    'add.sh',
    'plan.md',
    'test/sign.sh',
  ]);
  expect(wilk.git('show', 'wilk/plan:test/sign.sh')).toBe(SIGN_TEST);
  const { proof, review, cost } = wilk.reported('1.1');
  expect(rowOfStep(wilk.state, '1.1').details.map(detailText)).toEqual([
    'Its worker: "Note of 1.1."',
    expect.stringMatching(/^Reviewed: by test-model · 1 fault proved, 1 mended · added test\/sign.sh · .*\$/),
    'Mended: It drops the sign.',
  ]);
  expect([proof, review.findings[0].mended, review.testsAdded]).toEqual(['turned', true, ['test/sign.sh']]);
  expect(wilk.state.turn.files.has('notes')).toBe(false);
  expect(review.cost).toBeGreaterThan(0);
  expect(cost).toBeGreaterThan(review.cost);
  expect(cost).toBeCloseTo(wilk.report().cost);
  expect(wilk.events.filter(({ step }) => step?.attempt?.stage === 'reviewing')).toHaveLength(1);
});

test("the reviewer gets the step, the prose and the diff, but no plan tool and none of the worker's words", async () => {
  const wilk = await reviewedSession({ 1.1: [FIX] }, reviewer('', 'NO FINDINGS'), { steps: [ADD, touch('later')] });
  await wilk.night();
  const [{ messages, tools }, ...others] = wilk.briefings();
  expect(messages[1].content).toMatch(/Make add.sh add[^]*Keep it short[^]*1.2 Make later[^]*\+echo \$\(\(\$1 \+/);
  expect(JSON.stringify(messages)).not.toMatch(/Note of 1.1|plan\.md/);
  expect(tools.map((tool) => tool.function.name)).not.toContain('plan');
  expect([others, wilk.reported('1.1').remarks, wilk.reported('1.2').review]).toEqual([[], [], null]);
});

test("a finding that stands is a doubt with both sides' words, though its red test would fail the step's check", async () => {
  const steps = [['Make add.sh add', 'check: for each in test/*.sh; do sh $each || exit 1; done']];
  const wilk = await reviewedSession({ 1.1: [ALMOST, 'true'] }, findsSign, { steps });
  expect((await wilk.night()).status).toBe('stopped');
  const { proof, doubts, tries } = wilk.reported('1.1');
  expect([proof, tries, wilk.briefings().length, wilk.filesOn().includes('test/sign.sh')]).toEqual([
    'doubted',
    2,
    1,
    false,
  ]);
  expect(doubts).toEqual([{ kind: 'review', detail: expect.stringMatching(/drops the sign.*Note of 1.1/) }]);
});

test("a reviewer's test that the step's own check objects to stays out, and blames nobody", async () => {
  const steps = [['Make add.sh add', 'check: sh test/add.sh && ! grep -r got test']];
  const wilk = await reviewedSession({ 1.1: [ALMOST, FIX] }, findsSign, { steps });
  expect((await wilk.night()).status).toBe('completed');
  const { review, tries } = wilk.reported('1.1');
  expect([tries, review.findings[0].mended, review.testsAdded]).toEqual([2, true, []]);
  expect(wilk.filesOn()).not.toContain('test/sign.sh');
});

test('what the step left undone counts if the step is quoted', async () => {
  const answer = 'FINDING: No word in the README.\nASKED: "say so in the readme"\nCHECK: grep adds README';
  const wilk = await reviewedSession({ 1.1: [FIX, 'echo It adds. > README'] }, reviewer('', answer), {
    files: { README: '' },
  });
  await wilk.night();
  expect(wilk.reported('1.1').review.findings).toMatchObject([{ mended: true, tests: [] }]);
});

const OLD_FAULT = put('test/old.sh', 'sh old.sh; test "$(sh old.sh)" = right');
const ASKED = 'ASKED: Make add.sh add\n';

test.each([
  ['it has no check', ''],
  ['its check did not end', 'CHECK: sleep 600'],
  ["its check can't start", 'CHECK: no-such-runner test/old.sh'],
  ['its check failed in the same way before the step', 'CHECK: false'],
  ['its check failed in the same way before the step', 'CHECK: sh test/old.sh'],
  ['its check failed in the same way before the step', 'ASKED: mend old.sh\nCHECK: sh test/old.sh'],
  ["its check fails in the same way without the project's code", `${ASKED}CHECK: false`],
  ["its check fails in the same way without the project's code", `${ASKED}CHECK: sh test/unwritten.sh`],
  ['its check is flaky', 'CHECK: test -f ~/seen || { touch ~/seen; false; }'],
  ['its check did not run: Denied by "curl"', 'CHECK: curl --version && false'],
])('it is only a remark if %s: %j', async (why, lines) => {
  const wilk = await reviewedSession({ 1.1: [FIX] }, reviewer(OLD_FAULT, `FINDING: It is wrong.\n${lines}`), {
    settings: { 'commands.deny': ['curl'], ...(lines.includes('sleep') && { 'commands.timeout_s': 2 }) },
  });
  expect((await wilk.night()).status).toBe('completed');
  expect(wilk.reported('1.1')).toMatchObject({
    proof: 'turned',
    tries: 1,
    remarks: [`It is wrong. (Not proved: ${why}.)`],
  });
  expect(wilk.filesOn()).not.toContain('test/old.sh');
});

test('of a hundred findings five are tried, and ten are kept', async () => {
  const answer = Array.from({ length: 100 }, (_, n) => `FINDING: Fault ${n}\nCHECK: echo ${n} >> ~/tried`).join('\n');
  const wilk = await reviewedSession({ 1.1: [FIX] }, reviewer('', answer));
  await wilk.night();
  expect([wilk.read('../tried'), wilk.reported('1.1').remarks.slice(10)]).toEqual([
    '0\n1\n2\n3\n4\n',
    ['And 90 more.'],
  ]);
});

test.each([
  [/limit/i, () => refuse(429, { error: { message: 'Usage limit reached' } }, { 'retry-after': '18000' })],
  [/bad day/, () => refuse(400, { error: { message: 'a bad day' } })],
  [/gave no answer/, () => say('')],
  [/used up its 6 requests/, ({ messages }) => use('file_read', { path: `missing-${messages.length}` })],
])('a review that fails with %s is named, and the night goes on', async (reason, review) => {
  const wilk = await reviewedSession({ 1.1: [FIX] }, review, { steps: [ADD, touch('later')] });
  wilk.engine.configure({ ...wilk.engine.invocation, maxSteps: 6 });
  await wilk.night();
  expect(wilk.landed()).toEqual(['1.1', '1.2']);
  expect(wilk.reported('1.1')).toMatchObject({ proof: 'turned', review: { failure: expect.stringMatching(reason) } });
  expect(wilk.notices.join()).toContain('Step 1.1 was not reviewed.');
});

test('others land while a step is reviewed, and its one review holds on top of them', async () => {
  const [begun, overtaken] = [gate(), gate()];
  const working = worker({ 1.1: [ALMOST, FIX], 1.2: ['touch b'], 1.3: ['true'] });
  const wilk = await reviewedSession(
    async (request) => (stepGiven(request) === '1.1' || (await begun.wait()), working(request)),
    async (request) => {
      if (stepReviewed(request) !== '1.1') return say('NO FINDINGS');
      begun.open();
      await overtaken.wait();
      return findsSign(request);
    },
    { steps: [[...ADD, FREE], make('b', FREE), make('never', FREE)] },
  );
  const night = wilk.night({ jobs: 3 });
  await begun.wait();
  await until(() => wilk.reported('1.2').commit && wilk.reported('1.3').status === 'FAILED', 'the others waited');
  overtaken.open();
  await night;
  expect([wilk.landed(), wilk.briefings().map(stepReviewed)]).toEqual([
    ['1.2', '1.1'],
    ['1.1', '1.2'],
  ]);
  expect(wilk.reported('1.1')).toMatchObject({ proof: 'turned', tries: 2, review: { testsAdded: ['test/sign.sh'] } });
});

test('another agent reviews, and one that dies is no pass', async () => {
  const agents = { sound: [[{ run: WRITE_TEST }, { say: FINDING }]], dying: [[{ say: 'NO FINDINGS' }, { exit: 1 }]] };
  const reviews = [];
  for (const [name, turns] of Object.entries(agents)) {
    const settings = { review: name, acp_agents: { [name]: scriptedAgent(turns).settings } };
    const wilk = await reviewedSession({ 1.1: [ALMOST, FIX] }, undefined, { settings });
    await wilk.night();
    reviews.push(wilk.reported('1.1').review);
  }
  expect(reviews).toMatchObject([
    { by: 'sound', failure: null, testsAdded: ['test/sign.sh'] },
    { by: 'dying', failure: expect.stringContaining('out of cheese') },
  ]);
});

test('a profile reviews on its own server', async () => {
  const server = await scriptedModel([say('NO FINDINGS')]);
  onTestFinished(() => server.close());
  const settings = { review: 'strong', profiles: { strong: { base_url: server.url, model: 'strong-model' } } };
  const wilk = await reviewedSession({ 1.1: [FIX] }, undefined, { settings });
  await wilk.night();
  expect(server.requests.map(({ model }) => model)).toEqual(['strong-model']);
  expect(wilk.reported('1.1').review).toMatchObject({ by: 'strong', failure: null });
});
