import { firstPosition } from '../text/binary-search.ts';
import { listProjectFiles } from '../workspace/ripgrep.ts';

export const UNTYPABLE = /[^\S ]|\p{Cc}/u;

const MOST_RANKED = 300;

const nameOf = (path: string): string => path.slice(path.lastIndexOf('/', path.length - 2) + 1);

function rankOf(path: string, part: string): number {
  const name = nameOf(path);
  return [path.startsWith(part), name.startsWith(part), name.includes(part), true].indexOf(true);
}

/** Many short texts as one, since a single `indexOf` over all of them is far quicker than one for each. */
class Haystack {
  private readonly text: string;
  private readonly starts: Uint32Array;

  constructor(items: readonly string[]) {
    const lines = items.map((item) => `\n${item.toLowerCase()}`);
    let offset = 0;
    this.starts = Uint32Array.from(lines, ({ length }) => (offset += length) - length);
    this.text = lines.join('');
  }

  /** The positions of the first items that hold `part`. A line feed in front matches only at an item's start. */
  find(part: string, most: number): number[] {
    const items: number[] = [];
    for (let at = this.text.indexOf(part); at >= 0;) {
      const item = this.itemAt(at);
      if (items.push(item) === most) break;
      at = this.text.indexOf(part, this.starts[item + 1] ?? Infinity);
    }
    return items;
  }

  private itemAt(offset: number): number {
    return firstPosition(this.starts, (start) => start > offset) - 1;
  }
}

/** Files and their folders, the shallowest first and hidden ones last. A folder ends in a slash. */
function withFolders(files: readonly string[]): string[] {
  const paths = new Set<string>();
  for (const file of files)
    for (let path = file; path && !paths.has(path); path = path.slice(0, -nameOf(path).length)) paths.add(path);
  const [shown, hidden]: [string[][], string[][]] = [[], []];
  for (const path of paths) {
    const depth = path.slice(0, -1).split('/').length;
    if (!UNTYPABLE.test(path)) ((/(?:^|\/)\./.test(path) ? hidden : shown)[depth] ??= []).push(path);
  }
  return [shown, hidden].flat(2);
}

/** A project's paths, to be found by any part of their names. */
export class PathIndex {
  private readonly paths: string[];
  private readonly whole: Haystack;
  private readonly names: Haystack;

  constructor(files: readonly string[]) {
    this.paths = withFolders(files);
    this.whole = new Haystack(this.paths);
    this.names = new Haystack(this.paths.map(nameOf));
  }

  static async of(project: string): Promise<PathIndex> {
    return new PathIndex(await listProjectFiles(project));
  }

  /** Best first. A key costs one pass over the paths or the names, and part of another at most. */
  find(typed: string, most: number): string[] {
    const part = typed.toLowerCase();
    const found = this.whole.find(part || '\n', MOST_RANKED);
    // With so many, a deep file whose name begins with it may have been left out.
    if (found.length === MOST_RANKED && part && !part.includes('/')) found.push(...this.names.find(`\n${part}`, most));
    return [...new Set(found)]
      .map((position) => this.paths[position] ?? '')
      .filter((path) => path !== typed || !path.endsWith('/'))
      .map((path) => ({ path, rank: rankOf(path.toLowerCase(), part) }))
      .sort((a, b) => a.rank - b.rank)
      .slice(0, most)
      .map(({ path }) => path);
  }
}
