// What a session's commits may not hold, and what a worker is told of it.
import { relative } from 'node:path';
import { secretValues } from '../../config/secret-variables.ts';
import type { Barred, CommitRules } from '../../git/checkouts/barred.ts';
import type { Work } from '../../git/checkouts/worktree.ts';
import { matcherOf } from '../../proof/test-files.ts';
import { listOf } from '../../text/format.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Claim, Objection } from '../candidate.ts';
import { findStep } from '../session-plan.ts';
import type { Branch } from './branch.ts';

const FILES_NAMED = 8;

/** For the work of the step `id`, or of a prompt. */
export function commitRulesFor({ session, repository }: Branch, id?: string): CommitRules {
  const ofVariables = Object.entries(session.invocation.env).flatMap(([name, value]) =>
    secretValues({ [name]: value }).map((secret) => [secret, `the value of ${name}`] as const),
  );
  const isAllowed = matcherOf((id && findStep(session, id)?.changes) || []);
  return {
    secrets: new Map([
      ...[...session.secrets.keys, ...session.secrets.inFiles].map((key) => [key, 'a secret'] as const),
      ...ofVariables,
    ]),
    allows: (path) => isAllowed(relative(repository.prefix, path)),
  };
}

export const describeBarred = (barred: readonly Barred[]): string =>
  listOf(
    barred.map(({ path, reason }) => `${path} ${reason}`),
    FILES_NAMED,
  );

/** A model is told once. After that a new file is left out, and a changed one, which can't be, fails the step. */
export function objectionToFiles({ step, claimant, context }: Claim, { nested, barred }: Work): Objection | undefined {
  const objection = (kind: Objection['kind'], cause: string, remedy: string): Objection => ({
    kind,
    cause: oneLine(cause, 120),
    report: `Step ${step.id} is not done: its work can't be committed as it is. ${cause}. ${remedy}`,
  });
  if (nested.length)
    return objection(
      'failed',
      `${listOf(nested, 5)} is a git repository of its own, so its files would be left out`,
      'Remove its .git.',
    );
  const changed = barred.filter(({ isNew }) => !isNew);
  const asked = context.session.state.run.attempts[step.id]?.askedAbout ?? [];
  if (!barred.length || claimant !== 'model' || asked.includes(changed.length ? 'secrets' : 'files'))
    return changed.length ? objection('final', describeBarred(changed), 'A secret is never committed.') : undefined;
  const remedies = [
    changed.length > 0 && 'Take the secret out, or the step fails.',
    changed.length < barred.length && 'Remove or mend each new file, or claim the step again and it is left out.',
    barred.some(({ mayBeAllowed }) => mayBeAllowed) && 'Only the user can allow one, with "changes:" in the plan.',
  ];
  return {
    ...objection('question', describeBarred(barred), remedies.filter(Boolean).join(' ')),
    askedAbout: changed.length ? ['files', 'secrets'] : ['files'],
  };
}
