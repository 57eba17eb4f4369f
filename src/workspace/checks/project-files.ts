import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

const MOST_BYTES = 2_000_000;

/** A look at a project's manifests. What can't be read is empty, since it tells of no check. */
export class ProjectFiles {
  private readonly texts = new Map<string, string>();

  constructor(private readonly root: string) {}

  /** Whether any of them exists. */
  has(...paths: string[]): boolean {
    return paths.some((path) => existsSync(join(this.root, path)));
  }

  /** Of all of them, one after another. */
  text(...paths: string[]): string {
    for (const path of paths) if (!this.texts.has(path)) this.texts.set(path, this.read(join(this.root, path)));
    return paths.map((path) => this.texts.get(path)).join('\n');
  }

  /** The paths in a folder. */
  list(folder: string): string[] {
    try {
      return readdirSync(join(this.root, folder)).map((name) => join(folder, name));
    } catch {
      return [];
    }
  }

  private read(path: string): string {
    try {
      const stats = statSync(path);
      return stats.isFile() && stats.size < MOST_BYTES ? readFileSync(path, 'utf8').replace(/^\ufeff|\r/g, '') : '';
    } catch {
      return '';
    }
  }
}
