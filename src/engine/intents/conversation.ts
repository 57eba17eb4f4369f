import { Refusal } from '../../../machines/refusal.ts';
import { compactNow } from '../../agent/context/compact-now.ts';
import { completions } from '../../agent/completions.ts';
import { mainAgent } from '../../agent/main-agent.ts';
import { requireModel } from '../../agent/model.ts';
import { runOwnCommand } from '../../agent/own-command.ts';
import { readAddress, respond } from '../../agent/respond.ts';
import { UsageError } from '../../text/errors.ts';
import { perSession } from '../../tools/context.ts';
import { Slots } from '../../workspace/slots.ts';
import type { Handlers } from './handlers.ts';

/** Checking a message takes a moment, in which the next must not overtake it. */
const intakeOf = perSession(() => new Slots(1));

export const conversationHandlers: Handlers<'prompt' | 'take_back' | 'run_command' | 'compact' | 'complete'> = {
  async prompt(engine, { text, attached }) {
    if (!text.trim()) throw new UsageError('The message is empty. Write what to do.');
    await intakeOf(engine).run(async () => {
      await readAddress(engine, text);
      await requireModel(engine);
      if (engine.state.isWorking) engine.commit({ type: 'queued', text, attached });
      else engine.turns.start(text, (turn) => respond(turn, { text, attached }));
    });
  },

  take_back(engine) {
    const last = engine.state.queue.at(-1);
    if (!last) throw new Refusal('No message is queued.');
    engine.commit({ type: 'unqueued', entry: last.seq });
    return { text: last.text };
  },

  run_command(engine, { command }) {
    if (!command) throw new UsageError('Write the command after "run:", such as "run: npm test".');
    engine.turns.join(`run: ${command}`, (turn) => runOwnCommand(turn, command));
  },

  async compact(engine) {
    if (!engine.state.turn) throw new Refusal('There is nothing to compact yet.');
    await requireModel(engine);
    engine.turns.start('/compact', async (turn) => compactNow(await mainAgent(turn)));
  },

  complete: async (engine, { prefix }) => ({ items: await completions(engine.cwd, prefix) }),
};
