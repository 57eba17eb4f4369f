// What a session's commits may not hold, and what a worker is told of it.
import { relative } from 'node:path';
import { hideKeys } from '../../config/keys.ts';
import { SHORTEST_SECRET, secretValues } from '../../config/secret-variables.ts';
import type { Barred, CommitRules } from '../../git/checkouts/barred.ts';
import type { Work } from '../../git/checkouts/worktree.ts';
import { matcherOf } from '../../proof/test-files.ts';
import { listOf } from '../../text/format.ts';
import { mapStrings } from '../../text/json.ts';
import { oneLine } from '../../text/sanitise.ts';
import type { Claim, Objection } from '../candidate.ts';
import { findStep } from '../session-plan.ts';
import type { Branch } from './branch.ts';

const FILES_NAMED = 8;

/** For the work of the step `id`, or of a prompt. */
export function commitRulesFor({ session, repository, checkouts }: Branch, id?: string): CommitRules {
  const ofVariables = Object.entries(session.invocation.env).flatMap(([name, value]) =>
    secretValues({ [name]: value }).map((secret) => [secret, `the value of ${name}`] as const),
  );
  const isAllowed = matcherOf((id && findStep(session, id)?.changes) || []);
  return {
    secrets: new Map([
      ...[...session.secrets.keys, ...session.secrets.inFiles, ...checkouts.packages.includedSecrets].map(
        (key) => [key, 'a secret'] as const,
      ),
      ...ofVariables,
    ]),
    allows: (path) => isAllowed(relative(repository.prefix, path)),
  };
}

/** For the words of a commit's message. As with its files, a value that the repository has already is no secret. */
export async function withoutSecrets<Words>(branch: Branch, words: Words): Promise<Words> {
  const json = JSON.stringify(words);
  const said = [...commitRulesFor(branch).secrets.keys()].filter(
    (value) => value.length >= SHORTEST_SECRET && json.includes(JSON.stringify(value).slice(1, -1)),
  );
  const isKnown = await Promise.all(said.map((value) => branch.store.holds([branch.tip], value)));
  const secrets = said.filter((_value, at) => !isKnown[at]).sort((a, b) => b.length - a.length);
  return secrets.length ? mapStrings(words, (text) => hideKeys(text, secrets)) : words;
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
