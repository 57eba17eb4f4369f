// A git directory for one checkout. It borrows the user's objects, and has copies of their refs and of the settings that
// decide what a file's bytes are, so git works in the checkout and can't write to their repository.
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { statsOf, textAt } from '../../files/paths.ts';
import { UsageError } from '../../text/errors.ts';
import type { Repository } from '../repository.ts';
import type { ObjectStore } from '../store.ts';

const COPIED =
  /^(?:user\.(?:name|email)|core\.(?:autocrlf|eol|ignorecase|precomposeunicode)|(?:filter|merge)\..+\.\w+|lfs\.(?!storage)[a-z]+|(?:remote|submodule)\..+\.url|extensions\.objectformat)$/;
const LOGIN_IN_URL = /(?<=https?:\/\/)[^\s/]+@/;

/** The files of such a directory, by their paths in it. */
export type GitFolder = Record<string, string>;

const quoted = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function configText(settings: readonly [string, string][]): string {
  const lines = settings.map(([name, value]) => {
    const [, section, subsection, key] = /^([^.]+)\.(?:(.+)\.)?([^.]+)$/.exec(name) ?? [];
    return `[${section}${subsection ? ` ${quoted(subsection)}` : ''}]\n\t${key} = ${quoted(value)}\n`;
  });
  return lines.join('');
}

/** The rules that hold for all the user's repositories, and then those of this one that are not committed. */
async function privateRules(repository: Repository, setting: string, usual: string, own: string): Promise<string> {
  const { XDG_CONFIG_HOME, HOME = homedir() } = repository.env;
  const named = (await repository.setting(setting))?.replace(/^~(?=\/)/, () => HOME);
  const files = [
    named ?? join(XDG_CONFIG_HOME || join(HOME, '.config'), 'git', usual),
    join(repository.gitFolder, own),
  ];
  return files.map((file) => `${textAt(file)}\n`).join('');
}

export function packedRefsOf(repository: Repository): Promise<string> {
  const wanted = ['refs/heads', 'refs/tags', 'refs/remotes'];
  return repository.run(['for-each-ref', '--format=%(objectname) %(refname)', ...wanted]).then(String);
}

/** Throws a `UsageError` for a repository whose files a checkout of Wilk's would get wrong. */
export async function gitFolderFor(repository: Repository, store: ObjectStore): Promise<GitFolder> {
  const config = await repository.config();
  if (
    existsSync(join(repository.gitFolder, 'git-crypt')) ||
    config.some(([name]) => name.startsWith('filter.git-crypt'))
  )
    throw new UsageError(
      "This repository uses git-crypt, whose key Wilk's checkouts don't get. Run the plan in place, without --branch, --jobs or --unattended.",
    );
  const copied = config
    .filter(([name]) => COPIED.test(name))
    .map(([name, value]): [string, string] => [name, value.replace(LOGIN_IN_URL, '')]);
  const own: [string, string][] = [
    ['core.repositoryformatversion', copied.some(([name]) => name.startsWith('extensions.')) ? '1' : '0'],
    ['core.filemode', 'true'],
    ['core.safecrlf', 'false'],
    ['commit.gpgsign', 'false'],
    ['gc.auto', '0'],
    ['user.name', 'Wilk'],
    ['user.email', 'wilk@localhost'],
  ];
  const shallow = textAt(join(repository.gitFolder, 'shallow'));
  return {
    config: configText([...own, ...copied]),
    'objects/info/alternates': store.alternates.map((path) => `${path}\n`).join(''),
    'info/exclude': await privateRules(repository, 'core.excludesfile', 'ignore', 'info/exclude'),
    'info/attributes': await privateRules(repository, 'core.attributesfile', 'attributes', 'info/attributes'),
    'packed-refs': await packedRefsOf(repository),
    ...(shallow && { shallow }),
  };
}

/** `index` is a file to copy. */
export function writeGitFolder(folder: string, files: GitFolder, index?: string): void {
  mkdirSync(join(folder, 'refs/heads'), { recursive: true });
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  // A filter may have left a link in its place, to a file that the sandbox hides.
  if (index && statsOf(index)?.isFile()) copyFileSync(index, join(folder, 'index'));
}
