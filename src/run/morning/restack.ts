// Writes a branch's commits anew on top of its base. A commit whose files change is proved again, so that its trailers
// stay true of it.
import type { Commit } from '../../git/log.ts';
import type { Tree } from '../../git/objects.ts';
import { filesOf, hasStaleProof, isAmended } from '../../git/proved-files.ts';
import { checkDigestOf, stepIn, stepMessage, type StepCommit, type StepNotes } from '../../git/trailers.ts';
import { isVerifiedBy, wantsALook } from '../../plan/checks.ts';
import { DOUBT_KINDS, type Doubt, type Step, type StepFacts } from '../../plan/model.ts';
import { findDoubts } from '../../proof/doubts/doubts.ts';
import { heldAgainst } from '../../proof/history.ts';
import { prove, runChecks, type Miss } from '../../proof/prove.ts';
import { isFailure, type CheckRun } from '../../proof/trees.ts';
import type { Turn } from '../../runtime/context.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { checksFor } from '../attempt.ts';
import type { Branch } from '../branch/branch.ts';
import { joinNotes } from '../branch/commit.ts';
import { landedSteps } from '../branch/guard.ts';
import { recordLanded } from '../branch/landed.ts';
import { asFileCommand } from '../check-runner.ts';
import { proofFactsOf } from '../complete.ts';
import { failsByAddedTests, mayExcuse } from '../gates/added-tests.ts';
import { findStep, planOf, recordMoves } from '../session-plan.ts';
import { termsOfStep } from '../targets/own-work.ts';
import { applied, arrange, droppedByBase, type Group } from './arrange.ts';
import { NotLanded } from './not-landed.ts';
import { rework } from './rework.ts';

const OUTPUT_BYTES_TOLD = 4000;
const UNPROVED = { proof: undefined, testsChanged: undefined, doubts: undefined, isUnread: undefined };

/** What changes in a step's trailers and facts. */
type Restated = Partial<StepNotes> & StepFacts;

/** Those that proving it again can't find or settle. */
const doubtsToCarryOver = ({ doubts = [] }: StepCommit): Doubt[] =>
  doubts.filter(({ kind }) => kind === 'no_change' || kind === 'review');

/** An acceptance holds for what the user saw, and for nothing new. */
function restated(was: StepCommit, facts: StepFacts): Restated {
  const count = ({ doubts = [] }: StepFacts, wanted: Doubt['kind']): number =>
    doubts.filter(({ kind }) => kind === wanted).length;
  const isKnown =
    (facts.testsChanged ?? []).every((path) => was.testsChanged?.includes(path)) &&
    DOUBT_KINDS.every((kind) => count(facts, kind) <= count(was, kind));
  return { ...UNPROVED, ...facts, isAccepted: (isKnown && wantsALook(facts) && was.isAccepted) || undefined };
}

export class Restack {
  /** The commits of the plan's steps, as the branch had them. */
  private readonly steps: Map<string, StepCommit>;
  /** The new hash of each commit that has been written anew. */
  private readonly rewritten = new Map<string, string>();
  private readonly told: Map<string, string[]>;
  private queue: Group[] = [];

  /** `told` is what the user has said to the workers of some steps, by id. */
  constructor(
    private readonly branch: Branch,
    private readonly turn: Turn,
    told: ReadonlyMap<string, string[]>,
  ) {
    this.told = new Map(told);
    this.steps = new Map(landedSteps(branch).map((step) => [step.commit, step]));
  }

  /** Leaves the result as the branch's draft. Throws `NotLanded`. */
  async run(): Promise<void> {
    const { branch } = this;
    const { commits, baseCommit, fork, base, name } = branch.found;
    const dropped = await droppedByBase(branch);
    if (!fork || commits.some(({ parents }) => parents.length !== 1)) {
      const stale = commits.find(hasStaleProof);
      if (fork === baseCommit && !stale) return branch.beginDraft(baseCommit, branch.tip);
      if (stale)
        throw new NotLanded(
          'stopped',
          `The commit "${oneLine(stale.subject, 72)}" has been rewritten since its proof, and Wilk can't prove it again under a merge. Run: git rebase ${base} ${name}`,
        );
      throw new NotLanded(
        'stopped',
        `${name} has a merge in it, so Wilk can't put it on top of ${base}. Merge ${base} into it, or rebase it.`,
      );
    }
    this.queue = await arrange(branch, commits.slice(dropped.length), dropped.at(-1)?.commit ?? fork);
    let onto = baseCommit;
    for (let [next] = this.queue; next && this.standsAsItIs(next, onto); [next] = this.queue)
      onto = this.queue.shift()?.[0].commit ?? onto;
    await branch.beginDraft(baseCommit, onto);
    for (const { commit } of this.queue.flat()) this.reopen(this.steps.get(commit)?.id, true);
    for (let group = this.queue.shift(); group; group = this.queue.shift()) {
      this.turn.signal.throwIfAborted();
      const step = findStep(branch.session, this.steps.get(group[0].commit)?.id ?? '');
      await (step ? this.putStep(group, step) : this.putOther(group[0]));
      for (const { commit } of group) this.rewritten.set(commit, branch.tip);
    }
  }

