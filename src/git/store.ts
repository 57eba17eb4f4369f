// Holds what has not landed: candidates, and the trees that they are tried on. It borrows the user's objects, and adds
// nothing to their repository until `publish`.
import { createHash } from 'node:crypto';
import {
  copyFileSync,
  createReadStream,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Bind } from '../exec/host.ts';
import { plainFilesIn, statsOf, textAt } from '../files/paths.ts';
import { splitAtNul } from '../text/fields.ts';
import { MODES, Objects, type Change, type Tree } from './objects.ts';
import { OWN_IDENTITY, type Repository } from './repository.ts';
import type { Git } from './run.ts';

const PACK = ['pack-objects', '--quiet', '--revs', '--local', '--stdout'];

async function sha256Of(file: string): Promise<string> {
  const hash = createHash('sha256');
  await pipeline(createReadStream(file), hash);
  return hash.digest('hex');
}

/** Copies the large files that git-lfs keeps in one git directory to another. Each is checked against its name. */
async function copyLargeFiles(from: string, to: string): Promise<void> {
  const [source, target] = [join(from, 'lfs/objects'), join(to, 'lfs/objects')];
  for (const path of statsOf(source)?.isDirectory() ? plainFilesIn(source) : []) {
    const [file, copy] = [join(source, path), join(target, path)];
    if (existsSync(copy) || !statsOf(file)?.isFile() || (await sha256Of(file)) !== basename(path)) continue;
    mkdirSync(dirname(copy), { recursive: true });
    copyFileSync(file, `${copy}.part`);
    renameSync(`${copy}.part`, copy);
  }
}

export class ObjectStore extends Objects {
  /** Of the commits that have been made or asked about. */
  private readonly trees = new Map<string, Tree>();

  private constructor(
    git: Git,
    private readonly repository: Repository,
    readonly folder: string,
    /** Leads to the user's objects by a path that a mount over their checkout doesn't cover. */
    private readonly origin: string,
  ) {
    super(git);
  }

  static async open(repository: Repository, parent: string): Promise<ObjectStore> {
    const [folder, origin] = [join(parent, 'store'), join(parent, 'origin')];
    const env = { GIT_DIR: folder, GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', ...OWN_IDENTITY };
    const git: Git = (args, options) => repository.run(args, { ...options, cwd: parent, env });
    rmSync(origin, { recursive: true, force: true });
    mkdirSync(origin, { recursive: true, mode: 0o700 });
    for (const name of ['objects', 'lfs']) symlinkSync(join(repository.gitFolder, name), join(origin, name));
    const format = (await repository.setting('extensions.objectformat')) ?? 'sha1';
    await git(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`]);
    writeFileSync(join(folder, 'objects/info/alternates'), `${origin}/objects\n`);
    const shallow = join(repository.gitFolder, 'shallow');
    writeFileSync(join(folder, 'shallow'), existsSync(shallow) ? readFileSync(shallow) : '');
    return new ObjectStore(git, repository, folder, origin);
  }

  /** Where a checkout's git finds every object. */
  get alternates(): string[] {
    return [join(this.folder, 'objects'), join(this.origin, 'objects')];
  }

  /** What a host has to show for that. */
  get binds(): Bind[] {
    const objects = join(this.repository.gitFolder, 'objects');
    const borrowed = textAt(join(objects, 'info/alternates')).split('\n').filter(Boolean);
    return [
      ...['objects', 'lfs'].map((name) => [join(this.repository.gitFolder, name), join(this.origin, name)] as const),
      ...[this.folder, ...borrowed.map((path) => resolve(objects, path))].map((path) => [path, path] as const),
    ].flatMap(([source, path]) => (existsSync(source) ? { source, path, isWritable: false } : []));
  }

  async treeOf(commit: string): Promise<Tree> {
    const tree = this.trees.get(commit) ?? String(await this.git(['rev-parse', '--verify', `${commit}^{tree}`])).trim();
    this.noteCommit(commit, tree);
    return tree;
  }

  noteCommit(commit: string, tree: Tree): void {
    this.trees.set(commit, tree);
  }

  /** A commit and its tree get the same answer, and git is asked once. */
  override diff(from: string, to: string): Promise<Change[]> {
    return super.diff(this.trees.get(from) ?? from, this.trees.get(to) ?? to);
  }

  /** The paths of all its folders, submodules aside. */
  foldersOf(commit: string): Promise<string[]> {
    return this.remembered(`folders of ${this.trees.get(commit) ?? commit}`, async () =>
      splitAtNul(await this.git(['ls-tree', '-r', '-d', '-z', commit]))
        .filter((line) => !line.startsWith(MODES.submodule))
        .map((line) => line.slice(line.indexOf('\t') + 1)),
    );
  }

  /** Empty for the first commit. */
  async parentOf(commit: string): Promise<string> {
    return String(await this.git(['rev-parse', '--verify', '--quiet', `${commit}^`], { mayBeNo: true })).trim();
  }

  async hasCommit(commit: string): Promise<boolean> {
    return (await this.git(['rev-parse', '--verify', '--quiet', `${commit}^{commit}`], { mayBeNo: true })).length > 0;
  }

  /** A commit on no branch. */
  async commit(tree: Tree, parent: string, message = 'Work in progress'): Promise<string> {
    const args = ['commit-tree', ...(parent ? ['-p', parent] : []), '-m', message, tree];
    const commit = await this.remembered(args.join(' '), async () => String(await this.git(args)).trim());
    this.noteCommit(commit, tree);
    return commit;
  }

  /** Takes in a pack that was made where a worker could write. Git checks every object in it. */
  async receive(pack: Buffer, gitFolder: string): Promise<void> {
    await this.git(['unpack-objects', '-q', '--strict'], { input: pack });
    await copyLargeFiles(gitFolder, this.folder);
  }

  /** Gives the user's repository all that these trees or commits need beyond the commit `base`, which it has. */
  async publish(objects: readonly string[], base: string): Promise<void> {
    const pack = await this.git(PACK, { input: `${objects.join('\n')}\n^${base}\n^${base}^{tree}\n` });
    await this.repository.run(['unpack-objects', '-q'], { input: pack });
    await copyLargeFiles(this.folder, this.repository.gitFolder);
  }

  /** In a partial clone, has the user's repository fetch the files of a commit. */
  async fetchFilesOf(commit: string): Promise<void> {
    const { repository } = this;
    if (!(await repository.config()).some(([name]) => /\.promisor$|\.partialclone$/.test(name))) return;
    const empty = await repository.git(['hash-object', '-t', 'tree', '--stdin']);
    await repository.run(['diff-tree', '-r', '--numstat', empty, commit]);
  }
}
