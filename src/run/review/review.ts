// One review of the work between two trees: a fresh conversation in a throwaway checkout, and a trial of what it alleges.
import type { CommitRules } from '../../git/checkouts/barred.ts';
import type { Checkouts } from '../../git/checkouts/checkouts.ts';
import type { Tree } from '../../git/objects.ts';
import type { Subject } from '../../proof/prove.ts';
import { TestFilter } from '../../proof/test-filter.ts';
import type { CheckRun, Trees } from '../../proof/trees.ts';
import type { Finding, Review, ReviewersTest } from '../../protocol/review.ts';
import { throwIfCapReached } from '../../runtime/caps.ts';
import type { NodeContext, WorkContext } from '../../runtime/context.ts';
import { runNode } from '../../runtime/nodes.ts';
import { warn } from '../../runtime/notices.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { plural } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { CheckTerms } from '../check-runner.ts';
import { inRound } from '../gates/round.ts';
import { setupRunnerFor, workspaceOf } from '../targets/clean-trees.ts';
import { readAnswer, type Allegation } from './answer.ts';
import { MOST_FINDINGS, briefingFor, type Request } from './briefing.ts';
import { askReviewer, reviewerOf } from './reviewer.ts';
import { newTestsIn, testsNamedIn } from './tests.ts';
import { tryAllegation, type TrialResult } from './trial.ts';

const MOST_REMARKS = 10;
const OUTPUT_BYTES_KEPT = 2000;
/** A finding's check gets this many times as long as the step's own took, or the least. */
const TIMES_AS_LONG = 4;
const LEAST_SECONDS = 60;

/** Work that has passed its checks. */
export interface Commission extends Pick<Subject, 'base' | 'head' | 'except' | 'tests'> {
  context: WorkContext;
  treesFor(terms: CheckTerms): Trees;
  runs: readonly CheckRun[];
  request: Request;
  checkouts: Checkouts;
  /** The commit whose history the reviewer is to see. */
  parent: string;
  /** For its tests, if they may come to be committed. */
  rules?: CommitRules;
}

/** Runs a reviewer's check on any tree, as a model's command in this node. It is asked about once at most. */
export function runnerFor(
  { treesFor }: Pick<Commission, 'treesFor'>,
  node: NodeContext,
  { check, timeoutSeconds }: Pick<Finding, 'check' | 'timeoutSeconds'>,
  isApproved = false,
): (tree: Tree) => Promise<CheckRun> {
  const trees = treesFor({
    context: node,
    node,
    timeoutSeconds,
    asking: () => ({ origin: 'model', isApproved, note: `A reviewer's check of step ${node.stepId}` }),
  });
  return async (tree) => {
    const run = await trees.run(tree, check, { purpose: 'check' });
    if (run.verdict !== 'none') [check, isApproved] = [run.command, true];
    return run;
  };
}

function timeLimitFor({ runs, context }: Commission): number {
  const usualMs = runs.reduce((sum, { ms }) => sum + ms, 0);
  const wanted = Math.max(LEAST_SECONDS, Math.ceil((usualMs * TIMES_AS_LONG) / 1000));
  return Math.min(wanted, context.session.invocation.settings['commands.timeout_s']);
}

function quotesRequest({ asked = '' }: Allegation, { text, prose }: Request): boolean {
  const wordsOf = (some: string): string =>
    ` ${
      some
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu)
        ?.join(' ') ?? '?'
    } `;
  return /[\p{L}\p{N}]/u.test(asked) && wordsOf(`${text} ${prose ?? ''}`).includes(wordsOf(asked));
}

