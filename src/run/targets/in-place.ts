// Steps that are done and proved in one live folder: the user's own, or the worktree of a prompt's turn.
import { relative } from 'node:path';
import type { Entry } from '../../git/objects.ts';
import { planChecks, stepsLeft } from '../../plan/checks.ts';
import type { Step } from '../../plan/model.ts';
import { History, asBefore } from '../../proof/history.ts';
import { matcherOf } from '../../proof/test-files.ts';
import { firstSnapshotOfTurn } from '../../runtime/checkpoints.ts';
import type { Session, Turn, WorkContext } from '../../runtime/context.ts';
import { wasIgnored } from '../../workspace/checkpoints/compare.ts';
import type { Snapshot } from '../../workspace/checkpoints/snapshots.ts';
import { entryOf } from '../../workspace/checkpoints/store.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { ClaimResult } from '../attempt.ts';
import type { Candidate, Checkable, Claim, Evidence, Objection, Target } from '../candidate.ts';
import { runCheck } from '../check-runner.ts';
import { runLastRound, settleStanding, standingChecksOf } from '../gates/standing.ts';
import type { Planner } from '../planner.ts';
import { findStep, planOf } from '../session-plan.ts';
import { FolderFiles, pathsNamedBy } from './folder-files.ts';
import { FolderTrees } from './folder-trees.ts';
import { termsOfStep } from './own-work.ts';
import { readBaseline, saveBaseline } from './saved-baseline.ts';
import { saveUnfinished, takeUnfinished } from './unfinished-work.ts';

/** A snapshot this recent was the end of the step before, and does for the beginning of the next. */
const FRESH_MS = 500;

export class InPlace implements Target {
  history = new History();
  private readonly session: Session;
  private readonly files: FolderFiles;
  /** What has changed since the last piece of work ended, as it was. */
  private present = new Map<string, Entry | null>();
  private readonly uncopied = new Set<string>();
  /** No turn has worked since the last look, so whatever has changed is the user's doing. */
  private isAtRest = false;
  /** How many of the history's works belong to a plan that was finished before this turn. */
  private finished = 0;
  /** The last event whose checkpoint has been looked at. */
  private seq = 0;
  /** The checks that last ran on earlier code and wrote files, with their usual time. */
  private readonly stale = new Map<string, number>();

  constructor(
    private readonly planner: Planner,
    private readonly workspace: Workspace,
  ) {
    this.session = planner.session;
    this.files = new FolderFiles(workspace);
    const saved = this.isProject ? readBaseline(this.session) : undefined;
    if (!saved) return;
    for (const held of saved.past) this.history.add(null, held);
    Object.assign(this, { present: saved.present, isAtRest: saved.isAtRest, seq: this.session.state.seq });
    this.files.seen = saved.seen;
  }

  /** Whether there is anything to compare with. Commands alone need no proof, and so no snapshots. */
  get isWatching(): boolean {
    return this.files.seen !== undefined;
  }

  /** For a new run, which takes the files as it finds them, but for what a model left in a step that it didn't finish. */
  async beginRun(context: WorkContext): Promise<void> {
    const hasWorkers = stepsLeft(planOf(this.session)).some(({ run }) => run === null);
    Object.assign(this, {
      history: hasWorkers ? await takeUnfinished(this.session) : new History(),
      present: new Map(),
      isAtRest: false,
    });
    this.planner.standing.lastRuns.clear();
    this.uncopied.clear();
    this.seq = this.session.state.seq;
    this.files.seen = undefined;
    if (hasWorkers) await this.files.look(context, this.namedPaths());
  }

  /** Before a turn's model can act, so that only the user's changes count as theirs. */
  async beginTurn(context: WorkContext): Promise<void> {
    if (!this.isWatching) return;
    await this.look(context);
    if (stepsLeft(planOf(this.session)).length) return;
    this.endWork(null);
    this.finished = this.history.works.length;
  }

