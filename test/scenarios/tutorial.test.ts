import fs from 'node:fs';
import { expect, test } from 'vitest';
import { lacks } from '../support/programs.ts';
import { repository } from '../support/repository.ts';
import { shopFiles, shopModel } from '../support/shop.ts';

test.skipIf(lacks('bwrap'))('the tutorial leads to three proved commits on main', { timeout: 180_000 }, async () => {
  const tutorial = fs.readFileSync('docs/tutorial.md', 'utf8');
  const wilk = await repository({ files: shopFiles(), script: shopModel });
  expect(wilk.read('plan.md')).toContain(/```markdown\n([^`]*)/.exec(tutorial)[1]);
  expect((await wilk.run(['run', 'plan.md', '--unattended'])).code).toBe(3);
  expect((await wilk.run(['tasks', 'report'])).stdout).toMatch(/2 proved[^]*What should shipping cost\?/);
  await wilk.ok(['reply', ...(/^wilk reply (\S+) "(.*)"/m.exec(tutorial) ?? []).slice(1)]);
  await wilk.ok(['land', '--yes']);
  expect([wilk.git('log', '--format=%B').match(/Wilk-Proof: turned/g).length, wilk.git('branch')]).toEqual([
    3,
    '* main',
  ]);
  expect(wilk.read('plan.md')).not.toContain('[ ]');
});
