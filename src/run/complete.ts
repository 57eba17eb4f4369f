// What is recorded of a step that has landed.
import type { StepMove } from '../../machines/step.ts';
import { isMomentary } from '../plan/checks.ts';
import type { StepFacts } from '../plan/model.ts';
import type { ChangedTests } from '../proof/prove.ts';
import type { Session } from '../runtime/context.ts';
import { warn } from '../runtime/notices.ts';
import { wholeText } from '../text/sanitise.ts';
import { diffOf } from '../workspace/diff.ts';
import type { ClaimResult } from './attempt.ts';
import type { Candidate, Claim, Evidence } from './candidate.ts';
import { findStep, planOf, recordMoves, recordRun } from './session-plan.ts';
import { movesForProof } from './reopen.ts';

const DIFF_LINES_SHOWN = 30;

/** Changed tests come before a doubt, and a doubt before any proof. */
export function proofFactsOf({
  proof,
  changedTests,
  doubts,
  tests,
}: Pick<Evidence, 'proof' | 'changedTests' | 'doubts' | 'tests'>): StepFacts {
  const doubted = doubts.length ? { doubts } : {};
  if (changedTests)
    return {
      proof: 'tests_changed',
      testsChanged: changedTests.paths,
      failingTest: changedTests.failingTest,
      tests,
      ...doubted,
    };
  if (doubts.length) return { proof: 'doubted', doubts, tests };
  return proof === 'unread' ? { isUnread: true, tests } : { proof, tests };
}

export function factsOfClaim({ context: { session }, step, note, isCommand }: Claim, evidence: Evidence): StepFacts {
  const isOwnMomentary = step.check !== null && isMomentary(planOf(session), step);
  const standing = isCommand ? [] : evidence.runs.slice(Number(isOwnMomentary)).map(({ command }) => command);
  const isQuestioned = evidence.changedTests !== undefined || evidence.doubts.length > 0;
  return {
    ...proofFactsOf(evidence),
    standingChecks: standing.length ? standing : undefined,
    reason: (isQuestioned && wholeText(note ?? '')) || undefined,
  };
}

function showChangedTests(session: Session, id: string, { paths, files }: ChangedTests, reason?: string): void {
  const said = files.length
    ? `passes only with ${paths.join(', ')} changed. ${reason ? `The reason given: "${reason}"` : 'No reason was given.'}`
    : `changed ${paths.join(', ')}, whose earlier versions can't be had.`;
  const lines = files.flatMap(({ path, earlierText, presentText }) => [
    `--- a/${path}`,
    `+++ b/${path}`,
    ...diffOf(earlierText, presentText).lines,
  ]);
  const more = lines.length > DIFF_LINES_SHOWN ? [`… "/diff ${id}" shows the rest`] : [];
  warn(
    session,
    [`Step ${id} is done, but not proved: it ${said}`, ...lines.slice(0, DIFF_LINES_SHOWN), ...more].join('\n'),
  );
}

/** Records that the step is done, with what its proof is worth. */
export function completeClaim({ claim }: Candidate, evidence: Evidence): ClaimResult {
  const { context, step } = claim;
  const [{ session }, { id }] = [context, step];
  const checks = evidence.runs.map(({ command }) => command);
  const facts = factsOfClaim(claim, evidence);
  // First, since the attempt machine refuses a step that has not passed the gates.
  recordRun(session, { type: 'LAND', id });
  if (evidence.review) session.commit({ type: 'step_work', id, review: evidence.review });
  const isChecking = findStep(session, id)?.state === 'checking';
  const hasCheck = checks.length > 0;
  const moves: StepMove[] = hasCheck
    ? [...(isChecking ? [] : (['CLAIM'] as const)), ...movesForProof(facts.proof)]
    : [...(isChecking ? (['ABANDON'] as const) : []), 'CLAIM'];
  recordMoves(session, id, moves, { check: step.check === null ? undefined : checks[0], hasCheck, facts });

  const landed = (cause: string, report: string): ClaimResult => ({
    id,
    outcome: 'landed',
    cause,
    report: `Step ${id} is ${report}`,
  });
  if (evidence.changedTests) {
    showChangedTests(session, id, evidence.changedTests, facts.reason);
    return landed('done, with tests changed', 'completed, and the user is told that its tests were changed.');
  }
  if (facts.doubts) {
    warn(session, `Step ${id} is done, but doubted: ${facts.doubts.map(({ detail }) => detail).join(' ')}`);
    return landed('done, but doubted', 'completed, and the user is told of the doubts.');
  }
  return facts.proof
    ? landed('verified', `verified: \`${checks.join('` and `')}\` passed.`)
    : landed('done', 'completed.');
}
