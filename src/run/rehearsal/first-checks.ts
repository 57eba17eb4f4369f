// Runs the checks that hold for the whole plan, once, before any work. The night remembers those that pass.
import { basename } from 'node:path';
import { isCache, isPackages, pathsIn } from '../../git/checkouts/installed.ts';
import type { CheckRun } from '../../proof/trees.ts';
import type { NodeContext } from '../../runtime/context.ts';
import { causeOf } from '../../workspace/output/error-lines.ts';
import { buildCommand } from '../../workspace/project-checks.ts';
import type { Branch } from '../branch/branch.ts';
import { filesAt } from '../branch/guard.ts';
import { failsByAddedTests } from '../gates/added-tests.ts';
import { programsBlamedIn } from './probes.ts';

/** A shorter name is in any output by chance. */
const SHORTEST_NAME = 4;
const LACKS_A_FILE = /^.*(?:no such|no module|not found|ENOENT|not find|(?:not|to) (?:resolve|load)|not exist).*$/gim;

export interface FirstRun extends CheckRun {
  /** It fails only by tests that earlier launches added. */
  isExcused?: boolean;
}

export interface FirstChecks {
  commands: readonly string[];
  areProjects: boolean;
  /** The programs that are not on `PATH`. */
  missing: readonly string[];
}

export const missingIn = ({ command, output, verdict }: CheckRun, missing: readonly string[]): string | undefined =>
  verdict === 'failed' ? programsBlamedIn(command, output).find((name) => missing.includes(name)) : undefined;

/** A build can take minutes, so it is tried only on this sign that it could help. */
export const mayLackBuild = ({ verdict, output }: CheckRun): boolean =>
  verdict === 'failed' && output.search(LACKS_A_FILE) >= 0;

/** If some pass only after the project's build, that is run before every check from now on. */
export async function runFirstChecks(
  branch: Branch,
  node: NodeContext,
  { commands, areProjects, missing }: FirstChecks,
): Promise<FirstRun[]> {
  if (!commands.length) return [];
  const { checkouts, session } = branch;
  const files = await filesAt(branch, branch.tip);
  const approved = new Set<string>();
  const note = `${areProjects ? "The project's own check" : "The plan's own check"}, tried before any work`;
  const trees = files.treesFor({
    context: node,
    asking: (command) => ({ origin: 'plan', isApproved: approved.has(command), note }),
  });
  const tryOne = async (command: string): Promise<FirstRun> => {
    const run = await trees.run(files.head, command, { purpose: 'check' });
    node.signal.throwIfAborted();
    if (run.verdict !== 'none') approved.add(run.command);
    return { ...run, isExcused: areProjects && (await failsByAddedTests(trees, files, run)) };
  };

  let build = (checkouts.options.setup ?? checkouts.build) ? undefined : buildCommand(session.project.root);
  const tryAfterBuild = async (red: FirstRun, command: string): Promise<FirstRun> => {
    build = undefined;
    const built = await trees.run(files.head, command, { purpose: 'check' });
    if (built.verdict !== 'passed') return red;
    Object.assign(checkouts, { build: built.command, isBuildApproved: true });
    const run = await tryOne(red.command);
    // A check of the plan's own may wait for the plan's work too.
    const hasHelped = run.verdict === 'passed' || (!areProjects && causeOf(run.output) !== causeOf(red.output));
    if (!hasHelped) [checkouts.build, build] = [undefined, command];
    return hasHelped ? run : red;
  };

  const runs: FirstRun[] = [];
  for (const command of commands) {
    node.progress({ current: runs.length, total: commands.length, unit: 'checks' });
    const run = await tryOne(command);
    const mayHelp = mayLackBuild(run) && !run.isExcused && !missingIn(run, missing);
    runs.push(mayHelp && build ? await tryAfterBuild(run, build) : run);
  }
  node.progress({ current: runs.length, total: commands.length, unit: 'checks' });
  return runs;
}

/** A file of the user's that git ignores, so that no checkout has it, and that a check says it can't find. */
export async function ignoredFileIn({ repository, checkouts }: Branch, output: string): Promise<string | undefined> {
  const complaints = output.match(LACKS_A_FILE);
  if (!complaints) return undefined;
  const words = new Set(complaints.join('\n').split(/[^\w-]+/));
  const { top } = repository;
  const ignored = await repository.run([
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-standard',
    '--directory',
  ]);
  return pathsIn(ignored).find((path) => {
    const name = basename(path);
    const [stem = ''] = name.split('.');
    const isNamed = stem.length < SHORTEST_NAME ? complaints.some((line) => line.includes(path)) : words.has(stem);
    return isNamed && !isPackages(top, path) && !isCache(top, path) && !checkouts.packages.paths.includes(path);
  });
}
