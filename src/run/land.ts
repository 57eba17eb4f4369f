import { isMomentary } from '../plan/checks.ts';
import type { StepFacts } from '../plan/model.ts';
import type { WorkContext } from '../runtime/context.ts';
import { runNode } from '../runtime/nodes.ts';
import { warn } from '../runtime/notices.ts';
import { oneLine } from '../text/sanitise.ts';
import { patchOf } from '../workspace/checkpoints/patch.ts';
import { branchRunOf } from './branch/branch.ts';
import { commitStep, putOnTip } from './branch/commit.ts';
import { guardBranch } from './branch/guard.ts';
import type { CheckResult, Claim, Evidence, Objection } from './claim.ts';
import { baselineOf } from './proof/baseline.ts';
import { acceptChangedTests } from './proof/earlier.ts';
import { recordBreak, runStandingChecks } from './proof/standing.ts';
import { isCommandStep, prove } from './prove.ts';
import { findStep, planOf, recordMoves, recordRun } from './session-plan.ts';

const DIFF_LINES_SHOWN = 30;

function factsOf({ context: { session }, step, note }: Claim, { checks, proof, testsChanged }: Evidence): StepFacts {
  const isOwnMomentary = step.check !== null && isMomentary(planOf(session), step);
  const standing = isCommandStep(session, step) ? [] : checks.slice(Number(isOwnMomentary));
  const changed = testsChanged && {
    testsChanged: testsChanged.map(({ path }) => path),
    reason: oneLine(note ?? '') || undefined,
  };
  return { proof, standingChecks: standing.length ? standing : undefined, ...changed };
}

async function showChangedTests(
  context: WorkContext,
  id: string,
  files: NonNullable<Evidence['testsChanged']>,
  reason?: string,
): Promise<void> {
  const copied = files.filter(({ before, after }) => before ?? after);
  const patch = await patchOf(context.workspace.store, copied).catch(() => '');
  const paths = files.map(({ path }) => path).join(', ');
  const said = copied.length
    ? `passes only with ${paths} changed. ${reason ? `The reason given: "${reason}"` : 'No reason was given.'}`
    : `changed ${paths}, whose earlier versions can't be had.`;
  const lines = patch.split('\n');
  const more = lines.length > DIFF_LINES_SHOWN ? [`… "/diff ${id}" shows the rest`] : [];
  warn(
    context.session,
    [`Step ${id} is done, but not proved: it ${said}`, ...lines.slice(0, DIFF_LINES_SHOWN), ...more].join('\n').trim(),
  );
  await runNode(context, { kind: 'operation', name: 'Changed tests' }, async () => ({
    summary: oneLine(paths),
    result: patch,
    view: 'diff',
  }));
}

/** Records that the step is done, with what its proof is worth. */
async function complete(claim: Claim, evidence: Evidence): Promise<CheckResult> {
  const { context, step } = claim;
  const { session } = context;
  const { id } = step;
  const { checks, testsChanged } = evidence;
  const facts = factsOf(claim, evidence);
  // First, since the run machine refuses a step that is not proved.
  recordRun(session, { type: 'LAND', id });
  const isChecking = findStep(session, id)?.state === 'checking';
  const moves = checks.length
    ? (['PASS', ...(testsChanged ? (['DOUBT'] as const) : [])] as const)
    : ([...(isChecking ? (['ABANDON'] as const) : []), 'CLAIM'] as const);
  recordMoves(session, id, [...moves], {
    check: step.check === null ? undefined : checks[0],
    hasCheck: checks.length > 0,
    facts,
  });
  if (testsChanged) {
    await showChangedTests(context, id, testsChanged, facts.reason);
    return {
      id,
      outcome: 'tests_changed',
      report: `Step ${id} is completed, and the user is told that its tests were changed.`,
    };
  }
  if (!checks.length) return { id, outcome: 'completed', report: `Step ${id} is completed.` };
  return { id, outcome: 'verified', report: `Step ${id} is verified: \`${checks.join('` and `')}\` passed.` };
}

/** The step's files are now the ones that the next step starts from. */
async function closeBaseline({ context, step }: Claim, { testsChanged = [] }: Evidence): Promise<void> {
  const baseline = baselineOf(context.session);
  if (!baseline.isWatching(context.workspace)) return;
  await acceptChangedTests(
    context,
    step,
    testsChanged.map(({ path }) => path),
  );
  baseline.endStep(context.workspace);
}

function standingBreaks(
  { context, step }: Claim,
  { testsChanged = [] }: Evidence,
): ReturnType<typeof runStandingChecks> {
  const reported = testsChanged.map(({ path }) => path.replace(/[^\w/.-]/g, '\\$&'));
  return runStandingChecks(context, { ...step, changes: [...(step.changes ?? []), ...reported] });
}

async function proveAgain(claim: Claim, { checks }: Evidence): Promise<Evidence | Objection> {
  const { context, step } = claim;
  recordRun(context.session, { type: 'ABANDON', id: step.id });
  recordRun(context.session, { type: 'CLAIM', id: step.id, hasCheck: true });
  return (await putOnTip(claim)) ?? prove(claim, checks);
}

/**
 * Makes a proved step done, after the standing checks. In place, that is a matter of record. On a branch, steps land one
 * at a time, and one that others have overtaken is put on top of them and proved again.
 */
export async function land(claim: Claim, evidence: Evidence): Promise<CheckResult | Objection> {
  const { context, step } = claim;
  const branch = branchRunOf(context);
  if (!branch) {
    const breaks = await standingBreaks(claim, evidence);
    await closeBaseline(claim, evidence);
    const result = await complete(claim, evidence);
    for (const found of breaks) recordBreak(context, found);
    return result;
  }
  return branch.queue.run(async () => {
    for (let [proved, tip] = [evidence, branch.slots.of(context).worktree.base]; ;) {
      if ((await branch.refresh()) !== tip) {
        const again = await proveAgain(claim, proved);
        if ('kind' in again) return again;
        [proved, tip] = [again, branch.slots.of(context).worktree.base];
      }
      const objection = await guardBranch(branch, context, await standingBreaks(claim, proved), step);
      context.signal.throwIfAborted();
      if (objection) return objection;
      if (branch.tip !== tip) continue;
      const committed = await commitStep(branch, claim, factsOf(claim, proved));
      if (typeof committed === 'object') return committed;
      if (!committed) continue;
      await closeBaseline(claim, proved);
      return complete(claim, proved);
    }
  }, context.signal);
}
