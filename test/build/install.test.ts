// These use npm's cache, and the registry for whatever that lacks.
import { execa } from 'execa';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { say, use } from '../support/model.ts';
import { project } from '../support/project.ts';
import { scratchFolder } from '../support/scratch.ts';

const { dependencies } = JSON.parse(fs.readFileSync('package.json', 'utf8'));
const locked = JSON.parse(fs.readFileSync('package-lock.json', 'utf8')).packages;

/** The working tree, so that uncommitted changes are tested too. */
async function copyOfSource() {
  const cwd = scratchFolder();
  const { stdout } = await execa('git', ['ls-files', '-coz', '--exclude-standard']);
  for (const file of stdout.split('\0').filter(fs.existsSync)) fs.cpSync(file, join(cwd, file));
  return cwd;
}

/** Of the build that the other tests run. */
async function tarball() {
  const cwd = await copyOfSource();
  fs.cpSync('dist', join(cwd, 'dist'), { recursive: true });
  // npm 10 runs `prepare` here despite --ignore-scripts.
  fs.writeFileSync(join(cwd, 'scripts/prepare.mjs'), '');
  return join(cwd, (await execa('npm', ['pack', '--silent'], { cwd })).stdout);
}

async function repository() {
  const cwd = await copyOfSource();
  const git = (...args: string[]) => execa('git', ['-c', 'user.name=T', '-c', 'user.email=t@t', ...args], { cwd });
  await git('init');
  await git('add', '.');
  await git('commit', '--no-verify', '--no-gpg-sign', '-m', 'Source');
  return `git+file://${cwd}`;
}

test.each([
  ['a tarball', tarball],
  ['a git address', repository],
])(
  'installed from %s, it has its dependencies, and searches, edits and runs a plan',
  { timeout: 300_000 },
  async (_, source) => {
    const prefix = scratchFolder();
    const flags = ['--allow-git=all', '--prefer-offline', '--no-audit'];
    await execa('npm', ['install', '-g', '--prefix', prefix, ...flags, await source()]);
    const needed = Object.keys(locked).filter((folder) => !locked[folder].dev && fs.existsSync(folder));
    expect(needed.length).toBeGreaterThan(Object.keys(dependencies).length);
    expect(needed.filter((folder) => !fs.existsSync(join(prefix, 'lib/node_modules/wilk', folder)))).toEqual([]);

    const wilk = await project({
      files: { 'a.txt': 'a needle\n', 'plan.md': '- [ ] Replace it\n  check: grep -q thread a.txt\n' },
      script: [
        use('file_search', { pattern: 'nee.le' }),
        use('file_read', { path: 'a.txt' }),
        use('file_edit', { path: 'a.txt', old_text: 'needle', new_text: 'thread' }),
        say('Done.'),
      ],
    });
    const options = { cwd: wilk.cwd, env: wilk.env, extendEnv: false, input: '' };
    await execa(join(prefix, 'bin/wilk'), ['run', 'plan.md', '--no-confirm'], options);
    expect(wilk.model.results()[0]).toContain('a needle');
    expect([wilk.read('a.txt'), wilk.read('plan.md')]).toEqual(['a thread\n', expect.stringContaining('- [x]')]);
  },
);
