import { describe, expect, test, vi } from 'vitest';
import { leadAgent } from '../../src/agent/lead-agent.ts';
import { runLoop } from '../../src/agent/loop.ts';
import { runOtherAgent } from '../../src/run/other-agent.ts';
import { tellModel } from '../../src/runtime/notices.ts';
import { withAgent } from '../acp/bench.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { delta, events } from '../support/frames.ts';
import { refuse, say, sh, use } from '../support/model.ts';
import { until } from '../support/until.ts';

const ended = (fields, reason: string) => events(delta(fields, reason));
const touch = { tool_calls: [{ id: 'x', function: { name: 'shell_exec', arguments: '{"command":"touch a"}' } }] };
const stop = (stopReason: string) => ({ reply: { result: { stopReason } } });

/** Does `work` in a turn of its own, as a step with `left` requests. */
async function asStep(engine, left: number, work) {
  let result;
  engine.turns.start('step', async (turn) => {
    tellModel(turn, 'Go.');
    const ending = await work({ ...turn, stepBudget: { left } });
    result = { ...ending, spent: turn.spent.requests };
    return ending;
  });
  await engine.idle();
  return result;
}
const OUT_OF_REQUESTS = { status: 'failed', stopReason: 'max_turn_requests', spent: 0 };

describe('the model', () => {
  test('carries on a reply that was cut off, and the answer is whole', async () => {
    const script = [ended({ content: 'One, tw' }, 'length'), ended({}, 'length'), say('o, three.')];
    const wilk = await conversation({ script });
    expect(await wilk.ask('count')).toMatchObject({ status: 'completed', reply: 'One, two, three.' });
    expect(wilk.model.heard()).toMatch(/One, tw\nYour reply was cut off/);
  });

  test('is stopped by the fourth cut in a row', async () => {
    const wilk = await conversation({ script: (_, number) => ended({ content: `${number}` }, 'length') });
    expect(await wilk.ask('count')).toMatchObject({ status: 'stopped', stopReason: 'max_tokens', reply: '0123' });
  });

  test("has no call run that was cut off, though the server closed the call's JSON", async () => {
    const wilk = await conversation({ script: [ended(touch, 'length')], settings: UNASKED });
    await wilk.ask('go');
    expect([wilk.has('a'), wilk.model.results()]).toEqual([false, [expect.stringContaining('nothing ran')]]);
  });

  test.each([
    ['content_filter', { ...touch, content: 'run: touch a\n\n' }, 'content filter'],
    ['sensitive', {}, 'content filter'],
    ['SAFETY', {}, 'content filter'],
    ['RECITATION', {}, 'content filter'],
    ['PROHIBITED_CONTENT', {}, 'content filter'],
    ['refusal', {}, 'The model refused.'],
    ['stop', { ...touch, refusal: 'I will not.' }, 'The model refused. It said: I will not.'],
  ])('fails the turn by a refusal that ends in %s, and nothing of it runs', async (finish, fields, words) => {
    const wilk = await conversation({ script: [ended(fields, finish)], settings: UNASKED });
    const turn = await wilk.ask('go');
    expect(turn).toMatchObject({ status: 'failed', stopReason: 'refusal', reason: expect.stringContaining(words) });
    expect([wilk.has('a'), wilk.model.requests.length]).toEqual([false, 1]);
  });

  test.each([
    [400, { code: 'content_filter', message: 'The response was filtered' }],
    [400, { code: 'bio_policy', message: 'No' }],
    [400, { code: 'cyber_policy', message: 'No' }],
    [400, { code: 'invalid_prompt', message: 'Your prompt was flagged as potentially violating our usage policy' }],
    [400, { type: 'invalid_request_error', message: 'Output blocked by content filtering policy' }],
    [403, { message: 'Flagged', metadata: { flagged_input: 'the rate limit' } }],
    [403, { message: 'Flagged', metadata: { error_type: 'content_policy_violation' } }],
  ])('is refused by a filter that answers HTTP %i with %j', async (status, error) => {
    const wilk = await conversation({ script: [refuse(status, { error })] });
    expect(await wilk.ask('go')).toMatchObject({
      stopReason: 'refusal',
      reason: expect.stringContaining(error.message),
    });
  });

  const loop = async (turn) => runLoop(await leadAgent(turn, turn.session.planner.hooks));

  test("shares a step's requests with its agents, and fails unasked when they are used up", async () => {
    const script = (_, number) =>
      number
        ? use('file_search', { pattern: `${number}` })
        : use('delegate', { agent: 'code-analyzer', prompt: 'Look.' });
    const wilk = await conversation({ script });
    wilk.engine.configure({ ...wilk.engine.invocation, maxSteps: 1 });
    expect(await asStep(wilk.engine, 4, loop)).toMatchObject(OUT_OF_REQUESTS);
    expect(wilk.model.requests).toHaveLength(4);
  });

  test.each([3, 4, 5, 6])('counts its summaries among the %i requests of a step', async (left) => {
    const script = ({ messages }, number) =>
      JSON.stringify(messages.at(-1)).includes('notes') ? say('Notes.') : sh(`seq ${number} 1500`);
    const wilk = await conversation({ script, settings: { ...UNASKED, context_window: 8000 } });
    expect(await asStep(wilk.engine, left, loop)).toMatchObject(OUT_OF_REQUESTS);
    expect([wilk.model.requests.length, wilk.row('Compact') !== undefined]).toEqual([left, true]);
  });
});

