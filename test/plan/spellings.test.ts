import { describe, expect, test } from 'vitest';
import { stepsOf } from '../../src/plan/items.ts';
import { PlanStore, formatPlan, parsePlan } from '../../src/plan/index.ts';
import { withMarker } from '../../src/plan/markdown/item-line.ts';
import { readDraft } from '../../src/plan/markdown/read.ts';
import { displayTitle } from '../../src/plan/title.ts';

const steps = (markdown) => parsePlan(markdown).tasks.flatMap(stepsOf);
const warnings = (markdown) => readDraft(markdown).warnings.map(({ line }) => line);

function marked(markdown: string, marker: string) {
  const lines = markdown.split(/(?<=\n)/);
  for (const { line } of readDraft(markdown).tasks[0].steps) lines[line] = withMarker(lines[line], marker);
  return lines.join('');
}

describe('checks in other spellings', () => {
  test.each([
    ['- [ ] a\n  - Verify: `x`', 'x'],
    ['- [ ] a\n  **Test:** `x`.', 'x'],
    ['- [ ] a\n  - note\n    - Validation: `x` and `y`', 'x && y'],
    ['- [ ] a\n\nAcceptance: `x`', 'x'],
    ['1. T\n   - a\n     - Verify: `x`', 'x'],
    ['1. T\n   - Verify: `x`', 'x'],
    ['- [ ] a\n\nRun: `x`\nExpected: PASS (3 tests)', 'x'],
    ['- [ ] a\n\n- Create: `f`\n\n**Run:** `x`\n\n**Expected:** PASS', 'x'],
    ['- [ ] a\n\nRun:\n```bash\nx\ny\n```\nExpected: PASS', 'set -e\nx\ny'],
    ['- [ ] a\n\nRun: `x`\nExpected: FAIL with "no y"', '! x'],
    ['- [ ] a\n\nRun: `cd d && x`\nExpected: FAIL', '! { cd d && x\n}'],
    ['- [ ] a\n\nRun: `x`\nExpected: FAIL\n\nFix it.\n\nRun: `x`\nExpected: PASS', 'x'],
  ])('%j is a check', (markdown, check) => {
    expect(steps(markdown)[0]).toMatchObject({ run: null, check });
    expect(steps(markdown)[0].isCheckOnce).toBe(check.startsWith('!') || undefined);
  });

  test.each([
    '- [ ] a\n  - Test: that `x` is gone',
    '- [ ] a\n  - Verify: `x` returns 3',
    '- [ ] a\n\nRun: `x`',
    '- [ ] a\n\nRun: the tests\nExpected: PASS',
    '- [ ] a\n\nRun: `x`\nExpected: Failure is reported',
    '- [ ] a\n\nRun: `x`\nExpected: PASS or FAIL',
    '- [ ] a\n\nRun: `x`\n\nSome prose.\n\nExpected: PASS',
    '- [ ] a\n\n## Later\n\nRun: `x`\nExpected: PASS',
  ])('nothing is guessed from %j', (markdown) => {
    expect(steps(markdown)).toMatchObject([{ run: null, check: null }]);
  });

  test('another expectation is a note, and a Run: under its step is still a run', () => {
    expect(steps('- [ ] a\n\nRun: `x`\nExpected: a table')[0].notes).toEqual(['Run `x`. Expected: a table']);
    expect(steps('- [ ] a\n  Run: `x`\n  Expected: FAIL')[0]).toMatchObject({ run: 'x', check: null });
  });

  test("Validation Commands are the plan's own", () => {
    const markdown = '## Validation Commands\n- `make test`\n- `lint` (fast)\n- by eye\n### Task 1\n- `no`\n- [ ] a';
    expect([parsePlan(markdown).checks, warnings(markdown)]).toEqual([['make test', 'lint'], [3]]);
  });
});

describe('changes:', () => {
  test.each([
    ['changes: test/**, a.snap', ['test/**', 'a.snap']],
    ['- **Changes:** `my tests/*` and Makefile', ['my tests/*', 'Makefile']],
    ['changes: ./t/*.{js,ts} **/*_test.go', ['t/*.{js,ts}', '**/*_test.go']],
  ])('%j', (line, changes) => {
    expect(steps(`- [ ] a\n  ${line}`)).toMatchObject([{ description: 'a', changes, notes: [] }]);
  });

  test.each([
    ['Changes: the header turns blue', []],
    ['Changes: none', []],
    ['changes: only test/a.js', [1]],
    ['changes: test/[a', [1]],
    ['Changes: ../other/**', [1]],
  ])('%j stays a note', (note, lines) => {
    const [step] = steps(`- [ ] a\n  - ${note}`);
    expect([step.changes, step.notes, warnings(`- [ ] a\n  - ${note}`)]).toEqual([undefined, [note], lines]);
  });

  test.each([
    '1. T\n   changes: t/*\n   - [ ] a\n     changes: b.js\n   - [ ] b',
    '## T\nchanges: t/*\n- [ ] a\n  changes: b.js\n- [ ] b',
  ])('under the task of %j it holds for the steps', (markdown) =>
    expect(steps(markdown).map(({ changes }) => changes)).toEqual([['t/*', 'b.js'], ['t/*']]),
  );
});

const FULL = `1. [ ]* One
   - [ ] a
     changes: test/**, \`my file\`
     check once: ! x
2. Two
   - [ ]* b
     after: none
   - [ ] c
     - Verify\\: \`no check\`
3. [ ]* Three
   after: 1, 2.2

## Validation Commands

- \`make\`
`;

