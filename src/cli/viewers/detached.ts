import { LocalLink, type LocalSession } from '../../client/local-link.ts';
import { errorOf } from '../../client/requests.ts';
import type { Intent } from '../../protocol/intents.ts';

export async function startDetached(session: LocalSession, intent: Intent): Promise<void> {
  const link = new LocalLink(session);
  const reply = await link.send(intent);
  link.close();
  if (!reply.ok) throw errorOf(reply);
  process.stdout.write(`${session.id}\n`);
}
