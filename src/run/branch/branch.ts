import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { sandboxSettingsOf } from '../../exec/sandbox/settings.ts';
import { stateFolder } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import { branchState, type BranchState } from '../../git/branch-state.ts';
import { Checkouts } from '../../git/checkouts/checkouts.ts';
import { logOf, WITH_CHANGES, type Commit } from '../../git/log.ts';
import type { Tree } from '../../git/objects.ts';
import { Repository } from '../../git/repository.ts';
import type { ObjectStore } from '../../git/store.ts';
import { idsByKey, stepsIn, type StepCommit, type StepNotes } from '../../git/trailers.ts';
import { stateOfSession } from '../../journal/catalogue.ts';
import { folderNameFor, takeWorkLock, type WorkLock } from '../../journal/work-lock.ts';
import { Passes, type Trees } from '../../proof/trees.ts';
import type { Session } from '../../runtime/context.ts';
import type { SessionState } from '../../session/state.ts';
import { UsageError } from '../../text/errors.ts';
import type { CheckTerms } from '../check-runner.ts';
import type { Planner } from '../planner.ts';
import { planOf } from '../session-plan.ts';
import { CleanTrees } from '../targets/clean-trees.ts';
import type { OnBranch } from '../targets/on-branch.ts';
import { BranchHistory } from './branch-history.ts';
import { branchToAddTo, waitsForCheckout } from './checked-out.ts';
import type { Reopening } from './reopening.ts';
import { Signer } from './signer.ts';
import { Slots } from './slots.ts';
import { recentSubjects } from './subject.ts';

export interface BranchOptions {
  jobs?: number;
  /** Those of the plan. */
  commands?: readonly string[];
  isConfined: boolean;
  /** For a rehearsal alone, which makes no branch and leaves the last launch's worktrees be. */
  isDry?: boolean;
}

/** The branch that a session works on. The user's checkout is only ever read. */
export class Branch {
  readonly session: Session;
  readonly repository: Repository;
  readonly store: ObjectStore;
  readonly slots: Slots;
  /** The commit of its base that its own work is measured from. */
  baseCommit: string;
  /** The steps on it that its base lacks, oldest first. A step that was changed has several. */
  steps: StepCommit[];
  /** See `StepNotes`. */
  planId?: string;
  /** The steps that are taken up again, by id. */
  readonly reopened = new Map<string, Reopening>();
  /** As it was last read or moved. */
  tip = '';
  tipTree: Tree = '';
  history = new BranchHistory(this);
  /** The plan's path from the top of the repository. */
  plan?: string;
  /** Where the plan's steps land. A branch that only takes prompts has none. */
  target?: OnBranch;
  readonly signer = new Signer(this);
  /** In its clean checkouts. */
  readonly passes = new Passes();
  isDry = false;
  /** This launch made it. */
  private isNew = false;
  private subjects?: Promise<string[]>;
  private isClosed = false;
  /** Where the branch itself is, while commits go to a draft. */
  private draftedAt?: string;
  /** The commit that it is being moved to, which `refresh` must not take for the user's. */
  private arriving?: string;

  private constructor(
    readonly planner: Planner,
    readonly checkouts: Checkouts,
    readonly name: string,
    readonly lock: WorkLock,
    private readonly wasThere: boolean,
    /** How it stood when it was opened. */
    readonly found: BranchState,
    /** The session that had it last, which may be this one. */
    readonly lastState?: SessionState,
  ) {
    this.baseCommit = found.baseCommit;
    this.steps = found.merge === 'merged' || !found.exists ? [] : found.steps;
    this.session = planner.session;
    this.repository = checkouts.repository;
    this.store = checkouts.store;
    this.slots = new Slots(this);
  }

