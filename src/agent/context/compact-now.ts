import { inform } from '../../tools/notices.ts';
import type { Agent, Ending } from '../agent.ts';
import { compact } from './compact.ts';
import { meterFor } from './meter.ts';
import { promptFor } from './prompt-for.ts';
import { modelFor } from '../model.ts';

/** `/compact`. */
export async function compactNow(agent: Agent): Promise<Ending> {
  const { session } = agent;
  if (session.conversations.entriesOf(agent.id).length < 2) {
    inform(session, 'There is nothing to compact yet.');
    return { status: 'completed' };
  }
  const model = await modelFor(agent);
  const prompt = promptFor(agent, model.hasTools);
  const meter = await meterFor(agent, model, prompt);
  if (!meter.hasRoomIn(prompt))
    return { status: 'failed', reason: 'The context window has no room for a conversation. Use a larger one.' };
  await compact(agent, model, { meter, room: meter.roomIn(prompt), cause: 'asked' });
  return { status: 'completed' };
}
