// Steps that are done in worktrees, proved in clean checkouts, and land as one commit each.
import { setMaxListeners } from 'node:events';
import { Semaphore } from '../../exec/semaphore.ts';
import { describeLacks } from '../../git/checkouts/left-out.ts';
import type { Tree } from '../../git/objects.ts';
import type { Step } from '../../plan/model.ts';
import { earlierOf, heldAgainst, type History } from '../../proof/history.ts';
import type { Turn, WorkContext } from '../../runtime/context.ts';
import { inform } from '../../runtime/notices.ts';
import { isOutdated, type ClaimResult } from '../attempt.ts';
import type { Branch } from '../branch/branch.ts';
import { objectionToFiles } from '../branch/commit-rules.ts';
import { commitStep } from '../branch/commit.ts';
import { guardTip, takeOffCulprit } from '../branch/guard.ts';
import { PlanCopy } from '../branch/plan-copy.ts';
import { conflictIn, putOnTip, restoreWork, withOthersWork } from '../branch/rebase.ts';
import type { Slot } from '../branch/slots.ts';
import type { Candidate, Claim, Evidence, Objection, Target } from '../candidate.ts';
import { factsOfClaim } from '../complete.ts';
import { findStep } from '../session-plan.ts';
import { commandTrees, recordCommandPasses } from './command-trees.ts';
import { termsOfStep } from './own-work.ts';
import { LandingQueue, type Place } from './queue.ts';

interface Proposal {
  place: Place;
  slot: Slot;
  /** The worktree's files, before they were put on top of others. */
  ownTree: Tree;
}

function unlessAborted<Value>(waiting: Promise<Value>, signal: AbortSignal): Promise<Value> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    signal.addEventListener('abort', abort);
    void waiting.then(resolve).finally(() => signal.removeEventListener('abort', abort));
  });
}

export class OnBranch implements Target {
  readonly planCopy: PlanCopy;
  private readonly queue = new LandingQueue();
  /** Held while a candidate is put together, so that the end of the queue stays where it is. */
  private readonly joining = new Semaphore(1);
  private readonly proposals = new WeakMap<Candidate, Proposal>();

  /** With `isGuarded`, a step that breaks a standing check is kept off the branch. `markedPlan` gets the ticks. */
  constructor(
    private readonly branch: Branch,
    private readonly isGuarded: boolean,
    markedPlan?: string,
  ) {
    this.planCopy = new PlanCopy(branch, markedPlan);
  }

  get history(): History {
    return this.branch.history;
  }

  withWorkspace<Value>(turn: Turn, { id }: Step, work: (inside: Turn) => Promise<Value>): Promise<Value> {
    const { slots, session } = this.branch;
    return slots.using(turn, id, async (inside) => {
      try {
        await restoreWork(this.branch, inside, id);
        return await work(inside);
      } finally {
        if (findStep(session, id)?.status !== 'COMPLETED') await slots.keep(inside);
      }
    });
  }

  async hasChanges(context: WorkContext): Promise<boolean> {
    const { slots, store, plan } = this.branch;
    const slot = slots.of(context);
    const { tree } = await slots.capture(slot);
    return (await store.diff(slot.worktree.base, tree)).some(({ path }) => path !== plan);
  }

  async propose(claim: Claim): Promise<Candidate | Objection> {
    const { branch, queue } = this;
    const { context, step } = claim;
    const slot = branch.slots.of(context);
    for (;;) {
      const work = await branch.slots.capture(slot);
      const fault = conflictIn(slot, step.id) ?? objectionToFiles(claim, work);
      if (fault) return withOthersWork(branch, slot, fault);
      const tree = await this.withPinned(claim, slot, work.tree);
      const joined = await this.joining.run(() => this.join(claim, slot, tree), context.signal);
      if (joined === 'conflict' && queue.places.length) await unlessAborted(queue.emptied(), context.signal);
      else if (joined === 'conflict') await putOnTip(branch, context);
      else if (joined !== 'moved') return joined;
    }
  }

  async land(candidate: Candidate, evidence: Evidence, complete: () => ClaimResult): Promise<ClaimResult | 'moved'> {
    const { branch, queue } = this;
    const { claim, base, head } = candidate;
    if (claim.isAside && !(await this.joining.run(() => this.stepIn(candidate), claim.context.signal))) return 'moved';
    const { place, slot, ownTree } = this.proposalOf(candidate);
    if (!(await unlessAborted(place.turn, claim.context.signal)) || place.overturned.aborted) return 'moved';
    if (branch.tipTree !== base) return 'moved';
    for (const found of this.isGuarded ? evidence.standing.breaks : [])
      if (await takeOffCulprit(branch, claim.context, found)) return 'moved';
    claim.context.signal.throwIfAborted();
    await branch.slots.keepLeftOut(slot);
    if (isOutdated(claim)) return 'moved';
    const commit = await commitStep(branch, claim, head, factsOfClaim(claim, evidence));
    if (!commit) return 'moved';
    if (claim.isCommand) recordCommandPasses(branch, evidence.runs);
    const result = complete();
    queue.advance();
    // A worker may have declared a package and never installed it.
    await branch.slots.moveTo(claim.context, commit, claim.isCommand ? ownTree : undefined);
    return result;
  }

