import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isErrorAsText, reportedError } from '../../src/acp/errors.ts';
import { httpError } from '../../src/llm/errors.ts';
import { waitNamedIn } from '../../src/llm/reset.ts';
import { nextTry } from '../../src/llm/retry.ts';
import { USAGE_LIMITS } from '../../src/llm/usage-limits.ts';
import { runOtherAgent } from '../../src/run/other-agent.ts';
import { withAgent } from '../acp/bench.ts';
import { UNASKED } from '../support/conversation.ts';
import { until } from '../support/until.ts';

const MESSAGES: Record<keyof typeof USAGE_LIMITS, string[]> = {
  hit: [
    "You've hit your limit · resets 11pm (America/Anchorage)",
    'You’ve hit your usage limit. Upgrade to Pro, or try again at Apr 28th, 2026 4:13 PM.',
    "You've reached your Fable limit for this week.",
    'You hit your spend cap set by the owner of your workspace.',
    'You have reached your daily gemini-2.5-pro quota limit.',
  ],
  hitUntil: ["You've hit your team's shared budget · resets Oct 20, 3pm (UTC)"],
  outOf: [
    "You're out of extra usage",
    'Your org is out of usage · contact your admin',
    'Your workspace is out of credits.',
  ],
  reached: [
    'Claude AI usage limit reached|1760000000',
    '5-hour limit reached ∙ resets 3pm',
    '5 hour usage limit reached. It will reset in 5 hours 23 minutes.',
    'Usage limit reached for gemini-3-flash-preview. Access resets at 10:57 PM GMT-3.',
    'The usage limit has been reached',
  ],
  exhausted: ['You have exhausted your capacity on this model. Your quota will reset after 2h3m4s.'],
  quota: [
    'Qwen OAuth quota exceeded: Your free daily quota has been reached.',
    'You exceeded your current quota, please check your plan.',
  ],
  api: ['Credit balance is too low', 'You have reached your specified workspace API usage limits.'],
};

describe.each(Object.entries(USAGE_LIMITS))('the words for a limit: %s', (row, pattern) => {
  test.each(MESSAGES[row])('%s', (message) => {
    expect(message).toMatch(new RegExp(pattern, 'i'));
    expect([isErrorAsText(message), reportedError('a', `Internal error: ${message}`).kind]).toEqual([true, 'limit']);
    expect(httpError(400, { error: { message } }, new Headers()).kind).toBe('quota');
  });
});

test.each([
  'Rate limit exceeded errors are now retried with a pause.',
  'Usage limit reached is what the banner says now.',
  "You've hit your GitHub API rate limit. Wait an hour, or use a token.",
  'I added a test for "You\'ve hit your usage limit."',
  'The rate limit reached 100 requests in my test.',
  'Quota exceeded: this case now has its own page.\n\nDONE: see quota.ts',
  'API Error handling is in place.',
  `Quota exceeded. ${'That is the message which the service sends, and here is why. '.repeat(12)}`,
])('an honest reply is no limit: %.60s', (reply) => {
  expect(isErrorAsText(reply)).toBe(false);
});

