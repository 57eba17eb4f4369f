// Decides by running its check whether what a reviewer alleges is a finding.
import { isManifest } from '../../git/checkouts/installers.ts';
import type { Objects, Tree } from '../../git/objects.ts';
import type { CheckRun } from '../../proof/trees.ts';
import type { ReviewersTest } from '../../protocol/review.ts';
import { ErrorLines } from '../../workspace/output/error-lines.ts';
import { withTests } from './tests.ts';

/** What differs between two runs of one failure: times, addresses, temporary names, and places in a file or a list. */
const INCIDENTAL =
  /[\d.]+ ?(?:ms|s)\b|duration_ms:? [\d.]+|\d\d:\d\d:[\d.]+|0x[\da-f]+|\/tmp\/\S+|:\d+(?::\d+)?\b|\b(?:line|ok|node:) ?\d+/gi;
/** The shell's own codes for a command that it could not start. */
const NOT_STARTED = /^exit 12[67]\b/;

export interface Runner {
  objects: Objects;
  base: Tree;
  head: Tree;
  run(tree: Tree): Promise<CheckRun>;
}

export interface TrialTerms {
  /** The reviewer's files that the check names. */
  named: ReviewersTest[];
  /** Those that no check names, which one such as `npm test` may still run. */
  unnamed: ReviewersTest[];
  /** The reviewer has quoted the step's words for it. */
  isAskedFor: boolean;
}

/** It is a finding unless `whyOnlyRemark` is given. */
export type TrialResult = { tests: ReviewersTest[]; run: CheckRun; whyOnlyRemark?: string };

/** The lines that tell of an error, or all of them if none does. */
function complaintsOf({ output }: CheckRun): string[] {
  const errors = new ErrorLines();
  errors.add(Buffer.from(`${output}\n`));
  const lines = errors.found.length ? errors.found.map(({ text }) => text) : output.split('\n');
  return lines.map((line) => line.replace(INCIDENTAL, '').trim());
}

/** Whether `other` fails with every complaint that all of `failures` have. */
export function failsAlike(failures: readonly CheckRun[], other: CheckRun): boolean {
  const [first = [], ...rest] = failures.map(complaintsOf);
  const others = new Set(complaintsOf(other));
  const steady = first.filter((line) => rest.every((lines) => lines.includes(line)));
  return other.verdict === 'failed' && steady.every((line) => others.has(line));
}

/** Why a run on the commit shows no fault. */
function flawOf({ verdict, summary }: CheckRun): string | undefined {
  if (verdict === 'passed') return 'its check passes';
  if (verdict !== 'failed') return `its check did not run: ${summary}`;
  if (summary.startsWith('Timed out')) return 'its check did not end';
  return NOT_STARTED.test(summary) ? "its check can't start" : undefined;
}

/** With only its manifests, so that the packages stay as they are. */
async function withoutCode(objects: Objects, tree: Tree): Promise<Tree> {
  const paths = [...(await objects.list(tree)).keys()].filter((path) => !isManifest(path));
  return objects.edit(
    tree,
    paths.map((path) => [path, null]),
  );
}

/**
 * A check must fail twice on the commit, and because of the step. It is the step's doing if the code from before the step
 * passes or fails in another way. What the step left undone fails there in the same way, and so does an old fault: then
 * the step must have asked for it, and the check must at least read the project.
 */
export async function tryAllegation(runner: Runner, { named, unnamed, isAskedFor }: TrialTerms): Promise<TrialResult> {
  const { objects, base, head } = runner;
  let tests = named;
  const runOn = async (tree: Tree): Promise<CheckRun> => runner.run(await withTests(objects, tree, tests));
  let run = await runOn(head);
  if (run.verdict === 'passed' && !named.length && unnamed.length) {
    tests = unnamed;
    run = await runOn(head);
  }
  const result = (whyOnlyRemark?: string): TrialResult => ({ tests, run, whyOnlyRemark });
  if (flawOf(run)) return result(flawOf(run));
  const again = await runOn(head);
  if (flawOf(again)) return result(again.verdict === 'passed' ? 'its check is flaky' : flawOf(again));
  const before = await runOn(base);
  if (before.verdict === 'none' || before.verdict === 'unprepared') return result(flawOf(before));
  if (!failsAlike([run, again], before)) return result();
  if (!isAskedFor) return result('its check failed in the same way before the step');
  const bare = await runOn(await withoutCode(objects, head));
  const isBlind = bare.verdict === 'none' || failsAlike([run, again], bare);
  return result(isBlind ? "its check fails in the same way without the project's code" : undefined);
}