  async reject(candidate: Candidate, objection: Objection): Promise<Objection | 'moved'> {
    const { branch } = this;
    const { context } = candidate.claim;
    const { place, slot } = this.proposalOf(candidate);
    this.queue.leave(place);
    if (place.overturned.aborted) {
      inform(
        context.session,
        `Step ${candidate.claim.step.id} is proved again, since a step ahead of it did not land.`,
      );
      return 'moved';
    }
    if (objection.kind === 'no_verdict') return objection;
    if (!(await unlessAborted(place.turn, context.signal))) return 'moved';
    if (objection.kind === 'failed' && !candidate.claim.isCommand) await putOnTip(branch, context);
    return withOthersWork(branch, slot, objection);
  }

  withdraw(candidate: Candidate): void {
    this.queue.leave(this.proposalOf(candidate).place);
  }

  finish(context: WorkContext): Promise<void> {
    return guardTip(this.branch, context, this.isGuarded);
  }

  private proposalOf(candidate: Candidate): Proposal {
    return this.proposals.get(candidate) as Proposal;
  }

  private async withPinned({ pinned }: Claim, { worktree }: Slot, tree: Tree): Promise<Tree> {
    if (!pinned?.size) return tree;
    const { store } = this.branch;
    // Another step may have landed a file of that name.
    const taken = await store.list(worktree.base, [...pinned.keys()]);
    return store.edit(
      tree,
      [...pinned].filter(([path]) => !taken.has(path)),
    );
  }

  /** Gives a candidate that was proved aside a place in the queue. False if it has to be put on top of others first. */
  private async stepIn(candidate: Candidate): Promise<boolean> {
    const proposal = this.proposalOf(candidate);
    candidate.claim.isAside = false;
    if (this.queue.places.length || this.branch.tipTree !== candidate.base) return false;
    proposal.place = this.queue.join(proposal.place);
    return true;
  }

  /** Puts the work on top of the last in the queue, ticks its step, and takes the next place. */
  private async join(claim: Claim, slot: Slot, ownTree: Tree): Promise<Candidate | 'conflict' | 'moved'> {
    const { branch, planCopy } = this;
    const queue = claim.isAside ? new LandingQueue() : this.queue;
    const { context, step } = claim;
    const { store, slots, plan: except, session } = branch;
    if (!this.queue.places.length) await branch.refresh();
    const [ahead, tip, { works: landed }] = [queue.places, branch.tip, branch.history];
    const works = [...landed, ...ahead.flatMap(({ work }) => work ?? [])];
    const base = ahead.at(-1)?.head ?? branch.tipTree;
    const merged = await planCopy.merge(slot.worktree.base, ownTree, base);
    if (!merged) return 'conflict';
    const head = await planCopy.ticked(merged, [...ahead.map((place) => place.step.id), step.id]);
    // Its check runs where it ran, so that has to have the others' files too.
    if (claim.isCommand && (await store.diff(slot.worktree.base, base)).some(({ path }) => path !== except))
      await slots.rebase(context, ahead.length ? await store.commit(base, tip) : tip, merged);
    const files = earlierOf((await store.diff(base, head)).filter(({ path }) => path !== except));
    if ((queue.places.at(-1)?.head ?? branch.tipTree) !== base) return 'moved';

    const place = queue.join({ step, head, work: files.size ? { by: step.id, files, held: files } : undefined });
    const signal = AbortSignal.any([context.signal, place.overturned]);
    setMaxListeners(0, signal);
    const candidate: Candidate = {
      ...termsOfStep(session, step, branch.history),
      claim,
      context: { ...context, signal },
      base,
      head,
      except,
      works,
      ...heldAgainst(step.id, works),
      ahead: ahead.map((each) => each.step),
      unlanded: [...ahead.map((each) => each.step.id), step.id],
      isGuarded: this.isGuarded,
      isInPlace: false,
      treesFor: (terms) =>
        claim.isCommand && !terms.node ? commandTrees(branch, head, tip, terms) : branch.treesOn(tip, terms),
      lacks: async () => (claim.isCommand || !slot.work ? [] : describeLacks(slot.worktree, slot.work)),
    };
    this.proposals.set(candidate, { place, slot, ownTree });
    return candidate;
  }
}
