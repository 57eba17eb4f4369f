import { describe, expect, test } from 'vitest';
import { llamaServer } from '../support/llama.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { ANSWER, COMMAND, NOTES, THOUGHT } from '../support/reciter.ts';

const OVERFLOW = 'exceeds the available context size';

async function onLlama(window: number, settings = {}) {
  const llama = await llamaServer(window);
  return { llama, wilk: await project({ settings: { base_url: llama.url, ...settings } }) };
}

const longMessage = (number: number) => `Request ${number}: ${'pay attention to this detail, '.repeat(60)}`;
const compactions = ({ nodes }) => nodes.filter(({ type, status }) => type === 'operation' && status === 'completed');

describe.skipIf(lacks('llama-server'))('a real llama-server', () => {
  test.each(['chat', 'responses', 'anthropic'])(
    'with api %s, and no model or key named, runs two turns',
    async (api) => {
      const { wilk } = await onLlama(32_768, { api, reasoning_effort: 'low' });
      expect(await wilk.ok(['--no-confirm'], 'go\nand again\n')).toBe(`${ANSWER}\n${ANSWER}\n`);
      const { nodes, usage } = await wilk.exported();
      const calls = nodes.filter(({ toolName }) => toolName === 'shell_exec');
      expect(calls).toMatchObject([1, 2].map(() => ({ status: 'completed', toolArgs: { command: COMMAND } })));
      expect(wilk.read(wilk.journal((await wilk.sessions())[0].id))).toMatch(
        new RegExp(`"reasoning":"${THOUGHT}".*"carried"`),
      );
      // Three of the four requests found all of the one before in the server's cache.
      expect(usage.cachedTokens / usage.inputTokens).toBeGreaterThan(0.65);
    },
  );

  test('a session outgrows its window twice, and no request is refused', { timeout: 180_000 }, async () => {
    const { wilk, llama } = await onLlama(16_384);
    const messages = Array.from({ length: 10 }, (_, number) => `${longMessage(number)}\n`);
    expect(await wilk.ok(['--no-confirm'], messages.slice(0, 3).join(''))).toBe(`${ANSWER}\n`.repeat(3));
    expect(await wilk.ok(['--no-confirm', '--continue'], messages.slice(3).join(''))).toBe(`${ANSWER}\n`.repeat(7));
    expect(compactions(await wilk.exported()).length).toBeGreaterThanOrEqual(2);
    expect(wilk.read(wilk.journal((await wilk.sessions())[0].id))).toContain(NOTES);
    expect(llama.log()).not.toContain(OVERFLOW);
  });

  test('a first message that overflows is cut to fit', async () => {
    const { wilk, llama } = await onLlama(16_384);
    const { code, stdout, stderr } = await wilk.run(['--no-confirm', 'review @-'], 'a line of the log\n'.repeat(1500));
    expect([code, stdout]).toEqual([0, `${ANSWER}\n`]);
    expect(stderr).toContain('its middle was left out');
    expect(llama.log()).toContain(OVERFLOW);
  });

  test('a window too small for the instructions is reported with its remedy', async () => {
    const { wilk } = await onLlama(1024);
    expect(await wilk.run(['go'])).toMatchObject({ code: 1, stderr: expect.stringContaining('larger context window') });
  });

  test.each(['chat', 'responses', 'anthropic'])('with api %s, goes on after an image that it refuses', async (api) => {
    const { wilk } = await onLlama(32_768, { api, reasoning_effort: 'low' });
    wilk.write('a.gif', Buffer.from('47494638396101000100000000', 'hex'));
    const { code, stdout, stderr } = await wilk.run(['--no-confirm', 'see @a.gif']);
    expect([code, stdout, stderr]).toEqual([0, `${ANSWER}\n`, expect.stringContaining('refused an image')]);
  });

  test('passes wilk doctor', async () => {
    const { wilk } = await onLlama(32_768);
    expect(await wilk.ok(['doctor'])).toMatch(/✓ server.*no key\n✓ model +reciter.gguf\n✓ tools.*\n✓ context +32768/);
  });
});
