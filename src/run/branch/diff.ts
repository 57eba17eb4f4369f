import { branchState } from '../../git/branch-state.ts';
import { Repository } from '../../git/repository.ts';
import type { Step } from '../../plan/model.ts';
import { isUsualTest } from '../../proof/test-files.ts';
import type { Session } from '../../runtime/context.ts';
import { withoutMiddle } from '../../text/fit.ts';

const MOST_DIFF_BYTES = 300_000;

/** A step's commits or its kept work, or with no step all that the branch adds to its base. Changed tests come first. */
export async function diffOnBranch(session: Session, name: string, step?: Step): Promise<string> {
  const repository = await Repository.around(session.project.root, session.invocation.env);
  const { commit, keptAt } = session.state.record.steps.get(step?.id ?? '') ?? {};
  const { base } = session.state.record.onBranch;
  const wanted = step ? (commit ?? (keptAt && `refs/heads/${keptAt}`)) : `refs/heads/${name}`;
  if (!wanted) return `Step ${step?.id} has changed no files.`;
  const to = await repository.resolve(`${wanted}^{commit}`);
  if (!to) throw new Error(`${wanted.replace('refs/heads/', '')} is no longer in the repository.`);
  const { steps, fork = to } = await branchState(repository, { name, base });
  const { key } = steps.find((each) => each.commit === to) ?? {};
  const commits = key ? steps.flatMap((each) => (each.key === key ? each.commit : [])) : [to];
  const ranges = step ? commits.map((each) => [`${each}^`, each] as const) : [[fork, to] as const];
  const patches = await Promise.all(ranges.map(([before, after]) => repository.objects.patch(before, after)));
  const rankOf = (part: string): number => {
    const path = /^diff --git "?a\/(.*?)"? "?b\//.exec(part)?.[1] ?? '';
    if (step?.testsChanged?.includes(path.slice(repository.prefix.length))) return 0;
    return isUsualTest(path) ? 1 : session.state.plan?.source?.path.endsWith(`/${path}`) ? 3 : 2;
  };
  const parts = patches
    .join('')
    .split(/^(?=diff --git )/m)
    .sort((a, b) => rankOf(a) - rankOf(b));
  const patch = parts
    .join('')
    .replace(/^index .*\n|^diff --git .*\n(?=index |new file|deleted file)|^(?:new|deleted) file mode .*\n/gm, '');
  return withoutMiddle(patch.trim(), MOST_DIFF_BYTES) || `${step ? `Step ${step.id}` : name} has changed no files.`;
}