  /** Throws a `UsageError` for a branch that can't be worked on. Changes nothing in the repository. */
  static async open(planner: Planner, name: string, options: BranchOptions): Promise<Branch> {
    const { session } = planner;
    const repository = await Repository.around(session.project.root, session.invocation.env);
    const ref = `refs/heads/${name}`;
    const isValid = (await repository.git(['check-ref-format', '--normalize', ref], { mayBeNo: true })) === ref;
    if (!isValid || /^-|^HEAD$/.test(name)) throw new UsageError(`"${name}" is no valid name for a branch.`);
    const subject = `${repository.gitFolder}\n${name}`;
    const lock = await takeWorkLock(subject, session.id);
    if (typeof lock === 'string')
      throw new UsageError(`Session ${lock} is working on ${name}. See it with "wilk attach ${lock}".`);
    const folder = join(stateFolder(), 'branches', folderNameFor(options.isDry ? `${subject}\ndry` : subject));
    if (options.isDry) await removeAll(folder);
    const wasThere = existsSync(folder);
    try {
      const last = lock.last?.session === session.id ? session.state : lock.last && stateOfSession(lock.last.session);
      const [found] = await Promise.all([
        branchState(repository, { ...last?.record.onBranch, name }),
        branchToAddTo(repository, name),
      ]);
      const checkouts = await Checkouts.open(repository, {
        ...options,
        folder,
        settings: () => sandboxSettingsOf(session.invocation),
        setup: session.invocation.settings['worktree.setup'],
        usersCommit: await repository.resolve('HEAD'),
      });
      // A killed launch may have left its clean checkouts half made.
      if (wasThere) await checkouts.close();
      const branch = new Branch(planner, checkouts, name, lock, wasThere, found, last);
      return Object.assign(branch, { isDry: options.isDry === true });
    } catch (error) {
      if (!wasThere) await removeAll(folder);
      lock.release(lock.last ?? { session: session.id, isFinished: true });
      throw error;
    }
  }

  /** Wilk's own, for the checkouts and for what one launch leaves to the next. */
  get folder(): string {
    return this.checkouts.options.folder;
  }

  /** The user's commit when the branch was opened. */
  get usersCommit(): string {
    return this.checkouts.options.usersCommit ?? '';
  }

  /** Gives it up before any work, leaving the last launch's record as it was. */
  async abandon(): Promise<void> {
    this.isClosed = true;
    if (!this.wasThere) await removeAll(this.folder);
    this.lock.release(this.lock.last ?? { session: this.session.id, isFinished: true });
  }

  /** Makes the branch from `HEAD` if it is new, or is Wilk's and has been merged. True if it starts afresh. */
  async begin(): Promise<boolean> {
    const { repository, name, found, usersCommit: head } = this;
    const { tip } = (await branchToAddTo(repository, name)) ?? {};
    const isMerged =
      tip !== undefined &&
      ((found.merge === 'merged' && found.tip === tip) ||
        (await repository.git(['rev-list', '-1', `${head}..${tip}`])) === '');
    const isWilks =
      name.startsWith('wilk/') ||
      /^Wilk-\w+: /m.test(await repository.git(['log', '-1', '--format=%B', tip ?? head, '--']));
    const isAfresh = !tip || (isMerged && isWilks);
    this.isNew = !tip && !this.isDry;
    if (isAfresh && tip !== head && !this.isDry)
      await repository
        .moveBranch(name, head, tip)
        .catch((error: Error) => Promise.reject(new UsageError(`The branch ${name} can't be made. ${error.message}`)));
    if (isAfresh) Object.assign(this, { baseCommit: head, steps: [] });
    this.tip = isAfresh ? head : tip;
    this.tipTree = await this.store.treeOf(this.tip);
    await Promise.all([this.store.fetchFilesOf(this.tip), this.checkouts.refreshRefs()]);
    this.planner.branch = this;
    return isAfresh;
  }

  /** For a launch that can't start. The next then starts from the commit that mends the cause. */
  async removeIfNew(): Promise<void> {
    if (this.isNew && !(await this.repository.branch(this.name))?.checkedOutIn)
      await this.repository.deleteBranch(this.name, this.usersCommit);
  }

  /** Reads the tip again, since the user may have added commits. */
  async refresh(): Promise<string> {
    const known = this.tip;
    if (this.draftedAt !== undefined) return known;
    const found = await this.repository.branch(this.name);
    if (!found) throw new Error(`The branch ${this.name} has been deleted. It was at ${known}.`);
    // A step may have landed while git was being asked, and then its answer is the older.
    if (found.tip === known || this.tip !== known || found.tip === this.arriving) return this.tip;
    Object.assign(this, { tip: found.tip, tipTree: found.tree });
    if (known) await this.readHistory();
    return this.tip;
  }

