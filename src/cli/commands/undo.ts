import { LocalLink } from '../../client/local-link.ts';
import { findSession } from '../../journal/catalogue.ts';
import { askYesOrNo } from '../../report/ask.ts';
import { InputLines } from '../../report/input-lines.ts';
import { exitCodeOf } from '../../report/result.ts';
import { sanitise } from '../../text/sanitise.ts';
import { attachedTo } from '../attached-session.ts';

export async function undo(name: string, { yes }: { yes?: boolean }): Promise<void> {
  const link = new LocalLink(attachedTo(findSession(name, process.cwd())));
  const send = async (apply: boolean): Promise<void> => {
    const reply = await link.send({ type: 'undo', apply });
    if (!reply.ok) throw new Error(reply.text);
    process.stdout.write(`${sanitise(reply.text ?? '')}\n`);
  };
  try {
    if (!yes) await send(false);
    if (yes || (await agrees())) await send(true);
  } finally {
    link.close();
  }
}

async function agrees(): Promise<boolean> {
  const input = new InputLines(process.stdin);
  const answer = await askYesOrNo('Go ahead?', input).finally(() => input.end());
  if (answer) return true;
  process.stderr.write(
    `Nothing was changed.${answer === undefined ? ' Add --yes to undo without being asked.' : ''}\n`,
  );
  if (answer === undefined) process.exitCode = exitCodeOf('stopped');
  return false;
}
