import fs from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { commitAll } from '../support/git.ts';
import { sh } from '../support/model.ts';
import { claimStep } from '../support/night.ts';
import { lacks } from '../support/programs.ts';
import { project } from '../support/project.ts';

const CHECK = '/usr/bin/python3 -B -m pytest -q -p no:cacheprovider | tail -1';
const FILES = {
  'sums.py': 'def add(a, b):\n    return a - b\n',
  'test_sums.py':
    'from sums import add\ndef test_adds():\n    assert add(2, 3) == 5\ndef test_zero():\n    assert add(0, 0) == 0\n',
  'plan.md': `1. Sums\n   - [ ] Make add add\n     check: ${CHECK}\n`,
};
const TURNED = { proof: 'turned', tests: { passed: 2, failed: 0, skipped: 0, turned: ['test_adds'] } };

test.skipIf(lacks('pytest') || lacks('bwrap')).each([
  ['in place', ['--no-confirm']],
  ['in place, in the sandbox', ['--sandbox']],
  ['on a branch', ['--unattended', '--no-project-checks']],
])("a runner's report is read %s", async (_where, flags) => {
  const wilk = await project({ files: FILES, script: [sh('sed -i s/-/+/ sums.py'), claimStep('1.1')] });
  const git = commitAll(wilk.path('.'));
  await wilk.ok(['run', 'plan.md', ...flags]);
  expect((await wilk.exported()).plan.tasks[0].steps).toMatchObject([TURNED]);
  expect(git('status', '--short')).not.toContain('?');
});

test.skipIf(lacks('pytest'))('wilk prove names a doubt with its place, and exits 3', async () => {
  const wilk = await project({ files: FILES });
  commitAll(wilk.path('.'));
  wilk.write('sums.py', 'def add(a, b):\n    if a == 2 and b == 3:\n        return 5\n    return a - b\n');
  const { code, stdout } = await wilk.run(['prove', '--no-confirm', '--check', CHECK]);
  expect([code, stdout]).toEqual([
    3,
    expect.stringMatching(/✓\?[^]*sums\.py:2 returns just what the test at test_sums\.py:3/),
  ]);
});

test.skipIf(lacks('pytest'))('a check that fails is told by its test', async () => {
  const wilk = await project({ files: FILES });
  commitAll(wilk.path('.'));
  wilk.write('sums.py', 'def add(a, b):\n    return a * b\n');
  const { stdout } = await wilk.run(['prove', '--no-confirm', '--json', '--check', CHECK]);
  expect(JSON.parse(stdout).steps[0].reason).toMatch(/^"test_adds" fails · exit 1/);
});

test('wilk prove tries an install that fails once for all the commits that need it', async () => {
  const manifest = (version) => JSON.stringify({ dependencies: { left: version } });
  const wilk = await project({ files: { 'package.json': manifest('1') } });
  const log = wilk.path('../installs');
  wilk.write('../bin/npm', `#!/bin/sh\necho >> ${log}\nexit 1\n`);
  fs.chmodSync(wilk.path('../bin/npm'), 0o755);
  for (const text of ['start', 'one', 'two']) {
    wilk.write('a.txt', text);
    commitAll(wilk.path('.'));
  }
  wilk.write('package.json', manifest('2'));
  commitAll(wilk.path('.'));
  const path = ['env', `PATH=${resolve(wilk.path('../bin'))}:${process.env.PATH}`];
  const { code } = await wilk.run(
    ['prove', 'HEAD~3..HEAD~1', '--each', '--no-confirm', '--check', 'sh -c true'],
    '',
    path,
  );
  expect([code, wilk.read(log)]).toEqual([1, '\n']);
});
