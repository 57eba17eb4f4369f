import { listProjectFiles } from '../workspace/ripgrep.ts';

export const UNTYPABLE = /[^\S ]|\p{Cc}/u;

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

  /** The positions of the items that hold `part`, in order. A line feed in front matches only at an item's start. */
  *find(part: string): Generator<number> {
    for (let at = this.text.indexOf(part); at >= 0;) {
      const item = this.itemAt(at);
      yield item;
      at = this.text.indexOf(part, this.starts[item + 1] ?? Infinity);
    }
  }

  private itemAt(offset: number): number {
    let [low, high] = [0, this.starts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low;
  }
}

/** Files and their folders, the shallowest first and hidden ones last. A folder ends in a slash. */
function withFolders(files: readonly string[]): string[] {
  const paths = new Set<string>();
  for (const file of files)
    for (let path = file; path && !paths.has(path); path = path.slice(0, path.lastIndexOf('/', path.length - 2) + 1))
      paths.add(path);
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
    this.names = new Haystack(this.paths.map((path) => path.slice(path.lastIndexOf('/', path.length - 2) + 1)));
  }

  static async of(project: string): Promise<PathIndex> {
    return new PathIndex(await listProjectFiles(project));
  }

  /** Best first: the path begins with it, the name begins with it, the name holds it, the path holds it. */
  find(typed: string, most: number): string[] {
    const part = typed.toLowerCase();
    const { whole, names } = this;
    const found = new Set<string>();
    for (const matches of [whole.find(`\n${part}`), names.find(`\n${part}`), names.find(part), whole.find(part)]) {
      for (const position of matches) {
        const path = this.paths[position] ?? '';
        if (path === typed && path.endsWith('/')) continue;
        if (found.add(path).size === most) return [...found];
      }
      if (!part) break;
    }
    return [...found];
  }
}