describe('the reset', () => {
  // A Saturday. Europe's clocks go back in the night that follows.
  const NOW = Date.parse('2026-10-24T20:00:00Z');
  const resetIn = (text: string) => {
    vi.stubEnv('TZ', 'America/New_York');
    onTestFinished(() => void vi.unstubAllEnvs());
    const wait = waitNamedIn(text, NOW);
    return wait && new Date(NOW + wait).toISOString().replace('.000Z', '');
  };

  test.each([
    ['resets 11:30pm (Europe/Berlin)', '2026-10-24T21:30:00'],
    ['resets 9am (Europe/Berlin)', '2026-10-25T08:00:00'],
    ['resets 12am (UTC)', '2026-10-25T00:00:00'],
    ['resets 12pm (Asia/Kolkata)', '2026-10-25T06:30:00'],
    ['resets 7pm', '2026-10-24T23:00:00'],
    ['resets Oct 27, 3pm (America/Argentina/Buenos_Aires)', '2026-10-27T18:00:00'],
    ['resets Oct 27 at 3pm (UTC)', '2026-10-27T15:00:00'],
    ['your spend limit resets Nov 1', '2026-11-01T04:00:00'],
    ['Your limit will reset at 5pm (PDT).', '2026-10-25T00:00:00'],
    ['or try again at Jan 3rd, 2027 4:13 PM.', '2027-01-03T21:13:00'],
    ['Try again at 6:05 PM.', '2026-10-24T22:05:00'],
    ['Access resets at 10:57 PM GMT-3.', '2026-10-25T01:57:00'],
    ['Access resets at 4:00 AM GMT+5:30.', '2026-10-24T22:30:00'],
    ['You will regain access on 2026-11-01 at 00:00 UTC.', '2026-11-01T00:00:00'],
    ['resets at 2026-10-25T08:00:30+08:00', '2026-10-25T00:00:30'],
    ['Your quota will reset after 2h3m4s.', '2026-10-24T22:03:04'],
    ['It will reset in 1 day, 5 hours and 23 minutes.', '2026-10-26T01:23:00'],
    ['usage limit reached|1792879200', '2026-10-24T22:00:00'],
    ['{"resets_at":1792879200000}', '2026-10-24T22:00:00'],
  ])('in %j is at %s', (text, time) => {
    expect(resetIn(text)).toBe(time);
  });

  test('by its date may be in the next year', () => {
    expect(waitNamedIn('resets Jan 2, 1am (UTC)', Date.parse('2026-12-31T01:00:00Z'))).toBe(48 * 3_600_000);
  });

  test.each([
    ['has just passed', 'resets 9pm (Europe/Berlin)'],
    ['passed days ago', 'resets Oct 20, 3pm (UTC)'],
    ['is in an unknown zone', 'resets 11pm (Europe/Barcelona)'],
    ["is in a server's own zone", 'Your limit will reset at 2026-10-25 09:00:00'],
    ['is not named', 'Try again later, or try again 3 times.'],
  ])('is unknown if it %s', (_why, text) => {
    expect(resetIn(text)).toBeUndefined();
  });

  test('of a server is waited for when nobody is there, and only then', () => {
    const error = httpError(429, 'Usage limit reached. It will reset in 2 hours.', new Headers());
    expect([nextTry(error, 1, true), nextTry(error, 1)]).toEqual([{ waitMs: 7_200_000 }, undefined]);
  });
});

describe('another agent', () => {
  const rateLimit = (more = {}) => ({
    update: {
      sessionUpdate: 'usage_update',
      used: 1,
      size: 9,
      _meta: { '_claude/rateLimit': { status: 'rejected', resetsAt: Math.round(Date.now() / 1000) + 7200, ...more } },
    },
  });
  const failure = (message: string) => ({ reply: { error: { code: -32603, message } } });
  const LIMIT = 'Usage limit reached. It will reset in 2 hours.';

  test.each([
    ['an error', () => [failure(LIMIT)]],
    ['its last words, after some work', () => [{ run: 'true' }, { say: LIMIT }]],
    ['an update, before an error in unknown words', () => [rateLimit(), failure('No more for you')]],
    ['an update alone', () => [rateLimit()]],
  ])('is waited for until the reset that it names in %s', async (_where, actions) => {
    const wilk = withAgent([actions()], { invocation: { unattended: true }, settings: UNASKED });
    wilk.engine.turns.start('go', (turn) => runOtherAgent(turn, 'other'));
    const { at } = await until(() => wilk.engine.state.live.replies.get('main')?.retry);
    expect((at - Date.now()) / 3_600_000).toBeCloseTo(2, 1);
    await wilk.tell({ type: 'interrupt' });
  });

  test('fails an attended turn, and says when the reset is', async () => {
    const wilk = withAgent([[rateLimit(), failure("You're out of extra usage")]]);
    expect(await wilk.chat()).toMatchObject({
      status: 'failed',
      reason: expect.stringMatching(/resets in \dh \d+m, at \d\d:\d\d/),
    });
  });

  test('that goes on with extra usage has met no limit', async () => {
    const wilk = withAgent([[rateLimit({ isUsingOverage: true })]]);
    expect((await wilk.chat()).status).toBe('completed');
  });
});
