// Reading and building trees, with no index and no files on the disk. Nothing here runs a filter.
import { type Git } from './run.ts';
import { splitAtNul } from '../text/fields.ts';

/** The id of a tree. */
export type Tree = string;

export interface Entry {
  /** As git writes it, such as `100644`. */
  mode: string;
  id: string;
}

export interface Change {
  path: string;
  before: Entry | null;
  after: Entry | null;
}

/** What to put at a path: a stored file, new content, or nothing. */
export type Content = Entry | { mode: string; bytes: Buffer } | null;

export const MODES = { file: '100644', executable: '100755', link: '120000', submodule: '160000' } as const;

/** The same pairs of trees are compared by several gates. */
const ANSWERS_KEPT = 64;

export const isFile = (entry: Content | undefined): boolean => entry?.mode.startsWith('100') ?? false;

export function isSameEntry(a: Entry | null | undefined, b: Entry | null | undefined): boolean {
  return a?.id === b?.id && a?.mode === b?.mode;
}

/** Whether no file is in both, and neither has a file where the other has a folder. */
export function areApart(some: readonly Change[], others: readonly Change[]): boolean {
  const withFolders = (path: string): string[] => [...path.matchAll(/\/|$/g)].map(({ index }) => path.slice(0, index));
  const meets = (a: readonly Change[], b: readonly Change[]): boolean => {
    const paths = new Set(b.map(({ path }) => path));
    // A name that is not UTF-8 has been garbled on its way here, so only git can place it.
    return a.some(({ path }) => path.includes('\ufffd') || withFolders(path).some((each) => paths.has(each)));
  };
  return !meets(some, others) && !meets(others, some);
}

/** Reads the output of `--raw -z`. */
export function parseChanges(output: Buffer | string): Change[] {
  const entryOf = (mode = '', id = ''): Entry | null => (Number(mode) ? { mode, id } : null);
  return [...output.toString().matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g)].map(
    ([, oldMode, newMode, oldId, newId, path = '']) => ({
      path,
      before: entryOf(oldMode, oldId),
      after: entryOf(newMode, newId),
    }),
  );
}

const quoted = (path: string): string => `"${path.replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"`;

function commandFor(path: string, content: Content): (string | Buffer)[] {
  if (!content) return [`D ${quoted(path)}\n`];
  if ('id' in content) return [`M ${content.mode} ${content.id} ${quoted(path)}\n`];
  return [`M ${content.mode} inline ${quoted(path)}\ndata ${content.bytes.length}\n`, content.bytes, '\n'];
}

export class Objects {
  private readonly answers = new Map<string, Promise<unknown>>();

  constructor(readonly git: Git) {}

