import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { batchedPlan, cacheBreaks } from '../support/cost.ts';
import { say } from '../support/model.ts';
import { project } from '../support/project.ts';

test('a four-step plan takes at most five requests, each of which extends the one before', async () => {
  const wilk = await project(batchedPlan(4));
  await wilk.ok(['run', 'plan.md', '--no-confirm']);
  expect(wilk.read('plan.md').match(/\[x\]/g)).toHaveLength(4);
  expect(wilk.model.requests.length).toBeLessThanOrEqual(5);
  expect(cacheBreaks(wilk.model.requests)).toBe(0);
});

test("the project's picture runs none of the repository's programs, and is the same after a resume", async () => {
  const files = { 'src/a.js': 'a', 'node_modules/b': '', 'package.json': '{"scripts": {"test": "x"}}' };
  const wilk = await project({ files, script: [say('One.'), say('Two.')] });
  const setUp = `git init -qb trunk; git add .; git -c user.name=T -c user.email=t@t commit -qm Start
    echo '*.js filter=x' > .git/info/attributes; git config filter.x.clean 'touch ran; cat'; git config filter.x.required true
    git config core.fsmonitor 'touch ran'; printf b > src/a.js`;
  execFileSync('sh', ['-ec', setUp], { cwd: wilk.cwd, env: wilk.env });
  await wilk.ok(['go']);
  expect(wilk.has('ran')).toBe(false);
  wilk.write('docs/new', '');
  await wilk.ok(['--continue', 'again']);
  expect(wilk.model.requests[0].messages[0].content).toMatch(
    /on \d{4}-\d\d-\d\d:\nGit: trunk, 1 uncommitted change \(src\/a.js\)\nFolders: src\nLikely test command: npm test$/,
  );
  expect([wilk.model.requests.length, cacheBreaks(wilk.model.requests)]).toEqual([2, 0]);
});
