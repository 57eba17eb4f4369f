import { LocalLink, type LocalSession } from '../../client/local-link.ts';
import type { Intent } from '../../protocol/intents.ts';
import { UsageError } from '../../text/errors.ts';

export async function startDetached(session: LocalSession, intent: Intent): Promise<void> {
  const link = new LocalLink(session);
  const reply = await link.send(intent);
  link.close();
  if (!reply.ok) throw reply.usage ? new UsageError(reply.text) : new Error(reply.text);
  process.stdout.write(`${session.id}\n`);
}
