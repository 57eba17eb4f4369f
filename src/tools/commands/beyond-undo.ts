// Commands in the sandbox run unasked because undo can take them back. These are the known ones that it can't.
import { basename, dirname, join, relative } from 'node:path';
import picomatch from 'picomatch';
import { isWithin, statsOf } from '../../files/paths.ts';
import { entriesOf } from '../../files/walk.ts';
import { isCache, isPackages } from '../../git/checkouts/installed.ts';
import type { Analysis, CdHistory } from '../../policy/analysis.ts';
import { matchesAny } from '../../policy/rule.ts';
import { REMOTE_LOSSES, pathOf, pathsChangedBy, type PathContext } from '../../policy/warnings.ts';
import { literal, operandsOf, type Word } from '../../policy/word.ts';
import { takeSnapshot } from '../../runtime/checkpoints.ts';
import type { WorkContext } from '../../runtime/context.ts';
import { oneLine } from '../../text/sanitise.ts';

const DELETES = 'rm, unlink, shred, rimraf';
const CLEANS_IGNORED = 'git clean -x, git clean -X';
const ONLY_SHOWS = 'git clean -n, git clean --dry-run';
const OVERWRITES = 'cp, mv, install, truncate, tee, dd';
/** What a build or a test run makes again. */
const OUTPUT =
  /(?:^|\/)(?:dist|build|out|target|obj|coverage|htmlcov|tmp|temp|logs?|test-results|\.(?:next|nuxt|svelte-kit|output|coverage|nyc_output|DS_Store)|[^/]+\.(?:log|o|a|so|class|tmp|map))(?:\/|$)/;

interface Target {
  word: Word;
  cds: CdHistory;
  /** Unless it deletes, only a file at just that path is lost. */
  deletes: boolean;
  /** Of `find`. */
  name?: string;
}

function targetsOf({ parts, outputs }: Analysis): Target[] {
  const named = parts.flatMap((part): Target[] => {
    const { words, cds } = part;
    const is = (patterns: string): boolean => matchesAny(words, patterns) === 'yes';
    if (is(DELETES)) return operandsOf(words.slice(1)).map((word) => ({ word, cds, deletes: true }));
    if (is(CLEANS_IGNORED) && !is(ONLY_SHOWS)) {
      const paths = operandsOf(words.slice(words.findIndex(({ text }) => text === 'clean') + 1));
      return (paths.length ? paths : [literal('.')]).map((word) => ({ word, cds, deletes: true }));
    }
    const changed = pathsChangedBy(part);
    const name = words[words.findIndex(({ text }) => text === '-name') + 1 || -1]?.text;
    if (is('find -delete')) return changed.map((word) => ({ word, cds, deletes: true, name }));
    return is(OVERWRITES) ? changed.slice(is('mv') ? -1 : 0).map((word) => ({ word, cds, deletes: false })) : [];
  });
  return [...named, ...outputs.map(({ file, cds }) => ({ word: file, cds, deletes: false }))];
}

/** The files that a shell would put in a pattern's place. */
function matching(pattern: string): string[] {
  if (pattern === '/' || statsOf(pattern)) return [pattern];
  const isMatch = picomatch(basename(pattern));
  return matching(dirname(pattern)).flatMap((folder) =>
    entriesOf(folder).flatMap(({ name }) => (isMatch(name) ? join(folder, name) : [])),
  );
}

/** The user's files that it would destroy, and that no checkpoint holds. */
async function lostFiles(context: WorkContext, analysis: Analysis, paths: PathContext): Promise<string[]> {
  const { root } = context.workspace;
  const isUsers = (path: string): boolean =>
    !OUTPUT.test(path) &&
    !isCache(root, path) &&
    !path.split('/').some((_, end, names) => isPackages(root, names.slice(0, end + 1).join('/'))) &&
    statsOf(join(root, path))?.isSymbolicLink() === false &&
    (statsOf(join(root, path))?.birthtimeMs ?? 0) < performance.timeOrigin;
  const targets = targetsOf(analysis).flatMap(({ word, cds, ...how }) => {
    const path = pathOf(word, cds, paths, { isExact: true });
    return (path ? matching(path) : [])
      .filter((each) => isWithin(root, each) && (how.deletes || statsOf(each)?.isFile()))
      .map((each) => ({ ...how, path: relative(root, each) }))
      .filter((target) => isUsers(target.path) || target.path === '');
  });
  if (!targets.length) return [];
  const snapshot = await takeSnapshot(context).catch(() => undefined);
  if (!snapshot) return targets.flatMap(({ path, deletes }) => (deletes ? path || '.' : []));
  const repositories = [...snapshot.repositories].filter((entry) => entry !== '.git');
  const uncopied = [...snapshot.ignored, ...snapshot.large.keys(), ...repositories].map((path) =>
    path.replace(/\/$/, ''),
  );
  return targets.flatMap(({ path, name }) =>
    uncopied
      .flatMap((each) => (isWithin(each, path) ? path : isWithin(path, each) ? each : []))
      .filter((lost) => isUsers(lost) && (!name || picomatch.isMatch(basename(lost), name, { dot: true }))),
  );
}

/** A warning for each thing that the command is known to destroy for good. */
export async function lossesBy(context: WorkContext, analysis: Analysis, paths: PathContext): Promise<string[]> {
  const has = (patterns: string, but = ''): boolean =>
    analysis.parts.some(({ words }) => matchesAny(words, patterns) === 'yes' && matchesAny(words, but) !== 'yes');
  const hasHosts = context.session.invocation.settings['commands.hosts'].length > 0;
  const isForcedTwice = analysis.parts.some(
    ({ words }) =>
      matchesAny(words, 'git clean') === 'yes' &&
      /f.*f/.test(words.map(({ text }) => /^-(?:[a-zA-Z]+|-force)$/.exec(text)).join()),
  );
  const files = [...new Set(await lostFiles(context, analysis, paths))];
  return [
    !files.length && has(CLEANS_IGNORED, ONLY_SHOWS) && "deletes ignored files, which undo can't bring back",
    isForcedTwice && "deletes nested repositories, which undo can't bring back",
    files.length > 0 && `destroys ${oneLine(files.join(', '), 120)}, which undo can't bring back`,
    hasHosts && has(REMOTE_LOSSES) && "can change an allowed host, which undo can't take back",
  ].filter((warning) => warning !== false);
}