  /** For a plan that the model has made or changed. A new one doesn't answer for what was done under a finished one. */
  async watch(context: WorkContext, isNewPlan: boolean): Promise<void> {
    if (isNewPlan) for (const { held } of this.history.works.slice(0, this.finished)) held.clear();
    if (isNewPlan) for (const work of this.history.works) work.by = null;
    if (planOf(this.session).tasks.some(({ steps }) => steps.some(({ check }) => check !== null)))
      await this.look(context);
  }

  async withWorkspace<Value>(turn: Turn, step: Step, work: (inside: Turn) => Promise<Value>): Promise<Value> {
    if (!this.isWatching && step.run !== null) return work(turn);
    const { latest } = this.workspace.snapshots;
    await this.look(turn, latest && Date.now() - latest.time < FRESH_MS ? latest : undefined);
    this.endWork(null, step.run === null ? step : undefined);
    try {
      return await work(turn);
    } finally {
      // What a step leaves when it is not done is still that step's doing.
      if (findStep(this.session, step.id)?.status !== 'COMPLETED')
        await this.look({ ...turn, signal: new AbortController().signal });
      this.endWork(step.id);
    }
  }

  async hasChanges(context: WorkContext): Promise<boolean> {
    await this.look(context);
    const { base, head } = await this.checkable();
    return base !== head || !head || this.uncopied.size > 0;
  }

  async propose(claim: Claim): Promise<Candidate> {
    const { context, step } = claim;
    if (this.isWatching || (!claim.isCommand && claim.claimant === 'model')) await this.look(context);
    // Files that are put back after a kill in the trial have new times, so they must be known by their content.
    if (step.run === null) this.save(step);
    const terms = termsOfStep(this.session, step, this.history);
    return {
      ...(await this.checkable()),
      ...terms,
      claim,
      context,
      isGuarded: false,
      ahead: [],
      lacks: () => Promise.resolve([]),
    };
  }

  async land(
    { claim: { context, step } }: Candidate,
    { changedTests }: Evidence,
    complete: () => ClaimResult,
  ): Promise<ClaimResult> {
    await this.rebuild(context);
    if (!this.isWatching) return complete();
    // What its checks wrote is no part of the next step's work.
    await this.look(context, this.workspace.snapshots.latest);
    const result = complete();
    const isAllowed = matcherOf(step.changes ?? []);
    const isAccepted = (path: string): boolean => isAllowed(path) || changedTests?.paths.includes(path) === true;
    this.history.add(step.id, this.present);
    this.present = new Map();
    this.accept(isAccepted);
    this.save();
    return result;
  }

  async reject({ context }: Candidate, objection: Objection): Promise<Objection> {
    if (!context.signal.aborted) await this.rebuild(context);
    return objection;
  }

  withdraw(): void {}

  /** Ends a run or a turn. Changes until the next look are the user's, unless a job that could make them still runs. */
  async finish(context: WorkContext): Promise<void> {
    if (!this.isWatching) return;
    // Also after an interrupt, or the model's changes would later pass for the user's.
    const calm = { ...context, signal: new AbortController().signal };
    await this.look(calm);
    const files = await this.checkable();
    const { works } = this.history;
    const rest = files.base === files.head && files.head ? [] : [{ by: null, files: this.present, held: this.present }];
    const round = await runLastRound(this.planner, context, { ...files, works: [...works, ...rest] });
    settleStanding({ planner: this.planner, context }, round, this.history);
    await this.look(calm, this.workspace.snapshots.latest);
    this.isAtRest = !this.session.state.hasLiveJobs;
    this.save();
  }

  private get isProject(): boolean {
    return this.workspace === this.session.project;
  }

  private get planFile(): string | undefined {
    const path = this.session.state.plan?.source?.path;
    return path && relative(this.workspace.root, path);
  }

