// The review in the line. It is kept in the step's record, so there is one however often the work is proposed.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { statsOf } from '../../files/paths.ts';
import { staysInside } from '../../git/checkouts/copies.ts';
import { stepsLeft } from '../../plan/checks.ts';
import { findItem } from '../../plan/items.ts';
import type { Doubt } from '../../plan/model.ts';
import type { Finding, Review, ReviewersTest } from '../../protocol/review.ts';
import { inform } from '../../runtime/notices.ts';
import { oneLine } from '../../text/sanitise.ts';
import { commitRulesFor } from '../branch/commit-rules.ts';
import type { Candidate, Claim, Gate, Objection } from '../candidate.ts';
import { inRound } from '../gates/round.ts';
import { planOf, recordRun } from '../session-plan.ts';
import { proseOf } from '../workers/briefing.ts';
import type { Request } from './briefing.ts';
import { review, runnerFor } from './review.ts';
import { contentOf, withTests } from './tests.ts';

const LATER_STEPS_SHOWN = 12;

const reviewOf = ({ context, step }: Claim): Review | undefined =>
  context.session.state.record.steps.get(step.id)?.review;

function isDue(claim: Claim): boolean {
  const { planner, context, claimant } = claim;
  const isWanted = Boolean(context.session.invocation.settings.review);
  return isWanted && claimant === 'model' && planner.branch?.target !== undefined && !reviewOf(claim);
}

/** Keeps a claim's first candidate out of the landing queue until it has been reviewed, and has the reviewer's tests. */
export function withReviewTerms(claim: Claim): Claim {
  const tests = reviewOf(claim)?.findings.flatMap((finding) => finding.tests) ?? [];
  return {
    ...claim,
    isAside: isDue(claim) || tests.length > 0,
    pinned: new Map(tests.map(({ path }) => [path, null])),
  };
}

/** Takes the reviewer's tests out of the claim's next candidate, but for `kept`. False if that changes nothing. */
function pin(claim: Claim, kept: readonly ReviewersTest[]): boolean {
  const before = [...(claim.pinned ?? [])];
  const tests = new Map(kept.map((test) => [test.path, contentOf(test)]));
  claim.pinned = new Map(before.map(([path]) => [path, tests.get(path) ?? null]));
  const isChanged = before.some(([path, content]) => Boolean(content) !== tests.has(path));
  if (isChanged) claim.isAside = false;
  return isChanged;
}

/** The reviewer's tests may be what a check objects to, as a linter might. Then the work is tried without them. */
export function dropsReviewersTests({ claim }: Candidate, { kind }: Objection): boolean {
  return kind === 'failed' && pin(claim, []);
}

/** Runs each finding's check, with its tests as the reviewer wrote them. The tests of those that pass join the candidate. */
export const findingsMended: Gate = async (candidate, evidence) => {
  const { claim, context, head, base } = candidate;
  const { branch } = claim.planner;
  const had = reviewOf(claim);
  if (!had?.findings.length || !branch) return evidence;
  const mended = new Set<string>();
  for (const finding of new Map(had.findings.map((each) => [each.check, each])).values())
    await inRound(context, `Finding(${oneLine(finding.text, 200)})`, async (node) => {
      const run = runnerFor(candidate, node, finding, true);
      const { verdict, output: result } = await run(await withTests(branch.store, head, finding.tests));
      if (verdict !== 'passed') return { status: 'failed', summary: 'It stands', result, view: 'output' };
      mended.add(finding.check);
      return { summary: 'Mended', result, view: 'output' };
    });
  if (context.signal.aborted) return { kind: 'no_verdict', cause: 'Interrupted', report: 'It was interrupted.' };

  const findings = had.findings.map((finding) => ({ ...finding, isMended: mended.has(finding.check) }));
  const red = findings.flatMap(({ isMended, tests }) => (isMended ? [] : tests.map(({ path }) => path)));
  const barred = new Set([...red, ...(had.keptOut ?? [])]);
  // After a claim's first candidate, tests only ever leave. Otherwise a flaky one could come and go for ever.
  const mayLand = (path: string): boolean => !barred.has(path) && (claim.isAside || Boolean(claim.pinned?.get(path)));
  const landing = findings.flatMap(({ tests }) => (tests.every(({ path }) => mayLand(path)) ? tests : []));
  if (pin(claim, landing)) return 'moved';
  const paths = [...new Set(landing.map(({ path }) => path))];
  const taken = paths.length ? await branch.store.list(base, paths) : new Map();
  const testsAdded = [...new Set([...(had.testsAdded ?? []), ...paths.filter((path) => !taken.has(path))])];
  return { ...evidence, review: { ...had, findings, testsAdded } };
};

