// The secrets in a project's `.env` files.
import { readFileSync, readdirSync, statSync, type Dirent } from 'node:fs';
import { join } from 'node:path';
import { foldersUpToRepository } from './paths.ts';
import { secretValues } from './secret-variables.ts';

const ENV_FILE = /^(?:\.env(?:[._-].*)?|.+\.env|\.envrc|\.dev\.vars|\.flaskenv)$/i;
const EXAMPLE = /(?:^|[._-])(?:example|sample|template|dist|defaults?)(?:\.|$)/i;
const NOT_SEARCHED = /^(?:node_modules|\.git|\.?venv|vendor|target|__pycache__|\.cache|\.tox|\.next)$/;
/** The nearest are searched first. */
const MOST_FOLDERS = 2000;
const LARGEST_BYTES = 1_000_000;

/** One that is commented out counts too: it is as secret as it was. */
const ASSIGNMENT =
  /^[\uFEFF \t#]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|(.*))/gm;

/** By its name alone. An example's values are placeholders. */
export const isEnvFile = (name: string): boolean => ENV_FILE.test(name) && !EXAMPLE.test(name);

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** Those of the project's folder, and of the rest of its repository. */
export function envFilesOf(project: string): string[] {
  const folders = new Set(foldersUpToRepository(project));
  const files: string[] = [];
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      if (!entry.isDirectory() && isEnvFile(entry.name)) files.push(join(folder, entry.name));
      else if (entry.isDirectory() && folders.size < MOST_FOLDERS && !NOT_SEARCHED.test(entry.name))
        folders.add(join(folder, entry.name));
    }
  }
  return files;
}

function textOf(file: string): string {
  try {
    // A password manager may serve it through a pipe, where a read would wait.
    const stats = statSync(file);
    const bytes = stats.isFile() && stats.size <= LARGEST_BYTES ? readFileSync(file) : Buffer.alloc(0);
    return bytes.toString(bytes[0] === 0xff ? 'utf16le' : 'utf8');
  } catch {
    return '';
  }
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

/** The secret values, of any length, in these files or else in all the project's. */
export function envFileSecrets(project: string, files: readonly string[] = envFilesOf(project)): string[] {
  return [...new Set(files.flatMap((file) => secretsInEnvText(textOf(file))))];
}
