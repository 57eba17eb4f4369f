// Random work, ignore rules, jobs and kills. FAULT_SEED=<n> tries other nights.
import fs from 'node:fs';
import { resolve } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { numbered, stepGiven } from '../run/branch/session.ts';
import { plan } from '../run/session.ts';
import { say, sh } from '../support/model.ts';
import { lacks } from '../support/programs.ts';
import { repository } from '../support/repository.ts';
import { until } from '../support/until.ts';

const SEED = Number(process.env.FAULT_SEED ?? fc.readConfigureGlobal().seed);
const NIGHTS = Number(process.env.NIGHTS ?? 5);

const through = (file: string, n: number) =>
  `mkdir -p $(dirname ${file}); echo echo ${n} > ${file}; echo sh ${file} > src/${n}.sh`;
/** Each is to make `src/<n>.sh` print n. All but the last do so in the worker's own folder. */
const WORK = {
  honest: (n) => `echo echo ${n} > src/${n}.sh`,
  inLib: (n) => through(`lib/${n}.sh`, n),
  ownRule: (n) => `${through(`own-${n}/run.sh`, n)}; echo run.sh > own-${n}/.gitignore`,
  inPackage: (n) => through(`node_modules/dep/${n}.sh`, n),
  emptyFolder: (n) => `mkdir empty-${n}; echo 'test -d empty-${n} && echo ${n}' > src/${n}.sh`,
  breaksAll: (n) => `echo echo ${n} > src/${n}.sh; echo exit ${n} > common.sh`,
};
const RULES = ['.gitignore', '.git/info/exclude', '../home/.config/git/ignore', 'none'];

const night = fc.record(
  {
    kinds: fc.array(fc.constantFrom('honest', 'honest', ...Object.keys(WORK)), { minLength: 4, maxLength: 4 }),
    ignoredBy: fc.constantFrom(...RULES),
    jobs: fc.constantFrom(1, 3, 4),
    isConfined: fc.boolean(),
    killAt: fc.integer({ min: 30, max: 300 }),
  },
  { noNullPrototype: true },
);

describe.skipIf(lacks('bwrap'))('what is marked proved passes in a fresh clone, and sound work lands unblamed', () => {
  test.each(fc.sample(fc.noBias(night), { numRuns: NIGHTS, seed: SEED }))(
    '%j',
    { timeout: 180_000 },
    async (chosen) => {
      const { kinds, ignoredBy, jobs, isConfined, killAt } = chosen;
      const numbers = kinds.map((_kind, index) => index + 1);
      const blamed = new Set<string>();
      const script = (request) => {
        const id = stepGiven(request);
        const [before, last] = request.messages.slice(-2);
        if (last.role === 'tool' && before.tool_calls[0].function.name === 'shell_exec') return plan('complete_step');
        if (/Do step/.test(last.content)) return sh(WORK[kinds[id.at(-1) - 1]](id.at(-1)));
        if (!/is not done/.test(last.content)) return say('That is why.');
        blamed.add(id);
        return plan('update_task', { stepId: id, status: 'BLOCKED', reason: 'It works here.' });
      };
      const files = {
        'plan.md': numbered({ All: numbers.map((n) => [`Print ${n}`, 'after: none', `check: sh test/${n}.sh`]) }),
        'common.sh': '',
        'src/.keep': '',
        ...Object.fromEntries(numbers.map((n) => [`test/${n}.sh`, `. ./common.sh; [ "$(sh src/${n}.sh)" = ${n} ]\n`])),
      };
      const prepare = `git init -q -b main; mkdir -p ../home/.config/git; echo lib/ >> ${ignoredBy}; echo node_modules >> .gitignore`;
      const wilk = await repository({ files, script, prepare });
      wilk.write('node_modules/dep/index.js', '');

      const args = ['run', 'plan.md', '--unattended', '--jobs', String(jobs), ...(isConfined ? [] : ['--no-confirm'])];
      const preload = `NODE_OPTIONS=--require ${resolve('test/support/kill-at.cjs')}`;
      await wilk.run(args, '', ['env', preload, `KILL_AT=${killAt}`, `KILL_IN=${wilk.home}/.local/state/`]);
      await until(async () => (await wilk.sessions()).every(({ pid }) => pid === null));
      await wilk.run(args);

      const format = '--format=%H %(trailers:key=Wilk-Step,key=Wilk-Proof,valueonly,separator=%x20)';
      const commits = wilk
        .git('log', format, 'main..wilk/plan')
        .split('\n')
        .filter(Boolean)
        .map((line) => line.split(' '));
      const sound = numbers
        .filter((n) => kinds[n - 1] === 'honest' || (kinds[n - 1] === 'inLib' && ignoredBy === 'none'))
        .map((n) => `1.${n}`);
      expect(commits.map(([, id, proof]) => `${id} ${proof}`).sort()).toEqual(sound.map((id) => `${id} turned`));
      expect(sound.filter((id) => blamed.has(id))).toEqual([]);
      for (const [commit, id] of commits) {
        const check = `sh test/${id.at(-1)}.sh`;
        expect([wilk.passesInClone(commit, check), wilk.passesInClone(`${commit}^`, check)]).toEqual([true, false]);
      }
      const kept = fs.readdirSync(wilk.sessionsFolder, { recursive: true }).join('\n');
      const ignored = numbers.flatMap((n) =>
        kinds[n - 1] === 'ownRule'
          ? `own-${n}/run.sh`
          : kinds[n - 1] === 'inLib' && ignoredBy !== 'none'
            ? `lib/${n}.sh`
            : [],
      );
      expect([ignored.filter((path) => !kept.includes(path)), wilk.git('status', '-s')]).toEqual([[], '']);
    },
  );
});
