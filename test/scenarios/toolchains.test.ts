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
