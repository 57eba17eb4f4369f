import type { Command } from 'commander';
import { UsageError } from '../../text/errors.ts';
import { bashScript } from '../completion/bash.ts';
import { fishScript } from '../completion/fish.ts';
import { levelsOf } from '../completion/levels.ts';
import { zshScript } from '../completion/zsh.ts';

const SCRIPTS = new Map([
  ['bash', bashScript],
  ['zsh', zshScript],
  ['fish', fishScript],
]);

export async function printCompletion(program: Command, shell: string): Promise<void> {
  const script = SCRIPTS.get(shell);
  if (!script) throw new UsageError(`There is no completion for "${shell}". Name bash, zsh or fish.`);
  process.stdout.write(script(levelsOf(program, [...SCRIPTS.keys()])));
}
