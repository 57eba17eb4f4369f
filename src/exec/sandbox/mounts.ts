import { realpathSync, statSync, type Stats } from 'node:fs';

/** What a command finds at one path, and under it unless a deeper mount says otherwise. */
export interface Mount {
  path: string;
  /**
   * `writable` and `readOnly` show the machine's files, and `cache` does while keeping changes from them. `private`
   * replaces a folder of the machine's with one of the sandbox's. `hidden` and `secret` withhold what is there.
   */
  kind: 'writable' | 'readOnly' | 'cache' | 'private' | 'hidden' | 'secret';
  /** For bubblewrap. None for what a cache's overlay hides by itself. */
  args: string[];
}

export const bind = (kind: Mount['kind'], path: string, source = path): Mount => ({
  path,
  kind,
  args: [['writable', 'cache', 'private'].includes(kind) ? '--bind' : '--ro-bind', source, path],
});

export const emptyFolder = (kind: Mount['kind'], path: string): Mount => ({ path, kind, args: ['--tmpfs', path] });

/** The real paths of those that exist and can be reached, which is all that bubblewrap can mount on. */
export function existing(paths: (string | undefined)[], isWanted: (stats: Stats) => boolean = () => true): string[] {
  const real = paths.flatMap((path) => {
    try {
      const stats = path && statSync(path, { throwIfNoEntry: false });
      return stats && isWanted(stats) ? [realpathSync.native(path)] : [];
    } catch {
      return [];
    }
  });
  return [...new Set(real)];
}

/** The file system as a command sees it: the machine's, read-only, under these mounts. */
export class Mounts {
  /** Outer ones first, and at one path in the order added, so that each covers those before it. */
  readonly list: Mount[] = [];

  add(...mounts: Mount[]): void {
    this.list.push(...mounts);
    this.list.sort((a, b) => a.path.length - b.path.length);
  }

  /** In place of any at the same path, which would only cost time. */
  replace(mount: Mount): void {
    this.list.splice(0, this.list.length, ...this.list.filter(({ path }) => path !== mount.path));
    this.add(mount);
  }

  /** The one that decides what is at this absolute, tidy path. */
  at(path: string): Mount | undefined {
    const folder = `${path}/`;
    return this.list.findLast(
      (mount) => mount.path === '/' || (folder[mount.path.length] === '/' && folder.startsWith(mount.path)),
    );
  }

  kindAt(path: string): Mount['kind'] {
    return this.at(path)?.kind ?? 'readOnly';
  }

  /** Whether what the machine has at this real path can be read. */
  shows(path: string): boolean {
    return ['writable', 'readOnly', 'cache'].includes(this.kindAt(path));
  }

  get args(): string[] {
    // A write to a hidden folder must fail, and not seem to work. It is sealed last, once the mounts in it are made.
    const sealed = this.list.filter(
      ({ kind, path, args }) => kind === 'hidden' && args[0] === '--tmpfs' && this.at(path)?.args === args,
    );
    return [...this.list.flatMap(({ args }) => args), ...sealed.flatMap(({ path }) => ['--remount-ro', path])];
  }
}
