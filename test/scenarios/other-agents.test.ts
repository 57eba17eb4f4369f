import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scriptedAgent } from '../support/acp.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';

/** A project with no model, and a scripted agent on PATH as `qwen`. */
async function withQwen(turns) {
  const agent = scriptedAgent(turns);
  const wilk = await project();
  const { command, args } = agent.settings;
  wilk.write(
    join(wilk.home, 'bin/qwen'),
    `#!/bin/sh\nexec ${[command, ...args].map((word) => `'${word}'`).join(' ')}\n`,
  );
  fs.chmodSync(join(wilk.home, 'bin/qwen'), 0o755);
  wilk.env.PATH = `${wilk.home}/bin:${wilk.env.PATH}`;
  return { ...wilk, agent };
}

describe('another agent', () => {
  test('keeps its session when that is resumed with no flag', async () => {
    const wilk = await withQwen([[{ say: 'One.' }], [{ say: 'Two.' }]]);
    expect(await wilk.ok(['--with', 'qwen', 'go'])).toBe('One.\n');
    expect(await wilk.ok(['--continue', 'more'])).toBe('Two.\n');
  });

  test('starts afresh from what a rewind leaves', async () => {
    const wilk = await withQwen([[{ say: 'One.' }], [{ say: 'Two.' }]]);
    await wilk.ok(['--with', 'qwen', '--plain'], 'first\nsecond\n/rewind\nconversation\nthird\n');
    expect(wilk.agent.calls('session/new')).toHaveLength(2);
    expect(wilk.agent.prompts()[2]).toMatch(/User: first\n\nAgent: One.\n<\/earlier_conversation>\n\nthird$/);
  });

  test.each([
    [['--max-cost', '1'], "doesn't report"],
    [['--model', 'x'], "Set qwen's model in qwen"],
  ])('refuses %j before it starts', async (flags, remedy) => {
    const wilk = await withQwen([]);
    expect(await wilk.run(['--with', 'qwen', ...flags, 'go'])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(remedy),
    });
    expect(wilk.agent.heard()).toEqual([]);
  });

  test('is checked by the doctor in place of a server', async () => {
    const wilk = await withQwen([]);
    expect(await wilk.ok(['doctor', '--with', 'qwen'])).toMatch(/^✓ agent +qwen starts, and opens a session/);
    expect(wilk.agent.prompts()).toEqual([]);
  });

  test.skipIf(lacks('tmux'))('is offered at the first run, and saved', async () => {
    const wilk = await withQwen([[{ say: 'Hello from there.' }]]);
    const terminal = wilk.open(['hi']);
    await terminal.see('Qwen Code');
    terminal.type('Qwen');
    terminal.press('Enter');
    await terminal.see('Hello from there.');
    expect(await wilk.ok(['config', 'get', 'with'])).toContain('qwen');
  });
});
