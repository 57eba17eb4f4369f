// A check can fail for reasons that are not its step's: chance, tests that wait for later work, or a missing program.
import { planChecks } from '../../plan/checks.ts';
import type { Verdict } from '../../proof/prove.ts';
import type { CheckRun, Trees } from '../../proof/trees.ts';
import type { Session } from '../../runtime/context.ts';
import { inform, warnOnce } from '../../runtime/notices.ts';
import { oneLine } from '../../text/sanitise.ts';
import { projectChecks } from '../../workspace/project-checks.ts';
import type { Candidate, Objection } from '../candidate.ts';
import { Probes, programsBlamedIn } from '../rehearsal/probes.ts';
import { planOf } from '../session-plan.ts';
import { failsByAddedTests, mayExcuse } from './added-tests.ts';

export function warnOfFlaky(session: Session, command: string): void {
  warnOnce(session, `The check ${oneLine(command, 120)} is flaky: it failed, and then passed on the same files.`);
}

/** Whether it is a check of the whole plan's that passed when it was last run. */
function isStanding({ claim: { planner, step } }: Candidate, command: string): boolean {
  const plan = planOf(planner.session);
  const hasPassed = planner.standing.lastRuns.get(command)?.hasPassed ?? plan.source?.projectChecks?.includes(command);
  return command !== step.check && planChecks(plan).includes(command) && hasPassed === true;
}

/** Whether it checks types or lint, after the project's tests have passed. Then no test is red on purpose. */
function followsGreenTests({ project }: Session, command: string, passed: readonly CheckRun[]): boolean {
  const tests = projectChecks(project.root).flatMap((check) => (check.kind === 'tests' ? check.command : []));
  return tests.length > 0 && tests.every((each) => each !== command && passed.some((run) => run.command === each));
}

/**
 * Proves a candidate, with a second run of a standing check that fails. A check that only the run's new tests fail is
 * left out, so it proves nothing either. Undefined if that leaves none.
 */
export async function proveFairly(
  trees: Trees,
  candidate: Candidate,
  checks: readonly string[],
  proveBy: (checks: readonly string[]) => Promise<Verdict>,
): Promise<Verdict | undefined> {
  const { claim, context } = candidate;
  const { session } = context;
  const repeated = new Set<string>();
  for (let left = checks; left.length;) {
    const verdict = await proveBy(left);
    for (const { command } of verdict.runs) if (repeated.has(command)) warnOfFlaky(session, command);
    if (verdict.verdict === 'passed' || verdict.run.verdict !== 'failed') return verdict;
    const { run } = verdict;
    const { command } = run;
    for (const ran of [...verdict.runs, run]) claim.approved.add(ran.command);
    if (repeated.has(command) || command === claim.step.check || !left.includes(command)) return verdict;
    const isExcusable =
      mayExcuse(planOf(session), command, candidate) && !followsGreenTests(session, command, verdict.runs);
    if (isExcusable && (await failsByAddedTests(trees, candidate, run))) {
      inform(
        session,
        `Step ${claim.step.id} leaves ${oneLine(command, 80)} red, but only by tests that this run added.`,
      );
      left = left.filter((each) => each !== command);
    } else if (isStanding(candidate, command)) repeated.add(command);
    else return verdict;
  }
  return undefined;
}

/** On a branch, no worker can put a program on `PATH`, so another try would be wasted. */
export async function missingProgramOf({ claim, context }: Candidate, run: CheckRun): Promise<Objection | undefined> {
  const { workspace, session, signal } = context;
  if (!workspace.worktree || !claim.planner.run || run.verdict !== 'failed') return undefined;
  const probes = new Probes(workspace.worktree, session.invocation, signal);
  const [program] = await probes.missingPrograms(programsBlamedIn(run.command, run.output));
  if (!program) return undefined;
  const cause = `Its check needs ${program}, which is not on PATH. Install it, or mend the check.`;
  return { kind: 'no_verdict', cause, report: `${cause} That is for the user to do, so stop here.`, blocks: true };
}
