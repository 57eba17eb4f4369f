import type { Command } from 'commander';
import { UsageError } from '../../text/errors.ts';
import { fishScript } from '../completion/fish.ts';
import { bashScript, zshScript } from '../completion/posix.ts';
import { specsOf } from '../completion/specs.ts';

const SCRIPTS = new Map([
  ['bash', bashScript],
  ['zsh', zshScript],
  ['fish', fishScript],
]);

export async function printCompletion(program: Command, shell: string): Promise<void> {
  const script = SCRIPTS.get(shell);
  if (!script) throw new UsageError(`There is no completion for "${shell}". Name bash, zsh or fish.`);
  process.stdout.write(script(specsOf(program, [...SCRIPTS.keys()])));
}
