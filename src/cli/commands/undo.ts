import { LocalLink } from '../../client/local-link.ts';
import { findSession } from '../../journal/catalogue.ts';
import { InputLines } from '../../report/input-lines.ts';
import { sanitise } from '../../text/sanitise.ts';
import { invocationFor } from '../invocation.ts';

const UNANSWERED = 3;

export async function undo(name: string, { yes }: { yes?: boolean }): Promise<void> {
  const { id, cwd } = findSession(name, process.cwd());
  const link = new LocalLink({ id, cwd, takesOver: false, invocation: () => invocationFor(cwd) });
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
  process.stderr.write('Go ahead? (y/n): ');
  const line = await input.next();
  input.end();
  if (!input.isTyped || line === undefined) process.stderr.write('\n');
  if (/^y(es)?$/i.test(line?.trim() ?? '')) return true;
  process.stderr.write(`Nothing was changed.${line === undefined ? ' Add --yes to undo without being asked.' : ''}\n`);
  if (line === undefined) process.exitCode = UNANSWERED;
  return false;
}
