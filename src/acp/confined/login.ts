// A refresh token works once. So when an agent in the sandbox refreshes its copy of a login, the user's file must get
// the new one, or they are logged out. The same goes the other way, for their own agent.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { loginsFolder } from '../../files/paths.ts';
import { infoOf, isAlive } from '../../files/proc.ts';
import { replaceFile } from '../../files/replace.ts';
import { isObject, parseJson } from '../../text/json.ts';
import { refreshTokensIn, tokensIn, withRenewals, type Login } from './renewal.ts';

const LARGEST_BYTES = 1_000_000;
/** Until then, a copy that can't be read may only be half written. */
const WRITING_MS = 2000;

/** On the disk for as long as the copy is, so that another process can finish for one that was killed. */
interface LoginRecord {
  original: string;
  copy: string;
  /** What both held when they were last compared. */
  agreed?: Login;
  owner: { pid: number; startedAt: number };
}

/** Empty for all but a small plain file: an agent may have left a link or a pipe there. */
export function plainTextOf(path: string): string {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK);
    const stats = fs.fstatSync(descriptor);
    return stats.isFile() && stats.size <= LARGEST_BYTES ? fs.readFileSync(descriptor, 'utf8') : '';
  } catch {
    return '';
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

export function loginIn(text: string): Login | undefined {
  const value = parseJson(text);
  return isObject(value) ? value : undefined;
}

const recordIn = (file: string): LoginRecord | undefined => loginIn(plainTextOf(file)) as LoginRecord | undefined;

function inStyleOf(text: string, login: Login): string {
  return JSON.stringify(login, undefined, /\n([ \t]+)/.exec(text)?.[1]) + (text.endsWith('\n') ? '\n' : '');
}

/** The user's login file, and the copy of it that a session's jobs share. */
export class SharedLogin {
  private readonly recordFile: string;
  private agreed?: Login;
  private isRecorded = false;
  private readonly spent = new Set<string>();
  private unreadableSince?: number;

  /** `original` is a real path. The agent can write the folder of `copy`, and not the one above that. */
  constructor(
    readonly original: string,
    readonly copy: string,
  ) {
    this.recordFile = join(loginsFolder(), createHash('sha256').update(copy).digest('hex').slice(0, 16));
    this.agreed = recordIn(this.recordFile)?.agreed;
  }

  /** Brings each file up to date with the other, and gives what they hold. Throws if one can't be written. */
  sync(): Login | undefined {
    const [usersText, agentsText] = [plainTextOf(this.original), plainTextOf(this.copy)];
    const [users, agents, { agreed }] = [loginIn(usersText), loginIn(agentsText), this];
    // Of a form that Wilk can't check, nothing is taken back.
    if (!users && !agreed && usersText && !agentsText) this.replaceCopy(agentsText, usersText);
    // The user has logged out, or their agent is writing.
    if (!users) return agents;
    this.unreadableSince = agents ? undefined : (this.unreadableSince ?? Date.now());
    if (agreed && this.unreadableSince && Date.now() - this.unreadableSince < WRITING_MS) return users;

    const now = agreed && agents ? withRenewals(users, agreed, agents, this.spent) : users;
    const text = now === users ? usersText : inStyleOf(usersText, now);
    if (now !== users) replaceFile(this.original, text);
    const held = agents ? tokensIn(agents) : [];
    const isBehind = !agents || !isDeepStrictEqual(users, agreed) || tokensIn(now).some((each) => !held.includes(each));
    if (!this.isRecorded) this.record(agreed);
    if (isBehind && !this.replaceCopy(agentsText, text)) return now;
    if (!isDeepStrictEqual(now, agreed)) this.record(now);
    return now;
  }

  /** For when no agent runs any more. If the login can't be saved, this throws, and the copy is kept. */
  close(): void {
    if (this.agreed) this.sync();
    for (const path of [this.copy, this.recordFile]) fs.rmSync(path, { force: true, recursive: true });
  }

  /** False if the agent has written it meanwhile. */
  private replaceCopy(old: string, text: string): boolean {
    const next = `${dirname(this.copy)}.next`;
    if (!fs.existsSync(dirname(this.copy))) return false;
    fs.writeFileSync(next, text, { mode: 0o600 });
    const isAsRead = plainTextOf(this.copy) === old;
    if (isAsRead && !old) fs.rmSync(this.copy, { force: true, recursive: true });
    if (isAsRead) fs.renameSync(next, this.copy);
    else fs.rmSync(next);
    return isAsRead;
  }

  private record(agreed: Login | undefined): void {
    const { original, copy } = this;
    const record: LoginRecord = { original, copy, agreed, owner: infoOf(process.pid) };
    for (const token of refreshTokensIn(this.agreed ?? {})) this.spent.add(token);
    this.agreed = agreed;
    fs.mkdirSync(loginsFolder(), { recursive: true, mode: 0o700 });
    replaceFile(this.recordFile, JSON.stringify(record), { mode: 0o600 });
    this.isRecorded = true;
  }
}

/** Saves the logins that were refreshed under an engine that has been killed. */
export function recoverLogins(): void {
  for (const name of fs.existsSync(loginsFolder()) ? fs.readdirSync(loginsFolder()) : []) {
    const record = recordIn(join(loginsFolder(), name));
    if (record && !isAlive(record.owner.pid, record.owner.startedAt))
      new SharedLogin(record.original, record.copy).close();
  }
}
