// A commit's subject in the project's own convention, for work whose worker gave none.
import { posix } from 'node:path';
import type { Change } from '../../git/objects.ts';
import type { Repository } from '../../git/repository.ts';
import { isUsualTest } from '../../proof/test-files.ts';
import { oneLine } from '../../text/sanitise.ts';

const SUBJECTS_READ = 30;
/** Fewer are no convention. */
const LEAST_SUBJECTS = 3;
const LONGEST = 72;
const TYPED = /^(feat|fix|docs|test|refactor|perf|chore|build|ci|style)(?:\([^)]*\))?!?: /;
const PREFIXED = /^[\w./,()!-]+: /;
const DOCUMENT = /\.(?:md|mdx|rst|adoc)$|(?:^|\/)docs?\//i;

/** Newest first, without merges, reverts and the commits of bots. */
export async function recentSubjects(repository: Repository, commit: string): Promise<string[]> {
  const log = await repository.git(['log', '--no-merges', `-${SUBJECTS_READ}`, '--format=%an%x00%s', commit, '--']);
  return log.split('\n').flatMap((line) => {
    const [author = '', subject = ''] = line.split('\0');
    return !subject || author.endsWith('[bot]') || subject.startsWith('Revert "') ? [] : oneLine(subject, 100);
  });
}

/** By the files alone, since a step's words may be in any language. */
function typeOf(changes: readonly Change[]): string {
  const code = changes.filter(({ path }) => !DOCUMENT.test(path) && !isUsualTest(path));
  if (code.length) return code.some(({ before }) => !before) ? 'feat' : 'fix';
  if (!changes.length) return 'chore';
  return changes.some(({ path }) => isUsualTest(path)) ? 'test' : 'docs';
}

/** The folder or file that the project's subjects have named before, or else the folder of the first file. */
function areaOf(changes: readonly Change[], recent: readonly string[]): string {
  const [path = ''] = [...changes.filter((change) => !isUsualTest(change.path)), ...changes].map((each) => each.path);
  const { dir, name } = posix.parse(path);
  const names = [dir, name, ...dir.split('/').reverse()].filter(Boolean);
  return (
    names.find((each) => recent.some((subject) => subject.startsWith(`${each}: `))) ?? (posix.basename(dir) || name)
  );
}

function shortened(subject: string): string {
  if (subject.length <= LONGEST) return subject;
  const [sentence] = /^.{20,71}?(?=[.;] )/u.exec(subject) ?? [];
  return sentence ?? oneLine(subject, LONGEST).replace(/(?<=.{40})[\s,;:]+\S*…$/, '…');
}

/** `words` say what the work is, and `recent` are the project's own subjects. */
export function subjectFor(words: string, changes: readonly Change[], recent: readonly string[]): string {
  const isUsual = (holds: (subject: string) => boolean): boolean =>
    recent.length >= LEAST_SUBJECTS && recent.filter(holds).length > recent.length / 2;
  const prefix = isUsual((subject) => TYPED.test(subject))
    ? typeOf(changes)
    : isUsual((subject) => PREFIXED.test(subject)) && areaOf(changes, recent);
  const text = oneLine(words).replace(/(?<!\.)\.$/, '');
  // A first word with any other capital, digit or mark in it is a name, and stays as it is.
  const cased = isUsual((subject) => /^\p{Ll}/u.test(subject.replace(PREFIXED, '')))
    ? text.replace(/^\p{Lu}\p{Ll}+(?= |$)/u, (word) => word.toLowerCase())
    : text;
  return shortened(prefix && cased && !PREFIXED.test(text) ? `${prefix}: ${cased}` : cased);
}
