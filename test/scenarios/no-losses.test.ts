import fs from 'node:fs';
import { resolve } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { say, sh, use } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { fileSizeLimit, project } from '../support/project.ts';
import { until } from '../support/until.ts';

const lines = (word: string, kibibytes: number) => `${word.padEnd(1023, '.')}\n`.repeat(kibibytes);
const FILES = { small: lines('small', 1), medium: lines('medium', 30), large: lines('large', 60) };

/** A kill counts the engine's changes to the project's files. */
const faults = (changes: number) => [
  fc.record({ killAt: fc.integer({ min: 1, max: changes }) }, { noNullPrototype: true }),
  fc.record({ kibibytes: fc.integer({ min: 1, max: 59 }) }, { noNullPrototype: true }),
];
const sampled = (changes: number, seed: number) =>
  faults(changes).flatMap((fault, kind) => fc.sample(fc.noBias(fault), { numRuns: kind ? 1 : 2, seed }));

async function projectWith(options) {
  const wilk = await project(options);
  const atRest = () => until(async () => (await wilk.sessions()).every(({ pid }) => pid === null));
  const contents = () => Object.fromEntries(fs.readdirSync(wilk.cwd).map((name) => [name, wilk.read(name)]));
  return {
    ...wilk,
    contents,
    /** Runs `wilk` into the fault, and gives the files that are then as in none of `states`. */
    async damagedBy({ killAt, kibibytes }, args: string[], input: string, states: object[]) {
      await atRest();
      const preload = `--require ${resolve('test/support/kill-at.cjs')}`;
      const killer = ['env', `NODE_OPTIONS=${preload}`, `KILL_AT=${killAt}`, `KILL_IN=${wilk.cwd}/`];
      const { code } = await wilk.run(args, input, killAt ? killer : fileSizeLimit(kibibytes));
      expect(code, 'the fault must have been met, and reported').not.toBe(0);
      await atRest();
      // The next engine removes a killed one's temporary file.
      if (killAt) await wilk.run(['--continue'], '/diff\n');
      const now = contents();
      const names = new Set([now, ...states].flatMap(Object.keys));
      return [...names].filter((name) => !states.some((state) => state[name] === now[name]));
    },
  };
}

describe.skipIf(lacks('git') || process.platform !== 'linux')(
  "a kill or a full disk leaves every user's file whole",
  () => {
    // FAULT_SEED=<n> tries other points.
    const SEED = Number(process.env.FAULT_SEED ?? fc.readConfigureGlobal().seed);

    test.each(sampled(9, SEED))('in edits: %j', async (fault) => {
      const edit = (name: string) =>
        use('file_edit', { path: name, old_text: name, new_text: 'changed', replace_all: true });
      const edited = Object.entries(FILES).map(([name, text]) => [name, text.replaceAll(name, 'changed')]);
      const wilk = await projectWith({ files: FILES, script: [...Object.keys(FILES).map(edit), say('Done.')] });
      expect(await wilk.damagedBy(fault, ['--no-confirm', 'go'], '', [FILES, Object.fromEntries(edited)])).toEqual([]);
    });

    test.each(sampled(4, SEED + 1))('in a plan run: %j', async (fault) => {
      const planWith = (first: string, second: string) => ({
        'plan.md': `- ${first}One\n  run: true\n  check: true\n- ${second}Two\n  run: true\n\n${FILES.large}`,
      });
      const marks = ['', '[ ] ', '[-] ', '[~] ', '[x] '];
      const wilk = await projectWith({ files: planWith('[ ] ', '') });
      const states = marks.flatMap((first) => marks.map((second) => planWith(first, second)));
      expect(await wilk.damagedBy(fault, ['run', 'plan.md', '--no-confirm'], '', states)).toEqual([]);
    });

    const changes = 'mv medium moved; echo more >> small; tr l L < large > made; rm large';
    test.each([
      ...sampled(8, SEED + 2).map((fault) => ['undo', fault] as const),
      ...sampled(8, SEED + 3).map((fault) => ['redo', fault] as const),
    ])('in %s, which can then be finished and reversed: %j', async (direction, fault) => {
      const wilk = await projectWith({ files: FILES, script: [sh(changes), say('Done.')] });
      await wilk.ok(['--no-confirm', 'go']);
      const after = wilk.contents();
      if (direction === 'redo') await wilk.ok(['undo', '--yes']);
      expect(await wilk.damagedBy(fault, ['--continue'], `/${direction}\ny\n`, [FILES, after])).toEqual([]);
      expect(['medium', 'moved'].some(wilk.has)).toBe(true);
      for (const next of direction === 'undo' ? ['undo', 'redo'] : ['redo', 'undo']) {
        await wilk.ok(['--continue'], `/${next}\ny\n`);
        expect(wilk.contents()).toEqual(next === 'undo' ? FILES : after);
      }
    });
  },
);
