import { existsSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { configFolder, foldersUpToRepository } from '../../config/paths.ts';
import { formatBytes } from '../../text/format.ts';
import { locate, type Location } from '../../workspace/location.ts';
import { isWithin } from '../../files/paths.ts';
import { describeReadError, followLinks, readInstructions, repositoryOf } from './files.ts';

/** Of a folder, only the first of these that it has is read. */
const RULES_FILES = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'];
const PERSONAL_FILE = 'CLAUDE.local.md';
const MOST_IMPORT_DEPTH = 4;
const MOST_BYTES_IN_ALL = 256_000;

const FENCED = /^[ \t>]*(`{3,}|~{3,})[^`\n]*\n[^]*?(?:^[ \t>]*\1[`~]*[ \t]*$|(?![^]))/gm;
const CODE_OR_COMMENT = /(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)|<!--[^]*?(?:-->|$)/g;
const IMPORT = /(?<=^|[\s([*])@((?:\\ |\S)+)/g;

export interface RulesFile {
  path: string;
  text: string;
  importedBy?: string;
}

export interface Rules {
  /** In the order that the model reads them. */
  files: RulesFile[];
  faults: string[];
  /** Files that are there, but give way to another of their folder. */
  passedOver: string[];
}

export interface RulesOptions {
  /** For a folder of a worktree, the same folder of the user's checkout: it has the files that git doesn't track. */
  inCheckout?(folder: string): string;
  /** Whether a project's rules may import a file that is secret, or outside the repository. */
  mayImport?(file: Location): Promise<boolean>;
}

function fileAt(folder: string, written: string): Location | undefined {
  try {
    const file = locate(folder, written);
    return statSync(file.real).isFile() ? file : undefined;
  } catch {
    return undefined;
  }
}

/** An `@word` that names no file is just text, such as `@types/node`. */
function importsIn(text: string, folder: string): Location[] {
  const prose = text.replace(FENCED, '').replace(CODE_OR_COMMENT, ' ');
  return [...prose.matchAll(IMPORT)].flatMap(([, word = '']) => {
    const whole = word.replaceAll('\\ ', ' ');
    return fileAt(folder, whole) ?? fileAt(folder, whole.replace(/(?:#.*|\]\(.*|[.,:;!?)\]*'"]{1,8})$/, '')) ?? [];
  });
}

class RulesReader implements Rules {
  readonly files: RulesFile[] = [];
  readonly faults: string[] = [];
  readonly passedOver: string[] = [];
  private readonly seen = new Set<string>();
  private bytes = 0;

  constructor(private readonly options: RulesOptions) {}

  async readUsers(): Promise<void> {
    const path = this.firstOf([join(configFolder(), 'AGENTS.md'), join(homedir(), '.claude', 'CLAUDE.md')]);
    if (path) await this.read(path);
  }

  async readFolder(folder: string): Promise<void> {
    const places = [...new Set([folder, this.options.inCheckout?.(folder) ?? folder])];
    for (const names of [RULES_FILES, [PERSONAL_FILE]]) {
      const place = places.find((each) => names.some((name) => existsSync(join(each, name))));
      const path = place && this.firstOf(names.map((name) => join(place, name)));
      if (path) await this.read(path, place);
    }
  }

  private firstOf(paths: string[]): string | undefined {
    const [first, ...others] = paths.filter(existsSync);
    this.passedOver.push(...others.filter((path) => realpathSync(path) !== realpathSync(first ?? path)));
    return first;
  }

  /** The user's own file has no `folder`. */
  private async read(path: string, folder?: string): Promise<void> {
    try {
      const repository = folder && repositoryOf(folder);
      const real = followLinks(path, repository);
      const text = this.take({ path }, real);
      const hasImports = !folder || [path, real].some((each) => basename(each).startsWith('CLAUDE.'));
      if (hasImports) await this.readImports(text, real, 1, repository);
    } catch (error) {
      this.faults.push(`${path} is ignored. ${describeReadError(error)}`);
    }
  }

  private take(file: Omit<RulesFile, 'text'>, real: string): string {
    if (this.seen.has(real)) return '';
    this.seen.add(real);
    const text = readInstructions(real).trim();
    if (this.bytes + Buffer.byteLength(text) > MOST_BYTES_IN_ALL)
      throw new Error(`With it, the rules would be over ${formatBytes(MOST_BYTES_IN_ALL)} in all.`);
    this.bytes += Buffer.byteLength(text);
    if (text) this.files.push({ ...file, text });
    return text;
  }

  private async readImports(text: string, importedBy: string, depth: number, repository?: string): Promise<void> {
    for (const file of importsIn(text, dirname(importedBy))) {
      const { real } = file;
      if (this.seen.has(real)) continue;
      try {
        if (depth > MOST_IMPORT_DEPTH) throw new Error(`Imports go only ${MOST_IMPORT_DEPTH} deep.`);
        if (repository) await this.requireApproval(file, repository);
        await this.readImports(this.take({ path: real, importedBy }, real), real, depth + 1, repository);
      } catch (error) {
        this.faults.push(`${real}, which ${importedBy} imports, is left out. ${describeReadError(error)}`);
      }
    }
  }

  private async requireApproval(file: Location, repository: string): Promise<void> {
    const isOutside = !isWithin(repository, file.real);
    // Git's own folder can hold a token, in the address of a remote.
    const isSecret = file.isSecret || locate(repository, file.real).isSecret || file.real.includes('/.git/');
    if (!isOutside && !isSecret) return;
    if (await this.options.mayImport?.({ ...file, path: file.real, isOutside, isSecret })) return;
    throw new Error(`It ${isOutside ? 'is outside the project' : 'may hold secrets'}, so it needs your approval.`);
  }
}

/** The user's own rules, then those of each folder from the repository's root down to `cwd`. */
export async function readRules(cwd: string, options: RulesOptions = {}): Promise<Rules> {
  const reader = new RulesReader(options);
  await reader.readUsers();
  for (const folder of foldersUpToRepository(cwd).reverse()) await reader.readFolder(folder);
  return reader;
}

export async function readFolderRules(folder: string, options: RulesOptions): Promise<Rules> {
  const reader = new RulesReader(options);
  await reader.readFolder(folder);
  return reader;
}

/** As the model reads it. */
export function quoteRules({ path, text }: RulesFile, cwd: string): string {
  const name = isWithin(repositoryOf(cwd), path) ? relative(cwd, path) : path;
  return `<rules from=${JSON.stringify(name)}>\n${text}\n</rules>`;
}
