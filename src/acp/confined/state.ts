// What an agent finds in place of its own folders. Its settings start programs, so it never writes the user's.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import type { Bind } from '../../exec/host.ts';
import { Semaphore } from '../../exec/semaphore.ts';
import { isWithin, resolveLinks, statsOf } from '../../files/paths.ts';
import { removeAll } from '../../files/remove.ts';
import { UsageError } from '../../text/errors.ts';
import { secretsInSettings } from './access.ts';
import { LoginKeeper, type LoginListener } from './login-keeper.ts';
import { SharedLogin, loginIn, plainTextOf, recoverLogins } from './login.ts';
import type { StateFolder } from '../../config/agent-needs.ts';
import { refreshTokensIn } from './renewal.ts';
import { namesIn, realPathOf } from './user-files.ts';

/** Of a folder that Wilk knows nothing about, the files nearest its top are copied, up to these. */
const MOST_ENTRIES = 5000;
const MOST_BYTES = 100_000_000;
/** How the names of the stand-in homes begin. A killed engine leaves its own. */
const HOME = 'home@';
const SETTINGS_TEXT = /\.(?:jsonc?|toml|ya?ml|env)$/;

export interface Folders {
  binds: Bind[];
  /** Of the settings files and logins in them. */
  texts: string[];
}

interface UserFile {
  /** From the state folder. */
  name: string;
  real: string;
}

function filesUnder(top: string, project: string): UserFile[] {
  const [names, files]: [string[], UserFile[]] = [namesIn(top), []];
  let bytes = 0;
  for (const name of names) {
    const path = join(top, name);
    if (names.length < MOST_ENTRIES && statsOf(path)?.isDirectory())
      names.push(...namesIn(path).map((below) => join(name, below)));
    const real = realPathOf(path, project);
    const stats = real ? statsOf(real) : undefined;
    if (!real || !stats?.isFile() || bytes + stats.size > MOST_BYTES) continue;
    bytes += stats.size;
    files.push({ name, real });
  }
  return files;
}

const isLogin = ({ real }: UserFile): boolean => refreshTokensIn(loginIn(plainTextOf(real)) ?? {}).length > 0;

/** Claude Code's file also holds what the user did in each of their projects. */
export function copySettings(real: string, copy: string, cwd: string): void {
  fs.mkdirSync(dirname(copy), { recursive: true });
  const content = basename(copy) === '.claude.json' && loginIn(fs.readFileSync(real, 'utf8'));
  if (!content) return fs.copyFileSync(real, copy, fs.constants.COPYFILE_FICLONE);
  const projects = Object.entries(content.projects ?? {}).filter(([path]) => isWithin(path, cwd));
  fs.writeFileSync(copy, JSON.stringify({ ...content, projects: Object.fromEntries(projects) }), { mode: 0o600 });
}

/**
 * One agent's private folders for one session. All its jobs share them, as they would share the user's, so they have
 * one login, and the agent's own locks work. They are kept, so that it can carry on its session.
 */
export class AgentState {
  readonly logins: LoginKeeper;
  /** Jobs start one at a time, so that only the first refreshes a login that has run out. */
  readonly starting = new Semaphore(1);

  constructor(
    readonly folder: string,
    /** The top of what its workers can write. */
    readonly project: string,
    readonly listener: LoginListener,
  ) {
    this.logins = new LoginKeeper(listener);
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const name of namesIn(folder).filter((each) => each.startsWith(HOME))) void removeAll(join(folder, name));
    recoverLogins();
  }

  /** An empty stand-in for the home folder, for one launch. */
  newHome(): string {
    return fs.mkdtempSync(join(this.folder, HOME));
  }

  /** For one launch. A folder with only a path is one that Wilk knows nothing about. */
  open(folders: readonly StateFolder[], home: string): Folders {
    const opened = folders.map((folder) => {
      const real = realPathOf(folder.path, this.project);
      if (real && !statsOf(real)?.isDirectory())
        throw new UsageError(`${folder.path} is no folder, so it can't be an agent's "state".`);
      if (isWithin(folder.path, home))
        throw new UsageError(`${folder.path} holds the home folder, so it can't be an agent's "state".`);
      return Object.keys(folder).length > 1 ? this.openKnown(folder, home) : this.openUnknown(folder.path, home);
    });
    return { binds: opened.flatMap(({ binds }) => binds), texts: opened.flatMap(({ texts }) => texts) };
  }

  private openKnown({ path, settings, copied = [], login }: StateFolder, home: string): Folders {
    const filesNamed = (names: string[]): UserFile[] =>
      names.flatMap((name) => {
        const real = realPathOf(join(path, name), this.project);
        return real ? { name, real } : [];
      });
    const shown = filesNamed(namesIn(path).filter((name) => settings?.test(name)));
    const [copies, logins] = [filesNamed(copied), filesNamed(login ? [login] : [])];
    const own = this.privateFolder(path, home, copies);
    for (const file of logins) this.keepLogin(own, file);
    const readOnly = shown.map(({ name, real }) => ({ source: real, path: join(own.path, name), isWritable: false }));
    this.textsOf(copies);
    return { binds: [own, ...readOnly], texts: this.textsOf([...shown, ...logins]) };
  }

  private openUnknown(path: string, home: string): Folders {
    const files = filesUnder(path, this.project);
    const logins = files.filter(isLogin);
    const others = files.filter((file) => !logins.includes(file));
    // A login's folder is a mount of its own, which the agent can't swap for a link.
    const folders = [...new Set(['.', ...logins.map(({ name }) => dirname(name))])];
    const binds = folders.map((folder) => {
      const inside = (list: UserFile[]): UserFile[] =>
        list
          .filter(({ name }) => isWithin(folder, name))
          .map((file) => ({ ...file, name: relative(folder, file.name) }));
      const own = this.privateFolder(join(path, folder), home, inside(others));
      for (const file of inside(logins)) if (!file.name.includes('/')) this.keepLogin(own, file);
      return own;
    });
    return { binds, texts: this.textsOf(files.filter(({ name }) => !name.includes('/'))) };
  }

  /** Only a new one gets the copies: in one that the agent has written, a link could redirect them. */
  private privateFolder(path: string, home: string, copies: UserFile[]): Bind {
    const source = join(
      this.folder,
      `${basename(path)}-${createHash('sha256').update(path).digest('hex').slice(0, 8)}`,
    );
    if (!fs.existsSync(source)) {
      const fresh = fs.mkdtempSync(`${source}-`);
      for (const { name, real } of copies) copySettings(real, join(fresh, name), this.project);
      fs.renameSync(fresh, source);
    }
    // The stand-in for the home folder has none of the user's links.
    const seen = isWithin(home, path) ? join(resolveLinks(home), relative(home, path)) : resolveLinks(path);
    return { source, path: seen, isWritable: true };
  }

  private keepLogin({ source }: Bind, { name, real }: UserFile): void {
    const copy = join(source, name);
    if (!this.logins.has(copy)) this.logins.add(new SharedLogin(real, copy));
  }

  /** The keys in them are masked from here on. */
  private textsOf(files: UserFile[]): string[] {
    return files
      .filter(({ name }) => SETTINGS_TEXT.test(name))
      .map(({ name, real }) => {
        const text = plainTextOf(real);
        this.listener.onSecrets(secretsInSettings(name, text));
        return text;
      });
  }
}
