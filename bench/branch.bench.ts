import { setTimeout as sleep } from 'node:timers/promises';
import { test as bench, expect } from 'vitest';
import { stepsOf } from '../src/plan/items.ts';
import { parsePlan } from '../src/plan/index.ts';
import { Schedule } from '../src/run/schedule.ts';
import { numbered, stepGiven, touch } from '../test/run/branch/session.ts';
import { commitAll } from '../test/support/git.ts';
import { say, sh, use } from '../test/support/model.ts';
import { readEvents } from '../test/support/journals.ts';
import { project } from '../test/support/project.ts';
import { percentile, report, row } from './measure.ts';

const range = (length: number) => Array.from({ length }, (_, n) => n);

/** Runs a plan on a branch, and gives its commands in the order in which they began. */
async function commandsOf(steps: string[][], flags: string[], files = {}) {
  const tasks = range(Math.ceil(steps.length / 20)).map((n) => [`Task ${n}`, steps.slice(n * 20, n * 20 + 20)]);
  const wilk = await project({ files: { ...files, 'plan.md': numbered(Object.fromEntries(tasks)) } });
  commitAll(wilk.cwd);
  await sleep(1000);
  const start = performance.now();
  await wilk.ok(['run', 'plan.md', '--no-confirm', '--plain', ...flags]);
  const seconds = (performance.now() - start) / 1000;
  const commands = (await wilk.exported()).nodes.filter(({ toolName }) => toolName === 'shell_exec');
  return { seconds, commands };
}

bench('step on a branch', async () => {
  const files = Object.fromEntries(range(10_000).map((n) => [`src/${n % 100}/${n}.js`, `export default ${n};\n`]));
  const measure = async () => {
    const steps = range(510).map((n) => touch(`made-${n}`));
    const { commands } = await commandsOf(steps, ['--branch', 'wilk/plan'], files);
    // All that lies between a step's command, its check, and the next step's command.
    const gapAfter = (index: number) => commands[index + 1].startTime - commands[index].endTime;
    const gaps = range(509).map((n) => gapAfter(2 * n) + gapAfter(2 * n + 1));
    return [percentile(gaps.slice(0, 15), 0.5), percentile(gaps.slice(-15), 0.5)];
  };
  await report({ 'Landing a `run:` step in 10,000 files: ms': '150', 'The same at step 500: ms': '150' }, measure, 1);
});

bench('rehearsal', () =>
  report(
    {
      'What a rehearsal adds to its set-up and checks: ms': '1,000',
      "Runs of the project's check on the starting commit": '1',
    },
    async () => {
      const files = {
        'package.json': JSON.stringify({ scripts: { test: 'test -f a || echo Before any work' } }),
        'plan.md': numbered({ One: [['Make a', 'run: touch a']] }),
      };
      const wilk = await project({ files, settings: { worktree: { setup: 'true' } } });
      commitAll(wilk.cwd);
      await wilk.ok(['run', 'plan.md', '--unattended', '--plain']);
      const { id, nodes } = await wilk.exported();
      const rehearsal = nodes.find(({ name }) => name === 'Rehearsal');
      const msOf = ({ startTime, endTime }) => endTime - startTime;
      const commands = nodes.filter(({ toolName }) => toolName === 'shell_exec');
      const own = commands.filter(({ endTime }) => endTime <= rehearsal.endTime);
      return [
        own.reduce((ms, command) => ms - msOf(command), msOf(rehearsal)),
        readEvents(wilk.journal(id)).filter(({ result = '' }) => /^Before any work/m.test(result)).length,
      ];
    },
  ));

bench('jobs', () =>
  report({ '16 two-second `run:` steps, with four jobs: times as fast': '3.4' }, async () => {
    const steps = range(16).map((n) => [`Make ${n}`, 'after: none', `run: sleep 2; touch ${n}`, `check: test -f ${n}`]);
    const one = (await commandsOf(steps, ['--jobs', '1'])).seconds;
    const four = (await commandsOf(steps, ['--jobs', '4'])).seconds;
    return [one / four];
  }));

/** Sixteen steps of four seconds, each adding a test to one suite of two. The step `red` fails it once others have landed. */
async function sharedSuite(jobs: number, red?: number) {
  const script = (request) => {
    const n = Number(stepGiven(request).split('.')[1]);
    const [before, last] = request.messages.slice(-2);
    if (last.role === 'tool' && before.tool_calls[0].function.name === 'shell_exec')
      return use('plan', { action: 'complete_step' });
    const test = `echo 'test -f src/${n}' > test/${n}.sh`;
    if (/is not done/.test(last.content)) return sh(test);
    if (!/Do step/.test(last.content)) return say('Done.');
    const isAlone = n === red && `echo 'test $(ls src | wc -l) = '$(ls src | wc -l) >> test/${n}.sh`;
    return sh(['sleep 4', `touch src/${n}`, test, isAlone].filter(Boolean).join('; '));
  };
  const steps = range(16).map((n) => [`Add ${n + 1}`, 'after: none', 'check: sh test/run']);
  const files = {
    'plan.md': numbered({ All: steps }),
    'src/0': '',
    'test/0.sh': 'test -f src/0\n',
    'test/run': 'sleep 2; for test in test/*.sh; do sh -e $test || exit 1; done\n',
  };
  const wilk = await project({ files, script });
  const git = commitAll(wilk.cwd);
  const start = performance.now();
  await wilk.ok(['run', 'plan.md', '--unattended', '--jobs', String(jobs)]);
  const seconds = (performance.now() - start) / 1000;
  expect(git('log', '--format=%B', 'wilk/plan').match(/Wilk-Proof: turned/g)).toHaveLength(16);
  expect(/is not done/.test(JSON.stringify(wilk.model.requests))).toBe(red !== undefined && jobs > 1);
  return seconds;
}

bench('jobs with one suite', async () => {
  const [one, eight, withRed] = [await sharedSuite(1), await sharedSuite(8), await sharedSuite(8, 5)];
  const work = '16 four-second steps that share a two-second suite, in the sandbox';
  row(`${work}, with one job: s`, one);
  row('The same with eight jobs: times as fast', one / eight, '5.5');
  row('The same with one step red on the merged result: times as fast', one / withRed, '4');
});

bench('schedule', () =>
  report(
    { 'Scheduling 5,000 independent steps for 16 jobs: ms': '1,000', 'The same in 500 chains: ms': '1,000' },
    async () =>
      [() => true, (n: number) => n === 0].map((isFree) => {
        const steps = range(10).map((n) => (isFree(n) ? ['Step', 'after: none'] : ['Step']));
        const plan = parsePlan(numbered(Object.fromEntries(range(500).map((n) => [`Task ${n}`, steps]))));
        const session = { state: { plan, usage: {} }, invocation: {}, onEvent: () => () => {} };
        const [start, active] = [performance.now(), []];
        const schedule = new Schedule(session, { fileName: 'plan.md', jobs: 16, keepGoing: true });
        for (;;) {
          for (let item = schedule.next(); item; item = schedule.next()) active.push(item);
          const done = active.shift();
          if (!done) break;
          done.step.status = 'COMPLETED';
          schedule.finish(done, undefined);
        }
        expect(plan.tasks.flatMap(stepsOf).filter(({ status }) => status === 'COMPLETED')).toHaveLength(5000);
        return performance.now() - start;
      }),
  ));
