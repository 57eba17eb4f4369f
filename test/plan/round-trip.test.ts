import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatPlan, parsePlan } from '../../src/plan/index.ts';
import { loadPlan } from '../../src/plan/load.ts';
import { readDraft } from '../../src/plan/markdown/read.ts';
import { tidy } from '../../src/plan/markdown/wording.ts';
import { statusOfMarker } from '../../src/plan/markers.ts';

const PIECES = ['a', 'Ж', '字', ' ', '-', '*', '#', '>', '1', '. ', ')', '[x]', '[ ]', '[', '`', '```', '~~~', '\\'];
const MORE = [
  'run:',
  'Check',
  ':',
  '<!--',
  '-->',
  '_',
  '=',
  '+',
  '•',
  '|',
  '&&',
  '**',
  '1.1 ',
  'after: 1',
  'changes: a/b',
];
const jumble = (...extra) =>
  fc.string({ unit: fc.constantFrom(...PIECES, ...MORE, ...extra), minLength: 1, maxLength: 6 });
const text = jumble()
  .map(tidy)
  .filter((line) => line && line === tidy(line));
const fenced = (script) => `${'`'.repeat(20)}\n${script}\n${'`'.repeat(20)}`;
const command = fc.option(
  jumble('\n')
    .map((line) => line.trim())
    // A check that is not whole is read as one that fails.
    .filter((line) => line && readDraft(`- [ ] a\n  check:\n\n${fenced(line)}`).tasks[0].steps[0].check === line),
);
const marked = fc
  .constantFrom(null, ...' *~xX✓!B-'.split(''))
  .map((checkbox) => ({ checkbox, status: statusOfMarker(checkbox) }));
const notes = fc.array(text, { maxLength: 2 });
const step = fc
  .tuple(fc.record({ text, notes, run: command, check: command }), marked)
  .map(([a, b]) => ({ ...a, ...b }));
const task = fc
  .tuple(fc.record({ text, notes, steps: fc.array(step, { maxLength: 4 }) }), marked)
  .map(([own, mark]) => (own.steps.length ? own : { ...own, ...mark }));

const timeless = ({ tasks }) => JSON.parse(JSON.stringify(tasks, (key, value) => (key.endsWith('At') ? 0 : value)));
const withoutLinks = (tasks) =>
  tasks.map((one) => ({ ...one, steps: one.steps.map((s) => ({ ...s, codeFileLinks: [] })) }));

test('formatting and parsing again gives the same plan, every status included', () => {
  fc.assert(
    fc.property(fc.array(task, { maxLength: 12, size: 'max' }), (tasks) => {
      const plan = loadPlan({ tasks }, 0);
      expect(withoutLinks(timeless(parsePlan(formatPlan(plan))))).toMatchObject(timeless(plan));
    }),
  );
});

test('whatever is read from any text keeps its statuses and commands when it is written out', () => {
  const line = fc.tuple(
    fc.constantFrom('', '  ', '    ', '\t'),
    fc.constantFrom('', '- ', '1. ', '## ', '- [x] ', '2. [B] ', 'check: '),
    jumble(),
  );
  const gist = ({ tasks }) => tasks.map(({ status, steps }) => [status, steps.map((s) => [s.status, s.run, s.check])]);
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const plan = parsePlan(lines.map((parts) => parts.join('')).join('\n'));
      expect(gist(parsePlan(formatPlan(plan)))).toEqual(gist(plan));
    }),
  );
});
