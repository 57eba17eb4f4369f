// Keeps one command from changing what is guarded. A mount does that for most. What can't be mounted on is put right after.
import { readlinkSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isWithin, resolveLinks, statsOf } from '../../files/paths.ts';
import { holdPlaceholder, isPlaceholder } from '../../files/placeholders.ts';
import { entriesOf, smallText } from '../../files/walk.ts';
import { bind, emptyFolder, type Mount } from './mounts.ts';

const MOST_LINKS = 40;
/** The lines of a git directory's settings that `git init` and `git clone` write, and an author's name. */
const PLAIN_SETTING =
  /^\s*(?:\[(?:core|user|extensions|(?:remote|branch) "[\w./-]+")\]|(?:repositoryformatversion|filemode|bare|logallrefupdates|symlinks|ignorecase|objectformat|refstorage|name|email|fetch|remote|merge) = [^\\]*|url = (?!\w+::)[^\\]*)?$/;

/** Whether git, when it is run there, starts no program that the repository names. */
export function isPlainRepository(entry: string): boolean {
  if (
    !statsOf(entry)?.isDirectory() ||
    ['commondir', 'config.worktree', 'modules', 'objects/info/alternates'].some((name) => statsOf(join(entry, name)))
  )
    return false;
  const config = join(entry, 'config');
  const text = smallText(config);
  return (
    (statsOf(config)?.size ?? 0) === Buffer.byteLength(text) &&
    text.split('\n').every((line) => PLAIN_SETTING.test(line)) &&
    entriesOf(join(entry, 'hooks')).every(({ name }) => name.endsWith('.sample'))
  );
}

function setAside(path: string): string {
  const aside = `${path}.refused-${Date.now()}`;
  renameSync(path, aside);
  // Git then sees nothing to commit in a folder.
  if (statsOf(aside)?.isDirectory() && !statsOf(join(aside, '.gitignore')))
    writeFileSync(join(aside, '.gitignore'), '*\n', { flag: 'wx' });
  return `The sandbox lets no command make or replace ${path}, which could start programs outside it, so that is now ${aside}.`;
}

export class Guard {
  readonly mounts: Mount[] = [];
  readonly placeholders: string[] = [];
  /** By path. Each gives a sentence if it had something to put right. */
  private readonly endings = new Map<string, () => string | void>();
  private readonly readOnly: string[] = [];

  /** `root` is the folder that the command can write, on the disk, and `seenRoot` is where it finds that. */
  constructor(
    private readonly root: string,
    private readonly seenRoot = root,
    private readonly isEmpty = false,
  ) {}

  /** Makes a path read-only, and whatever it leads to. One that is absent can't be made. */
  protect(path: string, hops = 0): void {
    const { root } = this;
    const names = isWithin(root, path) ? relative(root, path).split('/').filter(Boolean) : [];
    for (const [index, at] of names.map((_, end) => join(root, ...names.slice(0, end + 1))).entries()) {
      const stats = statsOf(at);
      const isInside = this.readOnly.some((folder) => isWithin(folder, at));
      if (stats?.isSymbolicLink()) {
        const target = readlinkSync(at);
        if (!isInside) this.keepLink(at, target);
        if (hops < MOST_LINKS) this.protect(resolve(dirname(at), target, ...names.slice(index + 1)), hops + 1);
        return;
      }
      if (isInside) continue;
      if (!stats || isPlaceholder(at)) return this.keepAbsent(at);
      const isLast = index === names.length - 1 || !stats.isDirectory();
      // As a mount of its own, a folder on the way can't be renamed to get at what is in it.
      this.mounts.push(bind(isLast ? 'readOnly' : 'writable', this.seen(at), at));
      if (isLast) this.readOnly.push(at);
    }
  }

  /** For a checkout of Wilk's, where a placeholder would be in git's way, and nothing obeys the file before it is committed. */
  dropIfMade(path: string): void {
    this.endings.set(path, () => {
      if (!statsOf(path) || !isWithin(this.root, resolveLinks(dirname(path)))) return undefined;
      rmSync(path, { recursive: true, force: true });
      return `The sandbox lets no command make ${relative(this.root, path)}, which holds Wilk's settings, so it was removed.`;
    });
  }

  /** `git init` must work, and a placeholder would make other programs take the folder for a repository. */
  inspectIfMade(entry: string): void {
    this.endings.set(entry, () =>
      statsOf(entry) && isWithin(this.root, resolveLinks(dirname(entry))) && !isPlainRepository(entry)
        ? setAside(entry)
        : undefined,
    );
  }

  /** For a write that the user has approved. */
  allow(path: string): void {
    for (const guarded of this.endings.keys()) if (isWithin(guarded, path)) this.endings.delete(guarded);
  }

  /** As `end`, while the command goes on. */
  check(): string[] {
    return [...this.endings].flatMap(([path, ending]) => (this.placeholders.includes(path) ? [] : (ending() ?? [])));
  }

  /** Call it when the command has ended. Gives what had to be put right, a sentence each. */
  end(): string[] {
    const endings = [...this.endings.values()];
    this.endings.clear();
    return endings.flatMap((ending) => ending() ?? []);
  }

  private seen(path: string): string {
    return join(this.seenRoot, relative(this.root, path));
  }

  private keepAbsent(path: string): void {
    // The programs that start a project refuse a folder that isn't empty.
    if (this.isEmpty)
      return void this.endings.set(path, () => (statsOf(path) && !isPlaceholder(path) ? setAside(path) : undefined));
    const letGo = holdPlaceholder(path);
    if (!letGo) return;
    this.endings.set(path, letGo);
    this.placeholders.push(path);
    this.readOnly.push(path);
    this.mounts.push(emptyFolder('hidden', this.seen(path)));
  }

  private keepLink(path: string, target: string): void {
    this.endings.set(path, () => {
      const stats = statsOf(path);
      if (stats?.isSymbolicLink() && readlinkSync(path) === target) return undefined;
      const said = stats ? setAside(path) : `The sandbox lets no command remove ${path}, so it is back.`;
      symlinkSync(target, path);
      return said;
    });
  }
}
