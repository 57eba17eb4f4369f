// A forge's HTTP API, through the user's own `gh` or `glab`, which has their login and their proxy.
import { execa } from 'execa';
import type * as z from 'zod';
import { UsageError } from '../text/errors.ts';
import { parseJson } from '../text/json.ts';
import { oneLine } from '../text/sanitise.ts';

export type Environment = Record<string, string | undefined>;

const PAGE_SIZE = 100;
const TIMEOUT_MS = 120_000;
/** `gh` exits so, and sends nothing, when it has no login. */
const NO_LOGIN = 4;
const HOST_VARIABLES = { gh: 'GH_HOST', glab: 'GITLAB_HOST' };
export type Program = keyof typeof HOST_VARIABLES;

/** Plain JSON, and no request but the one that was asked for. */
const QUIET = {
  NO_COLOR: '1',
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
  GH_NO_UPDATE_NOTIFIER: '1',
  GLAB_CHECK_UPDATE: 'false',
};

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status?: number,
  ) {
    super(message);
  }
}

/** For `catch`: gives `value` in place of what is not there, or no longer. */
export function ifMissing<Value>(value: Value): (error: unknown) => Value {
  return (error) => {
    if (error instanceof ApiError && (error.status === 404 || error.status === 410)) return value;
    throw error;
  };
}

export class Api {
  constructor(
    readonly program: Program,
    readonly host: string,
    private readonly env: Environment,
    private readonly signal?: AbortSignal,
  ) {}

  /** Whether the user has pointed the program at this host. If they have not, nothing is sent to it. */
  async isSetUp(): Promise<boolean> {
    return this.isNamedByUser || !(await this.run(['auth', 'status', '--hostname', this.host], this.env)).failed;
  }

  async text(path: string, method = 'GET', body?: object): Promise<string> {
    const { program, host } = this;
    const input = body ? ['--input', '-', '--header', 'Content-Type: application/json'] : [];
    const env = this.isNamedByUser ? this.env : { ...this.env, [HOST_VARIABLES[program]]: host };
    const result = await this.run(['api', '--method', method, ...input, path], env, body && JSON.stringify(body));
    if (!result.failed) return result.stdout;
    this.signal?.throwIfAborted();
    if (result.code === 'ENOENT') throw new UsageError(`${program} is not installed. Wilk needs it to reach ${host}.`);
    const status = Number(/HTTP (\d{3})/.exec(result.stderr)?.[1]) || undefined;
    if (status === 401 || result.exitCode === NO_LOGIN)
      throw new UsageError(`${program} is not logged in to ${host}. Run "${program} auth login --hostname ${host}".`);
    // The reason for a refusal is often in the body alone.
    const said = result.timedOut ? 'no answer' : `${result.stderr} ${status === 422 ? result.stdout : ''}`;
    throw new ApiError(`The request to ${host} failed: ${oneLine(said)}`, status);
  }

  async json<Value>(shape: z.ZodType<Value>, path: string, method?: string, body?: object): Promise<Value> {
    const text = await this.text(path, method, body);
    const { data, success } = shape.safeParse(parseJson(text));
    if (!success) throw new ApiError(`${this.host} gave an answer that Wilk can't read: ${oneLine(text, 200)}`);
    return data;
  }

  /** Not `--paginate`, whose output differs between the two programs and between their versions. */
  async pages<Item>(shape: z.ZodType<Item[]>, path: string): Promise<Item[]> {
    const all: Item[] = [];
    for (let page = 1; all.length === (page - 1) * PAGE_SIZE; page++)
      all.push(
        ...(await this.json(shape, `${path}${path.includes('?') ? '&' : '?'}per_page=${PAGE_SIZE}&page=${page}`)),
      );
    return all;
  }

  private get isNamedByUser(): boolean {
    return this.env[HOST_VARIABLES[this.program]]?.replace(/^\w+:\/\/|\/$/g, '') === this.host;
  }

  /** Outside any repository, so that the host is never taken from a remote. */
  private run(
    args: string[],
    env: Environment,
    input = '',
  ): Promise<{ failed: boolean; timedOut: boolean; stdout: string; stderr: string; exitCode?: number; code?: string }> {
    const limits = { timeout: TIMEOUT_MS, cancelSignal: this.signal, reject: false };
    return execa(this.program, args, { cwd: '/', env: { ...env, ...QUIET }, extendEnv: false, input, ...limits });
  }
}
