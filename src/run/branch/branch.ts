import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { stateFolder } from '../../files/paths.ts';
import { replaceFile } from '../../files/replace.ts';
import { folderNameFor, takeWorkLock, type WorkLock } from '../../journal/work-lock.ts';
import { perSession, type Session, type WorkContext } from '../../runtime/context.ts';
import { UsageError } from '../../text/errors.ts';
import { Repository } from '../../git/repository.ts';
import { splitAtNul } from '../../git/run.ts';
import { Semaphore } from '../../exec/semaphore.ts';
import { baselineOf } from '../proof/baseline.ts';
import { stepCommitsIn, type StepCommit } from './history.ts';
import { Slots, type Slot } from './slots.ts';

/** The branch that a session works on. The user's checkout is only ever read. */
export class Branch {
  /** Held by whoever is landing a step. */
  readonly queue = new Semaphore(1);
  readonly slots: Slots;
  /** The steps on it that `HEAD` lacks, oldest first. */
  steps: StepCommit[] = [];
  /** As it was last read or moved. */
  tip = '';
  /** The last commit before Wilk's own. */
  start = '';
  /** The plan's path from the top of the repository. */
  plan?: string;
  /** The same, if the branch's copy of the plan gets the ticks. */
  markedPlan?: string;
  /** Whether a step that breaks a standing check is kept off the branch. Otherwise the break is only reported. */
  isGuarded = false;
  private isClosed = false;

  private constructor(
    readonly session: Session,
    readonly repository: Repository,
    readonly name: string,
    /** Wilk's own, for the worktrees and for what one launch leaves to the next. */
    readonly folder: string,
    readonly lock: WorkLock,
  ) {
    this.slots = new Slots(this);
  }

  /** Throws a `UsageError` for a branch that can't be worked on. Changes nothing in the repository. */
  static async open(session: Session, name: string): Promise<Branch> {
    const repository = await Repository.around(session.project.root, session.invocation.env);
    const isValid =
      (await repository.git(['check-ref-format', '--normalize', `refs/heads/${name}`], { mayBeNo: true })) ===
      `refs/heads/${name}`;
    if (!isValid || /^-|^HEAD$/.test(name)) throw new UsageError(`"${name}" is no valid name for a branch.`);
    const subject = `${repository.gitFolder}\n${name}`;
    const lock = await takeWorkLock(subject, session.id);
    if (typeof lock === 'string')
      throw new UsageError(`Session ${lock} is working on ${name}. See it with "wilk attach ${lock}".`);
    const branch = new Branch(session, repository, name, join(stateFolder(), 'branches', folderNameFor(subject)), lock);
    try {
      const tip = await branch.readTip();
      branch.steps = tip ? await stepCommitsIn(repository, [`HEAD..${tip}`]) : [];
      return branch;
    } catch (error) {
      branch.abandon();
      throw error;
    }
  }

  /** Gives it up before any work, leaving the last launch's record as it was. */
  abandon(): void {
    this.isClosed = true;
    this.lock.release(this.lock.last ?? { session: this.session.id, isFinished: true });
  }

  /** Makes the branch from `HEAD` if it is new, or is Wilk's and has been merged. True if it starts afresh. */
  async begin(): Promise<boolean> {
    const { repository, name, folder } = this;
    const [head = '', tip] = [await repository.resolve('HEAD'), await this.readTip()];
    const isMerged = tip !== undefined && (await repository.git(['rev-list', '-1', `${head}..${tip}`])) === '';
    const isWilks =
      name.startsWith('wilk/') ||
      /^Wilk-\w+: /m.test(await repository.git(['log', '-1', '--format=%B', tip ?? head, '--']));
    const isAfresh = !tip || (isMerged && isWilks);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (isAfresh && tip !== head) {
      await repository
        .moveBranch(name, head, tip)
        .catch((error: Error) => Promise.reject(new UsageError(`The branch ${name} can't be made. ${error.message}`)));
      for (const stale of ['baseline.json', 'tip', 'dependencies'])
        rmSync(join(folder, stale), { recursive: true, force: true });
    }
    baselineOf(this.session).keepIn(join(folder, 'baseline.json'));
    this.tip = existsSync(join(folder, 'tip')) ? readFileSync(join(folder, 'tip'), 'utf8') : '';
    await this.refresh();
    const [first] = splitAtNul(
      await repository.git([
        'log',
        '-z',
        '--reverse',
        '--format=%P',
        '--grep=^Wilk-[A-Za-z]*: ',
        `${head}..${this.tip}`,
        '--',
      ]),
    );
    this.start = first?.split(' ')[0] ?? this.tip;
    openBranchOf(this.session).branch = this;
    return isAfresh;
  }

  /** Reads the tip again, since the user may have added commits. Their changes to tests are the new baseline. */
  async refresh(): Promise<string> {
    const tip = await this.readTip();
    if (!tip) throw new Error(`The branch ${this.name} has been deleted. It was at ${this.tip}.`);
    if (this.tip && tip !== this.tip) {
      const theirs = [
        'log',
        '-z',
        '--name-only',
        '--format=',
        '--invert-grep',
        '--grep=^Wilk-',
        `${this.tip}..${tip}`,
        '--',
      ];
      const paths = splitAtNul(await this.repository.git(theirs).catch(() => ''));
      baselineOf(this.session).accept(
        this.session.project,
        paths.map((path) => path.slice(this.repository.prefix.length)),
      );
    }
    if (tip !== this.tip) this.noteTip(tip);
    return tip;
  }

  /** Commits a worktree's tree on the tip. Gives nothing if the branch has moved on from that worktree's base. */
  async commit({ worktree }: Slot, tree: string, message: string): Promise<string | undefined> {
    const commit = await this.repository.commit(tree, [worktree.base], message);
    try {
      await this.repository.moveBranch(this.name, commit, worktree.base);
    } catch (error) {
      if ((await this.refresh()) === worktree.base) throw error;
      return undefined;
    }
    this.noteTip(commit);
    if (worktree.record.stashed) worktree.note({ stashed: undefined });
    await worktree.adopt(commit);
    return commit;
  }

  /** Keeps or removes the worktrees, and lets another session have the branch. */
  async close({ isComplete = false } = {}): Promise<void> {
    if (this.isClosed) return;
    this.isClosed = true;
    openBranchOf(this.session).branch = undefined;
    try {
      const isClear = await this.slots.close();
      if (isClear && isComplete) rmSync(this.folder, { recursive: true, force: true });
    } finally {
      baselineOf(this.session).keepIn(undefined);
      this.lock.release({ session: this.session.id, isFinished: true });
    }
  }

  private noteTip(tip: string): void {
    this.tip = tip;
    replaceFile(join(this.folder, 'tip'), tip);
  }

  private async readTip(): Promise<string | undefined> {
    const { tip, checkedOutIn } = (await this.repository.branch(this.name)) ?? {};
    if (!checkedOutIn) return tip;
    throw new UsageError(
      `The branch ${this.name} is checked out in ${checkedOutIn}, so Wilk can't add to it. Switch away from it there, or name another with --branch.`,
    );
  }
}

export const openBranchOf = perSession((session) => {
  const open: { branch?: Branch } = {};
  session.onClose(async () => {
    await session.idle();
    await open.branch?.close();
  });
  return open;
});

/** The branch on which steps that are claimed in this context land, each as a commit. */
export function branchRunOf({ session, workspace }: WorkContext): Branch | undefined {
  const { branch } = openBranchOf(session);
  return workspace.worktree && branch?.plan && session.state.plan?.source ? branch : undefined;
}
