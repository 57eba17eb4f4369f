import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatPlan, parsePlan } from '../../src/plan/index.ts';
import { stepsOf } from '../../src/plan/items.ts';
import { withMarker } from '../../src/plan/markdown/item-line.ts';
import { readDraft } from '../../src/plan/markdown/read.ts';

const steps = (markdown) => parsePlan(markdown).tasks.flatMap(stepsOf);
const words = (markdown) => steps(markdown).map(({ description }) => description);
const shape = (markdown) =>
  parsePlan(markdown).tasks.map((task) => [task.title, ...task.steps.map((step) => step.description)]);
const warnings = (markdown) => readDraft(markdown).warnings.map(({ line, text }) => [line, text.includes('--from')]);
const gist = (markdown) => [
  shape(markdown),
  steps(markdown).map(({ check, notes, isManual, isCheckOnly }) => [check, notes, isManual, isCheckOnly]),
];
const withoutMarks = (markdown) =>
  markdown
    .replaceAll(' status="completed"', '')
    .replaceAll('[x', '[ ')
    .replace(/(?<!\\)\[ \] /g, '');

function marked(markdown: string, marker: string, isWanted = (_index: number) => true) {
  const lines = markdown.split(/(?<=\n)/);
  const items = readDraft(markdown).tasks.flatMap((task) => (task.steps.length ? task.steps : [task]));
  for (const [index, { line }] of items.entries()) if (isWanted(index)) lines[line] = withMarker(lines[line], marker);
  return lines.join('');
}

const PLAN_MODE = `# Plan: tide tables

## Context
1. Sailors ask for them

## Changes

### 1. Fetch the tides
Once an hour.
1. Cache them
   - Run: \`curl tides\`

check: make tides

### 2. Draw them
#### Colours
- Blue

Check: \`tideColour\` is set

## Verification
1. Open the page
`;

const PHASES = `# Tide tables

## What We're NOT Doing
1. Currents

## Phase 1: Fetch
### Overview
- From the harbour.
### Changes Required:
#### 1. Client
#### 2. Cache
### Success Criteria:
#### Automated Verification:
- [ ] Tests pass: \`make test\`
- [ ] The file exists: \`src/tides.go\`
#### Manual Verification:
- [ ] The harbour agrees: \`make show\`

## Phase 2: Draw
As a curve.

**Automated verification:**
- [ ] \`make lint\` passes

**Manual verification:**
- [ ] It looks right
`;

const UNITS = `## Implementation Units

### U1. Fetch
**Files:**
- Create: \`tides.rb\`
- Test: \`test/tides_test.rb\`

**Verification:**
- \`rake test\` passes.
- \`Tides\` is documented.

### U2. Draw
`;

const TAGS = `---
phase: 01-tides
---
<tasks>
<task type="auto">
  <name>Task 1: Fetch</name>
  <action>
## Outline
1. Ask when a < b
- [ ] Cache
  </action>
  <verify>
    <automated>make a &amp;&amp; make b</automated>
    <manual>make coffee</manual>
  </verify>
</task>

<task type="checkpoint:decision"
      gate="blocking">
  <decision>Metres or feet</decision>
  <options><option><name>Metres</name></option></options>
</task>
<task type="checkpoint:human-verify"><what-built>The curve</what-built></task>
</tasks>

<success_criteria>
1. Sailors are glad
</success_criteria>
`;

const ESCAPED = '## Tides\n- \\[ \\] Fetch\n- \\[ ] Draw\n\n\\- \\[ \\] Print\n';

