import { LocalLink } from '../../client/local-link.ts';
import { findSession } from '../../journal/catalogue.ts';
import { askYesOrNo } from '../../report/ask.ts';
import { exitCodeOf } from '../../report/result.ts';
import { attachedTo } from '../invocation.ts';
import { printError, printLine } from '../stdio.ts';

export async function undo(name: string, { yes }: { yes?: boolean }): Promise<void> {
  const link = new LocalLink(attachedTo(findSession(name, process.cwd())));
  const send = async (apply: boolean): Promise<void> => {
    const reply = await link.send({ type: 'undo', apply });
    if (!reply.ok) throw new Error(reply.text);
    printLine(reply.text ?? '');
  };
  try {
    if (!yes) await send(false);
    if (yes || (await agrees())) await send(true);
  } finally {
    link.close();
  }
}

async function agrees(): Promise<boolean> {
  const answer = await askYesOrNo('Go ahead?');
  if (answer) return true;
  printError(`Nothing was changed.${answer === undefined ? ' Add --yes to undo without being asked.' : ''}`);
  if (answer === undefined) process.exitCode = exitCodeOf('stopped');
  return false;
}
