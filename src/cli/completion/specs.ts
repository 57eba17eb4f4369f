import type { Command } from 'commander';
import { SETTING_KEYS } from '../../config/settings.ts';

/** What may be typed for an argument or after a flag. */
export type Values = 'sessions' | 'files' | 'hosts' | readonly string[];

export interface Suggestion {
  word: string;
  about: string;
}

/** One command, as a shell needs to know it. */
export interface CommandSpec {
  /** Such as `wilk tasks export`. */
  path: string;
  commands: Suggestion[];
  /** A flag that takes a value has `values`, even if there is nothing to offer. */
  flags: (Suggestion & { values?: Values })[];
  /** For its first argument. */
  values: Values;
}

/** Prints the sessions' ids and titles, parted by a tab. */
export const LIST_SESSIONS = String.raw`wilk tasks list 2>/dev/null | awk -F '  +' 'NR > 1 { print $1 "\t" $NF }'`;

export function specsOf(command: Command, shells: string[], parent?: string): CommandSpec[] {
  const byName: Record<string, Values> = {
    session: 'sessions',
    file: 'files',
    'plan.md': 'files',
    destination: 'hosts',
    key: SETTING_KEYS,
    shell: shells,
  };
  const help = command.createHelp();
  const path = parent ? `${parent} ${command.name()}` : command.name();
  const children = help.visibleCommands(command).filter((child) => command.commands.includes(child));
  const flags = help.visibleOptions(command).map(({ long = '', description, flags: usage, argChoices }) => {
    const name = /[<[](.+)[>\]]/.exec(usage)?.[1];
    const values = name === undefined ? undefined : (argChoices ?? byName[name] ?? []);
    return { word: long, about: description, values };
  });
  return [
    {
      path,
      commands: children.map((child) => ({ word: child.name(), about: child.description() })),
      flags,
      values: byName[command.registeredArguments[0]?.name() ?? ''] ?? [],
    },
    ...children.flatMap((child) => specsOf(child, shells, path)),
  ];
}

export function flagsWithValues(specs: CommandSpec[]): { path: string; word: string; values: Values }[] {
  return specs.flatMap(({ path, flags }) =>
    flags.flatMap(({ word, values }) => (values ? [{ path, word, values }] : [])),
  );
}
