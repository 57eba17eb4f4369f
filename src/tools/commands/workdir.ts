import { statSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { requireExisting } from '../../workspace/text-file.ts';
import { quoteWord } from '../../text/shell.ts';
import type { Workspace } from '../../workspace/workspace.ts';

/** The command with a `cd` before it, so that the rules, the question and the history all see where it runs. */
export function inFolder(workspace: Workspace, workdir: string | undefined, command: string): string {
  const folder = workspace.locate(workdir ?? '.');
  if (folder.name === '.') return command;
  requireExisting(folder);
  if (!statSync(folder.real).isDirectory()) throw new Error(`${folder.name} is not a folder, so nothing ran.`);
  return afterCd(folder.name, command);
}

export function afterCd(folder: string, command: string): string {
  const cd = `cd ${quoteWord(isAbsolute(folder) ? folder : `./${folder}`)}`;
  // After `&&`, the later parts of a list would run in the wrong folder.
  return /[;&#\n]|\|\|/.test(command.replace(/&&|>&/g, '')) ? `${cd} || exit\n${command}` : `${cd} && ${command}`;
}
