import type { CustomCommand, Intent } from '../protocol/intents.ts';
import { UsageError } from '../text/errors.ts';
import { didYouMean, isSlip } from '../text/suggest.ts';

export interface SlashCommand {
  argument?: string;
  about: string;
}

/** Slash commands that every viewer has. The dashboard adds its own. */
export const SLASH_COMMANDS = {
  model: { argument: '[name]', about: 'Switch to a model or a profile, or list them' },
  'auto-execute': { argument: '[on|off]', about: "Whether the model's commands run or are only shown" },
  confirm: { argument: '[on|off]', about: 'Whether commands and writes ask first' },
  plan: {
    argument: '<goal>',
    about: 'Draft a plan, to read before it runs. "/plan save <file>" saves the present one',
  },
  undo: {
    argument: '[step]',
    about: "Take back the last turn's file changes, or back to a step. On a branch, revert that step",
  },
  redo: { about: 'Bring back what was undone' },
  rewind: { argument: '[n]', about: 'Go back to before a message: the conversation, the files or both' },
  diff: { argument: '[step]', about: 'Show all that this session changed, or one step' },
  compact: { about: 'Shorten the conversation to a summary' },
  loaded: { about: 'List the rules, skills, commands, agents and MCP servers in use' },
  new: { about: 'Start a new session; /resume comes back to this one' },
  clear: { about: 'The same as /new' },
  resume: { argument: '[session]', about: 'Carry on another session' },
  rename: { argument: '<title>', about: 'Give this session a title' },
  export: { argument: '[file]', about: 'Write this session to a .md, .html or .json file' },
  copy: { about: 'Copy the last reply, over ssh too' },
  init: { about: "Have the model write this project's AGENTS.md" },
  help: { about: 'List the keys and commands' },
} satisfies Record<string, SlashCommand>;

/** Where /new or /resume leads. With no id, to a new session. */
export interface NextSession {
  resume?: string;
}

/** Those that no built-in command hides. */
export function customSlashCommands(custom: readonly CustomCommand[], builtIn: object): Record<string, SlashCommand> {
  const entries = custom
    .filter(({ name }) => !Object.hasOwn(builtIn, name))
    .map(({ name, argumentHint, description }) => [name, { argument: argumentHint, about: description }] as const);
  return Object.fromEntries(entries);
}

interface Slash {
  name: string;
  argument: string;
}

/** A line such as `/usr/bin/env is missing` is a message, not a command. */
export function parseSlash(line: string): Slash | undefined {
  const [, name, argument = ''] = /^\s*\/([a-z-]+)(?:\s+(.*?))?\s*$/i.exec(line) ?? [];
  return name === undefined ? undefined : { name: name.toLowerCase(), argument };
}

/** For a name that is no command: "/tmp is full" is a message, but "/udno 2.1" is a typo, and throws. */
function requireMessage({ name, argument }: Slash, known: readonly string[]): void {
  const isSentence = /\s/.test(argument);
  const isMeant = (command: string): boolean =>
    isSlip(name, command) && (!isSentence || name.length === command.length);
  if (argument && !known.some(isMeant)) return;
  const commands = known.map((command) => `/${command}`);
  throw new UsageError(`There is no command /${name}.${didYouMean(`/${name}`, commands) || ' /help lists them.'}`);
}

/** A viewer's built-in commands. */
export interface SlashTable<Name extends string> {
  handlers: Record<Name, (argument: string) => unknown>;
  /** Whether the user has a command of this name, which the engine runs. */
  isCustom(name: string): Promise<boolean>;
  /** The command that a shortened name stands for. */
  expand?(prefix: string): Name | undefined;
}

/** Runs the built-in command that a line names. False for what goes to the engine: a custom command, or a message. */
export async function runSlashCommand<Name extends string>(table: SlashTable<Name>, line: string): Promise<boolean> {
  const slash = parseSlash(line);
  if (!slash) return false;
  const names = Object.keys(table.handlers) as Name[];
  const exact = names.find((name) => name === slash.name);
  if (!exact && (await table.isCustom(slash.name))) return false;
  const name = exact ?? table.expand?.(slash.name);
  if (!name) {
    requireMessage(slash, names);
    return false;
  }
  // "/new page is broken" must not end the conversation.
  if (slash.argument && ['new', 'clear', 'copy'].includes(name))
    throw new UsageError(`/${name} takes nothing after it. For a message, write \`/${name}\` in backticks.`);
  await table.handlers[name](slash.argument);
  return true;
}

const INIT = `It holds what a coding agent must know on its first day here.
First read the README, the build and CI files, and a few typical source files and tests. If there is an AGENTS.md, a \
CLAUDE.md or another agent's rules already, keep what they say that is still true, since AGENTS.md takes their place.
Give the commands to build, lint and test (one test too), the layout in a few lines, and the conventions that can't be \
guessed from the code. Write only what you have seen to be so, in 60 lines at most.`;

export function initIntent(wishes: string): Intent {
  return { type: 'prompt', text: `Write this project's AGENTS.md. ${wishes}`.trimEnd(), attached: INIT };
}

/** "save the settings on exit" is a goal. */
export function planIntent(argument: string): Intent {
  if (/^save$/i.test(argument)) throw new UsageError('Name the file, as in: /plan save plan.md');
  const [, quoted, bare] = /^save\s+(?:"([^"]+)"|(\S+|.+\.md))$/i.exec(argument) ?? [];
  const file = quoted ?? bare;
  return file === undefined ? { type: 'new_plan', goal: argument } : { type: 'save_plan', file };
}

/** With no argument, the opposite of what it is now. */
export function switchIntent(key: 'autoExecute' | 'confirm', argument: string, current: boolean): Intent {
  const word = argument.toLowerCase();
  if (!['', 'on', 'off'].includes(word)) throw new UsageError(`Write "on" or "off" there, not "${argument}".`);
  return { type: 'switch', [key]: word ? word === 'on' : !current };
}
