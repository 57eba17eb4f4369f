// Brings into view what commands need from the folders that are hidden from them.
import { readlinkSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { statsOf } from '../../files/paths.ts';
import { entriesOf } from '../../files/walk.ts';
import type { Mounts } from './mounts.ts';
import { installationOf, isSharedFolder } from './toolchains.ts';

const MOST_LINKS = 40;
/** Their links are the distribution's, and many. */
const SYSTEM_FOLDER = /^\/(?:usr\/)?s?bin$/;

interface Trace {
  real: string;
  /** Those on the way there, each with where it leads. */
  links: Map<string, string>;
}

export class View {
  /** The real paths that it has added. */
  readonly shown = new Set<string>();
  private readonly links = new Map<string, string>();

  constructor(
    private readonly mounts: Mounts,
    private readonly home: string,
  ) {}

  /** Shows a file or a folder by this path, and gives its real one. Only if `isNamed` by the user can it be all of the home. */
  show(path: string, { isNamed = false } = {}): string | undefined {
    const real = this.follow(path);
    const { mounts, home } = this;
    if (!real || mounts.shows(real)) return real;
    const isReplaced = mounts.at(real)?.path === real && mounts.kindAt(real) === 'private';
    if (real === '/tmp' || (!isNamed && (isReplaced || isSharedFolder(real, home)))) return undefined;
    // It may be gone by the time that a command starts.
    mounts.add({ path: real, kind: 'readOnly', args: ['--ro-bind-try', real, real] });
    this.shown.add(real);
    return real;
  }

  /** Keeps the links that lead to a path, and gives where they end. */
  follow(path: string): string | undefined {
    const trace = this.trace(path);
    for (const [link, target] of trace?.links ?? []) this.links.set(link, target);
    return trace?.real;
  }

  /** Gives the PATH to use, in which a link in a private folder, like fnm's under /run, is replaced by where it leads. */
  showPrograms(searchPath: string): string {
    const entries = searchPath.split(':').map((entry) => {
      const trace = this.trace(entry);
      if (!trace) return entry;
      this.showFolderOfPrograms(entry, trace.real);
      return [...trace.links.keys()].some((link) => this.mounts.kindAt(link) === 'private') ? trace.real : entry;
    });
    return entries.join(':');
  }

  /** Call it last, since a link needs making only where no other mount has brought it into view. */
  addLinks(): void {
    for (const [path, target] of this.links) {
      const { kind, args } = this.mounts.at(path) ?? {};
      if (kind === 'hidden' && args?.[0] === '--tmpfs')
        this.mounts.add({ path, kind: 'readOnly', args: ['--symlink', target, path] });
    }
  }

  /** Shows a program or a folder of them, with the rest of its installation. */
  showInstalled(path: string): void {
    const real = this.follow(path);
    if (!real || this.mounts.shows(real)) return;
    const installation = installationOf(statsOf(real)?.isDirectory() ? real : dirname(real), this.home);
    if (!installation || !this.show(installation)) this.show(real);
  }

  private showFolderOfPrograms(entry: string, real: string): void {
    this.showInstalled(entry);
    if (SYSTEM_FOLDER.test(real) || !['readOnly', 'cache'].includes(this.mounts.kindAt(real))) return;
    for (const link of entriesOf(real).filter((each) => each.isSymbolicLink())) {
      const program = this.trace(join(real, link.name))?.real;
      if (program && statsOf(program)?.isFile()) this.showInstalled(join(real, link.name));
    }
  }

  /** Nothing if the path is absent, or has a link in the project: a command could point that at whatever it wants to see. */
  private trace(path: string): Trace | undefined {
    if (!isAbsolute(path) || !statsOf(path)) return undefined;
    const links = new Map<string, string>();
    const left = path.split('/');
    let real = '/';
    for (let hops = 0; left.length;) {
      const next = join(real, left.shift() ?? '');
      const stats = statsOf(next);
      if (!stats) return undefined;
      if (!stats.isSymbolicLink()) real = next;
      else if (++hops > MOST_LINKS || this.mounts.kindAt(next) === 'writable') return undefined;
      else {
        const target = resolve(real, readlinkSync(next));
        links.set(next, target);
        left.unshift(...target.split('/'));
        real = '/';
      }
    }
    return { real, links };
  }
}
