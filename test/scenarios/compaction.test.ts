import { expect, test } from 'vitest';
import { delta, events } from '../support/frames.ts';
import { refuse, say, sh, use } from '../support/model.ts';
import { project } from '../support/project.ts';

const OVERFLOW = refuse(400, { error: { message: 'The prompt is too long.' } });
const PLAN = use('plan', {
  action: 'create',
  tasks: [{ title: 'Stocktake', steps: [{ description: 'Count the herons' }] }],
});
const tokensIn = (request) => JSON.stringify(request).length / 4;
const count = (number: number, lines = 500) => sh(`seq ${number + 1}0000 ${(number + 1) * 10_000 + lines}`);

const isSummary = (request) => !request.tools || request.tool_choice === 'none';

/** A script in which requests for a summary don't use up `replies`. */
function working(replies, summarise = (_request) => say('Notes: counted.')) {
  return (request) => (isSummary(request) ? summarise(request) : (replies.shift() ?? say('Done.')));
}
const operations = async (wilk) => (await wilk.exported()).nodes.filter(({ type }) => type === 'operation');

test("a long turn stays in the window, and keeps the plan and the user's words through every compaction", async () => {
  const replies = [say('Agreed.'), PLAN, ...Array.from({ length: 24 }, (_, number) => count(number))];
  const wilk = await project({ script: working(replies), settings: { context_window: 8000 } });
  expect(await wilk.ok(['--no-confirm'], 'Never touch vendor/\nNow count\n')).toBe('Agreed.\nDone.\n');
  expect(Math.max(...wilk.model.requests.map(tokensIn))).toBeLessThan(8000 * 0.9);
  expect(wilk.model.heard()).toMatch(
    /Never touch vendor\/\n---\nNow count[^]*Notes: counted[^]*Count the herons[^]*240500/,
  );
  expect(wilk.model.faults).toEqual([]);

  const rows = await operations(wilk);
  expect(rows.length).toBeGreaterThan(2);
  expect(rows.at(-1)).toMatchObject({ status: 'completed', summary: expect.stringMatching(/k → .*k tokens/) });
  expect(wilk.model.requests.findLast(isSummary).messages[1].content).toContain('Notes: counted');
});

test('a window that nobody named is learned from one overflow, and a summary request shrinks until it fits', async () => {
  const script = working(Array.from({ length: 20 }, (_, number) => count(number)));
  const refused = [];
  const wilk = await project({
    script(request) {
      if (tokensIn(request) < (isSummary(request) ? 2000 : 8000)) return script(request);
      refused.push(request);
      return OVERFLOW;
    },
  });
  expect(await wilk.ok(['--no-confirm', 'count'])).toBe('Done.\n');
  expect(refused.filter((request) => !isSummary(request))).toHaveLength(1);
  expect(refused.length).toBeGreaterThan(1);
});

test('one result that is larger than the window reaches the model cut to fit', async () => {
  const wilk = await project({ script: working([count(0, 2000)]), settings: { context_window: 4000 } });
  await wilk.ok(['--no-confirm', 'count']);
  expect(wilk.model.heard()).toMatch(/smaller parts[^]*\n10000\n[^]*left out[^]*\n12000\n/);
  expect(Math.max(...wilk.model.requests.map(tokensIn))).toBeLessThan(4000);
});

test('a server that overflows whatever it is sent is given up on', async () => {
  const wilk = await project({ script: (_, number) => (number < 3 ? count(number) : OVERFLOW) });
  expect(await wilk.run(['--no-confirm', 'count'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('too long'),
  });
  expect(wilk.model.requests.length).toBeLessThan(10);
});

test('/compact lasts across a restart, and has nothing to do at first', async () => {
  const wilk = await project({ script: working([count(0), say('Counted.')]) });
  const { stderr } = await wilk.run(['--no-confirm'], '/compact\ncount\n/compact\n');
  expect(stderr).toMatch(/nothing to compact[^]*✓ Compact\(conversation\)/);
  await wilk.ok(['tasks', 'stop', 'last']);
  await wilk.ok(['--continue', 'and?']);
  expect(wilk.model.heard()).toMatch(/count[^]*Notes: counted\.\nCounted\.\nand\?$/);
  expect(wilk.model.heard()).not.toContain('10250');
});

test('the summary is asked for after the cached conversation, and from a transcript if the model makes a call', async () => {
  const summarise = ({ tools }) => (tools ? sh('touch ran') : say('From the transcript.'));
  const wilk = await project({ script: working([count(0), say('Counted.')], summarise) });
  await wilk.ok(['--no-confirm'], 'count\n/compact\nand?\n');
  const [, before, inPlace] = wilk.model.requests;
  expect({ ...inPlace, messages: inPlace.messages.slice(0, 4) }).toEqual({ ...before, tool_choice: 'none' });
  expect([wilk.has('ran'), wilk.model.heard()]).toEqual([false, expect.stringContaining('From the transcript.')]);
});

test('a compaction that fails loses nothing', async () => {
  const wilk = await project({
    script: working([count(0), say('Counted.')], () => refuse(400, { error: 'Not today' })),
  });
  const { stderr } = await wilk.run(['--no-confirm'], 'count\n/compact\nand?\n');
  expect(stderr).toMatch(/was not compacted.*Not today/);
  expect(wilk.model.heard()).toContain('10250');
});

test.each([
  [2500, 1],
  [Infinity, 0],
])('a server that silently keeps %d tokens draws %i warning', async (most, warnings) => {
  const script = (request, number) => {
    const call = {
      id: `c${number}`,
      function: { name: 'shell_exec', arguments: JSON.stringify(count(number).calls[0][1]) },
    };
    const usage = { prompt_tokens: Math.min(most, Math.ceil(tokensIn(request))), completion_tokens: 9 };
    return events({ ...delta(number < 5 ? { tool_calls: [call] } : { content: 'Done.' }, 'stop'), usage });
  };
  const { stderr } = await (await project({ script })).run(['--no-confirm', 'count']);
  expect(stderr.match(/seems to drop.*OLLAMA_CONTEXT_LENGTH/g) ?? []).toHaveLength(warnings);
});
