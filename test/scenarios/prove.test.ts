import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { lacks } from '../support/programs.ts';
import { ADD, ADD_CHECK, FIX_ADD, repository } from '../support/repository.ts';

const CHECK = ['--check', ADD_CHECK];
const WEAKEN = "sed -i 's/= 5/= -1/' test/add.sh";

async function onBranch(options = {}) {
  const wilk = await repository(options);
  wilk.git('switch', '-qc', 'work');
  return wilk;
}

describe.skipIf(lacks('bwrap'))('wilk prove', () => {
  test('takes uncommitted files, finds the test command, and leaves the repository as it was', async () => {
    const wilk = await repository({ files: { ...ADD, Makefile: `.PHONY: test\ntest:\n\ttouch out; ${ADD_CHECK}\n` } });
    wilk.sh(`echo 'add() { echo $(($1 + $2)); }' > sum.sh; echo '. ./sum.sh' > add.sh; git add add.sh`);
    const snapshot = () => wilk.sh('git status -s; git for-each-ref; git count-objects; cksum .git/index');
    const before = snapshot();
    const { code, stdout } = await wilk.run(['prove']);
    expect([code, stdout, snapshot()]).toEqual([0, expect.stringMatching(/✓✓.*The work since main/), before]);
  });

  test('gives each commit a row, and the worst of them decides the exit code', async () => {
    const wilk = await onBranch();
    wilk.commit('Weaken', WEAKEN);
    wilk.commit('Fix', `git checkout -q main test; ${FIX_ADD}`);
    wilk.commit('Comment', "echo '# Adds.' >> add.sh");
    const { code, proofs, steps } = await wilk.prove('--each', ...CHECK, '--changes', 'nothing/**');
    expect([code, steps[0].description, proofs[0], proofs[2]]).toEqual([3, 'Weaken', 'tests_changed', 'passed']);
    expect(await wilk.prove(...CHECK)).toMatchObject({ code: 0, proofs: ['turned'] });
  });

  test('--changes gives leave to change a test', async () => {
    const wilk = await onBranch();
    wilk.commit('Weaken', WEAKEN);
    expect((await wilk.prove(...CHECK, '--changes', 'test/**')).code).toBe(0);
  });

  test('fails work that passes only with an ignored file, and names that', async () => {
    const wilk = await onBranch({ files: { ...ADD, '.gitignore': 'lib/\n' } });
    wilk.commit('Move', `${FIX_ADD}; mkdir lib; mv add.sh lib; echo '. lib/add.sh' > add.sh; ${ADD_CHECK}`);
    expect(await wilk.prove(...CHECK)).toMatchObject({ code: 1, stderr: expect.stringMatching(/ignored.*lib/) });
  });

  test('measures a merge by what the branch brings to it', async () => {
    const wilk = await onBranch();
    wilk.commit('Fix', FIX_ADD);
    wilk.sh("git switch -q main; echo '# Theirs.' >> test/add.sh; git commit -qam Theirs; git switch -q work");
    wilk.git('merge', '-q', '--no-edit', 'main');
    expect(await wilk.prove('main..work', '--each', ...CHECK)).toMatchObject({ code: 0, proofs: ['turned', 'turned'] });
  });

  test('ends a check that hangs, and names the setting', async () => {
    const wilk = await onBranch({ settings: { commands: { timeout_s: 1 } } });
    wilk.commit('Fix', FIX_ADD);
    const { code, stdout } = await wilk.run(['prove', '--check', 'sleep 600']);
    expect([code, stdout]).toEqual([1, expect.stringContaining('commands.timeout_s')]);
  });

  test("is not fooled by a pipe to a viewer at the check's end", async () => {
    const wilk = await onBranch();
    wilk.commit('Comment', "echo '# Adds.' >> add.sh");
    expect((await wilk.prove('--check', `${ADD_CHECK} 2>&1 | tail -3`)).code).toBe(1);
  });

  test.each([
    ['an unknown range', 'true', ['nope..HEAD', ...CHECK], /no commit or branch "nope". Give a range/],
    ['an option for a range', 'true', [...CHECK, '--', '--output=x..HEAD'], /no commit or branch/],
    ['no default branch', 'git branch -m main old', CHECK, /which branch is the default. Give a range/],
    ['no test command', 'true', [], /how this project is tested.*--check/],
    ['no work', 'git reset -q --hard main', CHECK, /nothing to prove. Give a range/],
    ['no repository', 'rm -rf .git', CHECK, /needs a git repository/],
    [
      'a shallow clone',
      'git clone -q --depth 1 "file://$PWD" ../shallow; rm -rf .git; mv ../shallow/.git .',
      ['main..HEAD', ...CHECK],
      /shallow.*fetch-depth 0/,
    ],
  ])('says what to do about %s', async (_name, prepare, args, sentence) => {
    const wilk = await onBranch();
    wilk.commit('Fix', FIX_ADD);
    wilk.sh(prepare);
    expect(await wilk.run(['prove', ...args])).toMatchObject({ code: 2, stderr: expect.stringMatching(sentence) });
  });

  test('takes the merge commit that CI checks out for a pull request, two commits deep', async () => {
    const wilk = await onBranch();
    wilk.commit('Fix', FIX_ADD);
    wilk.sh('git switch -qc merged main; git merge -q --no-ff --no-edit work');
    wilk.sh('git clone -q --depth 2 "file://$PWD" ../shallow; rm -rf .git; mv ../shallow/.git .');
    expect(await wilk.prove('HEAD^!', ...CHECK)).toMatchObject({ code: 0, proofs: ['turned'] });
  });

  test('sees a submodule as it is committed, and not as the user has edited it', async () => {
    const wilk = await onBranch({
      prepare: `git init -q -b main; git init -q ../lib; mv add.sh ../lib; git -C ../lib add .; git -C ../lib commit -qm lib
        git -c protocol.file.allow=always submodule -q add ../lib lib; echo '. lib/add.sh' > add.sh`,
    });
    wilk.commit('Comment', "echo '# Adds.' >> add.sh");
    wilk.sh(`cd lib; ${FIX_ADD}`);
    expect((await wilk.prove(...CHECK)).code).toBe(1);
    wilk.commit('Fix', 'git -C lib commit -qam Fix');
    expect((await wilk.prove(...CHECK)).proofs).toEqual(['turned']);
  });

  test.skipIf(lacks('git-lfs'))('sees the content of a large file, and not its pointer', async () => {
    const wilk = await onBranch({ prepare: 'git init -q -b main; git lfs install; git lfs track add.sh' });
    wilk.sh(FIX_ADD);
    expect((await wilk.prove(...CHECK)).proofs).toEqual(['turned']);
  });

  test('with no way to mount the commit, refuses a check that would see the checkout', async () => {
    const wilk = await onBranch();
    wilk.commit('Fix', FIX_ADD);
    wilk.sh('mkdir ../bin; ln -s $(which git bash sh) ../bin');
    wilk.env.PATH = fs.realpathSync(wilk.path('../bin'));
    const { code, stderr } = await wilk.run(['prove', '--no-confirm', '--check', `cd ${wilk.cwd} && ${ADD_CHECK}`]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(/would see your checkout[^]*Install bubblewrap/)]);
  });
});

test("the README's demo tells honest commits from cheats, as the README shows", () => {
  const marksIn = (text: string) => text.match(/✓\S 1\.\d \w+ \w+/g);
  const shown = marksIn(execFileSync('bash', ['examples/cheat.sh'], { encoding: 'utf8' }));
  expect([shown.length, shown]).toEqual([4, marksIn(fs.readFileSync('README.md', 'utf8'))]);
});
