import { InvalidArgumentError, type Command } from 'commander';
import { parseHost } from '../config/hosts.ts';
import type { Intent } from '../protocol/intents.ts';
import { parseAge } from './age.ts';
import { globFault } from '../text/glob.ts';

/** The flags of every command that runs a session. */
export interface SessionFlags {
  model?: string;
  baseUrl?: string;
  profile?: string;
  with?: string;
  /** Not for a prompt. True when nobody is named. */
  review?: string | boolean;
  autoExecute?: boolean;
  confirm?: boolean;
  sandbox?: boolean;
  allowHost?: string[];
  memory?: string;
  maxSteps?: number;
  maxCost?: number;
  maxTime?: number;
  branch?: string;
  unattended?: boolean;
  detach?: boolean;
  plain?: boolean;
  json?: boolean;
  /** True when no session is named. */
  resume?: string | true;
  continue?: boolean;
}

export function positive(text: string): number {
  const number = Number(text);
  if (!Number.isFinite(number) || number <= 0) throw new InvalidArgumentError('Give a number above 0.');
  return number;
}

function count(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number, 1 or more.');
  return Number(text);
}

function dollars(text: string): number {
  return positive(text.replace(/^\$/, ''));
}

function timeAllowed(text: string): number {
  const ms = parseAge(text);
  if (!ms) throw new InvalidArgumentError('Give a time above 0, such as 8h.');
  return ms;
}

/** The flags of `wilk run`, which `wilk plan new` takes too. */
export interface RunFlags {
  save: boolean;
  check?: string[];
  only?: string[];
  skip?: string[];
  keepGoing?: boolean;
  jobs?: number;
  projectChecks: boolean;
  /** Only for `wilk run`. */
  dryRun?: boolean;
}

/** What the engine is told of them. */
export function runOptionsOf({
  save,
  check,
  only,
  skip,
  keepGoing,
  jobs,
  projectChecks,
  dryRun,
}: RunFlags): Omit<Extract<Intent, { type: 'run_plan' }>, 'type' | 'path'> {
  return {
    save,
    checks: check,
    only,
    skip,
    keepGoing,
    jobs,
    hasNoProjectChecks: !projectChecks || undefined,
    isDry: dryRun,
  };
}

const MOST_JOBS = 64;

function jobs(text: string): number {
  if (count(text) > MOST_JOBS) throw new InvalidArgumentError(`Give ${MOST_JOBS} at most.`);
  return count(text);
}

function ids(text: string, earlier: string[] = []): string[] {
  const given = text.split(/[\s,]+/).filter(Boolean);
  if (!given.length) throw new InvalidArgumentError('Give ids between commas, such as 1,2.3.');
  return [...earlier, ...given.map((id) => id.toLowerCase().replace(/\.$/, ''))];
}

function check(text: string, earlier: string[] = []): string[] {
  if (/^\s*(?:#.*)?$/.test(text)) throw new InvalidArgumentError('Give a command.');
  return [...earlier, text.trim()];
}

function withReviewFlags(command: Command): Command {
  return command
    .option('--review [reviewer]', 'on a branch, have an agent or a profile review each step')
    .option('--no-review', 'review nothing, whatever the settings say');
}

export function withRunFlags(command: Command): Command {
  return withReviewFlags(command)
    .option('--no-save', "don't write marks back to the file")
    .option('--check <command>', 'must pass at the end of each task; repeatable', check)
    .option('--no-project-checks', "don't hold a plan with no checks to the project's tests, types and lint")
    .option('--only <ids>', 'do only these tasks or steps, between commas', ids)
    .option('--skip <ids>', 'leave these open; "optional" is every step marked [ ]*', ids)
    .option('--keep-going', 'after a failed step, go on with whatever does not need it')
    .option('--jobs <n>', 'work up to this many steps at once, on a branch', jobs);
}

export interface ProveFlags {
  check?: string[];
  changes?: string[];
  each?: boolean;
}

function globs(text: string, earlier: string[] = []): string[] {
  const given = text
    .split(/,(?![^{]*\})/)
    .map((glob) => glob.trim())
    .filter(Boolean);
  const fault = given.length ? given.map(globFault).find(Boolean) : 'is empty';
  if (fault) throw new InvalidArgumentError(`It ${fault}. Give globs between commas, such as test/old.js,spec/**.`);
  return [...earlier, ...given];
}

export function withProveFlags(command: Command): Command {
  return command
    .option('--check <command>', "must pass; repeatable (default: plan.checks, or the project's tests)", check)
    .option('--changes <globs>', 'the tests that the work may change, between commas', globs)
    .option('--each', 'prove each commit by itself')
    .option('--review [reviewer]', 'have an agent or a profile look for faults, and prove them')
    .option('--no-confirm', 'run the checks without the sandbox')
    .option('--allow-host <host>', 'let the sandbox reach a host[:port] or *.domain; repeatable', addHost)
    .option('--json', 'print the report as JSON');
}

function addHost(text: string, earlier: string[] = []): string[] {
  if (parseHost(text)) return [...earlier, text];
  throw new InvalidArgumentError('Give one host with no scheme or path: example.com, *.example.com or localhost:8080.');
}

const NOT_FOR_CARRYING_ON = ['--memory', '--resume', '--continue', '--auto-execute', '--no-auto-execute'];

/** For a command that carries on a run. What is not given is as it was at the launch. */
export function withCarryOnFlags(command: Command): Command {
  const options = withSessionFlags(command.createCommand()).options.filter(
    ({ long = '' }) => !NOT_FOR_CARRYING_ON.includes(long),
  );
  for (const option of options)
    command.addOption(
      option.long === '--branch'
        ? command.createOption(option.flags, "the run's branch (default: this folder's newest)")
        : option,
    );
  return withReviewFlags(command);
}

export function withSessionFlags(command: Command): Command {
  return command
    .option('--model <name>', 'the model to use')
    .option('--profile <name>', 'the server and model to use, from "profiles" in settings')
    .option('--base-url <url>', "the model server's address")
    .option('--with <agent>', 'hand the work to claude, codex, gemini, opencode, qwen or one of acp_agents')
    .option('--auto-execute', "run the model's commands (the default)")
    .option('--no-auto-execute', "show the model's commands, and never run them")
    .option('--no-confirm', 'run commands and writes unasked; deny rules still hold')
    .option('--sandbox', 'run commands unasked, confined to the project and the allowed hosts')
    .option('--allow-host <host>', 'let the sandbox reach a host[:port] or *.domain; repeatable', addHost)
    .option('--branch <name>', 'work in a git worktree, and commit to this branch')
    .option('--unattended', 'never wait for an answer; sandboxed, unless with --no-confirm')
    .option('--memory <file>', 'keep the conversation in a JSON file')
    .option('--max-steps <n>', 'stop a turn after this many model requests', count)
    .option('--max-cost <dollars>', 'stop once this much is spent', dollars)
    .option('--max-time <age>', 'stop after this long, such as 90m or 8h', timeAllowed)
    .option('--resume [session]', 'carry on a session: its id, a prefix, or "last"; alone, pick one')
    .option('--continue', 'carry on the newest session in this folder')
    .option('--detach', 'start, print the session id, and return')
    .option('--plain', 'print lines, with no dashboard')
    .option('--json', 'print events as JSON lines');
}
