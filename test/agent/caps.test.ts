import { describe, expect, test } from 'vitest';
import { describeCaps } from '../../src/protocol/caps.ts';
import { publicSession } from '../../src/report/public-json.ts';
import { closingParts, retryCountdown } from '../../src/session/wording.ts';
import { conversation } from '../support/conversation.ts';
import { gate } from '../support/gate.ts';
import { commitAll } from '../support/git.ts';
import { vacatedPort } from '../support/http.ts';
import { refuse, say, use } from '../support/model.ts';
import { until } from '../support/until.ts';

/** A scripted reply is 20 tokens, so a dollar. */
const price = { input: 0, output: 50_000 };
const search = (_request, number) => use('file_search', { pattern: `${number}` });
const delegate = (prompt: string) => ['delegate', { agent: 'code-analyzer', prompt }];
const isMain = ({ tools }) => tools?.some((tool) => tool.function.name === 'delegate');
const limited = (seconds) => refuse(429, { error: { message: 'Rate limit reached' } }, { 'retry-after': `${seconds}` });

async function capped(caps, options) {
  const wilk = await conversation(options);
  if (caps.unattended) commitAll(wilk.cwd);
  wilk.engine.configure({ ...wilk.engine.invocation, ...caps });
  const waits = () => [...wilk.state.live.replies.values()].flatMap(({ retry }) => retry ?? []);
  return { ...wilk, waits };
}

test('the cost counts delegated agents and compactions, and is null when unknown', async () => {
  const script = [{ calls: [delegate('look')] }, say('Seen.'), say('Done.'), say('Notes.')];
  const wilk = await conversation({ script, settings: { price } });
  expect(closingParts(await wilk.ask('go')).at(-1)).toBe('$3.00');
  await wilk.send({ type: 'compact' });
  await wilk.ended();
  expect(publicSession(wilk.state).usage).toMatchObject({ cost: 4, turns: [{ cost: 3 }, { cost: 1 }] });

  const unpriced = await conversation();
  await unpriced.ask('go');
  expect(publicSession(unpriced.state).usage.cost).toBeNull();
});

describe('--max-cost', () => {
  test('stops all agents, asks nothing, and starts afresh with the next invocation', async () => {
    const script = (request, number) => (isMain(request) ? { calls: [delegate('look')] } : search(request, number));
    const wilk = await capped({ maxCost: 2.5 }, { script, settings: { price } });
    expect(await wilk.ask('go')).toMatchObject({
      status: 'stopped',
      reason: '$3.00 is spent, and --max-cost is $2.50.',
    });
    await wilk.ask('more');
    expect(wilk.model.requests).toHaveLength(3);
    wilk.engine.configure({ ...wilk.engine.invocation, viewer: 2, maxCost: 2 });
    await wilk.ask('more');
    expect(wilk.model.requests).toHaveLength(5);
  });

  test('stops a compaction too', async () => {
    const wilk = await capped({ maxCost: 1 }, { settings: { price } });
    await wilk.ask('go');
    await wilk.send({ type: 'compact' });
    expect([(await wilk.ended()).status, wilk.model.requests.length]).toEqual(['stopped', 1]);
  });

  test('is refused with no known price', async () => {
    const wilk = await capped({ maxCost: 1 }, {});
    const reply = await wilk.send({ type: 'prompt', text: 'go' });
    expect(reply).toMatchObject({ ok: false, usage: true, text: expect.stringContaining('price of test-model') });
  });
});

test('--max-time stops before the next request', async () => {
  const wilk = await capped({ maxTime: 300 }, { script: search });
  expect(await wilk.ask('go')).toMatchObject({ status: 'stopped', reason: 'The time is up: --max-time is 300ms.' });
});

describe('unattended', () => {
  test('a long rate limit is a countdown that says until when', async () => {
    const wilk = await capped({ unattended: true }, { script: [limited(1800)] });
    await wilk.begin('go');
    const retry = await until(() => wilk.waits()[0]);
    expect(retryCountdown(retry, retry.at - 1_800_000)).toMatch(/^Trying again in 30m 0s, at \d\d:\d\d$/);
  });

  test('a quota, and more rate limits than a person would sit through, are waited out', async () => {
    const quota = refuse(429, { error: { code: 'insufficient_quota' } }, { 'retry-after': '0' });
    const script = [quota, ...Array.from({ length: 6 }, () => limited(0)), say('Through.')];
    expect((await (await capped({ unattended: true }, { script })).ask('go')).reply).toBe('Through.');
  });

  test.each(['test-model', undefined])('a server that is down is waited for until --max-time (%s)', async (model) => {
    const wilk = await capped({ unattended: true }, { files: { 'plan.md': '- [ ] Work\n' } });
    wilk.engine.changeSettings({ base_url: `http://127.0.0.1:${await vacatedPort()}/v1`, model });
    await wilk.send({ type: 'run_plan', path: `${wilk.engine.project.root}/plan.md`, save: false });
    await until(() => wilk.waits().length);
    wilk.engine.configure({ ...wilk.engine.invocation, maxTime: 1 });
    expect(await wilk.ended()).toMatchObject({
      status: 'stopped',
      reason: expect.stringMatching(/time is up.*reached/),
    });
  });
});

test('a rate limit pauses the agents that were not refused', async () => {
  const refused = gate();
  const script = async (request, number) => {
    if (isMain(request)) return { calls: [delegate('first'), delegate('second')] };
    if (request.messages[1].content === 'first') return limited(120);
    await refused.wait();
    return search(request, number);
  };
  const wilk = await capped({}, { script });
  await wilk.begin('go');
  await until(() => wilk.waits().length === 1 && wilk.model.requests.length === 3);
  refused.open();
  await until(() => wilk.waits().length === 2);
  expect(wilk.model.requests).toHaveLength(3);
});

test.each([
  [{ unattended: true }, 'up to 12h, no cap on cost'],
  [{ unattended: true, maxTime: 5_400_000, maxCost: 5 }, 'up to 1h 30m and $5.00'],
  [{ maxCost: 0.005 }, 'up to $0.005'],
])('the caps %j read as %j', (caps, words) => expect(describeCaps(caps)).toBe(words));
