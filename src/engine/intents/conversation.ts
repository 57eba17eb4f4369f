import { Refusal } from '../../../machines/refusal.ts';
import { compactNow } from '../../agent/context/compact.ts';
import { completions } from '../../agent/completions.ts';
import { leadAgent } from '../../agent/lead-agent.ts';
import { requireModel } from '../../agent/model.ts';
import { readAddress, respond } from '../../agent/respond.ts';
import { planHooks } from '../../run/agent-hooks.ts';
import { tellModel } from '../../runtime/notices.ts';
import { UsageError } from '../../text/errors.ts';
import { perSession, type Ending, type Turn } from '../../runtime/context.ts';
import { runCommandNode } from '../../tools/command.ts';
import { Semaphore } from '../../workspace/semaphore.ts';
import type { Handlers } from './handlers.ts';

/** Checking a message takes a moment, in which the next must not overtake it. */
const intakeOf = perSession(() => new Semaphore(1));

/** The user's own `run:` line. The model hears of it with the next message. */
async function runOwnCommand(turn: Turn, command: string): Promise<Ending> {
  const { status, summary, result, exitCode } = await runCommandNode(turn, { command, origin: 'user' });
  if (status === 'skipped') return { status: 'stopped', reason: summary };
  const text = `The user ran a command:\n$ ${command}\n${result}`;
  tellModel(turn, text);
  if (status === 'interrupted') return { status: 'stopped', reason: summary };
  // The node already shows an exit code.
  return status === 'failed'
    ? { status, reason: exitCode === undefined ? summary : undefined }
    : { status: 'completed' };
}

export const conversationHandlers: Handlers<'prompt' | 'take_back' | 'run_command' | 'compact' | 'complete'> = {
  async prompt(engine, { text, attached }) {
    if (!text.trim()) throw new UsageError('The message is empty. Write what to do.');
    await intakeOf(engine).run(async () => {
      await readAddress(engine, text);
      await requireModel(engine);
      if (engine.state.isWorking) engine.commit({ type: 'queued', text, attached });
      else engine.turns.start(text, (turn) => respond(turn, planHooks, { text, attached }));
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
    engine.turns.start('/compact', async (turn) => compactNow(await leadAgent(turn, planHooks)));
  },

  complete: async (engine, { prefix }) => ({ items: await completions(engine.project.root, prefix) }),
};
