// The secrets in a project's `.env` files.
import { join } from 'node:path';
import { holdsHome } from '../files/paths.ts';
import { isEnvFile } from '../files/sensitive.ts';
import { smallText, sourceFolders } from '../files/walk.ts';
import { foldersUpToRepository } from './paths.ts';
import { secretValues } from './secret-variables.ts';

/** One that is commented out counts too: it is as secret as it was. */
const ASSIGNMENT =
  /^[\uFEFF \t#]*(?:export[ \t]+|\/\/\S+:)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|(.*))/gm;

/** Those of the project's folder, and of the rest of its repository. An `.npmrc` and git's settings hold tokens in the same way. */
export function envFilesOf(project: string): string[] {
  const roots = foldersUpToRepository(project).filter((folder) => folder === project || !holdsHome(folder));
  return [...sourceFolders(roots)].flatMap(([folder, entries]) =>
    entries
      .filter((entry) =>
        entry.isDirectory() ? entry.name === '.git' : isEnvFile(entry.name) || entry.name === '.npmrc',
      )
      .map(({ name }) => join(folder, name === '.git' ? '.git/config' : name)),
  );
}

export function secretsInEnvText(text: string): string[] {
  return [...text.matchAll(ASSIGNMENT)].flatMap(([, name = '', double, single, ticked, bare = '']) => {
    const value = double ?? single ?? ticked ?? bare.replace(/(?:^|\s)#.*/, '');
    const isReference = single === undefined && /^\$(?:\{.*\}|\(.*\)|[A-Z_]+)$/.test(value.trim());
    const secrets = isReference ? [] : secretValues({ [name]: value });
    // A key of several lines is printed with other line ends, or a line at a time.
    const lines = secrets.flatMap((secret) => secret.split(/\r?\n|\\n/)).filter((line) => /^[\w+/=]{16,}$/.test(line));
    return [...new Set([...secrets, ...lines])];
  });
}

/** The same for a file of any kind, such as Python, YAML or JSON. There a value may be code that only looks a secret up. */
export function secretsInSettings(text: string): string[] {
  const assignments = text.replace(/^([ \t]*)["']([\w.-]+)["'](?=[ \t]*:)/gm, '$1$2');
  return secretsInEnvText(assignments).filter((value) => !/^[<{]|^[A-Za-z_.]+(?:[([]|\.[A-Za-z_]+,?$)/.test(value));
}

/** The secret values, of any length, in these files or else in all the project's. */
export function envFileSecrets(project: string, files: readonly string[] = envFilesOf(project)): string[] {
  return [...new Set(files.flatMap((file) => secretsInEnvText(smallText(file))))];
}
