import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parsePlan } from '../../src/plan/index.ts';
import { planIntent } from '../../src/session/slash.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { say, sh, use } from '../support/model.ts';
import { until } from '../support/until.ts';

const plan = (name: string) =>
  `1. Files\n   - [ ] Make ${name}\n     run: touch ${name}\n     check: test -f ${name}\n`;
const fence = (markdown: string) => say(`\`\`\`plan\n${markdown}\`\`\``);
const handIn = (markdown: string) => use('plan', { markdown });
const titled = (markdown: string) => `# Plan: make it\n\n${markdown}`;

async function drafting(script, files = {}, more = {}) {
  const talk = await conversation({ script, files, settings: UNASKED });
  expect(await talk.send({ type: 'new_plan', goal: 'make it', ...more })).toEqual({ ok: true });
  return { ...talk, asked: () => until(() => talk.state.question) };
}

test('the model can only read, whatever it tries, and a no keeps the file', async () => {
  const tries = [sh('touch early'), use('file_write', { path: 'eager', content: '' })];
  const talk = await drafting([...tries, say('run: touch soon'), fence(plan('a'))]);
  expect(await talk.answer('no')).toMatchObject({ kind: 'plan', subject: titled(plan('a')).trimEnd() });
  expect((await talk.ended()).status).toBe('completed');
  expect(fs.readdirSync(talk.cwd)).toEqual(['plan.md']);
  const offered = talk.model.requests[0].tools.map((tool) => tool.function.name);
  expect(offered).toEqual(['file_read', 'file_search', 'rag_search', 'plan']);
});

test('a yes runs it, and a tick that the model wrote counts for nothing', async () => {
  const talk = await drafting([handIn(plan('a').replace('[ ]', '[x]'))]);
  await talk.answer('yes');
  await talk.ended();
  expect(talk.state.plan.tasks[0].steps[0]).toMatchObject({ state: 'verified' });
  expect([talk.has('a'), talk.model.requests.length]).toEqual([true, 1]);
});

test("the project's own checks go into each draft, but for those that the user took out", async () => {
  const talk = await drafting([handIn(plan('a')), handIn(plan('b')), handIn(plan('c'))], { 'go.mod': '' });
  await talk.answer({ kind: 'no', reason: 'b' });
  await talk.asked();
  expect(parsePlan(talk.read('plan.md')).checks).toEqual(['go test ./...', 'go vet ./...']);
  talk.write('plan.md', talk.read('plan.md').replace('- `go vet ./...`', ''));
  await talk.answer({ kind: 'no', reason: 'c' });
  await talk.asked();
  expect(parsePlan(talk.read('plan-2.md')).checks).toEqual(['go test ./...']);
});

test("the usual plan tool's tasks are understood", async () => {
  const tasks = [{ title: 'T', steps: [{ description: 'a', check: 'make' }, 'b'] }];
  const talk = await drafting([use('plan', { action: 'create', tasks })]);
  await talk.asked();
  expect(talk.read('plan.md')).toBe(titled('1. T\n   - [ ] a\n     check: make\n   - [ ] b\n'));
});

test('words after a no get another draft, in place of the first', async () => {
  const talk = await drafting([handIn(plan('a')), handIn(plan('b'))]);
  await talk.answer({ kind: 'no', reason: 'call it b' });
  await talk.asked();
  expect(talk.model.requests[1].messages.at(-1)).toMatchObject({ role: 'user', content: 'call it b' });
  expect([fs.readdirSync(talk.cwd), talk.read('plan.md')]).toEqual([['plan.md'], titled(plan('b'))]);
});

test('a draft that the user has edited goes to the model, and is not overwritten', async () => {
  const talk = await drafting([handIn(plan('a')), handIn(plan('b'))]);
  await talk.asked();
  talk.write('plan.md', plan('mine'));
  await talk.answer({ kind: 'no', reason: 'go on from mine' });
  expect((await talk.asked()).file).toBe(join(talk.cwd, 'plan-2.md'));
  expect(talk.model.requests[1].messages.at(-1).content).toContain('Make mine');
  expect(talk.read('plan.md')).toBe(plan('mine'));
});

test('a yes to a file that has changed, or is no plan, runs nothing', async () => {
  const talk = await drafting([handIn(plan('a'))]);
  await talk.asked();
  talk.write('plan.md', `${plan('b')}     after: 7\n`);
  await talk.answer('yes');
  expect((await talk.answer('yes')).warnings.join()).toMatch(/plan.md:5: there is no step or task 7.*has changed/s);
  await talk.answer('nobody');
  expect([(await talk.ended()).status, talk.has('a'), talk.has('b')]).toEqual(['completed', false, false]);
});

test('a fault in a draft goes back to the model twice, and then to the user', async () => {
  const talk = await drafting(() => handIn('- [ ] a\n  check: # later\n'));
  expect((await talk.asked()).warnings).toEqual([expect.stringContaining('plan.md:4: this check is only a comment')]);
  expect(talk.model.requests).toHaveLength(3);
});

test("a key's mask in a draft goes back to the model", async () => {
  const talk = await drafting([handIn('- [ ] a\n  check: ! grep -rF "[key hidden]" src\n'), handIn(plan('a'))]);
  await talk.asked();
  expect(talk.read('plan.md')).toBe(titled(plan('a')));
});

test('a model that gives no plan is reminded once, and no file is left', async () => {
  const talk = await drafting(() => say('What do you mean?'));
  expect(await talk.ended()).toMatchObject({ status: 'failed', reason: 'The model gave no plan.' });
  expect([talk.model.requests.length, talk.has('plan.md')]).toEqual([2, false]);
});

test('no file is overwritten: by a draft, by a named output, or by a save', async () => {
  const talk = await drafting([handIn(plan('a'))], { 'plan.md': 'mine' });
  await talk.answer('yes');
  await talk.ended();
  const refusal = { ok: false, usage: true, text: expect.stringContaining('never overwritten') };
  expect(await talk.send({ type: 'new_plan', goal: 'x', output: join(talk.cwd, 'plan.md') })).toEqual(refusal);
  expect(await talk.send({ type: 'save_plan', file: 'plan.md' })).toEqual(refusal);
  expect([talk.read('plan.md'), talk.read('plan-2.md')]).toEqual(['mine', titled(plan('a').replace('[ ]', '[x]'))]);
});

test("the model's own plan is saved with its checks", async () => {
  const talk = await conversation({ script: [use('plan', { action: 'create', markdown: plan('a') }), say('Made.')] });
  expect(await talk.send({ type: 'save_plan', file: 'early.md' })).toMatchObject({ ok: false, usage: true });
  await talk.ask('plan it');
  expect(await talk.send({ type: 'save_plan', file: 'docs/next.md' })).toMatchObject({ ok: true });
  expect(parsePlan(talk.read('docs/next.md')).tasks[0].steps[0].check).toBe('test -f a');
});

test.each([
  ['save a.md', { file: 'a.md' }],
  ['save my plan.md', { file: 'my plan.md' }],
  ['save "my plan"', { file: 'my plan' }],
  ['save the settings on exit', { goal: 'save the settings on exit' }],
])('/plan %s', (argument, intent) => {
  expect(planIntent(argument)).toMatchObject(intent);
});
