import fs from 'node:fs';
import { expect, test as bench } from 'vitest';
import { barredAsHarmful, barredAsSecret, barredByKind } from '../src/git/checkouts/barred.ts';
import { numbered, worker } from '../test/run/branch/session.ts';
import { repository } from '../test/support/repository.ts';
import { folderWith, scratchFolder } from '../test/support/scratch.ts';
import { percentile, row } from './measure.ts';

const range = (length: number) => Array.from({ length }, (_, n) => n);
const filesIn = (folder: string, count: number) =>
  Object.fromEntries(range(count).map((n) => [`${folder}/${n % 300}/${n}.js`, `export default ${n};\n`]));

bench('clean checkout', async () => {
  const count = 15;
  const steps = range(count).map((n) => [`Make ${n}`, 'check: sh test/run']);
  const work = Object.fromEntries(
    range(count).map((n) => [`1.${n + 1}`, [`touch made-${n}; echo test -f made-${n} > test/${n}.sh`]]),
  );
  const files = {
    '.gitignore': 'node_modules\n',
    'plan.md': numbered({ All: steps }),
    'test/run': 'cat test/*.sh | sh -e\n',
    'test/all.sh': '',
  };
  const wilk = await repository({
    files: { ...files, ...filesIn('src', 10_000), ...filesIn('node_modules', 30_000) },
    script: worker(work),
  });
  const commands = async () => (await wilk.exported()).nodes.filter(({ toolName }) => toolName === 'shell_exec');

  wilk.write('made-0', '');
  const start = Date.now();
  await wilk.ok(['prove', '--check', 'sh test/run; test -f made-0']);
  const project = '10,000 files and 30,000 installed ones, in the sandbox';
  row(`From \`wilk prove\` to its first check, with ${project}: ms`, (await commands())[0].startTime - start, '3,000');
  fs.rmSync(wilk.path('made-0'));

  await wilk.ok(['run', 'plan.md', '--unattended']);
  expect(wilk.git('log', '--format=%B', 'wilk/plan').match(/Wilk-Proof: turned/g)).toHaveLength(count);
  const all = await commands();
  const claims = (await wilk.exported()).nodes.filter(({ name }) => name.startsWith('Plan(claim'));
  const own = claims.map(({ startTime, endTime }) =>
    all
      .filter((check) => check.startTime >= startTime && check.endTime <= endTime)
      .reduce((left, check) => left - (check.endTime - check.startTime), endTime - startTime),
  );
  row("Proving and landing a step there, without its check's own time: ms", percentile(own, 0.5), '500');
});

bench('secrets and sizes', async () => {
  const top = scratchFolder();
  const sources = Object.fromEntries(range(20).map((n) => [`${n}.js`, `export default ${n};\n`.repeat(1000)]));
  folderWith(top, { ...sources, large: '' });
  fs.truncateSync(`${top}/large`, 500_000_000);
  const rules = { secrets: new Map(range(20).map((n) => [`made-up-secret-${n}`, ''])), allows: () => false };
  const checkouts = { repository: { top: scratchFolder() }, packages: { included: [] }, options: {} };
  const look = async (paths: string[], isNew: boolean) => {
    const files = paths.map((path) => ({ path, file: Buffer.from(`${top}/${path}`), isNew }));
    const start = performance.now();
    const found = [barredByKind(files, rules), await barredAsHarmful(checkouts, files, rules)];
    expect([...found.flat(), ...(await barredAsSecret(checkouts, '', files, rules))]).toEqual([]);
    return performance.now() - start;
  };
  row("Looking for 20 secrets in a step's 20 new files of 19 kB: ms", await look(Object.keys(sources), true), '30');
  const before = process.resourceUsage().maxRSS;
  await look(['large'], false);
  row(
    'The same in a changed file of 500 MB: MB more at the peak',
    (process.resourceUsage().maxRSS - before) / 1024,
    '100',
  );
});
