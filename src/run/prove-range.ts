// `wilk prove`: anybody's commits as the steps of a plan, each given to the prover.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { sandboxSettingsOf } from '../exec/sandbox/settings.ts';
import { stateFolder } from '../files/paths.ts';
import { removeAll } from '../files/remove.ts';
import { Checkouts } from '../git/checkouts/checkouts.ts';
import { ignoredInCheckout, treeOfCheckout } from '../git/checkouts/uncommitted.ts';
import type { Tree } from '../git/objects.ts';
import { commitsIn, resolveRange, type Range } from '../git/range.ts';
import { Repository } from '../git/repository.ts';
import { folderNameFor, takeWorkLock } from '../journal/work-lock.ts';
import type { Doubt } from '../plan/model.ts';
import { findDoubts } from '../proof/doubts/doubts.ts';
import { prove, type Miss, type Pass, type Verdict } from '../proof/prove.ts';
import { Passes } from '../proof/trees.ts';
import type { IntentOf } from '../protocol/intents.ts';
import type { Ending, Session, Turn } from '../runtime/context.ts';
import { inform } from '../runtime/notices.ts';
import { stepsNeedingYou } from '../session/step-marks.ts';
import { UsageError } from '../text/errors.ts';
import { listOf } from '../text/format.ts';
import { oneLine } from '../text/sanitise.ts';
import { buildCommand, likelyTestCommand } from '../workspace/project-checks.ts';
import type { CheckTerms } from './check-runner.ts';
import { causeOfFailure } from './check-runner.ts';
import { proofFactsOf } from './complete.ts';
import { mayLackBuild } from './rehearsal/first-checks.ts';
import { movesForProof } from './reopen.ts';
import { doubtsFrom } from './review/gate.ts';
import { review } from './review/review.ts';
import { requireReviewer } from './review/reviewer.ts';
import { planOf, recordMoves } from './session-plan.ts';
import { CleanTrees } from './targets/clean-trees.ts';

const NO_CHECK = `Wilk can't tell how this project is tested. Name the command, as in: wilk prove --check "make test"`;

/** One row of the report. */
interface Piece {
  subject: string;
  parent: string;
  head: Tree;
  /** Absent for uncommitted work. */
  commit?: string;
  /** The newest commit whose message says what it is for. */
  last: string;
}

interface Job {
  checkouts: Checkouts;
  passes: Passes;
  checks: string[];
  mayChange?: string[];
}

async function piecesOf(checkouts: Checkouts, range: Range, isEach: boolean): Promise<Piece[]> {
  const { repository, store } = checkouts;
  const committed = await store.treeOf(range.head);
  const files = range.hasUncommitted ? await treeOfCheckout(checkouts, range.head) : committed;
  if (!isEach) {
    const isEmpty = files === (await store.treeOf(range.base));
    return isEmpty
      ? []
      : [
          {
            subject: range.name,
            parent: range.base,
            head: files,
            last: range.head,
            commit: files === committed ? range.head : undefined,
          },
        ];
  }
  const pieces: Piece[] = [];
  for (const { commit, parent, subject } of await commitsIn(repository, range))
    pieces.push({ subject, parent, commit, last: commit, head: await store.treeOf(commit) });
  return files === committed
    ? pieces
    : [...pieces, { subject: 'Uncommitted changes', parent: range.head, last: range.head, head: files }];
}

async function reasonFor({ checkouts }: Job, session: Session, { commit }: Piece, { run }: Miss): Promise<string> {
  const cause = causeOfFailure(run);
  if (run.summary.startsWith('Timed out')) return `${cause}. If the check needs longer, raise commands.timeout_s.`;
  if (run.verdict === 'unprepared' || checkouts.packages.missing) {
    const remedy = checkouts.options.isConfined
      ? ' Install them here first, or name their registry with --allow-host.'
      : '';
    const { missing } = checkouts.packages;
    const failed = missing ? `${oneLine(missing.command, 60)} failed` : run.summary;
    return `Its packages could not be installed, or its set-up failed (${failed}).${remedy}`;
  }
  const isHere = commit === undefined || commit === (await checkouts.repository.resolve('HEAD'));
  const ignored = isHere ? await ignoredInCheckout(checkouts) : [];
  if (ignored.length)
    inform(
      session,
      `A clean checkout lacks these ignored files of yours: ${listOf(ignored, 8)}. If the check needs one, commit it, name it in .worktreeinclude, or build it in the check or in worktree.setup.`,
    );
  return cause;
}

/** With no plan, the commits' messages are all that says what the work was to do. */
async function reviewPiece(
  { checkouts, passes }: Job,
  turn: Turn,
  id: string,
  piece: Piece,
  { runs }: Pass,
): Promise<Doubt[]> {
  const { settings } = turn.session.invocation;
  if (!settings.review) return [];
  const { parent, head, last } = piece;
  const base = await checkouts.store.treeOf(parent);
  if (base === head) return [];
  const messages = await checkouts.repository.git(['log', '--reverse', '--format=%B', `${parent}..${last}`, '--']);
  const request = { id, text: messages || 'Uncommitted changes, with no word on what they are for.' };
  const treesFor = (terms: CheckTerms): CleanTrees => new CleanTrees(checkouts, passes, parent, terms);
  const tests = settings['proof.tests'];
  return doubtsFrom(await review({ context: turn, request, checkouts, parent, base, head, runs, tests, treesFor }));
}