describe('another agent', () => {
  test('carries on a reply that was cut off, and the answer is whole', async () => {
    const wilk = withAgent([[{ say: 'One, tw' }, stop('max_tokens')], [{ say: 'o, three.' }]]);
    expect(await wilk.chat()).toMatchObject({ status: 'completed', reply: 'One, two, three.' });
    expect(wilk.agent.prompts()[1]).toMatch(/^Your reply was cut off/);
  });

  test.each([
    ['refusal', 'failed', 1],
    ['max_tokens', 'stopped', 4],
    ['max_turn_requests', 'stopped', 1],
  ])('that keeps stopping with %s has %s', async (stopReason, status, prompts) => {
    const wilk = withAgent(Array.from({ length: 9 }, () => [stop(stopReason)]));
    expect(await wilk.chat()).toMatchObject({ status, stopReason });
    expect(wilk.agent.prompts()).toHaveLength(prompts);
  });

  test("takes one of a step's requests for a prompt, and one for each call", async () => {
    const wilk = withAgent([['a', 'b', 'c'].map((name) => ({ ask: `touch ${name}` }))], { settings: UNASKED });
    expect(await asStep(wilk.engine, 3, (turn) => runOtherAgent(turn, 'other'))).toMatchObject(OUT_OF_REQUESTS);
    expect(['a', 'b', 'c'].filter(wilk.has)).toEqual(['a', 'b']);
  });

  const settings = { 'commands.timeout_s': 1 };

  test.each([true, 'deaf'])('that hangs (%s) has its turn ended, as if by itself', async (hang) => {
    const wilk = withAgent([[{ say: 'So far.' }, { hang }, stop('cancelled')]], { settings });
    expect(await wilk.chat()).toMatchObject({ status: 'completed', reply: 'So far.' });
    expect(wilk.notices()).toEqual([expect.stringContaining('other was silent for 1s')]);
  });

  test('is not silent while it waits for the user', async () => {
    const wilk = withAgent([[{ ask: '', call: { kind: 'edit', title: 'Edit', locations: [{ path: 'a' }] } }]], {
      settings,
    });
    vi.spyOn(wilk.engine.questions, 'answer').mockImplementation(() => {});
    await wilk.tell({ type: 'prompt', text: 'go' });
    const { id } = await until(() => wilk.engine.state.question);
    const askedAt = Date.now();
    await until(() => Date.now() - askedAt > 2500);
    expect([wilk.engine.state.question?.id, wilk.notices()]).toEqual([id, []]);
    await wilk.tell({ type: 'interrupt' });
  });

  test('is not silent while its command runs', async () => {
    const wilk = withAgent([[{ run: 'sleep 2.5; touch a' }]], { settings });
    await wilk.chat();
    expect([wilk.has('a'), wilk.notices()]).toEqual([true, []]);
  });
});
