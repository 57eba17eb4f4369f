import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { describePlan } from '../../src/plan/describe.ts';
import { PlanStore, Refusal, formatPlan, parsePlan } from '../../src/plan/index.ts';

const PLAN = '1. Build\n   - [ ] Fetch\n   - [ ] Compile\n     check: make\n2. Ship\n';

function storeOf(options = {}, markdown = PLAN) {
  const store = new PlanStore(options);
  store.load(markdown);
  return store;
}
const stepsIn = ({ plan }) => plan.tasks.flatMap(({ steps }) => steps);
const ids = ({ plan }) =>
  plan.tasks.flatMap((task) => [`${task.id} ${task.title}`, ...task.steps.map((s) => `${s.id} ${s.description}`)]);

test('tells its listeners of the plan, of each phase of a task, and of a completed step', async () => {
  const store = storeOf({ runCheck: () => true });
  const heard = [];
  const stop = store.on('planUpdated', () => heard.push('plan'));
  store.on('taskUpdated', ({ id, status, phase }) => heard.push(`${id} ${status} ${phase}`));
  store.on('stepCompleted', ({ id, verified }) => heard.push(`${id} ${verified}`));
  await store.setStatus('1.1', 'COMPLETED');
  stop();
  await store.setStatus('1.2', 'COMPLETED');
  await store.setStatus('2', 'COMPLETED');
  expect(heard).toEqual([
    'plan',
    '1 IN_PROGRESS DO',
    '1.1 false',
    '1 IN_PROGRESS CHECK',
    '1 COMPLETED DO',
    '1.2 true',
    '2 COMPLETED DO',
    '2 false',
  ]);
});

test('a failed check fails its step, and one that throws leaves it open', async () => {
  const runCheck = vi.fn().mockReturnValueOnce(false).mockRejectedValueOnce(new Error('no shell'));
  const store = storeOf({ runCheck });
  expect(await store.setStatus('1.2', 'COMPLETED')).toMatchObject({ status: 'FAILED', checkbox: '!' });
  await expect(store.setStatus('1.2', 'COMPLETED')).rejects.toThrow('no shell');
  expect(store.plan.tasks[0]).toMatchObject({ status: 'IN_PROGRESS', phase: 'DO' });
});

test('a check that is changed while it runs proves nothing', async () => {
  const store = storeOf({
    approveCheckChanges: () => true,
    runCheck: () => store.update(PLAN.replace('make', 'other')).then(() => true),
  });
  expect(await store.setStatus('1.2', 'COMPLETED')).toMatchObject({ status: 'TODO', check: 'other' });
});

describe('an update', () => {
  test('keeps the ids, states and times of what stays, and gives no old id to a new item', async () => {
    vi.useFakeTimers({ now: 1 });
    const store = storeOf();
    vi.setSystemTime(2);
    await store.update('1. First\n2. Make\n   - Configure\n   - Build it\n     check: make\n3. Ship');
    vi.useRealTimers();
    expect(ids(store)).toEqual(['3 First', '4 Make', '4.1 Configure', '4.2 Build it', '2 Ship']);
    expect(store.plan.tasks.map(({ createdAt, updatedAt }) => [createdAt, updatedAt]).at(-1)).toEqual([1, 1]);
    expect(stepsIn(store)[1]).toMatchObject({ createdAt: 1, updatedAt: 2 });
  });

  test('knows a renamed task by its steps', async () => {
    const store = storeOf();
    await store.update(PLAN.replace('Build', 'Make').replace('   - [ ] Fetch', '   - [ ] Clean\n$&'));
    expect(ids(store)).toEqual(['1 Make', '1.3 Clean', '1.1 Fetch', '1.2 Compile', '2 Ship']);
  });

  test.each([
    ['changes', PLAN.replace('make', 'true')],
    ['removes', PLAN.replace(/.*check.*\n/, '')],
    ['removes with a new name', PLAN.replace(/Compile\n.*/, 'Compiled')],
    ['deletes the step of', PLAN.replace(/.*Compile\n.*\n/, '')],
    ['deletes the task of', '1. Ship'],
    ['turns into a run:', PLAN.replace('check', 'run')],
  ])('that %s a check is refused whole unless it is approved', async (_name, markdown) => {
    const approveCheckChanges = vi.fn().mockReturnValueOnce(false).mockReturnValueOnce(true);
    const store = storeOf({ approveCheckChanges });
    const before = store.plan;
    await expect(store.update(markdown)).rejects.toThrow(Refusal);
    expect(store.plan).toBe(before);
    await store.update(markdown);
    expect(stepsIn(store).map(({ check }) => check)).not.toContain('make');
  });

  test('reopens a verified step whose check is changed, and keeps one that is merely left out', async () => {
    const store = storeOf({ runCheck: (command) => command === 'make', approveCheckChanges: () => true });
    const ticked = PLAN.replace('[ ] Compile', '[x] Compile');
    await store.update(ticked);
    await store.update(ticked.replace(/.*check.*\n/, ''));
    expect(stepsIn(store)[1]).toMatchObject({ verified: true, check: 'make' });
    await store.update(ticked.replace('make', 'other'));
    expect(stepsIn(store)[1]).toMatchObject({ verified: false, status: 'FAILED' });
  });
});

test('no sequence of updates and ticks completes or loses a check that fails', async () => {
  const line = fc.tuple(
    fc.constantFrom('1. ', '   - ', '- ', '## '),
    fc.constantFrom('', '[x] ', '[B] ', '[*] '),
    fc.constantFrom('Build', 'Compile', 'Other'),
    fc.constantFrom('', '\n     check: make', '\n     check: true'),
  );
  const update = fc
    .array(line, { maxLength: 5 })
    .map((lines) => (store) => store.update(lines.map((parts) => parts.join('')).join('\n')));
  const tick = fc
    .tuple(fc.constantFrom('1', '1.1', '1.2', '2.1'), fc.constantFrom('COMPLETED', 'TODO', 'BLOCKED', 'FAILED'))
    .map(
      ([id, status]) =>
        (store) =>
          store.setStatus(id, status),
    );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.oneof(update, tick)), async (changes) => {
      const store = storeOf({ runCheck: (command) => command === 'true' });
      for (const change of changes) {
        await change(store).catch((error) => error instanceof Refusal || Promise.reject(error));
        const guarded = stepsIn(parsed(store)).filter(({ check }) => check === 'make');
        expect(guarded.length).toBeGreaterThan(0);
        expect(guarded.map(({ status }) => status)).not.toContain('COMPLETED');
        expect(new Set(ids(store).map((id) => id.split(' ')[0])).size).toBe(ids(store).length);
      }
    }),
  );
});
const parsed = ({ plan }) => ({ plan: parsePlan(formatPlan(plan)) });

test('a model is shown only part of a long plan', () => {
  const plan = parsePlan(Array.from({ length: 500 }, (_, n) => `- [${n < 200 ? 'x' : ' '}] s\n`).join(''));
  expect(describePlan(plan).match(/1\.\d+/g)).toHaveLength(40);
  expect(describePlan(plan)).toContain('- [ ] 1.201 s');
  expect(describePlan(plan, { around: '1.450' })).toContain('1.450 s');
});

test.each(['changes: test/**\n     check:', 'check once:'])('an update to %j needs approval', async (looser) => {
  await expect(storeOf().update(PLAN.replace('check:', looser))).rejects.toThrow(Refusal);
});
