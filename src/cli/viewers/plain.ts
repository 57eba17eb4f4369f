import { LocalLink, type LocalSession } from '../../client/local-link.ts';
import type { Intent } from '../../protocol/intents.ts';
import { modeOf } from '../../protocol/mode.ts';
import { Chat } from '../../report/chat.ts';
import { InputLines } from '../../report/input-lines.ts';
import { sessionLine } from '../../report/json-lines.ts';
import { PlainViewer } from '../../report/plain.ts';
import { onLostOutput } from '../lost-output.ts';

interface PlainOptions {
  intent?: Intent;
  usedStdin?: boolean;
  json?: boolean;
}

export async function showPlain(
  session: LocalSession,
  { intent, usedStdin, json = false }: PlainOptions,
): Promise<void> {
  const link = new LocalLink(session);
  const input = new InputLines(usedStdin ? undefined : process.stdin);
  const viewer = new PlainViewer(link, input, json);
  let ending: Promise<void> | undefined;
  const end = (): Promise<void> =>
    (ending ??= link.send({ type: 'stop', onlyIfAlone: true }).then(() => viewer.finish()));
  const endWith = (code: number): void => void end().then(() => process.exit(code));

  process.on('SIGINT', () => (viewer.view.state.isWorking ? void link.send({ type: 'interrupt' }) : endWith(130)));
  // Whoever ends a script's Wilk, or stops reading it, means its work too. A lost terminal leaves the work running.
  process.on('SIGTERM', () => endWith(143));
  if (!process.stdout.isTTY) onLostOutput(endWith);
  try {
    await viewer.open();
    if (json) process.stdout.write(`${JSON.stringify(sessionLine(session.id))}\n`);
    process.exitCode = await (intent
      ? viewer.work(intent)
      : new Chat(viewer, link, input, modeOf(session.invocation())).run());
    await end();
  } finally {
    link.close();
    input.end();
  }
}
