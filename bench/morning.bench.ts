import { test as bench } from 'vitest';
import { numbered, touch } from '../test/run/branch/session.ts';
import { commitAll } from '../test/support/git.ts';
import { project } from '../test/support/project.ts';
import { report } from './measure.ts';

async function landTwenty(hasBaseMoved: boolean) {
  const wilk = await project({
    files: { 'plan.md': numbered({ All: Array.from({ length: 20 }, (_, n) => touch(`made-${n}`)) }) },
  });
  commitAll(wilk.cwd);
  await wilk.ok(['run', 'plan.md', '--no-confirm', '--branch', 'night']);
  if (hasBaseMoved) {
    wilk.write('theirs', '');
    commitAll(wilk.cwd, 'Theirs');
  }
  const commands = async () => (await wilk.exported()).nodes.filter(({ toolName }) => toolName === 'shell_exec').length;
  const [before, start] = [await commands(), performance.now()];
  await wilk.ok(['land', '--yes']);
  return [(performance.now() - start) / 1000, (await commands()) - before];
}

bench('land', () =>
  report(
    {
      '`wilk land` of 20 steps on a base that has not moved, s': '',
      'The checks that it runs': '0',
      'The same on a base that has moved, s': '',
      'The checks that that runs': '20',
    },
    async () => [...(await landTwenty(false)), ...(await landTwenty(true))],
  ));