  diff(from: Tree, to: Tree): Promise<Change[]> {
    if (from === to) return Promise.resolve([]);
    return this.remembered(`${from} ${to}`, async () =>
      parseChanges(await this.git(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', from, to])),
    );
  }

  /** Every file of a tree, or with `paths` those of them that it has. */
  list(tree: Tree, paths: readonly string[] = []): Promise<Map<string, Entry>> {
    return this.remembered(`${tree}:${paths.join('\0')}`, async () => {
      const lines = splitAtNul(await this.git(['--literal-pathspecs', 'ls-tree', '-r', '-z', tree, '--', ...paths]));
      return new Map(
        lines.map((line) => {
          const [, mode = '', id = '', path = ''] = /^(\d+) \w+ (\w+)\t([^]*)/.exec(line) ?? [];
          return [path, { mode, id }];
        }),
      );
    });
  }

  /** The bytes of each object, such as a blob's id or `<tree>:<path>`. Undefined for one that is not there. */
  async read(names: readonly string[]): Promise<(Buffer | undefined)[]> {
    if (!names.length) return [];
    const input = names.map((name) => `${name.replaceAll('\n', ' ')}\n`).join('');
    let rest = await this.git(['cat-file', '--batch=%(objectsize)'], { input });
    return names.map(() => {
      const start = rest.indexOf('\n') + 1;
      const size = Number(rest.toString('latin1', 0, start));
      const bytes = Number.isNaN(size) ? undefined : rest.subarray(start, start + size);
      rest = rest.subarray(bytes ? start + size + 1 : start);
      return bytes;
    });
  }

  /** Empty for a file that is not there. */
  async texts(names: readonly (string | undefined)[]): Promise<string[]> {
    const found = await this.read(names.filter((name) => name !== undefined));
    return names.map((name) => (name === undefined ? '' : new TextDecoder().decode(found.shift())));
  }

  /** The files of a tree that hold this text, in any case. */
  async grep(tree: Tree, text: string): Promise<string[]> {
    const found = await this.git(['grep', '-zliF', '-e', text, tree], { mayBeNo: true });
    return splitAtNul(found).map((name) => name.slice(tree.length + 1));
  }

  /** Whether a file in one of these trees holds exactly this text. It goes by a pipe, since it may be a secret. */
  async holds(trees: readonly Tree[], text: string): Promise<boolean> {
    const input = `${text
      .split(/[\r\n]+/)
      .filter(Boolean)
      .join('\n')}\n`;
    return (await this.git(['grep', '-lF', '--all-match', '-f', '-', ...trees], { input, mayBeNo: true })).length > 0;
  }

  /** The tree with these paths changed. It costs the same however large the rest is. */
  async edit(tree: Tree, changes: Iterable<readonly [string, Content]>): Promise<Tree> {
    // Removals go first, since a file may take the place of a folder.
    const sorted = [...changes].sort(([, a], [, b]) => Number(a !== null) - Number(b !== null));
    if (!sorted.length) return tree;
    const stream = [
      `commit refs/edit\ncommitter Wilk <> 0 +0000\ndata 0\nM 040000 ${tree} ""\n`,
      ...sorted.flatMap(([path, content]) => commandFor(path, content)),
      // The reset leaves the ref unwritten.
      'ls ""\n\nreset refs/edit\n\n',
    ];
    const input = Buffer.concat(stream.map((part) => Buffer.from(part)));
    const [, , id] = (await this.git(['fast-import', '--quiet'], { input })).toString().split(/\s/);
    return id || (await this.git(['mktree'])).toString().trim();
  }

  async patch(from: Tree, to: Tree, paths: readonly string[] = [], context = 3): Promise<string> {
    const flags = ['-r', '-p', '-M', `-U${context}`, '--no-color'];
    return (await this.git(['--literal-pathspecs', 'diff-tree', ...flags, from, to, '--', ...paths])).toString();
  }

  /** How many lines a change adds and removes, apart from those of the file `except`. */
  async countLines(
    from: Tree,
    to: Tree,
    except?: string,
  ): Promise<{ files: string[]; added: number; removed: number }> {
    const rows = splitAtNul(await this.git(['diff-tree', '-r', '-z', '--no-renames', '--numstat', from, to]))
      .map((line) => /^(\S+)\t(\S+)\t([^]*)/.exec(line) ?? [])
      .filter(([, , , path]) => path !== except);
    const sum = (column: number): number => rows.reduce((total, row) => total + (Number(row[column]) || 0), 0);
    return { files: rows.map(([, , , path = '']) => path), added: sum(1), removed: sum(2) };
  }

  /** The same for several commits together. */
  async countCommits(commits: readonly string[], except?: string): ReturnType<Objects['countLines']> {
    const counts = await Promise.all(commits.map((commit) => this.countLines(`${commit}^`, commit, except)));
    const sum = (kind: 'added' | 'removed'): number => counts.reduce((total, count) => total + count[kind], 0);
    return { files: [...new Set(counts.flatMap(({ files }) => files))], added: sum('added'), removed: sum('removed') };
  }

  protected remembered<Value>(key: string, find: () => Promise<Value>): Promise<Value> {
    const { answers } = this;
    const answer = (answers.get(key) as Promise<Value> | undefined) ?? find();
    answers.delete(key);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    if (answers.size > ANSWERS_KEPT) answers.delete(answers.keys().next().value ?? '');
    return answer;
  }
}
