// Looking at what a branch holds, and taking one commit of Wilk's back.
import type { Step } from '../../plan/model.ts';
import type { IntentOf, IntentResult } from '../../protocol/intents.ts';
import type { Ending, Session, Turn } from '../../runtime/context.ts';
import { inform } from '../../runtime/notices.ts';
import { UsageError } from '../../text/errors.ts';
import { withoutMiddle } from '../../text/fit.ts';
import { listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import { Repository } from '../../git/repository.ts';
import { standingChecksOf } from '../gates/standing.ts';
import { isUsualTest } from '../../proof/test-files.ts';
import { planOf, recordMoves } from '../session-plan.ts';
import type { Branch } from './branch.ts';
import { guardTip, landedSteps, revertCommit, type Revertible } from './guard.ts';
import { branchOf } from './prompt-turn.ts';
import type { Planner } from '../planner.ts';

const MOST_DIFF_BYTES = 300_000;

/** A step's commit or its kept work, or with no step all that the branch adds to `HEAD`. Changed tests come first. */
export async function diffOnBranch(session: Session, name: string, step?: Step): Promise<string> {
  const repository = await Repository.around(session.project.root, session.invocation.env);
  const { commit, keptAt } = session.state.record.steps.get(step?.id ?? '') ?? {};
  const wanted = step ? (commit ?? (keptAt && `refs/heads/${keptAt}`)) : `refs/heads/${name}`;
  if (!wanted) return `Step ${step?.id} has changed no files.`;
  const to = await repository.resolve(`${wanted}^{commit}`);
  if (!to) throw new Error(`${wanted.replace('refs/heads/', '')} is no longer in the repository.`);
  const from = step ? `${to}^` : await repository.git(['merge-base', 'HEAD', to]);
  const rankOf = (part: string): number => {
    const path = /^diff --git "?a\/(.*?)"? "?b\//.exec(part)?.[1] ?? '';
    if (step?.testsChanged?.includes(path.slice(repository.prefix.length))) return 0;
    return isUsualTest(path) ? 1 : session.state.plan?.source?.path.endsWith(`/${path}`) ? 3 : 2;
  };
  const parts = `${await repository.objects.patch(from, to)}`
    .split(/^(?=diff --git )/m)
    .sort((a, b) => rankOf(a) - rankOf(b));
  const patch = parts
    .join('')
    .replace(/^index .*\n|^diff --git .*\n(?=index |new file|deleted file)|^(?:new|deleted) file mode .*\n/gm, '');
  return withoutMiddle(patch.trim(), MOST_DIFF_BYTES) || `${step ? `Step ${step.id}` : name} has changed no files.`;
}

/** The step with this id. With none, the newest commit if it is a prompt's, and otherwise the newest step. */
async function toRevert(branch: Branch, id?: string): Promise<Revertible> {
  const steps = landedSteps(branch);
  const [subject = '', ...body] = (await branch.repository.git(['log', '-1', '--format=%B', branch.tip, '--'])).split(
    '\n',
  );
  if (id === undefined && body.some((line) => line.startsWith('Wilk-Session: ')))
    return { commit: branch.tip, text: subject };
  const step = id === undefined ? steps.at(-1) : steps.find((landed) => landed.id === id);
  if (step) return step;
  throw new UsageError(
    id === undefined
      ? `${branch.name} has no commit of Wilk's to undo.`
      : `Step ${oneLine(id, 40)} is not on ${branch.name}, or has been merged.`,
  );
}

async function revert(turn: Turn, branch: Branch, target: Revertible): Promise<Ending> {
  const { session } = turn;
  const name = target.id === undefined ? `"${target.text}"` : `step ${target.id}`;
  const conflicts = await revertCommit(branch, turn, target, 'The user took it back.');
  if (conflicts.length)
    return {
      status: 'failed',
      reason: `Later work builds on ${name} in ${listOf(conflicts, 5)}, so it can't be reverted alone. Undo that first.`,
    };
  if (target.id !== undefined) recordMoves(session, target.id, ['REOPEN']);
  inform(session, `Reverted ${name} on ${branch.name}.`);
  // The preview named these, so the yes covers them.
  for (const command of standingChecksOf(planOf(session)).keys()) branch.planner.approved.add(command);
  await guardTip(branch, turn, false);
  return { status: 'completed' };
}

/** Previews a revert, or gives the work of the turn that makes it. */
export async function undoOnBranch(
  planner: Planner,
  { toStep, apply, previewed }: IntentOf<'undo'>,
): Promise<IntentResult | ((turn: Turn) => Promise<Ending>)> {
  const { session } = planner;
  // The checks run code that a model wrote, so they stay as confined as they were.
  if (session.state.record.wasConfined) session.changeSettings({ 'commands.sandbox': true });
  const branch = await branchOf(planner);
  try {
    const target = await toRevert(branch, toStep);
    if (previewed && previewed.history !== target.commit)
      throw new Error(`${branch.name} has moved on since that preview, so nothing was changed.`);
    if (apply) return (turn) => revert(turn, branch, target).finally(() => branch.close());
    const { files } = await branch.store.countLines(`${target.commit}^`, target.commit, branch.plan);
    const checks = [...standingChecksOf(planOf(session))].filter(([, steps]) =>
      steps.some(({ id }) => id !== target.id),
    );
    const text = [
      `Revert ${target.id === undefined ? '' : `step ${target.id} `}"${target.text}" on ${branch.name}, by a new commit.`,
      ...(files.length ? [`Files: ${listOf(files, 10)}`] : []),
      ...(checks.length
        ? [
            `Then run again: ${listOf(
              checks.map(([command]) => oneLine(command, 80)),
              10,
            )}`,
          ]
        : []),
    ];
    await branch.close();
    return { text: text.join('\n'), previewed: { history: target.commit, files: [] } };
  } catch (error) {
    await branch.close();
    throw error;
  }
}
