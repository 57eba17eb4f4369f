// What commands did to history in a checkout's `.git`, which is private, and is made anew whenever the checkout moves.
import type { Script } from './checkout.ts';
import type { GitFolder } from './git-folder.ts';

export interface OwnRef {
  /** `head`, `stash-0`, or a branch's or a tag's name. */
  name: string;
  commit: string;
}

/** Where a bundle has its refs. */
export const BUNDLED = 'refs/bundled';

const IN_OWN_GIT = 'export GIT_DIR="$GIT_WORK_TREE/.git" GIT_ALLOW_PROTOCOL=none';

const LIST = `${IN_OWN_GIT}
git log -1 --format='%H head' HEAD -- || :
git rev-list --walk-reflogs refs/stash -- 2>/dev/null | awk '{ print $1, "stash-" NR - 1 }'
git for-each-ref --format='%(objectname) %(refname:lstrip=1)' refs/heads refs/tags`;

const BUNDLE = `${IN_OWN_GIT}
revisions=$(cat)
while [ $# -gt 0 ]; do git update-ref "${BUNDLED}/$1" "$2"; shift 2; done
[ -z "$(echo "$revisions" | git rev-list -1 --stdin)" ] || echo "$revisions" | git bundle create -q - --stdin`;

/** The commits that the checkout's git was given. */
export function givenCommits(given: GitFolder, base: string): Set<string> {
  const refs = Object.entries(given).flatMap(([path, text]) => (/^(?:packed-)?refs/.test(path) ? text : []));
  return new Set([base, ...(refs.join('\n').match(/^\w+/gm) ?? [])]);
}

/** Its `HEAD` if that has moved, and the refs that are at none of the `given` commits. */
export async function ownRefs(run: Script, given: ReadonlySet<string>, base: string): Promise<OwnRef[]> {
  return [...String(await run(LIST)).matchAll(/^(\w+) (\S+)$/gm)]
    .map(([, commit = '', name = '']) => ({ commit, name }))
    .filter(({ commit, name }) => (name === 'head' ? commit !== base : !given.has(commit)));
}

/** A git bundle of what these refs have beyond the `known` commits. Empty if that is nothing. */
export function bundleOf(run: Script, refs: readonly OwnRef[], known: Iterable<string>): Promise<Buffer> {
  const revisions = [...refs.map(({ name }) => `${BUNDLED}/${name}`), ...[...known].map((commit) => `^${commit}`)];
  const args = refs.flatMap(({ name, commit }) => [name, commit]);
  return run(BUNDLE, args, Buffer.from(revisions.join('\n')));
}

/** The subjects of the commits that its `HEAD` has and `base` lacks, newest first. */
export async function ownSubjects(run: Script, base: string): Promise<string[]> {
  const log = await run(`${IN_OWN_GIT}\ngit log --format=%s HEAD "^$1" -- || :`, [base]);
  return String(log).split('\n').filter(Boolean);
}
