import { join } from 'node:path';
import { expect, test } from 'vitest';
import { graphOf } from '../../src/plan/graph.ts';
import { UNASKED, conversation } from '../support/conversation.ts';

async function running(markdown: string) {
  const talk = await conversation({
    files: { 'plan.md': markdown },
    settings: { ...UNASKED, base_url: undefined },
    env: { OPENAI_API_KEY: '' },
  });
  const start = () => talk.send({ type: 'run_plan', path: join(talk.cwd, 'plan.md'), save: true });
  await start();
  return { ...talk, start };
}

test.each([
  ['## Changes\r\n### 1. A\r\n### 2. B', '## Changes\r\n### 1. [x] A\r\n### 2. [x] B'],
  ['## Phase 1: A\n## Phase 2: B\n', '## [x] Phase 1: A\n## [x] Phase 2: B\n'],
  ['- \\[ \\] A\n- \\[ ] B\n', '- \\[x\\] A\n- \\[x] B\n'],
  [
    '<task><name>A</name></task>\n<task status="pending"><name>B</name></task>\n',
    '<task status="completed"><name>A</name></task>\n<task status="completed"><name>B</name></task>\n',
  ],
  ['## Task 1\n**Step 1: A**\n\n**Step 2:** B\n', '## Task 1\n**[x] Step 1: A**\n\n**[x] Step 2:** B\n'],
  [
    '---\ntodos:\n  - id: a\n    content: A\n  - content: B\n    status: pending\n---\n',
    '---\ntodos:\n  - id: a\n    status: completed\n    content: A\n  - content: B\n    status: completed\n---\n',
  ],
])('the steps of %j are marked, and not done again', async (before, after) => {
  const talk = await running(before);
  for (const step of ['A', 'B']) expect((await talk.answer('yes')).subject).toContain(step);
  await talk.ended();
  expect(talk.read('plan.md')).toBe(after);
  await talk.start();
  expect((await talk.ended()).status).toBe('completed');
});

test('an after: that is left as it is means the same step once the file has been edited', async () => {
  const insert = "sed -i '1a\\   - [x] New' plan.md";
  const talk = await running(
    `1. T\n   - [ ] A\n     run: ${insert}\n   - [ ] B\n     run: true\n   - [ ] C\n     run: true\n     after: 1.1\n`,
  );
  await talk.ended();
  expect(talk.state.plan.tasks[0].steps.map(({ id }) => id)).toEqual(['1.4', '1.1', '1.2', '1.3']);
  expect(graphOf(talk.state.plan).after('1.3')).toEqual(['1.1']);
});
