import fs from 'node:fs';
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { make, numbered, touch, worker } from '../run/branch/session.ts';
import { blocked } from '../run/morning/session.ts';
import { commitAll } from '../support/git.ts';
import { isRunning } from '../support/programs.ts';
import { project } from '../support/project.ts';
import { until } from '../support/until.ts';

const RUN = ['run', 'plan.md', '--no-confirm', '--branch', 'night', '--keep-going'];

/** A git that kills Wilk the first time that it is asked for each kind of write: before it, if it moves a ref, and after it. */
const KILLING_GIT = `#!/bin/sh
git=${execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim()}
[ "$2" = core.hooksPath=/dev/null ] && [ -d "$HOME/kills" ] || exec "$git" "$@"
kind=$(while [ "$1" = -c ] || [ "$1" = --literal-pathspecs ]; do [ "$1" = -c ] && shift; shift; done
  case $1 in update-ref) echo "$1$2$3" | tr / -;; *) echo "$1";; esac)
case $kind in init|fast-import|commit-tree|unpack-objects|update-*|merge|status) ;; *) exec "$git" "$@";; esac
once() { mkdir "$HOME/kills/$1 $kind" 2>/dev/null && echo $$ $PPID > "$HOME/pids" && kill -9 $PPID; }
case $kind in update-ref*|merge) once before && exit 1;; esac
[ "$kind" = merge ] && once during
"$git" "$@"; code=$?
once after
exit $code
`;

test('a landing that is killed at any point loses nothing, and the same command finishes it', async () => {
  const plan = numbered({ One: [make('a')], Two: [touch('b')] });
  let script = worker({ 1.1: ['touch wrong', 'touch wrong', 'touch wrong'] });
  const wilk = await project({ files: { 'plan.md': plan, mine: '' }, script: (request) => script(request) });
  const git = commitAll(wilk.cwd);
  await wilk.run(RUN);
  for (const work of ['mv wrong a', 'echo better > a']) {
    script = worker({ 1.1: [work] });
    await wilk.ok(['reply', '1.1', 'Again.', '--no-confirm']);
  }
  wilk.write('theirs', '');
  commitAll(wilk.cwd, 'Theirs');
  wilk.write('mine', 'uncommitted');
  const base = git('rev-parse', 'main');
  wilk.write('../home/bin/git', KILLING_GIT);
  fs.chmodSync(`${wilk.home}/bin/git`, 0o755);
  fs.mkdirSync(`${wilk.home}/kills`);
  wilk.env.PATH = `${wilk.home}/bin:${wilk.env.PATH}`;

  const kills = () => fs.readdirSync(`${wilk.home}/kills`);
  for (let before = -1; kills().length > before;) {
    before = kills().length;
    const { code, stderr } = await wilk.run(['land', '--yes']);
    await until(() => !wilk.read('../home/pids').trim().split(' ').map(Number).some(isRunning));
    const isLanded = git('rev-parse', 'main') !== base;
    expect([git('status', '-s'), git('show', `${isLanded ? 'main' : 'night'}:a`)], stderr).toEqual([
      ' M mine',
      'better',
    ]);
    expect(code === 0 || kills().length > before, stderr).toBe(true);
  }
  expect(kills()).toEqual(
    expect.arrayContaining([
      'during merge',
      'after commit-tree',
      'before update-ref-mwilk',
      'after update-ref-drefs-heads-night',
    ]),
  );
  expect([git('log', '--format=%s'), git('branch'), wilk.read('a')]).toEqual([
    'Make a\nMake b\nTheirs\nstart',
    '* main',
    'better\n',
  ]);
  expect(fs.readdirSync(`${wilk.home}/.local/state/wilk/branches`)).toEqual([]);
}, 400_000);

test("a reply has the launch's flags but for --no-confirm, and its own come first", async () => {
  let script = worker({ 1.1: [blocked('1.1', 'Why?')] });
  const wilk = await project({
    files: { 'plan.md': numbered({ One: [make('a')] }) },
    script: (request) => script(request),
  });
  const git = commitAll(wilk.cwd);
  await wilk.run([...RUN, '--model', 'night-model']);
  await wilk.run(['reply', '1.1', 'Because.', '--model', 'other-model']);
  expect(wilk.model.requests.at(-1).model).toBe('other-model');
  script = worker({ 1.1: ['touch a'] });
  const { stderr } = await wilk.run(['reply', '1.1', 'Because.', '--branch', 'night']);
  expect([git('ls-tree', '--name-only', 'night'), wilk.model.requests.at(-1).model]).toEqual([
    'plan.md',
    'other-model',
  ]);
  expect(stderr).toContain('A question went unanswered');
});

test('a prompt that begins with one of these commands is told to use quotes', async () => {
  const wilk = await project({ files: { 'plan.md': numbered({ One: [touch('a')] }) } });
  commitAll(wilk.cwd);
  await wilk.ok(RUN);
  for (const prompt of [
    'land it',
    'land the plane',
    'reply to Ann',
    'reply to this mail',
    'prove it --no-confirm',
    'prove this theorem',
  ]) {
    const { code, stderr } = await wilk.run(prompt.split(' '));
    expect([code, stderr], prompt).toEqual([2, expect.stringContaining('quotes')]);
  }
  const { code, stdout, stderr } = await wilk.run(['land']);
  expect([code, stdout, stderr, wilk.has('a')]).toEqual([
    3,
    expect.stringContaining('Land 1 step of night on main'),
    expect.stringContaining('--yes'),
    false,
  ]);
});
