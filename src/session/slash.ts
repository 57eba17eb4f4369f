import type { Intent } from '../protocol/intents.ts';
import { UsageError } from '../text/errors.ts';
import { didYouMean } from '../text/suggest.ts';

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
  undo: { argument: '[step]', about: "Take back the last turn's file changes, or back to a step" },
  redo: { about: 'Bring back what was undone' },
  diff: { about: 'Show all that this session changed' },
  compact: { about: 'Shorten the conversation to a summary' },
  loaded: { about: 'List the rules, skills, commands, agents and MCP servers in use' },
  help: { about: 'List the keys and commands' },
} satisfies Record<string, SlashCommand>;

/** A line such as `/usr/bin/env is missing` is a message, not a command. */
export function parseSlash(line: string): { name: string; argument: string } | undefined {
  const [, name, argument = ''] = /^\s*\/([a-z-]+)(?:\s+(.*?))?\s*$/i.exec(line) ?? [];
  return name === undefined ? undefined : { name: name.toLowerCase(), argument };
}

export function unknownSlash(name: string, known: readonly string[]): UsageError {
  const commands = known.map((command) => `/${command}`);
  const hint = didYouMean(`/${name}`, commands);
  return new UsageError(`There is no command /${name}.${hint || ' /help lists them.'}`);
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
