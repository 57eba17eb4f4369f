import { describe, expect, test } from 'vitest';
import { SETTINGS } from '../../../src/config/settings.ts';
import { CHECK, FIX, markdownOf, prepared, ran, sums } from './sums.ts';

const touch = (name: string) => [[`Make ${name}`, `run: touch ${name}`]];

describe('plan verify', () => {
  async function verified(markdown: string) {
    const session = await sums({ markdown });
    await session.send({ type: 'verify_plan', path: session.path() });
    return { ...session, turn: await session.ended() };
  }
  const ticked = (...checks: string[]) => checks.map((check) => `- [x] Step\n  ${check}\n`).join('');

  test('tries each tick, and changes no file', async () => {
    const markdown = `${ticked('check: true', CHECK)}- [ ] Open\n  check: touch early\n`;
    const { proofs, turn, read, has } = await verified(markdown);
    expect([proofs(), turn.status, read(), has('early')]).toEqual([
      ['passed', 'broken', null],
      'failed',
      markdown,
      false,
    ]);
  });

  test('passes over checks that were for their moment, and runs equal ones once', async () => {
    const { proofs, turn, timesRun } = await verified(
      ticked('check once: false', 'check: ! true', 'check: true', 'check: true'),
    );
    expect([proofs(), turn.status, timesRun('check')]).toEqual([[null, null, 'passed', 'passed'], 'completed', 1]);
  });

  test("runs the plan's own checks", async () => {
    const { turn } = await verified(`## Task 1: Go\n${ticked('check: true')}\n## Validation Commands\n- \`false\`\n`);
    expect(turn.status).toBe('failed');
  });
});

test("--check holds back a task's last step", async () => {
  const scenes = [
    [['Look'], 'true'],
    [['Make add add'], 'true', FIX],
  ];
  expect((await ran(scenes, {}, { checks: ['sh run.sh'] })).proofs()).toEqual([null, 'turned']);
});

test.each([
  [{ only: ['1.2'] }, ['b']],
  [{ skip: ['1.1', '1.3'] }, ['b']],
  [{ only: ['1'], skip: ['1.2'] }, ['a', 'c']],
])('%j leaves the other steps open, and the run succeeds', async (intent, made) => {
  const session = await ran(['a', 'b', 'c'].map(touch), {}, intent);
  expect([['a', 'b', 'c'].filter(session.has), (await session.ended()).status]).toEqual([made, 'completed']);
  expect(session.read().match(/\[x\]/g)).toHaveLength(made.length);
});

test('an unknown id is refused before anything runs', async () => {
  await expect(ran([touch('a')], {}, { only: ['7'] })).rejects.toThrow(/7/);
});

test('a plain run takes the checks in other spellings', async () => {
  expect((await ran([[['Make add add', '- Verify: `sh run.sh`'], FIX]])).proofs()).toEqual(['turned']);
});

test("a run with no check says so, and names the project's test command", async () => {
  const { notices } = await ran([[['Look'], 'true']], { files: { 'package.json': '{"scripts":{"test":"x"}}' } });
  expect(notices.join()).toMatch(/--check .?npm test/);
});

test("`all` approves the file's commands as they stand, and one that is changed later asks", async () => {
  const change = ['Change', "run: sed -i '$s/touch c/touch d/' plan.md"];
  const markdown = markdownOf([...touch('a')[0], 'check: ls a > seen'], change, touch('b')[0], touch('c')[0]);
  const session = await sums({ markdown, settings: { 'commands.confirm': true } });
  await session.run();
  await session.answer('all');
  expect((await session.answer('no')).subject).toBe('touch d');
  await session.ended();
  expect(['a', 'seen', 'b', 'c', 'd'].filter(session.has)).toEqual(['a', 'seen', 'b']);
});

test.each(['test/{a', '../tests', '/qa'])(
  'the bad glob %s names its line, or is refused as a setting',
  async (glob) => {
    const session = await prepared([[['Go', 'check: true', `changes: ${glob}/**`], 'true']]);
    await session.run();
    await session.ended();
    expect(session.notices.find((notice) => notice.includes(glob))).toMatch(/(?::|line )4\b/i);
    const { schema } = SETTINGS['proof.tests'];
    expect([schema.safeParse([glob]).success, schema.safeParse(['qa/{a,b}']).success]).toEqual([false, true]);
  },
);
