import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CustomCommand } from '../../protocol/intents.ts';
import { UsageError } from '../../text/errors.ts';
import { oneLine } from '../../text/sanitise.ts';
import {
  describeReadError,
  followLinks,
  markdownFilesIn,
  namesIn,
  readInstructions,
  sourceFolders,
  type SourceFolder,
} from './files.ts';
import { readFrontMatter } from './front-matter.ts';

const MOST_BYTES = 256_000;
const LONGEST_DESCRIPTION = 1024;
const NAME = /^[\p{L}\p{N}_][\p{L}\p{N}_.:-]*$/u;

/** A skill or a command file. Either gives the user a `/name`. */
export interface CommandFile extends CustomCommand {
  path: string;
  /** Other names that it answers to, where no file has them as its own. */
  aliases: string[];
  body: string;
  isForUser: boolean;
  isForModel: boolean;
}

export interface CommandFiles {
  /** In order of name. */
  files: CommandFile[];
  /** By name: a sentence that names a file and its fault. */
  faults: Map<string, string>;
  /** Those whose name another file has taken. */
  hidden: CommandFile[];
}

interface Candidate {
  kind: CommandFile['kind'];
  /** By its place on the disk. */
  name: string;
  path: string;
  folder: SourceFolder;
}

function commandsIn(folder: SourceFolder): Candidate[] {
  return markdownFilesIn(folder.path).map((file) => {
    const name = file.slice(0, -3).replaceAll('/', ':').replaceAll(' ', '-').toLowerCase();
    return { kind: 'command', name, path: join(folder.path, file), folder };
  });
}

/** Skills may be sorted into folders, one level deep. */
function skillsIn(folder: SourceFolder, parent = folder.path): Candidate[] {
  return namesIn(parent).flatMap((name): Candidate[] => {
    const path = ['SKILL.md', 'skill.md'].map((file) => join(parent, name, file)).find(existsSync);
    if (path) return [{ kind: 'skill', name: name.replaceAll(' ', '-').toLowerCase(), path, folder }];
    return parent === folder.path ? skillsIn(folder, join(parent, name)) : [];
  });
}

async function readCommandFile({ kind, name: placed, path, folder }: Candidate): Promise<CommandFile> {
  const { fields, body } = await readFrontMatter(readInstructions(followLinks(path, folder.repository), MOST_BYTES));
  const stated = kind === 'skill' ? fields.get('name')?.toLowerCase() : undefined;
  const name = stated && NAME.test(stated) ? stated : placed;
  const description = fields.get('description');
  if (!NAME.test(name)) throw new Error('Its name may hold only letters, digits, ".", "-" and "_".');
  if (!body && !description) throw new Error('It is empty.');
  if (kind === 'skill' && !description) throw new Error('It needs a "description" in its front matter.');
  const says = (key: string, word: RegExp): boolean => word.test(fields.get(key) ?? '');
  return {
    kind,
    name,
    description: oneLine(description || (/[^\s#].*/.exec(body)?.[0] ?? ''), LONGEST_DESCRIPTION),
    argumentHint: oneLine(fields.get('argument-hint') ?? '', 80) || undefined,
    source: folder.source,
    path,
    aliases: [`${folder.source}:${name}`, placed, placed.replace(/.*:/, '')],
    body: body || (description ?? ''),
    isForUser: !says('user-invocable', /^(false|no)$/i),
    isForModel: kind === 'skill' && !says('disable-model-invocation', /^(true|yes)$/i),
  };
}

/** Of two with one name, the project's hides the user's, and then a skill hides a command. A broken one hides none. */
export async function loadCommandFiles(cwd: string): Promise<CommandFiles> {
  const candidates = [
    ...sourceFolders(cwd, 'commands', ['.claude']).flatMap(commandsIn),
    ...sourceFolders(cwd, 'skills', ['.claude', '.agents']).flatMap((folder) => skillsIn(folder)),
  ];
  const read: CommandFile[] = [];
  const faults = new Map<string, string>();
  for (const source of ['user', 'project']) {
    for (const candidate of candidates.filter(({ folder }) => folder.source === source)) {
      try {
        read.push(await readCommandFile(candidate));
      } catch (error) {
        const { kind, name, path } = candidate;
        faults.set(name, `The ${kind} in ${path} was not loaded. ${describeReadError(error)}`);
      }
    }
  }
  const files = new Map(read.map((file) => [file.name, file]));
  const hidden = read.filter((file) => files.get(file.name) !== file);
  return { files: [...files.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), faults, hidden };
}

/** What a viewer offers after a `/`. */
export async function listCustomCommands(cwd: string): Promise<CustomCommand[]> {
  return (await loadCommandFiles(cwd)).files
    .filter(({ isForUser }) => isForUser)
    .map(({ kind, name, description, argumentHint, source }) => ({ kind, name, description, argumentHint, source }));
}

/** The file that a message such as `/fix 12` calls for, if any. Throws a UsageError if that file is broken. */
export async function commandCalledBy(
  text: string,
  cwd: string,
): Promise<{ file: CommandFile; args: string } | undefined> {
  const [, typed, args = ''] = /^\s*\/([^\s/]+)(?:\s+([^]*))?$/.exec(text) ?? [];
  if (typed === undefined) return undefined;
  const name = typed.toLowerCase();
  const { files, faults } = await loadCommandFiles(cwd);
  const callable = files.filter(({ isForUser }) => isForUser);
  const file = callable.find((each) => each.name === name) ?? callable.find(({ aliases }) => aliases.includes(name));
  const fault = faults.get(name);
  if (!file && fault) throw new UsageError(fault);
  return file && { file, args: args.trim() };
}
