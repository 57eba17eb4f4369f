// The folders outside a project that its dependencies link to, such as a library next door.
import { existsSync, readlinkSync, type Dirent } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isWithin, statsOf } from '../../files/paths.ts';
import { entriesOf, smallText, sourceFolders } from '../../files/walk.ts';
import { packageLinks } from '../../files/package-links.ts';
import { existing } from './mounts.ts';

/** The manifests, and how each names a path. */
const DECLARATIONS: [manifest: RegExp, path: RegExp][] = [
  [/^(?:package\.json|pnpm-workspace\.yaml)$/, /["' ](?:file|link|portal):([^"'\n]+)/g],
  [/^(?:package|composer|tsconfig.*)\.json$/, /"(\.\.\/[^"*]+)/g],
  [/^(?:(?:Cargo|pyproject|pixi)\.toml|Pipfile)$/, /\bpath\s*=\s*["']([^"']+)/g],
  [/^(?:pyproject\.toml|setup\.(?:py|cfg)|.*requirements.*\.(?:txt|in))$/, /file:\/\/(\/[^"'\s#]+)/g],
  [/requirements.*\.(?:txt|in)$/, /^(?:(?:-e|--editable)[ =]+)?((?:\.\.)?\/[^\s[#]+)/gm],
  [/^go\.(?:mod|work)$/, /(?:=>|^use|^)[ \t]*"?((?:\.\.\/|\/\w)[^\s"]*)/gm],
  [/^(?:Gemfile|pubspec\.yaml|mix\.exs)$/, /\bpath(?::|\s*=>)?\s*["']?((?:\.\.)?\/[^\s"',}]+)/g],
  [/^settings\.gradle(?:\.kts)?$/, /["'](\.\.\/[^"']+)/g],
  [/^pom\.xml$/, /<(?:module|relativePath)>(\.\.\/[^<]+?)(?:\/pom\.xml)?</g],
];
const MANIFEST = new RegExp(DECLARATIONS.map(([{ source }]) => source).join('|'));
const CODE = /\.(?:[cm]?[jt]sx?|py|rs|go|rb|php|dart|exs?|java|kt|so|tgz|whl|jar|tar\.gz)$/;
const PACKAGE_FOLDER = /^(?:node_modules|\.?venv)$/;
const FOLDERS_SAMPLED = 20;

const namesIn = (folder: string): string[] => entriesOf(folder).map(({ name }) => join(folder, name));
const above = (path: string): string[] => (path === '/' ? [] : [dirname(path), ...above(dirname(path))]);
const matchesIn = (file: string, pattern: RegExp): string[] =>
  [...smallText(file).matchAll(pattern)].map(([, found = '']) => found.trim());

/** The Python that an environment was made from, and its editable installs. */
function pathsOfEnvironment(folder: string): string[] {
  const installs = namesIn(join(folder, 'lib'))
    .flatMap((python) => namesIn(join(python, 'site-packages')))
    .flatMap((file) => {
      if (/\.(?:pth|egg-link)$/.test(file)) return matchesIn(file, /^(\/.*)/gm);
      return /\/(?:__editable__|_editable_)[^/]*\.py$/.test(file) ? matchesIn(file, /['"](\/[^'"]+)/g) : [];
    });
  return [...matchesIn(join(folder, 'pyvenv.cfg'), /^home *= *(\/.*)\/bin\/?$/gm), ...installs];
}

function pathsNamedBy(folder: string, entry: Dirent, home: string): string[] {
  const { name } = entry;
  if (!PACKAGE_FOLDER.test(name) && !MANIFEST.test(name) && name !== 'pyvenv.cfg') return [];
  const path = join(folder, name);
  if (name === 'pyvenv.cfg') return pathsOfEnvironment(folder);
  if (!PACKAGE_FOLDER.test(name))
    return DECLARATIONS.flatMap(([manifest, pattern]) => (manifest.test(name) ? matchesIn(path, pattern) : [])).map(
      (named) =>
        resolve(
          folder,
          named.replace(/^~(?=\/)/, () => home),
        ),
    );
  return [
    ...(entry.isSymbolicLink() ? [resolve(folder, readlinkSync(path))] : []),
    ...packageLinks(folder, [name]).map(({ link, target }) => resolve(dirname(link), target)),
    ...pathsOfEnvironment(path),
  ];
}

/** Where the project leads out of itself: by its dependencies, and by those or any other link. */
export function linkedFrom(top: string, home: string): Record<'dependencies' | 'all', string[]> {
  const entries = [...sourceFolders([top])].flatMap(([folder, inside]) => inside.map((entry) => ({ folder, entry })));
  const named = entries.flatMap(({ folder, entry }) => pathsNamedBy(folder, entry, home));
  const links = entries.flatMap(({ folder, entry }) =>
    entry.isSymbolicLink() ? existing([join(folder, entry.name)]) : [],
  );
  const outward = (paths: string[]): string[] =>
    [...new Set(paths)].filter((path) => !isWithin(top, path) && existsSync(path));
  return { dependencies: outward(named), all: outward([...named, ...links]) };
}

/** A cloned project could name any folder, so only one that is plainly code counts. */
function isLibrary(path: string, top: string, home: string): boolean {
  const [real] = existing([path]);
  if (!real || isWithin(real, home) || isWithin(real, top)) return false;
  const [first = ''] = relative(home, real).split('/');
  if (isWithin(home, real) && first.startsWith('.') && !isWithin(join(home, first), top)) return false;
  if (!statsOf(real)?.isDirectory()) return CODE.test(real) || MANIFEST.test(real.slice(dirname(real).length + 1));
  for (const [, entries] of sourceFolders([real], FOLDERS_SAMPLED))
    if (entries.some(({ name }) => CODE.test(name) || MANIFEST.test(name))) return true;
  return false;
}

/** What a library takes from the folders above it: Node's packages, and the settings of Cargo's workspace. */
function inheritedBy(folder: string): string[] {
  const isMember = /\bworkspace *= *true/.test(smallText(join(folder, 'Cargo.toml')));
  const workspace = isMember && above(folder).find((each) => /^\[workspace/m.test(smallText(join(each, 'Cargo.toml'))));
  const packages = existsSync(join(folder, 'package.json')) ? above(folder) : [];
  return [...(workspace ? [workspace] : []), ...existing(packages.map((each) => join(each, 'node_modules')))];
}

/** Those of `linked` that may be shown, and all that they need in turn. */
export function librariesAmong(
  linked: readonly string[],
  top: string,
  env: Record<string, string>,
  home: string,
): string[] {
  const active = existing([env.VIRTUAL_ENV, env.CONDA_PREFIX]).filter((folder) => !isWithin(top, folder));
  const wanted = new Set([...linked, ...inheritedBy(top), ...active.flatMap(pathsOfEnvironment)]);
  const found: string[] = [];
  for (const path of wanted) {
    if ([top, ...found].some((folder) => isWithin(folder, path)) || !isLibrary(path, top, home)) continue;
    found.push(path);
    const [real = path] = existing([path]);
    const named = entriesOf(real).flatMap((entry) => pathsNamedBy(real, entry, home));
    for (const next of [...inheritedBy(real), ...named]) wanted.add(next);
  }
  return found;
}
