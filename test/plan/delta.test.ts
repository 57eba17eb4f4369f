import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyDelta, deltaBetween } from '../../src/plan/delta.ts';
import { parsePlan } from '../../src/plan/index.ts';
import { readDraft } from '../../src/plan/markdown/read.ts';
import { revise } from '../../src/plan/revise.ts';

const word = fc.constantFrom('a', 'b', 'c', 'd', 'e');
const markdown = fc
  .array(fc.tuple(word, fc.array(fc.tuple(fc.constantFrom(' ', 'x'), word), { maxLength: 5 })), { maxLength: 5 })
  .map((tasks) =>
    tasks
      .map(([title, steps]) => `1. ${title}\n${steps.map(([marker, text]) => `   - [${marker}] ${text}\n`).join('')}`)
      .join(''),
  );

test('a delta that has been through the journal gives the revised plan', () => {
  fc.assert(
    fc.property(markdown, markdown, fc.boolean(), (before, after, afresh) => {
      const old = parsePlan(before);
      const { plan } = revise(old, readDraft(after), 1, afresh);
      expect(applyDelta(old, JSON.parse(JSON.stringify(deltaBetween(old, plan))))).toEqual(plan);
    }),
  );
});