describe('steps that are headings', () => {
  test('take their prose and lists as notes, and leave the other lists out', () => {
    expect(shape(PLAN_MODE)).toEqual([['Changes', 'Fetch the tides', 'Draw them']]);
    expect(steps(PLAN_MODE)).toMatchObject([
      { run: null, check: 'make tides', notes: ['Once an hour.', 'Cache them', 'Run: `curl tides`'] },
      { check: null, notes: ['Colours', 'Blue', 'Check: `tideColour` is set'] },
    ]);
  });

  test.each(['Step 1: a', '**Phase B** a', '🚀 Task 2 - a', 'Unit 3', 'U4b. a', 'Stage IV', 'Milestone 1.2'])(
    '%j is one',
    (text) => {
      expect(words(`# Title\n## ${text}\nProse\n## Notes\n1. b`)).toEqual([text]);
    },
  );

  test.each(['2.1 a', '1b) a', 'B. a', 'Change 2: a', 'Schritt 1 — a'])(
    '%j is one under a heading for the work',
    (text) => {
      expect([words(`## Proposed fix\n### ${text}`), words(`## Reading\n### ${text}`)]).toEqual([[text], []]);
    },
  );

  test.each([
    ['##\u00a0Step\u00a01', ['Step 1']],
    ['## Units\n- U1. **a**\n\nGoal:\n1. b\n\n- [x] U2. **c**', ['U1. **a**', 'U2. **c**']],
    ['## Approach\n### Option 1: a', []],
    ['## Rollback plan\n### Step 1: a', []],
    ['# Phase 3: all of it\n## Steps\n1. a', ['a']],
    ['## Phase 1: a\nProse\n### Phase 1 tests', ['Phase 1: a']],
    ['## Step 1\n- [ ] a\n## Step 2\nProse', ['a', 'Step 2']],
    ['## Step 1\n1. a\n   run: make', ['a']],
    ['## Step 1\nProse\n## Acceptance criteria\n- [ ] a', ['Step 1', 'a']],
    ['## Phase 1\n### Testing\n- [ ] a', ['a']],
    ['## Steps\n1. a\n## Files to change\n1. b\n## Docs\n1. c', ['a', 'c']],
  ])('%j has the steps %j', (markdown, expected) => {
    expect(words(markdown)).toEqual(expected);
  });

  test('a unit is checked by what must pass, and not by its files', () => {
    expect(steps(UNITS)).toMatchObject([{ description: 'U1. Fetch', check: 'rake test' }, { description: 'U2. Draw' }]);
    expect(steps(UNITS)[0].isCheckOnly).toBeUndefined();
  });
});

describe('verification', () => {
  test('follows the work of its phase, in one task', () => {
    expect(parsePlan(PHASES).tasks).toMatchObject([
      {
        title: 'Phase 1: Fetch',
        steps: [
          { description: 'Client', notes: ['From the harbour.'] },
          { description: 'Cache' },
          { check: 'make test', isCheckOnly: true },
          { check: null },
          { check: null, isManual: true },
        ],
      },
      { steps: [{ description: 'Phase 2: Draw' }, { check: 'make lint', isCheckOnly: true }, { isManual: true }] },
    ]);
  });

  test('that has passed speaks for the unmarked steps of its phase alone', () => {
    const done = steps(marked(PHASES, 'x', (index) => index === 2 || index === 3));
    expect(done.map(({ status }) => status[0]).join('')).toBe('CCCCTTTT');
  });

  test('is kept when the plan is written out', () => {
    expect(gist(formatPlan(parsePlan(PHASES)))).toEqual(gist(PHASES));
  });

  test('ends with its list', () => {
    const markdown = '- [ ] a\n\n**Manual testing:**\n- Look\n\n- [ ] b\n  - Manual checks:\n    - [ ] c\n- [ ] d';
    expect(steps(markdown).flatMap(({ description, isManual }) => (isManual ? description : []))).toEqual(['c']);
  });

  test.each([
    ['Builds: `make`.', 'make'],
    ['Passes with `CI=1 npm test` (12 tests)', 'CI=1 npm test'],
    ['Both: `make a` and `make b`', 'make a && make b'],
    ['Wrapped onto\n  the next line: `./check.sh`', './check.sh'],
    ['`go vet` succeeds without errors', 'go vet'],
    ['The table is called `tides`', null],
    ['It has: `createdAt`', null],
    ['`shouldRise` passes', null],
    ['It exists: `scripts/deploy.sh`', null],
    ['It says `Status: high`', null],
    ['`make serve` shows the page', null],
  ])('%j has the check %j', (text, check) => {
    expect(steps(`### Automated Verification\n- [ ] ${text}`)[0].check).toBe(check);
  });

  test.each([
    ['`a.test.ts`', null],
    ['`tests/test_a.py::test_b`, `tests/unit/`', null],
    ['`./test/a.test.mjs`', null],
    ['`./test.sh`', './test.sh'],
    ['`node a.test.js`', 'node a.test.js'],
  ])('Test: %s is the check %j', (value, check) => {
    expect(steps(`- [ ] a\n  - Test: ${value}`)[0].check).toBe(check);
  });
});

