// Runs checks in clean checkouts, for a run on a branch and for `wilk prove`.
import { join } from 'node:path';
import type { Checkout } from '../../git/checkouts/checkout.ts';
import type { Checkouts } from '../../git/checkouts/checkouts.ts';
import { SetupFailure, type Furnishing } from '../../git/checkouts/packages.ts';
import type { Objects, Tree } from '../../git/objects.ts';
import { analyseCommand } from '../../policy/analysis.ts';
import { onlyReads } from '../../policy/read-only.ts';
import type { CheckRun, Passes, RunOptions, Trees } from '../../proof/trees.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { oneLine } from '../../text/sanitise.ts';
import { runCommandNode } from '../../tools/command.ts';
import { Workspace } from '../../workspace/workspace.ts';
import { runCheck, timeLimitOf, type CheckTerms } from '../check-runner.ts';

const OUTPUT_BYTES_TOLD = 3000;
/** Installing can take far longer than any check. */
const LEAST_SETUP_SECONDS = 1800;

export const workspaceOf = (checkout: Checkout): Workspace =>
  new Workspace(checkout.root, join(checkout.folder, 'checkpoints'), checkout);

/** Runs a set-up or an installer as a command of the session. Only the user's own `worktree.setup` needs no question. */
export function setupRunnerFor(context: WorkContext): Furnishing['run'] {
  const { session } = context;
  return async (checkout, command, isUnconfined) => {
    const isOwn = command === session.invocation.settings['worktree.setup'];
    const { checkouts } = checkout;
    const isBuild = command === checkouts.build;
    const limit = timeLimitOf(session);
    const { status, result } = await runCommandNode(
      { ...context, workspace: workspaceOf(checkout) },
      {
        command,
        origin: isOwn ? 'user' : 'plan',
        isApproved: isOwn || (isBuild && checkouts.isBuildApproved),
        isUnconfined,
        checkpoint: false,
        note: isBuild ? 'Runs before every check' : "Installs the packages that this commit's files declare",
        timeoutSeconds: limit && Math.max(limit, LEAST_SETUP_SECONDS),
      },
    );
    context.signal.throwIfAborted();
    checkouts.isBuildApproved ||= isBuild && status !== 'skipped';
    return status === 'completed' ? undefined : withoutMiddle(result, OUTPUT_BYTES_TOLD);
  };
}

export class CleanTrees implements Trees {
  readonly isClean = true;
  readonly objects: Objects;
  readonly prefix: string;

  /** A tree is checked out as a commit on `parent`, so that a check which asks git finds a history. */
  constructor(
    private readonly checkouts: Checkouts,
    private readonly passes: Passes,
    private readonly parent: string,
    private readonly terms: CheckTerms,
  ) {
    this.objects = checkouts.store;
    this.prefix = checkouts.repository.prefix;
  }

  async run(tree: Tree, command: string, options: RunOptions): Promise<CheckRun> {
    const { checkouts, passes, terms } = this;
    const { signal } = terms.context;
    const unrun = (verdict: CheckRun['verdict'], summary: string, output: string): CheckRun => ({
      verdict,
      command,
      summary,
      output,
      ms: 0,
    });
    const runInClean = (): Promise<CheckRun> =>
      checkouts.withClean(async (checkout) => {
        const { build } = checkouts;
        const runSetup = setupRunnerFor(terms.context);
        await checkout.prepare(tree, this.parent, runSetup);
        // A check may not need the build, so it is run even if that fails.
        const unbuilt = build && (await runSetup(checkout, build, false));
        if (build) await checkout.keepOnlyIgnoredChanges(tree, this.parent);
        const run = await runCheck(terms, { workspace: workspaceOf(checkout), checkpoint: false }, command, options);
        if (!build && onlyReads(analyseCommand(run.command))) checkout.keepPrepared(tree);
        if (run.verdict === 'failed' && unbuilt)
          return { ...run, output: `${run.output}\nThe build before it failed too:\n$ ${build}\n${unbuilt}` };
        const { missing } = checkouts.packages;
        if (run.verdict !== 'failed' || !missing) return passes.add(tree, run);
        return {
          ...run,
          output: `${run.output}\nThe project's packages are not installed, and installing them failed:\n${missing.message}`,
        };
      }, signal);
    try {
      return passes.find(tree, command) ?? (await runInClean());
    } catch (error) {
      if (signal.aborted) return unrun('none', 'Interrupted', 'It was interrupted.');
      if (!(error instanceof SetupFailure)) throw error;
      // Earlier code that doesn't build with the work's tests fails without the work, as it would in the check itself.
      const isRed = error.isBuild && options.purpose === 'earlier_code';
      return unrun(isRed ? 'failed' : 'unprepared', `${oneLine(error.command, 60)} failed`, error.message);
    }
  }
}