/** Sorts what is alleged into findings and remarks. */
async function tryAll(
  commission: Commission,
  context: WorkContext,
  allegations: readonly Allegation[],
  tests: readonly ReviewersTest[],
): Promise<Pick<Review, 'findings' | 'remarks' | 'keptOut'>> {
  const { base, head, checkouts, request } = commission;
  const timeoutSeconds = timeLimitFor(commission);
  const namedBy = ({ check = '' }: Allegation): ReviewersTest[] => testsNamedIn(check, tests);
  const named = new Set(allegations.flatMap(namedBy));
  const unnamed = tests.filter((test) => !named.has(test));
  const [findings, remarks, keptOut] = [[] as Finding[], [] as string[], new Set<string>()];
  const results = new Map<string, TrialResult | undefined>();
  const tryOne = async (allegation: Allegation, check: string): Promise<TrialResult | undefined> => {
    let result: TrialResult | undefined;
    await inRound(context, `Finding(${oneLine(allegation.text, 200)})`, async (node) => {
      const runner = {
        objects: checkouts.store,
        base,
        head,
        run: runnerFor(commission, node, { check, timeoutSeconds }),
      };
      const terms = { named: namedBy(allegation), unnamed, isAskedFor: quotesRequest(allegation, request) };
      const { whyOnlyRemark, run } = (result = await tryAllegation(runner, terms));
      const output = { result: run.output, view: 'output' } as const;
      return whyOnlyRemark
        ? { summary: `Only a remark: ${whyOnlyRemark}`, ...output }
        : { status: 'failed', summary: 'Proved', ...output };
    });
    return result;
  };
  for (const allegation of allegations) {
    const { text, check } = allegation;
    if (check && !results.has(check) && results.size < MOST_FINDINGS)
      results.set(check, await tryOne(allegation, check));
    const result = check ? results.get(check) : undefined;
    if (result && !result.whyOnlyRemark && findings.length < MOST_FINDINGS) {
      const output = withoutMiddle(result.run.output, OUTPUT_BYTES_KEPT);
      findings.push({ text, check: result.run.command, timeoutSeconds, output, tests: result.tests });
      continue;
    }
    remarks.push(`${text} (Not proved: ${result?.whyOnlyRemark ?? (check ? 'it was not tried' : 'it has no check')}.)`);
    const mayStayRed = !result || (result.whyOnlyRemark && result.run.verdict !== 'passed');
    for (const { path } of mayStayRed ? (result?.tests ?? namedBy(allegation)) : []) keptOut.add(path);
  }
  return { findings, remarks, keptOut: [...keptOut] };
}

async function conduct(commission: Commission, node: NodeContext): Promise<Review> {
  const { checkouts, base, head, except, request, runs } = commission;
  const { session } = node;
  const { store } = checkouts;
  const reviewer = reviewerOf(session);
  throwIfCapReached(session);
  const isOnParent = (await store.treeOf(commission.parent)) === base;
  const parent = isOnParent ? commission.parent : await store.commit(base, commission.parent);
  const [commit, patch] = await Promise.all([
    store.commit(head, parent, `Step ${request.id}`),
    store.patch(base, head),
  ]);
  const diff = patch.split(/^(?=diff --git )/m).filter((part) => !part.startsWith(`diff --git a/${except} `));
  const checks = runs.map(({ command }) => command);
  const briefing = briefingFor(request, checks, diff.join(''));
  const [reply, written] = await checkouts.withThrowaway(commit, setupRunnerFor(node), async (worktree) => {
    const said = await askReviewer({ ...node, workspace: workspaceOf(worktree) }, reviewer, briefing);
    return [said, (await worktree.capture({ rules: commission.rules })).tree];
  });

  const { allegations, remarks: opinions } = readAnswer(reply);
  const trees = commission.treesFor({ context: node, asking: () => ({ origin: 'model' }) });
  const commands = allegations.flatMap(({ check }) => check ?? []).slice(0, MOST_FINDINGS);
  const filter = await TestFilter.for(trees, [written], commands.join('\n'), { tests: commission.tests });
  const tests = await newTestsIn(store, [head, written], filter, session.secrets);
  const tried = await tryAll(commission, node, allegations, tests);
  node.signal.throwIfAborted();
  const remarks = [...tried.remarks, ...opinions];
  const more = remarks.splice(MOST_REMARKS).length;
  return { by: reviewer.name, ...tried, remarks: more ? [...remarks, `And ${more} more.`] : remarks };
}

/** Records the review with its step, and gives it. Whatever goes wrong with it is its `failure`, and no fault of the step. */
export async function review(commission: Commission): Promise<Review> {
  const { context, request } = commission;
  const { session } = context;
  const { id } = request;
  const { name: by } = reviewerOf(session);
  const spent = (): number | undefined => session.state.record.steps.get(id)?.cost;
  const spentBefore = spent() ?? 0;
  let had: Review | undefined;
  const spec = { kind: 'agent', agent: 'reviewer', isThrowaway: true, name: `Review(step ${id}, by ${by})` } as const;
  const ended = await runNode({ ...context, stepId: id }, spec, async (node) => {
    node.start();
    const { findings, remarks } = (had = await conduct(commission, node));
    const counts = [plural(findings.length, 'proved finding'), remarks.length && plural(remarks.length, 'remark')];
    const lines = [...findings.map(({ text }) => `Proved: ${text}`), ...remarks.map((text) => `Remark: ${text}`)];
    return { summary: counts.filter(Boolean).join(', '), result: lines.join('\n') };
  });
  context.signal.throwIfAborted();
  const failure = ended.status === 'interrupted' ? 'It was interrupted.' : oneLine(ended.result);
  const cost = (spent() ?? 0) - spentBefore || undefined;
  const recorded = { ...(had ?? { by, findings: [], remarks: [], failure }), cost };
  if (!had) warn(session, `Step ${id} was not reviewed. ${failure}`);
  session.commit({ type: 'step_work', id, review: recorded });
  return recorded;
}
