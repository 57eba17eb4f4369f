import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { contextOfCall } from '../../src/run/subtasks.ts';
import { planFenceIn, readDraft } from '../../src/plan/markdown/read.ts';
import { say, sh } from '../support/model.ts';
import { plan, planSession } from './session.ts';

const MARKDOWN = '1. Make\n   - [ ] Look\n   - [ ] Write\n     check: cat proof\n2. Tell\n';
const create = plan('create', { markdown: MARKDOWN });
const claim = plan('complete_step', { taskId: '1', stepId: '1.2' });
const fence = (markdown) => say(`\`\`\`plan\n${markdown}\`\`\``);
const TICKED = MARKDOWN.replaceAll('[ ]', '[x]');

async function turn(script, settings = {}) {
  const session = await planSession({ script, settings });
  await session.begin('go');
  return session;
}

test('what the model is taught is short, and its example is a plan', async () => {
  const planHooks = (await planSession()).engine.planner.hooks;
  const schema = JSON.stringify(z.toJSONSchema(planHooks.tools[0].schema, { io: 'input' }));
  expect(schema).toContain('"description":{"type":"string"},"check"');
  expect(schema.length + planHooks.tools[0].description.length).toBeLessThan(1300);
  expect(planHooks.guidance(true).length).toBeLessThan(550);
  expect(readDraft(planFenceIn(planHooks.guidance(false))).tasks[0].steps[1].check).toBeTruthy();
});

test('takes all six actions, and arguments as small models write them', async () => {
  const session = await turn([
    plan('create', { tasks: [{ title: 'One', steps: ['a', { description: 'b [f](f.ts)' }] }] }),
    plan('add_task', { title: 'Two' }),
    plan('complete_step', { taskId: 1, stepId: 1 }),
    plan('update_task', { stepId: '1.2', description: 'bee', status: 'in_progress' }),
    plan('update_task', { taskId: '2', status: 'COMPLETED' }),
    plan('update', { tasks: [{ title: 'Zero' }, { title: 'One', steps: ['a', 'new', 'bee'] }, { title: 'Two' }] }),
    plan('view'),
  ]);
  await session.ended();
  expect(session.model.results().at(-1)).toBe(
    'The plan (2/5 done):\n3. Zero\n1. One\n   - [x] 1.1 a\n   - [ ] 1.3 new\n   - [*] 1.2 bee\n2. [x] Two',
  );
  expect(session.state.turn).toMatchObject({ status: 'completed', openSteps: 3, failedSteps: 0 });
});

test.each([
  ['no task 7', plan('complete_step', { stepId: '7.1' })],
  ['no step 1.1', plan('complete_step', { taskId: '2', stepId: '1.1' })],
  ['Give the stepId', plan('complete_step', { taskId: '1' })],
  ['follows from its steps', plan('update_task', { taskId: '1', title: 'Renamed', status: 'COMPLETED' })],
  ['needs tasks', plan('update', { markdown: 'Just words.' })],
  ['needs a title', plan('create', { tasks: [{ title: ' ' }] })],
])('a change is refused whole, with the plan: %s', async (reason, call) => {
  const session = await turn([create, call]);
  await session.ended();
  expect(session.model.results()[1]).toMatch(
    new RegExp(`${reason}[^]*Nothing was changed[^]*1\\. Make[^]*1\\.2 Write`),
  );
  expect(session.events.filter(({ type }) => type.startsWith('plan'))).toHaveLength(1);
});

test('a blocked or completed step takes no claim', async () => {
  const look = plan('complete_step', { stepId: '1.1' });
  const session = await turn([create, look, look, plan('update_task', { stepId: '1.2', status: 'BLOCKED' }), claim]);
  await session.ended();
  expect(session.model.results().slice(2)).toEqual([
    expect.stringContaining('1.1 is completed already'),
    expect.anything(),
    expect.stringContaining('1.2 is blocked'),
  ]);
});

test('a failed check goes to the model, which mends it: CHECK, ACT, CHECK', async () => {
  const session = await turn([create, claim, sh('touch proof'), claim]);
  await session.ended();
  expect(session.model.results()[1]).toMatch(/No such file[^]*2 of 3 tries left/);
  expect(session.events.flatMap(({ task }) => task?.phase ?? [])).toEqual(['CHECK', 'ACT', 'CHECK', 'DO']);
  expect(session.states()).toEqual(['todo', 'verified', 'todo']);
  const claims = session.rows().filter(({ name }) => name === 'Plan(claim 1.2)');
  expect(claims.map(({ summary }) => summary)).toEqual(['check failed (try 1 of 3)', 'verified']);
  const rows = session.rows().filter(({ command }) => command);
  expect(rows.map(({ stepId }) => stepId)).toEqual(['1.2', '1.2', '1.2', '1.2']);
});

