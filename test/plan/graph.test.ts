import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PlanGraph, graphOf } from '../../src/plan/graph.ts';
import { PlanStore, formatPlan, parsePlan } from '../../src/plan/index.ts';
import { stepsOf } from '../../src/plan/items.ts';
import { loadPlan } from '../../src/plan/load.ts';
import { readDraft } from '../../src/plan/markdown/read.ts';
import { countsOf, listWithOrder } from '../../src/plan/overview.ts';

/** `|` parts tasks, `,` steps, and `;` a step from a line under it. */
const written = (short: string) =>
  short
    .split(' | ')
    .map((task, n) => `${n + 1}. T\n${task.replace(/(?:^|, (?=\D))/g, '\n   - [ ] ').replaceAll('; ', '\n     ')}\n`)
    .join('');
const idsOf = (plan) => plan.tasks.flatMap(stepsOf).map(({ id }) => id);
const afters = (plan) => idsOf(plan).map((id) => graphOf(plan).after(id).join(' '));

test.each([
  ['a, b | c', ['', '1.1', '1.2']],
  ['a, b; after: none, c', ['', '', '1.2']],
  ['a, b | c; After: `1` and 2.2., d; after: none', ['', '1.1', '1.1 1.2 2.2', '']],
  ['a, [P] b, c (P), d', ['', '1.1', '1.1', '1.2 1.3']],
  ['a, b, [P] c; after: 1.1, [P] d', ['', '1.1', '1.1', '1.1']],
  ['[P] a, [P] b | [P] c, [P] d', ['', '', '1.1 1.2', '1.1 1.2']],
  ['a, `[P]` b, `[P]` c', ['', '1.1', '1.2']],
  ['T01 a, T02 b, T03 c, d (depends on T01-T02)', ['', '1.1', '1.2', '1.1 1.2 1.3']],
  ['a; After: the page loads, b', ['', '1.1']],
  // Implied order gives way, and what is pulled forward still follows what it was not pulled past.
  ['a, b; after: 1.4, c, d', ['', '1.4', '1.2', '1.1']],
  ['a | b; after: 3.2 | c, d', ['', '3.2', '1.1', '3.1']],
])('in %j the steps wait for %j', (short, expected) => {
  expect(afters(parsePlan(written(short)))).toEqual(expected);
  expect(readDraft(written(short))).toMatchObject({ warnings: [], errors: [] });
});

test.each(['1. A\n2. B\n   after: none\n   - b\n   - c', '- [ ] 1. A\n## B\n\nafter: none\n\n- [ ] b\n- [ ] c'])(
  'after: under the second task of %j is for its first step',
  (markdown) => expect(afters(parsePlan(markdown))).toEqual(['', '', '2.1']),
);

test("waves go by the file's own numbers, and a checkpoint waits for the whole task before it", () => {
  const waves = '```json\n{"waves": [{"tasks": ["3.1", "7.1"]}, {"tasks": ["3.5", "3.6", "9"]}]}\n```';
  const plan = parsePlan(
    `- [ ] 3. A\n  - [ ] 3.1 A\n  - [ ] 3.5 B\n  - [ ] 3.6 C\n- [ ] 4. Check\n- [ ] 7. D\n  - [ ] 7.1 D\n- [ ] 9. E\n${waves}`,
  );
  expect(afters(plan)).toEqual(['', '1.1 3.1', '1.1 3.1', '1.1 1.2 1.3', '', '1.1 3.1']);
  expect(afters(parsePlan(formatPlan(plan)))).toEqual(afters(plan));
});

test.each([
  ['a; after: 9', 'errors', [3], 'no step or task 9'],
  ['a; after: 1', 'errors', [3], 'step 1.1 would wait for itself'],
  ['a; after: 1.2, b; after: 1.1', 'errors', [3, 5], 'by way of 1.2'],
  ['a; After: 9', 'warnings', [3], 'read as a note'],
  ['a; after: 1.2, b; After: 1.1', 'warnings', [5], 'read as a note'],
  ['a, b; after: step 1.1', 'warnings', [4], 'write ids'],
  ['a, Step 1.1: B, c; after: 1.1', 'warnings', [5], '1.1 is the id of "a"'],
  ['a depends on T09', 'warnings', [2], 'no step is labelled T09'],
  ['T01 a depends on T02, T02 b depends on T01', 'warnings', [2], 'would wait for itself'],
  ['a\n```\n{"waves": [{"tasks": ["4.4"]}]}\n```', 'warnings', [3], 'name 4.4'],
  ['a\n```\n{"waves": [\n```', 'warnings', [3], 'not valid JSON'],
])('%j gives %s', (short, kind, lines, words) => {
  const reading = readDraft(written(short));
  expect(reading[kind].map(({ line }) => line)).toEqual(lines);
  expect(reading[kind][0].text).toContain(words);
  expect(reading[kind === 'errors' ? 'warnings' : 'errors']).toEqual([]);
});

test('a refused After: stays a note', () => {
  expect(parsePlan(written('a; After: 9')).tasks[0].steps[0].notes).toEqual(['After: 9']);
});