  /** Works out from git what has been changed since its base, and by whom. Call it once the plan is loaded. */
  async readHistory(): Promise<void> {
    const { repository, tip, baseCommit } = this;
    const range = [tip, `^${baseCommit}`];
    const line = await logOf(repository, range, ['--first-parent', '-m', ...WITH_CHANGES]);
    const steps = stepsIn(line.some(({ parents }) => parents.length > 1) ? await logOf(repository, range) : line);
    Object.assign(this, { history: new BranchHistory(this), steps });
    this.planner.standing.lastRuns.forEach((last) => (last.moment = 0));
    const [ids, byCommit] = [idsByKey(planOf(this.session)), new Map(steps.map((step) => [step.commit, step]))];
    for (const each of line) this.history.addCommit(each, byCommit.get(each.commit), ids);
  }

  /** Commits a tree on the tip. Gives nothing if the user has moved the branch meanwhile, or had it checked out. */
  async commit(tree: Tree, message: string, step?: StepNotes, author?: Commit['author']): Promise<string | undefined> {
    const { store, tip, tipTree } = this;
    const [changes] = await Promise.all([store.diff(tipTree, tree), store.publish([tree], tip)]);
    const commit = await this.signer.commit(tree, tip, message, author);
    if (this.draftedAt === undefined && (await waitsForCheckout(this))) return undefined;
    store.noteCommit(commit, tree);
    this.arriving = commit;
    try {
      if (this.draftedAt === undefined) await this.move(commit, tip);
    } catch (error) {
      if ((await this.refresh()) === tip) throw error;
      return undefined;
    } finally {
      this.arriving = undefined;
    }
    Object.assign(this, { tip: commit, tipTree: tree });
    const landed = step && { ...step, commit };
    if (landed) this.steps.push(landed);
    this.history.addCommit({ commit, changes, message }, landed, idsByKey(planOf(this.session)));
    return commit;
  }

  /** Until `endDraft`, commits go on top of `onto`, which has `baseCommit`, and the branch itself stays where it is. */
  async beginDraft(baseCommit: string, onto = baseCommit): Promise<void> {
    this.draftedAt = this.tip;
    await this.store.fetchFilesOf(onto);
    Object.assign(this, { baseCommit, tip: onto, tipTree: await this.store.treeOf(onto) });
    await this.readHistory();
  }

  /** Makes the draft the branch in one move, or drops it. Throws if the user has moved it or checked it out meanwhile. */
  async endDraft(isKept: boolean): Promise<void> {
    const { draftedAt = this.tip } = this;
    if (isKept) await branchToAddTo(this.repository, this.name).then(() => this.move(this.tip, draftedAt));
    this.draftedAt = undefined;
    if (isKept) return;
    Object.assign(this, { tip: draftedAt, tipTree: await this.store.treeOf(draftedAt) });
    await this.readHistory();
  }

  /** Of the project's own commits, newest first. */
  recentSubjects(): Promise<string[]> {
    return (this.subjects ??= recentSubjects(this.repository, this.baseCommit));
  }

  /** Clean checkouts, in which a tree is a commit on top of `parent`. */
  treesOn(parent: string, terms: CheckTerms): Trees {
    return new CleanTrees(this.checkouts, this.passes, parent, terms);
  }

  /** Keeps or removes the worktrees, and lets another session have the branch. */
  async close({ isComplete = false } = {}): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    if (this.planner.branch === this) this.planner.branch = undefined;
    try {
      const [isClear] = await Promise.all([this.slots.close(), this.checkouts.close()]);
      if (isClear && (isComplete || this.isDry)) await removeAll(this.folder);
    } finally {
      this.lock.release((this.isDry && this.lock.last) || { session: this.session.id, isFinished: true });
    }
  }

  private async move(to: string, from: string): Promise<void> {
    await this.repository.moveBranch(this.name, to, from);
    this.checkouts.noteBranch(this.name, to);
    this.session.commit({ type: 'branch_work', tip: to });
  }
}
