// What of the disk an agent's program needs, wherever it is installed.
import { existsSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { holdsHome, isWithin, foldersAbove } from '../../files/paths.ts';
import { plainTextOf } from './login.ts';
import { realPathOf } from './user-files.ts';

const SCRIPT = /\.(?:[cm]?[jt]s|py|rb)$/;
/** A folder with one of these is one package. */
const MANIFESTS = ['package.json', 'pyproject.toml', 'pyvenv.cfg', 'Gemfile'];
const SHARED_FOLDERS = ['/tmp', '/var/tmp'];

function packagesOf(file: string): string[] {
  const folders = foldersAbove(file);
  const own = folders
    .filter((folder) => !holdsHome(folder) && !SHARED_FOLDERS.includes(folder))
    .find((folder) => MANIFESTS.some((name) => existsSync(join(folder, name))));
  const installed = folders.map((folder) =>
    basename(folder) === 'node_modules' ? folder : join(folder, 'node_modules'),
  );
  return [...installed.reverse(), ...(own ? [own] : [])];
}

const isCode = (file: string): boolean => SCRIPT.test(file) || (statSync(file).mode & 0o111) !== 0;

/** The programs that a script hands over to: its interpreter, or all that a shell's wrapper names. */
function programsNamedBy(script: string): string[] {
  const text = plainTextOf(script);
  const [first = ''] = /^#!.*/.exec(text) ?? [];
  return (/\b(?:ba|da|z)?sh\b/.test(first) ? text : first).match(/(?<![\w$}.~:/])\/[^\s'";:)]+/g) ?? [];
}

/** The program, the files that its arguments name, and the packages of those that are code. */
export function programPaths(command: string, args: readonly string[], project: string): string[] {
  const found = (path: string): { path: string; real: string }[] => {
    const real = realPathOf(path, project);
    return real && !isWithin(project, real) && statSync(real).isFile() ? [{ path, real }] : [];
  };
  const named = args.flatMap((arg) => [arg, arg.replace(/^-[^=]*=/, '')]).map((arg) => resolve(project, arg));
  const program = found(command);
  const helpers = program.flatMap(({ real }) => programsNamedBy(real).flatMap(found));
  const files = [...program, ...helpers.filter(({ real }) => isCode(real)), ...named.flatMap(found)];
  // A virtual environment's interpreter is a link to the system's, and is known by where the link is.
  const places = files.flatMap(({ path, real }) =>
    isCode(real) ? [real, ...(existsSync(join(path, '../../pyvenv.cfg')) ? [path] : [])] : [],
  );
  const packages = places.flatMap(packagesOf).filter((path) => realPathOf(path, project) && !isWithin(path, project));
  return [...new Set([...packages, ...files.map(({ path }) => path)])];
}