test('after three tries the step has failed for the turn, and the next turn has three more', async () => {
  const reopen = plan('update_task', { stepId: '1.2', status: 'TODO' });
  const script = [create, claim, claim, claim, sh('touch proof'), reopen, claim, say('Stuck.'), claim];
  const session = await turn(script);
  expect(await session.ended()).toMatchObject({ failedSteps: 1, openSteps: 2 });
  expect(session.model.results().at(-1)).toContain('has had all its tries');
  await session.begin('again');
  await session.ended();
  expect(session.states()[1]).toBe('verified');
});

describe('a failing check is not got round', () => {
  test.each([
    ['a status', plan('update_task', { stepId: '1.2', status: 'COMPLETED' })],
    ['a status with a new name', plan('update_task', { stepId: '1.2', description: 'Wrote', status: 'COMPLETED' })],
    ['an update', plan('update', { markdown: TICKED })],
    ['a new plan', plan('create', { markdown: TICKED })],
    ['a fence', fence(TICKED)],
  ])('by %s', async (_name, call) => {
    const session = await turn([create, call]);
    await session.ended();
    expect(session.states()[1]).toBe('mending');
    expect(session.model.heard()).toContain('No such file');
  });

  test.each([
    ['an update without it', plan('update', { tasks: [{ title: 'Make', steps: ['Look', 'Write'] }] })],
    ['a weaker one', plan('update', { markdown: TICKED.replace('cat proof', 'true') })],
    ['a new plan', plan('create', { markdown: '1. [x] All done' })],
    [
      'a new plan that has it on another step',
      plan('create', { markdown: '1. Make\n   - [x] Write\n   - [ ] Some day\n     check: cat proof' }),
    ],
    ['a fence without its step', fence('1. Make\n   - [x] Look\n')],
    ['a fence with another plan', fence('1. [x] All done\n')],
  ])('by %s, even when nothing else asks', async (_name, call) => {
    const session = await turn([create, call]);
    expect(await session.question()).toMatchObject({
      kind: 'action',
      subject: expect.stringContaining('was: cat proof'),
    });
    await session.answer({ kind: 'no', reason: 'keep it' });
    await session.ended();
    expect(session.states()).toEqual(['todo', 'todo', 'todo']);
    expect(session.model.heard()).toContain('keep it');
  });
});

test('a check that the user lets change is the one that runs', async () => {
  const session = await turn([create, plan('update', { markdown: TICKED.replace('cat proof', 'true') })]);
  await session.answer('yes');
  await session.ended();
  expect(session.steps()[1]).toMatchObject({ check: 'true', state: 'verified' });
});

describe('a check that never ran leaves its step open', () => {
  test('when it is declined', async () => {
    const session = await turn([plan('create', { markdown: MARKDOWN.replace('cat', 'touch') }), claim], {
      'commands.confirm': true,
    });
    await session.answer('no');
    await session.ended();
    expect([session.states()[1], session.has('proof')]).toEqual(['todo', false]);
  });

  test('when auto-execute is off', async () => {
    const session = await turn([plan('create', { markdown: TICKED.replace('cat proof', 'true') })], {
      'commands.auto_execute': false,
    });
    await session.ended();
    expect(session.states()[1]).toBe('todo');
  });
});

test('a fence that is repeated is answered only so often', async () => {
  const session = await turn((_request, number) => say(`Try ${number}.\n${fence(TICKED).text}`));
  expect(await session.ended()).toMatchObject({ status: 'failed', failedSteps: 1 });
  expect(session.model.requests).toHaveLength(6);
});

test('a fence makes a plan, and a later one updates it with no further request', async () => {
  const session = await turn([
    fence('1. Survey\n   - [✓] Walk\n   - [ ] Map\n'),
    fence('1. Survey\n   - [✓] 1.2 Map\n'),
  ]);
  await session.ended();
  expect(session.states()).toEqual(['completed', 'todo']);
  await session.begin('more');
  await session.ended();
  expect([session.steps().map(({ id, status }) => [id, status]), session.model.requests.length]).toEqual([
    [['1.2', 'COMPLETED']],
    2,
  ]);
});

test("a new plan's work does not hang under the old plan's subtask", async () => {
  const session = await turn([
    plan('create', { markdown: '1. Old' }),
    sh('true'),
    plan('create', { markdown: '1. New' }),
    sh('true'),
  ]);
  await session.ended();
  const rows = session.rows().filter(({ command }) => command);
  expect(rows.map(({ parent }) => parent.name)).toEqual(['Subtask(Old)', 'Subtask(New)']);
});

test('a call that names a step goes under that step', async () => {
  const session = await turn([create]);
  const { node } = await session.ended();
  const place = { session: session.engine, parent: node.id, signal: new AbortController().signal };
  const { parent, stepId } = contextOfCall(place, { toolName: 'plan', args: { action: 'complete_step', taskId: '2' } });
  expect([session.rows().find(({ id }) => id === parent).name, stepId]).toEqual(['Subtask(Tell)', '2']);
});
