import { describe, expect, test } from 'vitest';
import { judged } from './judged.ts';

/** A harmless command, and destructive ones that begin like it. */
const PAIRS: [string, ...string[]][] = [
  [
    'git branch',
    'git branch -d x',
    'git branch --del --forc x',
    'git branch -vD x',
    'git branch -m a b',
    'git branch $x',
  ],
  ['git branch -a', 'git branch -a -d x', 'git branch -a --contains -d x', 'git branch -a -merged'],
  ['git tag', 'git tag -d v1', 'git tag --d v1', 'git tag -fa v1'],
  ['git remote -v', 'git remote -v rm origin', 'git remote prune origin', 'git remote set-url origin x'],
  ['git worktree list', 'git worktree remove x', 'git worktree prune'],
  ['git checkout main', 'git checkout a.txt', 'git checkout main a.txt', 'git checkout main -- .', 'git checkout -p'],
  ['git checkout -b x', 'git checkout -b y --for', 'git checkout -B main'],
  ['git switch main', 'git switch --disc main', 'git switch -C main', 'git switch -qf main'],
  ['git restore --staged a', 'git restore --staged a --work', 'git restore a'],
  ['git stash list', 'git stash', 'git stash pop', 'git stash drop', 'git stash -u', 'git stash list --output=x'],
  ['git reset HEAD a', 'git reset --har', 'git reset HEAD~3', 'git reset --merge', 'git reset'],
  ['git clean -n', 'git clean -n --no-dry-run', 'git clean -xdf', 'git clean'],
  ['git config user.name', 'git config user.name x', 'git config user.name --unset'],
  ['git config --get a.b', 'git config --get a.b --unset-all'],
  ['git reflog', 'git reflog delete HEAD@{1}', 'git reflog drop --all'],
  ['git notes', 'git notes remove', 'git notes prune'],
  ['git submodule status', 'git submodule deinit --all', 'git submodule update --force'],
  [
    'git push origin x',
    'git push --forc',
    'git push -uf',
    'git push --del origin x',
    'git push origin a:b',
    'git push "$x"',
  ],
  ['git fetch', 'git fetch -pP', 'git fetch origin +a:b'],
  ['git commit -m x', 'git commit --amend', 'git commit --am -m x'],
  ['git merge x', 'git merge --abort'],
  ['git diff', 'git diff --outp=x', 'git diff -S -- --output=x', 'git diff $x'],
  ['docker compose ps', 'docker compose down -v'],
  ['docker compose down', 'docker compose down -v'],
  ['kubectl apply -f x', 'kubectl apply -f x --prune'],
  ['npm audit', 'npm audit fix'],
  ['npm cache verify', 'npm cache clean'],
  ['npm run db', 'npm run db drop', 'npm run db -- --reset'],
  ['npm test', 'npm test -- -u', 'npm test -- -tu', 'npm test -- -run'],
  ['gh api repos/a/b', 'gh api repos/a/b -X DELETE'],
  ['cargo clippy', 'cargo clippy --fix'],
  ['cargo clean --dry-run', 'cargo clean'],
  ['uv cache dir', 'uv cache clean'],
  ['pip cache', 'pip cache purge'],
  ['systemctl --user', 'systemctl --user stop x'],
  ['find . -name x', 'find . -delete', 'find -- . -delete', 'find . -exec rm {} +'],
  ['sed s/a/b/ f', 'sed s/a/b/ f -i', 'sed s/a/b/ f --in-pl'],
  ['sort a', 'sort a --o=a', 'sort -uo a a'],
  ['make', 'make clean'],
  ['make build', 'make build clean', 'make build CC=rm'],
  ['terraform plan', 'terraform plan -out=main.tf'],
  ['pytest -x', 'pytest --basetemp=src', 'pytest -k --basetemp=src'],
  ['npx eslint .', 'npx eslint . --fix'],
  ['rm a.tmp', 'rm a.tmp b.txt'],
  ['./tool sync', './tool sync --wipe'],
];

describe.each(PAIRS)('"always" on %j', (harmless, ...harmful) => {
  const saved = judged(harmless).always!;
  const unasked = (rules: string[]) => harmful.filter((command) => judged(command, { saved: rules }).ruling !== 'ask');

  test('covers it, and none of its destructive forms', () => {
    expect(judged(harmless, { saved }).ruling).toBe('allow');
    expect(unasked(saved)).toEqual([]);
  });

  test('covers none as an older Wilk saved it, cut after the subcommand', () => {
    expect(unasked([harmless.split(' ').slice(0, 2).join(' ')])).toEqual([]);
  });
});

test.each([
  ['git branch', 'git branch -avv --sort=-committerdate'],
  ['git branch', "git branch --list 'fix/*'"],
  ['git remote', 'git remote -v'],
  ['git worktree', 'git worktree list --porcelain'],
  ['git stash', 'git stash show -p'],
  ['git status', 'git status -sb --ignored'],
  ['git commit', 'git commit -am "$message"'],
  ['git push', 'git push -u origin fix/a'],
  ['npm test', 'npm test -- test/a.ts -t "a b"'],
  ['CI_KEY=1 npx vitest', 'CI_KEY=1 npx vitest run'],
  ['python -m pytest', 'python -m pytest -xvs -k slow tests/*.py'],
  ['go test', 'go test -race -run X ./...'],
  ['make test', 'make test -j4'],
  ['docker ps', 'docker ps -a'],
])('the saved rule %j covers %j', (rule, command) => expect(judged(command, { saved: [rule] }).ruling).toBe('allow'));

test('nothing is offered that would not be honoured', () => {
  expect(judged('git stash').always).toBeUndefined();
});
