// The step's own check, and the plan's if it ends its task.
import { prove, runChecks, tryWithoutWork, type Miss, type Trials, type Verdict } from '../../proof/prove.ts';
import { tallyOf } from '../../proof/results/tally.ts';
import type { CheckRun, Trees } from '../../proof/trees.ts';
import { warn } from '../../runtime/notices.ts';
import { oneLine } from '../../text/sanitise.ts';
import { checksFor } from '../attempt.ts';
import type { Candidate, Claim, Gate, Objection } from '../candidate.ts';
import { asFileCommand, causeOfFailure, type Asking } from '../check-runner.ts';
import { findStep, planOf } from '../session-plan.ts';
import { missingProgramOf, proveFairly } from './blame.ts';

function askingFor({ planner, step, claimant, approved }: Claim, command: string): Asking {
  const { session } = planner;
  const isFromFile = planOf(session).source && (session.state.run.status === 'running' || claimant !== 'model');
  return {
    ...(isFromFile ? asFileCommand(planner, command) : { origin: 'model' }),
    ...(approved.has(command) && { isApproved: true }),
    note: `The check of step ${step.id}: ${oneLine(step.description)}`,
  };
}

/** A check that was red in a clean checkout has turned green only if it passes in one too. */
async function passesInClean(trees: Trees, candidate: Candidate, { command, ms }: CheckRun): Promise<boolean> {
  const { head, works, claim, context } = candidate;
  const { verdict } = await trees.run(head, command, { purpose: 'check', usualMs: ms, isClean: true });
  const followsWorker = works.some(({ by }) => by !== null && findStep(context.session, by)?.run === null);
  if (verdict === 'failed' && followsWorker)
    warn(
      context.session,
      `Step ${claim.step.id} passes its check in its worktree, but not in a clean checkout of its commit.`,
    );
  return verdict === 'passed';
}

/** A `run:` is the user's own command, so it can't cheat. Only with nobody waiting is it tried without its work. */
async function proveCommand(trees: Trees, candidate: Candidate, commands: readonly string[]): Promise<Verdict> {
  const runs = await runChecks(trees, candidate.head, commands);
  if ('verdict' in runs) return runs;
  const isTried = candidate.context.session.invocation.unattended;
  const trials: Trials[] = [];
  if (isTried) await tryWithoutWork({ ...trees, isClean: false }, candidate, runs, trials);
  const red = runs.find((_run, at) => trials[at]?.earlierCode?.verdict === 'failed');
  const isTurned = red !== undefined && (await passesInClean(trees, candidate, red));
  return { verdict: 'passed', runs, proof: isTurned ? 'turned' : 'passed', tests: tallyOf(runs) };
}

async function objectionTo(candidate: Candidate, { run, runs }: Miss): Promise<Objection> {
  const { verdict, command, summary, output } = run;
  const { step } = candidate.claim;
  if (verdict === 'none') return { kind: 'no_verdict', cause: summary, report: output };
  const missing = await missingProgramOf(candidate, run);
  if (missing) return missing;
  const lacks = await candidate.lacks();
  const report = [
    verdict === 'unprepared'
      ? `Step ${step.id} is not done: a clean checkout of its commit can't be set up.\n${output}`
      : `Step ${step.id} is not done: its check failed.\n$ ${command}\n${output}`,
    ...(lacks.length
      ? ['It ran in a clean checkout of your commit, which lacks these things of yours:', ...lacks]
      : []),
  ];
  const check = step.check === null ? undefined : (runs[0] ?? run).command;
  return { kind: 'failed', cause: causeOfFailure(run), report: report.join('\n'), check };
}

export const checks: Gate = async (candidate, evidence) => {
  const { claim, context } = candidate;
  const commands = checksFor(context.session, claim.step.id);
  if (!commands.length) return evidence;
  const trees = candidate.treesFor({ context, asking: (command) => askingFor(claim, command) });
  const proveBy = claim.isCommand ? proveCommand : prove;
  const verdict = await proveFairly(trees, candidate, commands, (some) => proveBy(trees, candidate, some));
  if (!verdict) return evidence;
  const ran =
    verdict.verdict === 'missed' && verdict.run.verdict === 'failed' ? [...verdict.runs, verdict.run] : verdict.runs;
  for (const { command } of ran) claim.approved.add(command);
  if (verdict.verdict === 'missed') return objectionTo(candidate, verdict);
  const { runs, proof, changedTests, trials, tests } = verdict;
  if (claim.step.check === null && runs.some(({ failsInClean }) => failsInClean)) return evidence;
  return { ...evidence, runs, proof, changedTests, trials, tests };
};
