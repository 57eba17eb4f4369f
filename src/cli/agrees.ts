import { askYesOrNo } from '../plain/ask.ts';
import { exitCodeOf } from '../plain/result.ts';
import { printError } from './stdio.ts';

/** The question after a preview. `verb` is what the command does. */
export async function agrees(verb: string): Promise<boolean> {
  const answer = await askYesOrNo('Go ahead?');
  if (answer) return true;
  printError(`Nothing was changed.${answer === undefined ? ` Add --yes to ${verb} without being asked.` : ''}`);
  if (answer === undefined) process.exitCode = exitCodeOf('stopped');
  return false;
}