test('a failure holds back its task and what is written to wait, and other tasks only follow it', () => {
  const graph = graphOf(parsePlan(written('a, b | c | d; after: 1.2, e | f; after: none')));
  expect([graph.after('2.1'), graph.needs('2.1'), graph.needs('3.1')]).toEqual([['1.2'], [], ['1.2']]);
  const held = graph.heldBack((id) => id === '1.1');
  expect(Object.fromEntries(held)).toEqual({ 1.2: '1.1', 3.1: '1.1', 3.2: '1.1' });
  expect(graph.ready(() => true)).toEqual(['1.1', '4.1']);
  expect(graph.ready((id) => id !== '1.1' && !held.has(id))).toEqual(['2.1', '4.1']);
  expect([graph.order.map((id) => graph.chain(id)), graph.width()]).toEqual([[4, 3, 1, 2, 1, 1], 2]);
});

test('written order follows the steps through an update', async () => {
  const store = new PlanStore();
  store.load(written('a, b | c; after: 1.1'));
  const before = graphOf(store.plan);
  await store.setStatus('1.1', 'COMPLETED');
  expect(graphOf(store.plan)).toBe(before);
  await store.update(written('new, a, b | c; after: 1.2'));
  expect([idsOf(store.plan), graphOf(store.plan).after('2.1')]).toEqual([['1.3', '1.1', '1.2', '2.1'], ['1.1']]);
  expect(formatPlan(store.plan)).toContain('after: 1.2');
});

test('the listing says what is not the step before, and how many could run at once', () => {
  const plan = parsePlan(written('[P] a, [P] b, [P] c, d, e'));
  expect(listWithOrder(plan).match(/\d\.\d .*\n +after: .*/g)).toEqual([
    '1.2 [P] b\n     after: none',
    '1.3 [P] c\n     after: none',
    '1.4 d\n     after: 1.1–1.3',
  ]);
  expect(countsOf(plan)).toContain('up to 3 could run at once');
});

test('whatever is written, every step comes after all that it waits for, and only a circle loses an after:', () => {
  const id = fc.constantFrom('1', '2', '1.1', '1.2', '1.3', '2.1', '2.2', '3.1');
  const step = fc.record({
    text: fc.constantFrom('a', '[P] a', '[P] b depends on T01', 'T01 c'),
    after: fc.option(fc.array(id, { maxLength: 2 }), { freq: 2 }),
    wave: fc.option(fc.nat(2), { freq: 2 }),
  });
  const task = fc.record({ text: fc.constant('T'), steps: fc.array(step, { minLength: 3, maxLength: 4 }) });
  fc.assert(
    fc.property(fc.array(task, { minLength: 3, maxLength: 4 }), (tasks) => {
      const plan = loadPlan({ tasks }, 0);
      const graph = new PlanGraph(plan);
      expect(graph.order.toSorted()).toEqual(idsOf(plan));
      for (const { id: own, after = [] } of plan.tasks.flatMap(stepsOf)) {
        expect(graph.order.slice(0, graph.order.indexOf(own))).toEqual(expect.arrayContaining([...graph.after(own)]));
        if (graph.circles.some((circle) => circle.id === own)) continue;
        expect(graph.needs(own)).toEqual(expect.arrayContaining(after.filter((named) => named.includes('.'))));
      }
    }),
  );
});

const half = (task, each) => `${task}. T\n${Array.from({ length: 2500 }, (_, n) => `   - [ ] ${each(n)}\n`).join('')}`;
const wave = (task) => ({ tasks: Array.from({ length: 2500 }, (_, n) => `${task}.${n + 1}`) });

test.each([
  ['one chain', half(1, () => 's') + half(2, () => 's'), 1],
  [
    'a chain that runs backwards',
    half(1, (n) => `s\n     after: ${n < 2499 ? `1.${n + 2}` : 'none'}`) + half(2, () => 's'),
    2,
  ],
  ['two batches', half(1, () => '[P] s') + half(2, () => '[P] s'), 2500],
  ['steps that each name a task', half(1, () => '[P] s') + half(2, () => 's\n     after: 1'), 2500],
  [
    'two waves',
    `${half(1, () => 's')}${half(2, () => 's')}~~~\n${JSON.stringify({ waves: [wave(1), wave(2)] })}\n~~~`,
    2500,
  ],
])('orders 5,000 steps in %s within half a second of processor time', (_name, markdown, width) => {
  const plan = parsePlan(markdown);
  const before = process.cpuUsage();
  const graph = new PlanGraph(plan);
  const lists = graph.order.map((id) => graph.after(id));
  expect([lists.length, graph.width()]).toEqual([5000, width]);
  expect(process.cpuUsage(before).user).toBeLessThan(5e5);
});

test('following the steps as they are done frees just those that are then ready', () => {
  const step = fc.constantFrom('a', '[P] a', 'a; after: none', 'a; after: 1', 'a; after: 2.1');
  const tasks = fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { minLength: 2, maxLength: 4 });
  const property = fc.property(tasks, fc.infiniteStream(fc.nat()), (shape, choices) => {
    const graph = graphOf(parsePlan(written(shape.map((steps) => steps.join(', ')).join(' | '))));
    const open = new Set(graph.order.filter(() => choices.next().value % 4));
    const freedBy = graph.follow((id) => open.has(id));
    const ready = graph.ready((id) => open.has(id));
    while (open.size) {
      const [done] = ready.splice(choices.next().value % ready.length, 1);
      open.delete(done);
      ready.push(...freedBy(done));
      expect(new Set(ready)).toEqual(new Set(graph.ready((id) => open.has(id))));
    }
  });
  fc.assert(property, { seed: 7, numRuns: 200 });
});