/** If a check passes only after the project's build, that is run before every check from now on. */
async function withBuildIfNeeded(
  checkouts: Checkouts,
  session: Session,
  proveIt: () => Promise<Verdict>,
): Promise<Verdict> {
  const verdict = await proveIt();
  if (verdict.verdict === 'passed' || !mayLackBuild(verdict.run) || (checkouts.options.setup ?? checkouts.build))
    return verdict;
  Object.assign(checkouts, { build: buildCommand(session.project.root), isBuildApproved: true });
  const built = checkouts.build === undefined ? verdict : await proveIt();
  if (built.verdict === 'passed') inform(session, `Every check runs after ${checkouts.build}.`);
  else checkouts.build = undefined;
  return built;
}

async function provePiece(job: Job, turn: Turn, id: string, piece: Piece): Promise<void> {
  const { checkouts, passes, checks, mayChange } = job;
  const { session } = turn;
  const { store } = checkouts;
  const { parent, head, commit } = piece;
  await Promise.all([parent, commit ?? parent].map((each) => store.fetchFilesOf(each)));
  const base = await store.treeOf(parent);
  session.commit({ type: 'step_work', id, commit, ...(await store.countLines(base, head)) });
  recordMoves(session, id, ['CLAIM']);
  const terms = { context: { ...turn, stepId: id }, asking: () => ({ origin: 'user', isApproved: true }) as const };
  const tests = session.invocation.settings['proof.tests'];
  const [trees, subject] = [new CleanTrees(checkouts, passes, parent, terms), { base, head, mayChange, tests }];
  const verdict = await withBuildIfNeeded(checkouts, session, () => prove(trees, subject, checks));
  if (verdict.verdict === 'passed') {
    const doubts = [
      ...(await findDoubts(trees, subject, verdict)),
      ...(await reviewPiece(job, turn, id, piece, verdict)),
    ];
    const facts = proofFactsOf({ ...verdict, doubts });
    return recordMoves(session, id, movesForProof(facts.proof), { facts });
  }
  if (verdict.run.verdict !== 'none')
    return recordMoves(session, id, ['LAST_MISS'], {
      facts: { reason: await reasonFor(job, session, piece, verdict) },
    });
  recordMoves(session, id, ['ABANDON', 'REOPEN']);
  throw new Error(`The check did not run (${verdict.run.summary}).`);
}

/** The folder is the same each time, so that a compiler's cache is still warm. A second proof at once gets another. */
async function openCheckouts(
  session: Session,
  repository: Repository,
  commands: string[],
): Promise<[Checkouts, () => Promise<void>]> {
  const { settings } = session.invocation;
  const subject = `${repository.top}\nprove`;
  const lock = await takeWorkLock(subject, session.id);
  const folder = join(stateFolder(), 'proofs', typeof lock === 'string' ? session.id : folderNameFor(subject));
  const close = async (checkouts?: Checkouts): Promise<void> => {
    const keepsFiles = typeof lock !== 'string' && (await checkouts?.usesCargo());
    await checkouts?.close({ keepsFiles });
    const gone = keepsFiles ? readdirSync(folder).filter((name) => !name.startsWith('clean-')) : [''];
    await Promise.all(gone.map((name) => removeAll(join(folder, name))));
    if (typeof lock !== 'string') lock.release({ session: session.id, isFinished: true });
  };
  const checkouts = await Checkouts.open(repository, {
    folder,
    commands,
    isConfined: settings['commands.sandbox'],
    settings: () => sandboxSettingsOf(session.invocation),
    setup: settings['worktree.setup'],
  }).catch((error: unknown) => close().then(() => Promise.reject(error)));
  return [checkouts, () => close(checkouts)];
}

/** Throws a `UsageError` for what can't be proved. Otherwise gives the work of the turn that proves it. */
export async function prepareProof(
  session: Session,
  options: IntentOf<'prove'>,
): Promise<(turn: Turn) => Promise<Ending>> {
  const { settings, env } = session.invocation;
  const repository = await Repository.around(session.project.root, env, 'A proof');
  const range = await resolveRange(repository, options.range);
  const usual = likelyTestCommand(session.project.root);
  const checks = [options.checks, settings['plan.checks'], usual ? [usual] : []].find((some) => some?.length);
  if (!checks) throw new UsageError(NO_CHECK);
  if (settings.review) await requireReviewer(session, true);
  const [checkouts, close] = await openCheckouts(session, repository, checks);
  try {
    const pieces = await piecesOf(checkouts, range, options.each === true);
    if (!pieces.length)
      throw new UsageError(
        `${range.name} changes no file, so there is nothing to prove. Give a range, such as HEAD~1..HEAD.`,
      );
    // Nobody mends the cause between two commits, and a registry that is out of reach is slow to say so.
    checkouts.packages.failures = new Map();
    const job = { checkouts, checks, passes: new Passes(), mayChange: options.changes };
    const steps = pieces.map(({ subject }) => ({
      text: oneLine(subject, 200) || 'No subject',
      check: checks.join(' && '),
    }));
    const work = async (turn: Turn): Promise<Ending> => {
      session.commit({ type: 'load_plan', draft: { tasks: [{ text: range.name, steps }] }, range: range.name });
      for (const [index, piece] of pieces.entries()) await provePiece(job, turn, `1.${index + 1}`, piece);
      const unreviewed = [...session.state.record.steps].flatMap(([id, record]) => (record.review?.failure ? id : []));
      // In CI nobody reads the report of a command that has passed.
      const isOtherwiseSound = !stepsNeedingYou(planOf(session)).length;
      return unreviewed.length && isOtherwiseSound
        ? { status: 'stopped', reason: `Not reviewed: ${listOf(unreviewed, 12)}.` }
        : { status: 'completed' };
    };
    return (turn) => work(turn).finally(close);
  } catch (error) {
    await close();
    throw error;
  }
}
