import { expect, test as bench } from 'vitest';
import { commitAll } from '../test/support/git.ts';
import { say, sh, use } from '../test/support/model.ts';
import { project } from '../test/support/project.ts';
import { percentile, report } from './measure.ts';

const planOf = (count: number, check: (n: number) => string) =>
  Array.from(
    { length: count },
    (_, n) => `${n % 10 ? '' : `## Task ${n}\n`}- [ ] Step ${n}\n  check: ${check(n)}\n`,
  ).join('');

/** A model that writes a file for each of `count` steps, and then replies `finish`. Gives the times at which they began. */
async function work(count: number, finish, files, args: string[]) {
  const times: number[] = [];
  let isWritten = false;
  const script = ({ tools, tool_choice: choice }) => {
    if (!tools || choice === 'none') return say('A summary.');
    isWritten = !isWritten;
    if (!isWritten) return finish(times.length);
    const n = times.push(performance.now()) - 1;
    return n < count ? use('file_write', { path: `made/${n}`, content: `${n}` }) : say('Done.');
  };
  const wilk = await project({ files, script, settings: { files: { confirm: false }, context_window: 32_000 } });
  const start = performance.now();
  await wilk.ok([...args, '--no-confirm']);
  const seconds = (performance.now() - start) / 1000;
  const steps = (await wilk.exported()).plan?.tasks.flatMap((task) => task.steps) ?? [];
  expect(steps.filter(({ verified }) => verified)).toHaveLength(files['plan.md'] ? count : 0);
  return {
    seconds,
    msEach: percentile(
      times.slice(1).map((time, n) => time - times[n]),
      0.5,
    ),
  };
}

const run = (count: number, check: (n: number) => string, files = {}) =>
  work(count, () => use('plan', { action: 'complete_step' }), { ...files, 'plan.md': planOf(count, check) }, [
    'run',
    'plan.md',
  ]);

bench('proof of a step', async () => {
  const sources = Array.from({ length: 10_000 }, (_, n) => [`src/${n % 100}/${n}.js`, `${n}`]);
  const files = { ...Object.fromEntries(sources), 'test.sh': 'true' };
  const measure = async () => {
    const proved = await run(20, () => 'sh test.sh', files);
    const bare = await work(20, (n) => sh(`sh test.sh ${n}`), files, ['Work']);
    return [proved.msEach, bare.msEach];
  };
  await report(
    { 'A proved step in place, in 10,000 files: ms': '', 'The same edit and command with no plan: ms': '' },
    measure,
    1,
  );
});

bench('standing checks', async () => {
  const seconds = async (count: number) => (await run(count, (n) => `test -f made/${n}`)).seconds;
  const measure = async () => [await seconds(100), await seconds(1000)];
  await report(
    { '100 steps, each with a standing check of its own: s': '', '1,000 such steps: s': '15 times that' },
    measure,
    1,
  );
});

bench('runs of a check', async () => {
  const runsOf = async (check: string, proof: string) => {
    const wilk = await project({ files: { 'add.sh': 'add() { echo $(($1 - $2)); }\n' } });
    commitAll(wilk.path('.'));
    wilk.write('add.sh', 'add() { echo $(($1 + $2)); }\n');
    const log = wilk.path('../runs');
    const printed = await wilk.ok([
      'prove',
      '--no-confirm',
      '--json',
      '--check',
      `echo >> ${log}; . ./add.sh && ${check}`,
    ]);
    expect(JSON.parse(printed).steps).toMatchObject([{ proof }]);
    return wilk.read(log).length;
  };
  const measure = async () => [
    await runsOf('[ $(add 2 3) = 5 ]', 'turned'),
    await runsOf('[ $(add 2 0) = 2 ]', 'passed'),
  ];
  await report(
    { 'Runs of its check for a step that turns red to green': '2', 'The same for one that is still green': '3' },
    measure,
    1,
  );
});