function requestOf({ planner, context, step }: Claim): Request {
  const plan = planOf(context.session);
  const { id, description, notes } = step;
  const task = findItem(plan, id)?.task;
  const ofTask = task && task.id !== id ? [task.title, ...task.notes] : [];
  const later = stepsLeft(plan).filter((other) => other.id !== id);
  return {
    id,
    text: [
      description,
      ...notes.map((note) => `- ${note}`),
      ...ofTask.map((line) => `Of its task as a whole: ${line}`),
    ].join('\n'),
    prose: planner.run && proseOf(planner.run.file),
    later: later.slice(0, LATER_STEPS_SHOWN).map((other) => `${other.id} ${oneLine(other.description, 200)}`),
  };
}

/** So that the worker can run them. What becomes of these copies doesn't matter. */
function giveTests({ context: { workspace } }: Claim, findings: readonly Finding[]): void {
  const top = workspace.worktree?.top ?? workspace.root;
  for (const { path, text, isExecutable } of findings.flatMap(({ tests }) => tests)) {
    const file = join(top, path);
    if (!staysInside(top, path) || statsOf(file)) continue;
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx', mode: isExecutable ? 0o777 : 0o666 });
  }
}

function handBack(claim: Claim, findings: readonly Finding[]): Objection {
  const paths = [...new Set(findings.flatMap(({ tests }) => tests.map(({ path }) => path)))];
  giveTests(claim, findings);
  for (const { text } of findings)
    inform(claim.context.session, `Step ${claim.step.id} goes back to its worker with a proved fault: ${text}`);
  const report = [
    `Step ${claim.step.id} is not done: a reviewer found what follows, and Wilk saw each check fail on your commit.`,
    ...findings.map(({ text, check, output }) => `Finding: ${text}\n$ ${check}\n${output}`),
    ...(paths.length
      ? [
          `Its tests are now among your files: ${paths.join(', ')}. Wilk runs them as the reviewer wrote them, so editing them mends nothing.`,
        ]
      : []),
    'Mend the code. If a finding is wrong, or is not for this step, leave it, claim the step again and give the reason: the user will be shown both sides.',
  ];
  return { kind: 'question', cause: `review: ${oneLine(findings[0]?.text ?? '', 120)}`, report: report.join('\n') };
}

/** `answer` is the worker's. */
export function doubtsFrom({ findings }: Review, answer?: string): Doubt[] {
  const reply = answer?.trim() ? ` The worker: "${oneLine(answer, 300)}"` : '';
  return findings
    .filter(({ isMended }) => !isMended)
    .map(({ text, check }) => ({
      kind: 'review',
      detail: `The reviewer: "${text}" Its check fails (${oneLine(check, 200)}).${reply}`,
    }));
}

/** The last gate. It reviews a step once, and hands proved findings back. Later it turns those that stand into doubts. */
export const reviewed: Gate = async (candidate, evidence) => {
  const { claim, base, head, except } = candidate;
  const { planner, step, context, note } = claim;
  const { branch } = planner;
  if (evidence.review) return { ...evidence, doubts: [...evidence.doubts, ...doubtsFrom(evidence.review, note)] };
  if (!branch || !claim.isAside || !isDue(claim)) return evidence;
  if ((await branch.store.diff(base, head)).every(({ path }) => path === except)) return evidence;
  recordRun(context.session, { type: 'REVIEW', id: step.id });
  const { checkouts, tip: parent } = branch;
  const { findings } = await review({
    ...candidate,
    runs: evidence.runs,
    request: requestOf(claim),
    checkouts,
    parent,
    rules: commitRulesFor(branch),
  });
  return findings.length ? handBack(claim, findings) : evidence;
};