  private standsAsItIs([commit, ...later]: Group, onto: string): boolean {
    const step = this.branch.steps.find((each) => each.commit === commit.commit);
    const isSaid = step?.isAccepted === (step && stepIn(commit))?.isAccepted;
    const isTold = this.told.has(this.steps.get(commit.commit)?.id ?? '');
    const isInPlace = commit.parents[0] === onto && !later.length;
    return isInPlace && isSaid && !isTold && !hasStaleProof(commit);
  }

  /** A step is open until its commit is there, so that each commit has the right ticks and the plan's checks. */
  private reopen(id = '', unlessOnDraft = false): void {
    const { branch } = this;
    if (unlessOnDraft && landedSteps(branch).some((step) => step.id === id)) return;
    if (findStep(branch.session, id)?.status === 'COMPLETED') recordMoves(branch.session, id, ['REOPEN']);
  }

  /** A commit of the user's or of a prompt's, a revert, or a step that is reverted or no longer in the plan. */
  private async putOther(commit: Commit): Promise<void> {
    const { branch } = this;
    const tree = await applied(branch, [commit], branch.tipTree);
    if (!tree) throw await this.conflictOf(commit, 'no worker has it');
    const step = branch.found.steps.find((each) => each.commit === commit.commit) ?? stepIn(commit);
    if (!step && tree === branch.tipTree && commit.changes.length) return;
    const isStale = isVerifiedBy(step?.proof) && (hasStaleProof(commit) || !(await this.isAsItWas(commit, tree)));
    const notes = step && { ...step, ...(isStale && UNPROVED) };
    const message = notes
      ? stepMessage(notes)
      : commit.message.replace(/(?<=^This reverts commit )\w+/m, (hash) => this.rewritten.get(hash) ?? hash);
    await branch.commit(tree, message, notes, commit.author);
  }

  /** Whether `tree` on the draft has the same files as the commit had, both before and after. */
  private async isAsItWas(commit: Commit, tree: Tree): Promise<boolean> {
    const { store, tipTree } = this.branch;
    return tree === commit.tree && tipTree === (await store.treeOf(commit.parents[0] ?? ''));
  }

  /** `why` says why Wilk can't resolve it. */
  private async conflictOf({ parents: [parent = ''], changes, subject }: Commit, why: string): Promise<NotLanded> {
    const { store, tipTree, name, found } = this.branch;
    const theirs = new Set((await store.diff(parent, tipTree)).map(({ path }) => path));
    const paths = changes.map(({ path }) => path).filter((path) => theirs.has(path));
    return new NotLanded(
      'stopped',
      `The commit "${oneLine(subject, 72)}" conflicts with ${found.base} in ${listOf(paths, 5)}, and ${why}. "git rebase ${found.base} ${name}" lets you resolve that.`,
    );
  }

