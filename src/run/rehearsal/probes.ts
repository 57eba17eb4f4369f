// What a command would find in a checkout, asked of the host that it would run on. Nothing here needs a session.
import { execa } from 'execa';
import { existsSync } from 'node:fs';
import { dirname, relative, resolve } from 'node:path';
import { withoutOwnKeys } from '../../config/keys.ts';
import { withheldNames } from '../../config/secret-variables.ts';
import { environmentFor } from '../../exec/environment.ts';
import { pathOutside, isWithin } from '../../files/paths.ts';
import { findProgram } from '../../files/programs.ts';
import type { Checkout } from '../../git/checkouts/checkout.ts';
import { packageLinks } from '../../files/package-links.ts';
import { analyseCommand } from '../../policy/analysis.ts';
import type { Invocation } from '../../protocol/intents.ts';

const TIMEOUT_MS = 60_000;
/** After one of these, only running the command can tell what a name stands for. */
const CHANGES_LOOKUP = /\bPATH\+?=|\(\s*\)\s*[{(]|(?:^|[\s;&|(])(?:source|eval|function|alias)\s|(?:^|[;&|(\n])\s*\.\s/;

export class Probes {
  constructor(
    private readonly checkout: Checkout,
    private readonly invocation: Invocation,
    private readonly signal?: AbortSignal,
  ) {}

  /** Only for Wilk's own scripts, since nobody approves them. */
  async run(script: string, args: readonly string[] = []): Promise<{ isOk: boolean; stdout: string; output: string }> {
    const { checkout, invocation, signal } = this;
    const withheld = withheldNames(invocation);
    const shown = Object.entries(withoutOwnKeys(invocation)).filter(([name]) => !withheld.includes(name));
    const launch = (await checkout.host()).launch(
      environmentFor(script, checkout.seenRoot, checkout.environment(Object.fromEntries(shown))),
    );
    // Not one in the project, which a worker may have written.
    const bash = findProgram('bash', '/', pathOutside(checkout.checkouts.repository.top, invocation.env.PATH));
    const [program = '', ...rest] = [...launch.argv, bash ?? '/bin/bash', '-c', script, 'bash', ...args];
    const { failed, stdout, all } = await execa(program, rest, {
      cwd: launch.cwd,
      env: launch.env,
      extendEnv: false,
      stdin: 'ignore',
      all: true,
      reject: false,
      timeout: TIMEOUT_MS,
      cancelSignal: signal,
    }).finally(() => launch.release());
    signal?.throwIfAborted();
    return { isOk: !failed, stdout, output: all };
  }

  missingPrograms(names: readonly string[]): Promise<string[]> {
    return this.failing('type -t --', [...new Set(names)]);
  }

  /** The links among the user's packages that lead out of the project, and lead nowhere here. */
  async brokenLinks(): Promise<{ link: string; target: string }[]> {
    const { checkouts, seenTop } = this.checkout;
    const { top } = checkouts.repository;
    const outward = packageLinks(top, [...checkouts.packages.user.keys()])
      .map(({ link, target }) => ({ link: relative(top, link), target: resolve(dirname(link), target) }))
      .filter(({ target }) => !isWithin(top, target) && existsSync(target));
    // A set-up may have removed the link itself.
    const broken = await this.failing(
      'test ! -L "$each" -o -e',
      outward.map(({ link }) => `${seenTop}/${link}`),
    );
    return outward.filter(({ link }) => broken.includes(`${seenTop}/${link}`));
  }

  private async failing(test: string, words: readonly string[]): Promise<string[]> {
    if (!words.length) return [];
    const script = `for each; do ${test} "$each" >/dev/null || printf '%s\\0' "$each"; done`;
    const { isOk, stdout, output } = await this.run(script, words);
    if (!isOk) throw new Error(`No command can be started in a checkout of this project. ${output}`);
    return stdout.split('\0').filter(Boolean);
  }
}

/** The programs that a command looks for on `PATH`. */
export function bareProgramsIn(command: string): string[] {
  if (CHANGES_LOOKUP.test(command)) return [];
  const { parts } = analyseCommand(command);
  const names = parts.flatMap(({ words: [name] }) => (name?.kind === 'literal' ? name.text : []));
  return [...new Set(names.filter((name) => name && !name.includes('/')))];
}

/** Those of them that the shell complained of, in whatever language. */
export function programsBlamedIn(command: string, output: string): string[] {
  return bareProgramsIn(command).filter((name) =>
    [`: ${name}: `, `'${name}': `, `‘${name}’: `].some((words) => output.includes(words)),
  );
}
