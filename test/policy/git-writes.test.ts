import { expect, test } from 'vitest';
import { analyseCommand } from '../../src/policy/analysis.ts';
import { gitWritesOf } from '../../src/policy/git-writes.ts';

const leaves = (command: string) => gitWritesOf(analyseCommand(command)) !== undefined;

test.each([
  'git add -A && git commit -m "$(cat <<EOF\nA subject\nEOF\n)" && git log -1 | head -n 3',
  'cd app && git -c user.name=Me -C lib commit -am x; echo done',
  'git restore a',
  'git branch topic',
  'git branch --unset-upstream',
  'git config user.name Me',
  'git stash',
  'git clean -fdx',
])('%j must write to the git directory, and runs only git', (command) => {
  expect(leaves(command)).toBe(true);
});

test.each([
  'git status && git branch -a && git tag && git remote -v && git stash list && git config user.name',
  'git clean -fd',
  'git clean -nx',
  'git apply a.patch',
  'git init',
  'git my-alias',
  'npm test && git commit -m x',
  'git commit -m "$(sh message.sh)"',
  'git commit -m x; cat link',
  'git commit -F - < link',
  './git commit',
  'git -c core.fsmonitor=./script add .',
  'git --git-dir=other commit',
  'GIT_EDITOR=./script git commit',
  'export PATH=.; git commit',
  'git add . && git difftool',
])('%j stays in the sandbox', (command) => {
  expect(leaves(command)).toBe(false);
});
