// Brings a copy of the user's virtual environment in line with a commit. It asks for only what has changed, so that
// a package which the user has already needs no network.
import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { foldersAbove, textAt } from '../../files/paths.ts';
import { entriesOf } from '../../files/walk.ts';
import { quoteWord } from '../../text/shell.ts';
import type { ChangedManifest } from './installers.ts';

/** The parts of a `pyproject.toml` that list requirements, and those that only installing the project can act on. */
const LISTS =
  /^(?:dependencies|(?:optional-dependencies|dependency-groups)\.[\w"-]+)\s*=\s*\[[^]*?\]\s*$|^\[(?:project\.optional-dependencies|dependency-groups)\]\n(?:(?!\[).*\n?)*/gm;
const REQUIRED = /^dependencies\s*=\s*\[[^]*?\]\s*$/gm;
const SOURCES = /^\[tool\..*(?:dependenc|uv\.sources).*\]\n(?:(?!\[).*\n?)*/gm;
const SCRIPTS = /^\[.*(?:scripts|entry-points).*\]\n(?:(?!\[).*\n?)*|^(?:scripts|entry-points)\..*/gm;
const VERSION = /^version *= *["'].*/m;
/** A release changes this in `uv.lock`, and no dependency. */
const OWN_VERSION = /^version = .*\n(?=source = \{ (?:editable|virtual) )/gm;
const LISTING_FILE = /(?:^|\/)pyproject\.toml$|requirements[^/]*(?:\/[^/]+)?\.txt$/;

const partsOf = (text: string, kind: RegExp): string => (text.match(kind) ?? []).map((part) => part.trim()).join('\n');

export function pythonDependencies(path: string, text: string): string {
  const bare = text
    .replace(/(?:^|\s)#.*/g, '')
    .replace(/\s*\n\s*/g, '\n')
    .trim();
  if (!path.endsWith('.toml')) return bare.replace(OWN_VERSION, '');
  return [VERSION, LISTS, SOURCES, SCRIPTS].flatMap((kind) => partsOf(bare, kind) || []).join('\n');
}

const quotedIn = (list: string): string[] =>
  [...list.matchAll(/(?<=[[,\n] *)(["'])([A-Za-z](?:(?!\1).)*)\1(?! *=)/g)].map(
    ([, , requirement = '']) => requirement,
  );

/** Such as `flask>=3`. `text` is what `pythonDependencies` gave. */
function requirementsIn(path: string, text: string): string[] {
  if (path.endsWith('.txt')) return text.match(/^[A-Za-z][\w.-]*(?![\w.-]|[+:/]).*/gm) ?? [];
  return path.endsWith('.toml') ? quotedIn(partsOf(text, LISTS)) : [];
}

const nameOf = (requirement: string): string =>
  (/^[\w.-]*/.exec(requirement)?.[0] ?? '').toLowerCase().replace(/[_.-]+/g, '-');

interface Installed {
  /** It is the project itself, installed as editable. */
  isOwn: boolean;
  /** Empty for the project itself, whose needs are in the commit's files. */
  needs: string[];
  /** It was installed by name, and not only for another's sake. uv marks every package so, which tells nothing. */
  isRequested: boolean;
}

function installedIn(environment: string): Map<string, Installed> {
  const inside = (folder: string, name: RegExp): string[] =>
    entriesOf(folder).flatMap((entry) => (name.test(entry.name) ? join(folder, entry.name) : []));
  const records = inside(join(environment, 'lib'), /^p/).flatMap((python) =>
    inside(join(python, 'site-packages'), /\.dist-info$/),
  );
  return new Map(
    records.map((folder) => {
      const isOwn = /"editable": ?true/.test(textAt(join(folder, 'direct_url.json')));
      const needs = isOwn ? null : textAt(join(folder, 'METADATA')).match(/(?<=^Requires-Dist: )(?!.*extra ?==).*/gm);
      const isRequested = existsSync(join(folder, 'REQUESTED'));
      return [nameOf(basename(folder).split('-')[0] ?? ''), { isOwn, needs: needs?.map(nameOf) ?? [], isRequested }];
    }),
  );
}

/** In the files of a commit: in the manifest's folder, and in those above it. */
function declaredAround(top: string, path: string): string[] {
  return foldersAbove(path)
    .flatMap((folder) => [folder, join(folder, 'requirements')])
    .flatMap((folder) => entriesOf(join(top, folder)).map(({ name }) => join(folder, name)))
    .filter((file) => LISTING_FILE.test(file))
    .flatMap((file) => requirementsIn(file, pythonDependencies(file, textAt(join(top, file)))));
}

/** Of these, the ones that no package which stays needs. */
function unneeded(names: readonly string[], installed: ReadonlyMap<string, Installed>): string[] {
  const needed = new Set([...installed].flatMap(([name, { needs }]) => (names.includes(name) ? [] : needs)));
  const left = names.filter((name) => !needed.has(name));
  return left.length < names.length ? unneeded(left, installed) : left;
}

export interface Environment {
  /** In the checkout. */
  path: string;
  /** The folder that it is about to be copied from. */
  source: string;
  /** The command that installs from a lock file, from the top of the checkout. */
  sync?: string;
}

/** To be run in turn, from `top`. */
export function pythonCommands(
  top: string,
  environment: Environment,
  { path, before, after }: ChangedManifest,
): string[] {
  const installed = installedIn(environment.source);
  const had = requirementsIn(path, before);
  // A list that the user never installed, such as that of the docs, isn't installed now either.
  const isInUse = (list: readonly string[]): boolean => {
    const old = list.filter((each) => had.includes(each) && !each.includes(';'));
    return old.filter((each) => installed.has(nameOf(each))).length >= old.length / 2;
  };
  if (path.endsWith('.txt') && !isInUse(had)) return [];

  const python = quoteWord(`${environment.path}/bin/python`);
  const isOfUv = /^uv =/m.test(textAt(join(environment.source, 'pyvenv.cfg')));
  const pip = (action: string, words: readonly string[]): string =>
    [isOfUv ? `uv pip ${action} --python ${python}` : `${python} -m pip ${action}`, ...words.map(quoteWord)].join(' ');
  // pip only ever adds, so what is no longer declared would go on being imported.
  const declared = new Set(declaredAround(top, path).map(nameOf));
  // One that has become optional goes too. A sync brings it back if a plain install would have it.
  const required = (text: string): string[] => quotedIn(partsOf(text, REQUIRED)).map(nameOf);
  for (const name of environment.sync ? required(before) : [])
    if (!required(after).includes(name)) declared.delete(name);
  const isUndeclared = (name: string): boolean => installed.has(name) && !declared.has(name);
  const undeclared = new Set(had.map(nameOf).filter(isUndeclared));
  for (const name of undeclared)
    for (const need of installed.get(name)?.needs.filter(isUndeclared) ?? [])
      if (isOfUv || !installed.get(need)?.isRequested) undeclared.add(need);
  const dropped = unneeded([...undeclared], installed);
  const removal = dropped.length ? [pip(isOfUv ? 'uninstall' : 'uninstall -y', dropped)] : [];
  if (!after) return removal;
  if (path.endsWith('.lock')) return environment.sync ? [environment.sync] : [];
  if (path.endsWith('.txt')) return [...removal, pip('install', ['-r', path])];

  const lists = partsOf(after, LISTS)
    .split(/^(?=[\w".-]+ *= *\[)/m)
    .map(quotedIn);
  const added = lists.filter(isInUse).flatMap((list) => list.filter((requirement) => !had.includes(requirement)));
  const hasChanged = (kind: RegExp): boolean => partsOf(before, kind) !== partsOf(after, kind);
  const project = pip('install', ['-e', `./${dirname(path)}`]);
  const isInstalled = [...installed.values()].some(({ isOwn }) => isOwn);
  const scriptsIn = (text: string): string[] =>
    partsOf(text, SCRIPTS).match(/(?<=^|^scripts\.)\w[\w-]*(?= *=)/gm) ?? [];
  const gone = scriptsIn(before)
    .filter((name) => !scriptsIn(after).includes(name))
    .map((name) => quoteWord(`${environment.path}/bin/${name}`));
  return [
    ...removal,
    gone.length > 0 && `rm -f ${gone.join(' ')}`,
    (hasChanged(SOURCES) || hasChanged(LISTS)) && (environment.sync ?? (hasChanged(SOURCES) && project)),
    // A sync leaves out the groups and extras that are not the default.
    added.length > 0 && pip('install', added),
    // Building the project needs the network, and few checks need its new version or script.
    isInstalled && (hasChanged(SCRIPTS) || hasChanged(VERSION)) && `{ ${project} --no-deps || :; }`,
  ].filter((command) => command !== false);
}