  private namedPaths(): string[] {
    const plan = planOf(this.session);
    const checks = [
      ...stepsLeft(plan).flatMap(({ check }) => check ?? []),
      ...planChecks(plan),
      ...standingChecksOf(plan).keys(),
    ];
    return [...new Set([...new Set(checks)].flatMap(pathsNamedBy))];
  }

  /** Takes note of what has changed since the last look. A model can change files first and make its plan second. */
  private async look(context: WorkContext, known?: Snapshot): Promise<void> {
    const { files, session } = this;
    const first = this.isWatching ? undefined : firstSnapshotOfTurn(context);
    if (!this.isWatching) this.seq = Number(session.state.turn?.node.id);
    // The file tools keep their own copies, also of what snapshots leave out.
    const all = this.isProject ? session.state.checkpoints : [];
    const checkpoints = all.slice(all.findLastIndex(({ seq }) => seq <= this.seq) + 1);
    const isUnseen = (path: string, time: number): boolean => {
      const { latest } = this.workspace.snapshots;
      return (
        (!this.isWatching && time <= (first?.time ?? Infinity)) || (latest !== undefined && wasIgnored(latest, path))
      );
    };
    const copies = checkpoints.flatMap(({ revisions, time }) =>
      revisions.filter(({ path }) => !path.startsWith('/') && isUnseen(path, time)),
    );
    this.seq = session.state.seq;
    if (first) files.seen = { tree: first.tree, ignored: new Map(), stamps: first.large };

    const { earlier, uncopied } = await files.look(
      context,
      [...this.namedPaths(), ...copies.map(({ path }) => path)],
      known,
    );
    const found = asBefore([...copies.map(({ path, before }) => new Map([[path, entryOf(before)]])), earlier]);
    if (this.isAtRest) {
      this.history.add(null, new Map([...found].filter(([path]) => path !== this.planFile)));
      this.accept((path) => found.has(path) || uncopied.includes(path));
      this.isAtRest = false;
      return this.save();
    }
    for (const path of uncopied) this.uncopied.add(path);
    for (const [path, before] of found)
      if (path !== this.planFile && !this.present.has(path)) this.present.set(path, before);
  }

  private async checkable(): Promise<Checkable> {
    const { files, history, stale } = this;
    const head = await files.tree();
    const { objects } = files;
    return {
      head,
      base: head && (await objects.edit(head, this.present)),
      held: history.held,
      works: history.works,
      uncopied: [...this.uncopied],
      tests: this.session.invocation.settings['proof.tests'],
      isInPlace: true,
      treesFor: (terms) => new FolderTrees(objects, terms, head, stale),
    };
  }

  /** A trial must not leave the user with a build of the earlier code, so its check runs once more on the present one. */
  private async rebuild(context: WorkContext): Promise<void> {
    const terms = { context, asking: () => ({ origin: 'plan' }) as const };
    for (const [command, usualMs] of this.stale)
      await runCheck(terms, { workspace: this.workspace }, command, { purpose: 'check', usualMs });
    this.stale.clear();
  }

  private accept(isAccepted: (path: string) => boolean): void {
    this.history.accept(isAccepted);
    for (const paths of [this.present, this.uncopied])
      for (const path of paths.keys()) if (isAccepted(path)) paths.delete(path);
  }

  /** `next` is the step that a worker is about to begin. */
  private endWork(by: string | null, next?: Step): void {
    this.history.add(by, this.present);
    this.present = new Map();
    this.save(next);
  }

  /** `active` is the step that a worker is at. */
  private save(active?: Step): void {
    const { session, history, present, isAtRest } = this;
    const { seen } = this.files;
    if (!this.isProject || !seen) return;
    const begun = active ? [{ by: active.id, files: present, held: present }] : [];
    if (this.planner.run) saveUnfinished(session, seen.tree, [...history.works, ...begun], active);
    else saveBaseline(session, { past: history.held, present, seen, isAtRest });
  }
}
