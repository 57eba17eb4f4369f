import { LocalLink, type LocalSession } from '../../client/local-link.ts';
import type { Intent } from '../../protocol/intents.ts';
import { modeOf } from '../../protocol/mode.ts';
import { Chat } from '../../report/chat.ts';
import { InputLines } from '../../report/input-lines.ts';
import { PlainViewer } from '../../report/plain.ts';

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
  const stopWith = (code: number): void =>
    void link.send({ type: 'stop', onlyIfAlone: true }).then(() => process.exit(code));
  process.on('SIGINT', () => (viewer.view.state.isWorking ? void link.send({ type: 'interrupt' }) : stopWith(130)));
  // Whoever ends a script's Wilk means its work too. A lost terminal (SIGHUP) leaves the work running.
  process.on('SIGTERM', () => stopWith(143));
  try {
    await viewer.open();
    process.exitCode = await (intent
      ? viewer.work(intent)
      : new Chat(viewer, link, input, modeOf(session.invocation())).run());
    await link.send({ type: 'stop', onlyIfAlone: true });
    viewer.finish();
  } finally {
    link.close();
    input.end();
  }
}
