// A check sees the commit, and neither the user's build nor an earlier commit's, whatever the project is built with.
import { describe, expect, test } from 'vitest';
import { say, sh } from '../support/model.ts';
import { claimStep } from '../support/night.ts';
import { lacks } from '../support/programs.ts';
import { repository } from '../support/repository.ts';
import { TOOLCHAINS } from '../support/toolchains.ts';

const SLOW = 300_000;

/** Three commits, of which only the second adds. The user has that one checked out, and built. */
async function withWork({ files, install, source, test: check, env }, moreEnv = {}) {
  const wilk = await repository({ files, prepare: install, env: { ...env, ...moreEnv } });
  wilk.git('switch', '-qc', 'work');
  wilk.commit('Multiply', `sed -i 's/a - b/a * b/' ${source}`);
  wilk.commit('Add', `sed -i 's/a \\* b/a + b/' ${source}`);
  wilk.commit('Subtract', `sed -i 's/a + b/b - a/' ${source}`);
  wilk.sh(`git switch -q --detach work~; ${check}`);
  return wilk;
}

describe.skipIf(lacks('bwrap'))('in a clean checkout', () => {
  for (const [name, toolchain] of Object.entries(TOOLCHAINS))
    test.skipIf(lacks(toolchain.program))(
      `${name} judges each commit by its own files`,
      { timeout: SLOW },
      async () => {
        const wilk = await withWork(toolchain);
        const { code, proofs } = await wilk.prove('main..work', '--each', '--check', toolchain.test);
        expect([code, proofs, wilk.git('status', '-s')]).toEqual([1, ['FAILED', 'turned', 'FAILED'], '']);
      },
    );

  test.skipIf(lacks('python3'))('so does an editable install with no sandbox', async () => {
    const wilk = await withWork(TOOLCHAINS.python);
    const { proofs } = await wilk.prove('main..work', '--each', '--no-confirm', '--check', TOOLCHAINS.python.test);
    expect(proofs).toEqual(['FAILED', 'turned', 'FAILED']);
  });

  test.skipIf(lacks('cargo'))('so does cargo with a shared target folder', { timeout: SLOW }, async () => {
    const wilk = await withWork(TOOLCHAINS.cargo, { CARGO_TARGET_DIR: '../common-target' });
    expect((await wilk.prove('main..work', '--each')).proofs).toEqual(['FAILED', 'turned', 'FAILED']);
  });

  test.skipIf(lacks('cargo'))(
    "a file that an earlier commit's build script made is gone",
    { timeout: SLOW },
    async () => {
      const files = {
        '.gitignore': 'target\nCargo.lock\n',
        'Cargo.toml': '[package]\nname = "made"\nversion = "0.1.0"\n',
        'build.rs': 'fn main() { std::fs::write(std::env::var("OUT_DIR").unwrap() + "/old.rs", "").unwrap(); }\n',
        'src/lib.rs': 'include!(concat!(env!("OUT_DIR"), "/old.rs"));\n',
      };
      const wilk = await repository({ files, env: TOOLCHAINS.cargo.env });
      wilk.commit('Comment', "echo '// More.' >> src/lib.rs");
      wilk.commit('Rename', 'sed -i s/old/new/ build.rs');
      expect((await wilk.prove('HEAD~2..HEAD', '--each', '--check', 'cargo build')).proofs).toEqual([
        'passed',
        'FAILED',
      ]);
    },
  );

  test.each([
    [
      'a new package with its own settings',
      'mkdir b; touch b/tsconfig.json b/a.ts; echo {} > b/package.json',
      'turned',
    ],
    ['settings for code that has moved', 'mv a b; touch b/tsconfig.json', 'tests_changed'],
    [
      'a new reference',
      `mkdir b; touch b/a.ts; echo '{"references": [{"path": "a"}, {"path": "b"}]}' > tsconfig.json`,
      'turned',
    ],
    ['new settings for a folder that was there', 'mkdir b; touch a/tsconfig.json b/a.ts', 'tests_changed'],
    [
      'a dropped reference',
      `mkdir b; touch b/a.ts; echo '{"references": [{"path": "b"}]}' > tsconfig.json`,
      'tests_changed',
    ],
  ])('a type check that passes only with %s is judged by what that loosens', async (_name, work, proof) => {
    const tsc = 'test -f b/a.ts && { test -f b/tsconfig.json -o -f a/tsconfig.json || grep -q \'"b"\' tsconfig.json; }';
    const wilk = await repository({
      files: { 'tsconfig.json': '{"references": [{"path": "a"}]}\n', 'a/a.ts': '', tsc },
    });
    wilk.commit('Add b', work);
    expect((await wilk.prove('HEAD^!', '--check', 'sh tsc')).proofs).toEqual([proof]);
  });

  test("the project's build is run first if a check needs it", async () => {
    const scripts = { build: 'cp add.sh built.sh', test: 'sh test/add.sh' };
    const files = {
      '.gitignore': 'built.sh\n',
      'package.json': JSON.stringify({ scripts }),
      'add.sh': 'echo $(($1 - $2))\n',
      'test/add.sh': 'cat built.sh && [ $(sh built.sh 2 3) = 5 ]\n',
    };
    const wilk = await repository({ files });
    wilk.commit('Add', "sed -i 's/-/+/' add.sh");
    expect((await wilk.prove('HEAD^!')).proofs).toEqual(['turned']);
  });

  test('the build does not make up for a file that the commit forgot', async () => {
    const scripts = { build: 'cp src/* dist/', test: 'cat test/*.sh | sh -e' };
    const files = {
      'package.json': JSON.stringify({ scripts }),
      'src/a': '',
      'dist/a': '',
      'test/a.sh': 'cat dist/a\n',
    };
    const wilk = await repository({ files });
    wilk.commit('Add b', 'touch src/b; echo cat dist/b > test/b.sh');
    expect((await wilk.prove('HEAD^!', '--check', 'sh test/b.sh')).proofs).toEqual(['FAILED']);
  });

  test.each([
    [[], '1'],
    [['--allow-host', 'localhost:1'], ''],
    [['--allow-host', 'localhost:2'], '1'],
  ])("with %j, UV_OFFLINE is %j, as uv's index is out of reach or not", async (flags, value) => {
    const wilk = await repository({
      files: { 'api/uv.lock': 'source = { registry = "http://localhost:1/simple" }\n' },
    });
    wilk.commit('Add', 'touch a');
    expect((await wilk.prove('HEAD^!', ...flags, '--check', `test -f a -a "$UV_OFFLINE" = '${value}'`)).proofs).toEqual(
      ['turned'],
    );
  });

  test.skipIf(lacks('cargo'))('the second proof of a crate builds only what changed', { timeout: SLOW }, async () => {
    const { files, install, env } = TOOLCHAINS.cargo;
    const wilk = await repository({ files, prepare: install, env });
    const buildsDependency = async () => {
      wilk.sh("echo '// More.' >> src/lib.rs");
      const check = 'cargo build 2> log && grep -q "Compiling.* sums" log && ! grep -q "Compiling.* zero" log';
      return (await wilk.prove('--check', check)).code !== 0;
    };
    expect([await buildsDependency(), await buildsDependency()]).toEqual([true, false]);
  });

  test.skipIf(lacks('python3'))("a worker's own commands see its worktree through an editable install", async () => {
    const { files, install, source, test: check } = TOOLCHAINS.python;
    const work = `sed -i 's/a - b/a + b/' ${source}; .venv/bin/python -c 'import sums; print("got", sums.add(20, 22))'`;
    const wilk = await repository({
      files: { ...files, 'plan.md': `- [ ] Add\n  check: ${check}\n` },
      prepare: install,
      script: [sh(work), claimStep('1.1'), say('Done.')],
    });
    await wilk.ok(['run', 'plan.md', '--unattended']);
    expect([wilk.model.heard().includes('got 42'), wilk.read(source)]).toEqual([true, files[source]]);
  });
});

test("a night starts from the folder of a workspace's package", async () => {
  const files = {
    'package.json': '{"workspaces": ["app"]}',
    'app/package.json': '{"name": "app"}',
    'app/plan.md': '- [ ] Stamp\n  run: touch a\n',
  };
  const wilk = await repository({ files });
  const { code, stderr } = await wilk.run(['run', 'plan.md', '--branch', 'night', '--no-confirm'], '', [
    'env',
    '-C',
    'app',
  ]);
  expect([code, stderr]).toEqual([0, expect.not.stringContaining("can't start")]);
});
