// Where the checks of a `run:` step on a branch are run. Its own check runs where the command ran, since it may need what
// that built. The plan's checks may need that too, but a pass there proves nothing once a worker has been at work.
import type { Tree } from '../../git/objects.ts';
import { planChecks } from '../../plan/checks.ts';
import { stepsOf } from '../../plan/items.ts';
import type { Plan } from '../../plan/model.ts';
import type { CheckRun, Trees } from '../../proof/trees.ts';
import type { Branch } from '../branch/branch.ts';
import { recordResults } from '../branch/tip-checks.ts';
import { runCheck, type CheckTerms } from '../check-runner.ts';
import { planOf } from '../session-plan.ts';

const hasWorkers = ({ tasks }: Plan): boolean =>
  tasks.flatMap(stepsOf).some(({ run, isManual }) => run === null && !isManual);

/** `head` is what the worktree of `terms` holds, and `tip` the commit that it is on. */
export function commandTrees(branch: Branch, head: Tree, tip: string, terms: CheckTerms): Trees {
  const clean = branch.treesOn(tip, terms);
  const plan = planOf(branch.session);
  const place = { workspace: terms.context.workspace, checkpoint: false };
  const run: Trees['run'] = async (tree, command, options) => {
    const isOfPlan = planChecks(plan).includes(command);
    // The rehearsal has seen these pass in a clean checkout, which alone gets the build.
    const isRehearsed = isOfPlan && (branch.checkouts.build ?? plan.source?.projectChecks) !== undefined;
    if (tree !== head || options.isClean || isRehearsed) return clean.run(tree, command, options);
    const first = isOfPlan && hasWorkers(plan) ? await clean.run(tree, command, options) : undefined;
    if (first && first.verdict !== 'failed') return first;
    const inWorktree = await runCheck(terms, place, command, { ...options, usualMs: first?.ms });
    return first ? { ...inWorktree, failsInClean: true } : inWorktree;
  };
  return { objects: clean.objects, prefix: clean.prefix, isClean: false, run };
}

/** For a command's step that has just landed. Its checks don't stand, so the last round won't run them. */
export function recordCommandPasses(branch: Branch, runs: readonly CheckRun[]): void {
  const plan = planOf(branch.session);
  const counts = (command: string): boolean =>
    planChecks(plan).includes(command) &&
    (!hasWorkers(plan) || branch.passes.find(branch.tipTree, command) !== undefined);
  const passed = runs.map(({ command }) => command).filter(counts);
  if (passed.length) recordResults(branch, { passed });
}
