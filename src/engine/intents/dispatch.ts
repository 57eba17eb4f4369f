import type { Intent, Reply, Result } from '../../protocol/intents.ts';
import { UsageError, messageOf } from '../../text/errors.ts';
import type { Engine } from '../engine.ts';
import { conversationHandlers } from './conversation.ts';
import type { Handlers } from './handlers.ts';
import { modelHandlers } from './models.ts';
import { planHandlers } from './plans.ts';
import { sessionHandlers } from './session.ts';
import { undoHandlers } from './undo.ts';

/** `stop` is not here: it belongs to the engine's lifetime. */
type Handled = Exclude<Intent, { type: 'stop' }>;

const HANDLERS: Handlers<Handled['type']> = {
  ...sessionHandlers,
  ...conversationHandlers,
  ...modelHandlers,
  ...planHandlers,
  ...undoHandlers,
};

export async function dispatch(engine: Engine, intent: Handled): Promise<Reply> {
  const handle = HANDLERS[intent.type] as (engine: Engine, intent: Handled) => Promise<Result | undefined>;
  try {
    return { ok: true, ...(await handle(engine, intent)) };
  } catch (error) {
    return { ok: false, text: messageOf(error), usage: error instanceof UsageError };
  }
}
