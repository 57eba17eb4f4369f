import { describe, expect, test } from 'vitest';
import { vacatedPort } from '../support/http.ts';
import { refuse, say, sh } from '../support/model.ts';
import { API_KEY, project } from '../support/project.ts';

describe('wilk doctor', () => {
  const CALLS = [sh('touch ran'), say('hello')];

  test('makes a round trip in which nothing runs, and looks at the machine', async () => {
    const wilk = await project({ script: CALLS, settings: { context_window: 64_000 } });
    const lines = (await wilk.ok(['doctor'])).trim().split('\n');
    const starts = ['✓ server', '✓ model', '✓ tools', '✓ context', '! terminal', '. git', '. sandbox', '○ night'];
    expect(lines).toEqual(starts.map((start) => expect.stringMatching(`^${start} `)));
    expect([wilk.model.results(), wilk.has('ran')]).toEqual([['hello'], false]);
  });

  test.each([
    [
      'a misspelt model',
      [refuse(404, { error: 'model not found' })],
      ['--model', 'test-modle'],
      1,
      /✗ model .*Did you mean test-model\?/,
    ],
    [
      'a deployment that is not listed',
      CALLS,
      ['--model', 'my-azure'],
      0,
      /! model .*answers, but is not in.*\n✓ tools/,
    ],
    ['a window from the price list', CALLS, ['--model', 'gpt-5'], 0, /✓ context +272000 tokens, from the price list/],
    [
      'a wrong key',
      [refuse(401, { error: API_KEY })],
      [],
      1,
      /✗ tools .*refused the key in OPENAI_API_KEY \(HTTP 401\)\. Put/,
    ],
    ['a model that makes no call', [say('hello')], [], 0, /! tools .*no proper call/],
    ['a model without tools', [refuse(400, { error: 'does not support tools' })], [], 0, /! tools .*"run:" lines/],
    ['an unknown window', CALLS, [], 0, /! context .*Set context_window/],
  ])('explains %s', async (_what, script, flags, code, line) => {
    const wilk = await project({ script });
    expect(await wilk.run(['doctor', ...flags])).toMatchObject({ code, stdout: expect.stringMatching(line) });
  });

  test('explains a server that is down and programs that are missing', async () => {
    const wilk = await project({ env: { PATH: '/nowhere' } });
    const { code, stdout } = await wilk.run(['doctor', '--base-url', `http://127.0.0.1:${await vacatedPort()}/v1`]);
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/✗ server .*Start the server[^]*Install git[^]*! sandbox/),
    ]);
  });
});
