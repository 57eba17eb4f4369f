// How a process is known as a tree's after it has detached. It inherits two signs, and either is enough:
// - a variable, which is lost to `env -i`, and to a daemon that writes its title over its environment, as Redis does;
// - a huge number as its soft limit of file locks, which Linux keeps and shows, but doesn't enforce.
import { execaSync } from 'execa';
import { createHash, randomBytes, randomInt } from 'node:crypto';
import { readProc } from '../files/proc.ts';
import { findProgram } from '../files/programs.ts';

/** Each engine has its own name, so that the processes of a Wilk inside Wilk carry both. */
const VARIABLE = `WILK_TREE_${randomBytes(6).toString('hex')}`;
/** In its place on a tree that outlives the engine. */
const KEPT_VARIABLE = 'WILK_KEPT';
/** How the limits of this engine's trees begin. With a tree's number after it, a limit has at most 18 digits. */
const LIMIT_PREFIX = randomInt(1e10, 1e11);
const TREE_NUMBERS = 1e7;
const LIMIT_LINE = '^Max file locks  *';
/** The system's own, since the project's folders can be on PATH. */
const PRLIMIT = '/usr/bin/prlimit';

/** For `sh`: prints a file under `/proc/<pid>/` for each process of this engine's trees, but for the kept ones. */
export const LIST_BRANDED = `command -p grep -ls ${VARIABLE}= /proc/[0-9]*/environ
command -p grep -ls '${LIMIT_LINE}${LIMIT_PREFIX}' /proc/[0-9]*/limits`;

export interface Program {
  argv: [program: string, ...args: string[]];
  cwd: string;
  env: Record<string, string>;
  /** It can't start a daemon, and so is spared the millisecond that setting the limit takes. */
  onlyReads?: boolean;
}

let treeCount = 0;
let prlimitWorks: boolean | undefined;

/** Tried once. It fails where `prlimit` is missing, or the hard limit is capped. */
function canSetLimit(option: string): boolean {
  prlimitWorks ??= !execaSync(PRLIMIT, [option], { cwd: '/', reject: false }).failed;
  return prlimitWorks;
}

export class Brand {
  private constructor(
    private readonly name: string,
    private readonly value: string,
    private readonly limit: string,
  ) {}

  static next(): Brand {
    treeCount++;
    return new Brand(VARIABLE, String(treeCount), `${LIMIT_PREFIX}${treeCount % TREE_NUMBERS}`);
  }

  /** The same in every engine. */
  static kept(name: string): Brand {
    return new Brand(
      KEPT_VARIABLE,
      name,
      String(2 ** 48 + createHash('sha256').update(name).digest().readUIntBE(0, 6)),
    );
  }

  putOn({ argv, cwd, env, onlyReads }: Program): Program {
    const option = `--locks=${this.limit}:`;
    // A missing program must fail to start, with the system's own error.
    const isLimited = !onlyReads && findProgram(argv[0], cwd, env.PATH) !== undefined && canSetLimit(option);
    return { argv: isLimited ? [PRLIMIT, option, '--', ...argv] : argv, cwd, env: { ...env, [this.name]: this.value } };
  }

  isOn(pid: number): boolean {
    const variable = Buffer.from(`${this.name}=${this.value}\0`).toString('latin1');
    if (readProc(`${pid}/environ`).includes(variable)) return true;
    return new RegExp(`${LIMIT_LINE}${this.limit} `, 'm').test(readProc(`${pid}/limits`));
  }
}