test('every new field is read, written back the same, and follows an update', async () => {
  expect(steps(FULL).map(({ isOptional }) => isOptional)).toEqual([true, true, undefined, true]);
  expect(formatPlan(parsePlan(FULL))).toBe(FULL);
  const store = new PlanStore({ approveCheckChanges: async () => true });
  const bare = '1. [ ] One\n   - [ ] a\n     check: ! x\n2. Two\n   - [ ] b\n   - [ ] c\n3. [ ] Three\n';
  store.load(bare);
  for (const markdown of [FULL, bare]) {
    await store.update(markdown);
    expect(formatPlan(store.plan)).toBe(markdown);
  }
});

describe('bold steps', () => {
  const PLAN =
    '### Task 1: A\n\n**Step 1: Test**\nRun: `x`\nExpected: FAIL\n\n1. prose\n\n**Step 2:** Fix\n\ncheck: y\n';

  test.each([' ', 'x', '!'])('read the same once they are marked [%s]', (marker) => {
    const gist = (markdown) => steps(markdown).map(({ description, run, check }) => [description, run, check]);
    expect(gist(PLAN)).toEqual([
      ['**Step 1: Test**', null, '! x'],
      ['**Step 2:** Fix', null, 'y'],
    ]);
    const twice = marked(marked(PLAN, '!'), marker);
    expect([gist(twice), warnings(twice)]).toEqual([gist(PLAN), []]);
    expect(steps(twice).map(({ checkbox }) => checkbox)).toEqual([marker, marker]);
  });

  test('are prose under another heading, or as the title of a checklist', () => {
    expect(steps('## Guide\n**Step 1: Look**')).toEqual([]);
    expect(steps('## Task 1\n**Step 1: Look**\n- [ ] a').map(({ description }) => description)).toEqual(['a']);
  });
});

describe('to-dos in front matter', () => {
  const matter = (todos) => `---\nname: Ship\ntodos:\n${todos}\n---\n# Body\n1. prose\n`;

  test.each([
    '  - id: a\n    content: Do it: now\n    status: pending',
    '- status: "in-progress" # soon\n  content: "Do it: now"',
    '  - content: >\n      Do it:\n      now\n    status: In Progress',
    '  - { content: "Do it: now", status: pending }',
    '  - id: a\n    content: Do it: now',
    '  - content: Do it: now\n    status:',
  ])('%j is a step, and is marked in place', (todos) => {
    for (const markdown of [matter(todos), `\ufeff${matter(todos).replaceAll('\n', '\r\n')}`]) {
      expect(parsePlan(markdown).tasks).toMatchObject([{ title: 'Ship', steps: [{ description: 'Do it: now' }] }]);
      expect(steps(markdown)[0].status).not.toBe('COMPLETED');
      const done = marked(marked(markdown, '!'), 'x');
      expect(steps(done)).toMatchObject([{ description: 'Do it: now', status: 'COMPLETED' }]);
      expect([done.match(/status: "?completed/g).length, warnings(done)]).toEqual([1, []]);
    }
  });

  test('a cancelled one is left out, and an odd one is named', () => {
    const markdown = matter('  - content: a\n    status: cancelled\n  - content: b\n    status: maybe\n  - content: c');
    expect([steps(markdown).map(({ description }) => description), warnings(markdown)]).toEqual([
      ['b', 'c'],
      [6, 7],
    ]);
  });
});

test('a phase with no items of its own is named in its tasks', () => {
  const markdown = '# T\n## Phase 1\n- [ ] a\n### More\n- [ ] b\n## Phase 2\n### Tests\n- [ ] c\n## End\n- [ ] d';
  expect(parsePlan(markdown).tasks.map(({ title }) => title)).toEqual(['Phase 1', 'More', 'Tests · Phase 2', 'End']);
});

test.each([
  ['2.1 Add `a_b` to [date.ts](src/(x)/date.ts)', 'Add a_b to date.ts'],
  ['1.1 add it', 'add it'],
  ['T023 [P] Fix **all** of _it_', '[P] Fix all of it'],
  ['**Step 1: Write the test**', 'Write the test'],
  ['**Step 2:** Commit', 'Commit'],
  ['**Step 2**: Commit', 'Commit'],
  ['Task 3 - Ship', 'Ship'],
  ['**Step 4**', 'Step 4'],
  ['404 pages for `**x**`', '404 pages for **x**'],
  ['2.5 GB is the limit', '2.5 GB is the limit'],
  ['Move src/**/*.ts, __init__.py and a_b_c, 2 * 3 * 4', 'Move src/**/*.ts, __init__.py and a_b_c, 2 * 3 * 4'],
])('%j is shown as %j', (description, shown) => {
  expect(displayTitle({ id: '1.1', description })).toBe(shown);
});

test('a listing has one id for a step, and a copy of it is the same plan', async () => {
  const store = new PlanStore();
  store.load('## Task 4: A\n- [ ] T001 b\n- [ ] 7.2 C');
  expect(formatPlan(store.plan, { ids: true })).toBe('1. A\n   - [ ] 1.1 b\n   - [ ] 1.2 C\n');
  await store.update('1. A\n   - [ ] 1.2 C\n   - [ ] 1.1 b\n');
  expect(store.plan.tasks[0].steps.map(({ id }) => id)).toEqual(['1.2', '1.1']);
});
