import { Refusal } from '../../../machines/refusal.ts';
import { settingsSwitchedBy } from '../../protocol/mode.ts';
import { requireSandbox } from '../../workspace/sandbox.ts';
import { interruptNode } from '../../runtime/nodes.ts';
import type { Handlers } from './handlers.ts';

export const sessionHandlers: Handlers<'configure' | 'switch' | 'answer' | 'interrupt' | 'expand_all'> = {
  configure(engine, { invocation }) {
    if (invocation.settings['commands.sandbox']) requireSandbox(invocation.env);
    engine.configure(invocation);
  },

  switch: (engine, intent) => engine.changeSettings(settingsSwitchedBy(intent)),

  answer: (engine, { id, answer }) => engine.questions.answer(id, answer),

  interrupt(engine, { node }) {
    if (node === undefined) void engine.turns.interrupt();
    else if (!interruptNode(engine, node)) throw new Refusal('That row has nothing running.');
  },

  expand_all: (engine) => engine.live({ type: 'expand_all' }),
};
