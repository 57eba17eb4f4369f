import { LocalLink } from '../../client/local-link.ts';
import { findSession } from '../../journal/catalogue.ts';
import type { IntentResult, Previewed } from '../../protocol/intents.ts';
import { exitCodeOf } from '../../plain/result.ts';
import { agrees } from '../agrees.ts';
import { attachedTo } from '../invocation.ts';
import { printLine } from '../stdio.ts';

export async function undo(name: string, { yes }: { yes?: boolean }): Promise<void> {
  const link = new LocalLink(attachedTo(findSession(name, process.cwd())));
  const send = async (apply: boolean, previewed?: Previewed): Promise<IntentResult> => {
    const reply = await link.send({ type: 'undo', apply, previewed });
    if (!reply.ok) throw new Error(reply.text);
    printLine(reply.text ?? '');
    return reply;
  };
  try {
    const preview = yes ? undefined : await send(false);
    if (preview && !(await agrees('undo'))) return;
    if ((await send(true, preview?.previewed)).isPartial) process.exitCode = exitCodeOf('failed');
  } finally {
    link.close();
  }
}