describe('<task>', () => {
  test('is one step whatever it holds, and a checkpoint is for a person', () => {
    expect(steps(TAGS)).toMatchObject([
      { description: 'Task 1: Fetch', check: 'make a && make b', notes: expect.arrayContaining(['1. Ask when a < b']) },
      { description: 'Metres or feet', isManual: true },
      { description: 'Look at: The curve', isManual: true },
    ]);
    expect(marked(TAGS, 'x').replaceAll(' status="completed"', '')).toBe(TAGS);
  });

  test.each([
    ['npm test', 'npm test'],
    ['npm run build succeeds', 'npm run build'],
    ['\ncd web\ngrep -q "a and b" f\n', 'cd web && grep -q "a and b" f'],
    ['Run `pytest -q` -- all tests pass.\nLook at it.', 'pytest -q'],
    ['<automated><![CDATA[sort < a]]></automated>', 'sort < a'],
    ['<automated>\n```sh\nmake a\nmake b\n```\n</automated>', 'set -e\nmake a\nmake b'],
    ['<automated>MISSING: write a test first</automated>', null],
    ['npm start shows the curve', null],
    ['file exists', null],
    ['cd web\nThen look', null],
  ])('<verify>%s</verify> is the check %j', (verify, check) => {
    expect(steps(`<task>\n<name>a</name>\n<verify>${verify}</verify>\n</task>`)[0].check).toBe(check);
  });
});

test('an escaped box keeps its tick and its backslashes', () => {
  expect(marked(ESCAPED, 'x')).toBe(ESCAPED.replaceAll('[ ', '[x'));
  expect(words('- [ ] a\n\n\\[1\\] A source\n\n\\[ x \\] = 1')).toEqual(['a']);
});

test.each(Object.entries({ PLAN_MODE, PHASES, UNITS, TAGS, ESCAPED }))(
  '%s reads the same however it is marked',
  (_name, clean) => {
    for (const markdown of [clean, `\ufeff${clean.replaceAll('\n', '\r\n')}`]) {
      expect([gist(markdown), warnings(markdown)]).toEqual([gist(clean), []]);
      const done = marked(marked(markdown, '!'), 'x');
      expect(new Set(steps(done).map(({ status }) => status))).toEqual(new Set(['COMPLETED']));
      expect(new Set(steps(marked(done, ' ')).map(({ status }) => status))).toEqual(new Set(['TODO']));
      expect(withoutMarks(done)).toBe(withoutMarks(markdown));
    }
  },
);

test('no tick changes which steps a file of headings has', () => {
  const heading = fc
    .tuple(
      fc.constantFrom('## ', '### ', '#### '),
      fc.constantFrom('Phase N', 'Step N', 'N. aN', 'Changes', 'Risks', 'Notes', 'Verification', 'Manual Verification'),
    )
    .map((parts) => parts.join(''));
  const line = fc.oneof(heading, heading, fc.constantFrom('Prose', '1. bN', '- cN', '- [ ] dN'));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 10, size: 'max' }), fc.nat(1023), (lines, which) => {
      const markdown = lines.map((text, at) => `${text.replace(/N\b/g, `${at + 1}`)}\n\n`).join('');
      // In a plain numbered list, a first tick makes a checklist.
      fc.pre(!words(markdown).some((text) => /^[bc]\d/.test(text)));
      expect(shape(marked(markdown, 'x', (index) => Boolean(which & (1 << index))))).toEqual(shape(markdown));
    }),
    { numRuns: 1000 },
  );
});

test.each([
  ['- [ ] a\n## Step 1: b\nProse', 1],
  ['## Key changes\n- a\n## Verification\n1. b', 0],
  ['## Design\n### 1. a\n## Test plan\n- [ ] b', 1],
  ['## Goal\nProse\n## Open questions\n1. a', 3],
  ['## Changes\n### 1. a\n### Docs\nProse\n### Notes', 2],
  ['## Step 1\n\n##Step 2', 2],
  ['- [ ] a\n\n<step id="2">b</step>', 2],
  ['1. a\n\n```xml\n<task>\n```', 2],
  ['<task><name>a</name></task>\n<task>b</task>', 1],
  ['<task><name>a</name></task><task><name>b</name></task>', 0],
])('the work that %j holds in no step is named, with --from', (markdown, line) => {
  expect(warnings(markdown)).toEqual([[line, true]]);
});

test('headings that describe the items of a checklist are no unread work', () => {
  const markdown = '## Progress\n- [ ] Phase 1: a\n## Phase 1: a\nProse';
  expect([words(markdown), warnings(markdown)]).toEqual([['Phase 1: a'], []]);
});
