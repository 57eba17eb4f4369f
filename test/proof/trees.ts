// Two versions of a project as git trees, and a way to run commands on any tree.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { MODES, Objects } from '../../src/git/objects.ts';
import { runGit } from '../../src/git/run.ts';
import { findDoubts } from '../../src/proof/doubts/doubts.ts';
import { prove } from '../../src/proof/prove.ts';
import { Recording } from '../../src/proof/results/recording.ts';
import { gitIn } from '../support/git.ts';
import { scratchFolder } from '../support/scratch.ts';

/** Null deletes a file. */
export type Changes = Record<string, string | null>;

/** Runs a command as a check is run, and gives its exit code and what it said of single tests. */
export function recorded(cwd: string, command: string, env: object = {}) {
  const recording = new Recording(scratchFolder(), cwd, cwd, command);
  const own = Object.entries(process.env).filter(([name]) => !/^(?:VITEST|NODE_|CI$|GITHUB_)/.test(name));
  const options = { cwd, env: recording.environment({ ...Object.fromEntries(own), ...env }), maxBuffer: 1e9 };
  const { status, stdout } = spawnSync('bash', ['-c', `exec 2>&1\n${command}`], options);
  // In pieces that end anywhere, as a pipe gives them.
  for (let at = 0; at < stdout.length; at += 1001) recording.add(stdout.subarray(at, at + 1001));
  return { status, output: stdout.subarray(-4000).toString(), tests: recording.results(true) };
}

export function versions() {
  const folder = scratchFolder();
  const git = gitIn(folder);
  git('init', '-q');
  const objects = new Objects((args, options) => runGit(['git', ...args], { ...options, cwd: folder }));
  const purposes: string[] = [];
  const run = async (tree, command, { purpose }) => {
    const cwd = join(folder, `run-${purposes.push(purpose)}`);
    fs.mkdirSync(cwd);
    git('read-tree', tree);
    git('checkout-index', '-a', `--prefix=${cwd}/`);
    const { status, output, tests } = recorded(cwd, command);
    return { verdict: status ? 'failed' : 'passed', command, summary: `exit ${status}`, output, ms: 0, tests } as const;
  };
  const treeOf = async (files: Changes, from?: string) =>
    objects.edit(
      from ?? git('mktree'),
      Object.entries(files).map(([path, text]) => [
        path,
        text === null ? null : { mode: MODES.file, bytes: Buffer.from(text) },
      ]),
    );
  return { trees: { objects, prefix: '', isClean: true, run }, purposes, treeOf };
}

/** The doubts that the diff alone raises, each as `kind: detail`. */
export async function doubtsOf(files: Changes, work: Changes, { command = 'make test', ...more } = {}) {
  const { trees, treeOf } = versions();
  const base = await treeOf(files);
  const runs = [{ verdict: 'passed', command, summary: '', output: '', ms: 0 } as const];
  const doubts = await findDoubts(trees, { base, head: await treeOf(work, base), ...more }, { runs });
  return doubts.map(({ kind, detail }) => `${kind}: ${detail}`);
}

/** A whole proof, with the check really run. */
export async function proofOf(files: Changes, work: Changes, check: string, more = {}) {
  const { trees, treeOf, purposes } = versions();
  const base = await treeOf(files);
  const subject = { base, head: await treeOf(work, base), ...more };
  const verdict = await prove(trees, subject, [check]);
  if (verdict.verdict !== 'passed') throw new Error(verdict.run.output);
  const doubts = (await findDoubts(trees, subject, verdict)).map(({ kind, detail }) => `${kind}: ${detail}`);
  return { ...verdict, doubts, purposes };
}
