import type { Command } from 'commander';
/** SEAM */
export async function printCompletion(_program: Command, _shell: string): Promise<void> {
  throw new Error('SEAM');
}
