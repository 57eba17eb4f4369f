// The line that every claimed step goes along:
//
//   worker ─▶ candidate ─▶ gates ─▶ target
//      ▲                     │
//      └──── an objection ───┘
//
// A worker's files become a candidate. Each gate adds to the evidence for it, or objects. The target lands exactly that
// candidate, or says that it has moved on, and then the work is proposed again.
import type { WorkContext } from '../runtime/context.ts';
import { openClaim, canClaim, queueClaim, passClaim, rejectClaim, type ClaimResult, type Claimant } from './attempt.ts';
import {
  isObjection,
  type Candidate,
  type Claim,
  type Evidence,
  type Gate,
  type Judgement,
  type Objection,
  type Target,
} from './candidate.ts';
import { completeClaim } from './complete.ts';
import { askOnce } from './gates/ask-once.ts';
import { checks } from './gates/checks.ts';
import { doubts } from './gates/doubts.ts';
import { settleStanding, standing } from './gates/standing.ts';
import { mark } from './mark.ts';
import type { Planner } from './planner.ts';
import { dropsReviewersTests, findingsMended, reviewed, withReviewTerms } from './review/gate.ts';
import { contextOfStep } from './subtasks.ts';
import { targetFor } from './targets/choose.ts';

const GATES: Gate[] = [findingsMended, checks, doubts, askOnce, standing, reviewed];

async function judge(candidate: Candidate): Promise<Judgement> {
  let evidence: Evidence = { runs: [], doubts: [], standing: { passed: [], breaks: [] } };
  for (const gate of GATES) {
    const judged = await gate(candidate, evidence);
    if (judged === 'moved') return judged;
    if (isObjection(judged)) return dropsReviewersTests(candidate, judged) ? 'moved' : judged;
    evidence = judged;
  }
  return evidence;
}

async function tryCandidate(target: Target, candidate: Candidate): Promise<ClaimResult | Objection | 'moved'> {
  const judged = await judge(candidate);
  if (judged === 'moved') return judged;
  const evidence = isObjection(judged) ? judged : passClaim(candidate.claim, judged);
  if (isObjection(evidence)) return target.reject(candidate, evidence);
  const landed = await target.land(candidate, evidence, () => completeClaim(candidate, evidence));
  if (landed !== 'moved') settleStanding(candidate.claim, evidence.standing, target.history);
  return landed;
}

async function sendAlong(target: Target, claim: Claim): Promise<ClaimResult | Objection> {
  for (;;) {
    claim.context.signal.throwIfAborted();
    const candidate = await target.propose(claim);
    if (isObjection(candidate)) return candidate;
    try {
      queueClaim(claim, candidate.ahead.at(-1)?.id);
      const result = await tryCandidate(target, candidate);
      if (result !== 'moved') return result;
    } finally {
      target.withdraw(candidate);
    }
  }
}

/** The one way to complete a step that has a check, for a worker, the plan tool, a fence, the file and the user alike. */
export async function claimStep(
  planner: Planner,
  context: WorkContext,
  id: string,
  claimant: Claimant,
  note?: string,
): Promise<ClaimResult> {
  const claim = withReviewTerms(openClaim(planner, context, id, claimant, note));
  try {
    const ended = await sendAlong(targetFor(planner, context), claim);
    const result = isObjection(ended) ? rejectClaim(claim, ended) : ended;
    planner.run?.results.set(id, result);
    return result;
  } catch (error) {
    rejectClaim(claim, { kind: 'no_verdict', cause: '', report: '' });
    throw error;
  } finally {
    mark(planner);
  }
}

/** Claims those of these steps that are still waiting for it, in order. */
export async function claimSteps(
  planner: Planner,
  context: WorkContext,
  ids: readonly string[],
  claimant: Claimant,
): Promise<ClaimResult[]> {
  mark(planner);
  const results: ClaimResult[] = [];
  for (const id of ids) {
    context.signal.throwIfAborted();
    if (canClaim(context.session, id, claimant))
      results.push(await claimStep(planner, contextOfStep(context, id), id, claimant));
  }
  return results;
}