  private async putStep(group: Group, step: Step): Promise<void> {
    const { branch, turn } = this;
    const { store, target, plan, found } = branch;
    const [[first, ...later], { id }] = [group, step];
    const said = group.map(({ commit }) => this.steps.get(commit) as StepCommit);
    const was = {
      ...(said.at(-1) as StepCommit),
      subject: first.subject,
      note: joinNotes(said.map(({ note }) => note)),
      otherTrailers: [...new Set(said.flatMap(({ otherTrailers = [] }) => otherTrailers))],
    };
    this.reopen(id);
    const merged = await applied(branch, group, branch.tipTree);
    const isTicked = merged !== first.tree && first.changes.some(({ path }) => path === plan);
    const tree = merged && isTicked && target ? await target.planCopy.ticked(merged, [id]) : merged;
    const isSame = tree && !later.length && !hasStaleProof(first) && (await this.isAsItWas(first, tree));
    const told = this.told.get(id);
    const judged = !tree || told ? undefined : isSame ? {} : await this.prove(step, tree, was, first);
    if (tree && judged && !('verdict' in judged)) {
      const changes = await store.diff(branch.tipTree, tree);
      const files = { ...filesOf({ tree, changes }, plan), wasAmended: step.run !== null && isAmended(first) };
      const notes = { ...was, ...judged, files };
      const commit = (await branch.commit(tree, stepMessage(notes), notes, first.author)) as string;
      return recordLanded(branch, { ...notes, commit }, 'tests' in judged ? judged : step);
    }

    const work = await applied(branch, later, first.tree);
    // A later change may need what came between.
    if (later.length && (judged || !work)) return this.unfold(group);
    const { run } = (judged ?? {}) as Partial<Miss>;
    // A command makes its work anew, which would drop whatever somebody has added to it.
    if (step.run !== null && isAmended(first))
      throw run
        ? new NotLanded(
            'failed',
            `The commit of step ${id} has been changed, and fails ${oneLine(run.command, 80)}. Mend it with git, or drop it and run the plan again.`,
          )
        : await this.conflictOf(first, 'running its command again would drop what was changed in it');
    this.told.delete(id);
    await rework(branch, turn, id, {
      replaces: was,
      work: await store.commit(work ?? first.tree, first.parents[0] ?? ''),
      told: [
        `You have done this step, and the user is landing it on ${found.base}, which has changed since. Make your work fit, and change nothing else.`,
        ...(run ? [`There its check fails.\n$ ${run.command}\n${withoutMiddle(run.output, OUTPUT_BYTES_TOLD)}`] : []),
        ...(told ?? []),
      ],
    });
  }

  private unfold([first, ...later]: Group): void {
    const { commits } = this.branch.found;
    const rest = [...this.queue, ...later.map((commit): Group => [commit])];
    this.queue = [[first], ...rest.sort(([a], [b]) => commits.indexOf(a) - commits.indexOf(b))];
  }

  /** A command was checked where it ran, so its check may need ignored files, and never pass in a clean checkout. */
  private async needsItsWorktree(old: Commit, check: (tree: Tree) => Promise<CheckRun>): Promise<boolean> {
    const { files } = stepIn(old) ?? {};
    const proved = files && hasStaleProof(old) ? await this.branch.store.treeOf(files.tree).catch(() => '') : old.tree;
    return proved !== '' && isFailure(await check(proved));
  }

  /** What the step's trailers are to say of these files. */
  private async prove(
    step: Step,
    head: Tree,
    was: StepCommit,
    old: Commit,
    commands = checksFor(this.branch.session, step.id),
  ): Promise<Restated | Miss> {
    const { branch, turn } = this;
    const { session, planner, history, tip, tipTree: base, plan: except } = branch;
    if (!commands.length) return isVerifiedBy(was.proof) ? UNPROVED : {};
    const note = `The check of step ${step.id}: ${oneLine(step.description)}`;
    const trees = branch.treesOn(tip, {
      context: turn,
      asking: (command) => ({ ...asFileCommand(planner, command), note }),
    });
    const { works } = history;
    const terms = { ...termsOfStep(session, step, history), ...heldAgainst(step.id, works), base, head, except };
    const files = { ...terms, works, unlanded: [step.id], isInPlace: false, treesFor: () => trees };
    const verdict = await (step.run === null ? prove(trees, files, commands) : runChecks(trees, head, commands));
    const check = checkDigestOf(step.check);
    if (Array.isArray(verdict)) return { ...UNPROVED, proof: 'passed', check };
    if (verdict.verdict === 'passed') {
      const doubts = await findDoubts(trees, files, { ...verdict, hasOwnCheck: step.check !== null });
      return { ...restated(was, proofFactsOf({ ...verdict, doubts: [...doubtsToCarryOver(was), ...doubts] })), check };
    }
    turn.signal.throwIfAborted();
    const { run } = verdict;
    if (run.verdict === 'none')
      throw new NotLanded('stopped', `The check of step ${step.id} gave no verdict (${run.summary}).`);
    const isExcused =
      (run.command !== step.check &&
        mayExcuse(planOf(session), run.command, files) &&
        (await failsByAddedTests(trees, files, run))) ||
      (step.run !== null &&
        (await this.needsItsWorktree(old, (tree) => trees.run(tree, run.command, { purpose: 'check' }))));
    const others = commands.filter((command) => command !== run.command);
    if (!isExcused || others.length === commands.length) return verdict;
    return run.command === step.check ? UNPROVED : this.prove(step, head, was, old, others);
  }
}
