import { eventBody } from '../../src/protocol/events.ts';
import { UNASKED, conversation } from '../support/conversation.ts';
import { use, type Script } from '../support/model.ts';
import { until } from '../support/until.ts';

export const plan = (action, args = {}) => use('plan', { action, ...args });

interface Options {
  markdown?: string;
  /** Without one, no model is set. */
  script?: Script;
  settings?: object;
  env?: Record<string, string>;
}

/** A conversation in a folder that holds `markdown` as plan.md. Commands run unasked by default. */
export async function planSession({ markdown = '', script, settings, env }: Options = {}) {
  const session = await conversation({
    script,
    files: { 'plan.md': markdown },
    settings: { ...UNASKED, ...(!script && { base_url: undefined, model: undefined }), ...settings },
    env: { ...(!script && { OPENAI_API_KEY: '' }), ...env },
  });
  const { state, send } = session;
  const events = [];
  session.engine.onEvent((event) => events.push(eventBody.parse(event)));
  const path = (file = 'plan.md') => session.path(file);
  const steps = () => state.plan.tasks.flatMap((task) => (task.steps.length ? task.steps : [task]));
  return {
    ...session,
    events,
    path,
    steps,
    states: () => steps().map((step) => step.state),
    read: (file = 'plan.md') => session.read(file),
    question: () => until(() => state.question, 'nothing was asked'),
    run: (save = true) => send({ type: 'run_plan', path: path(), save }),
    tick: (id) => send({ type: 'tick', id }),
    notes: () => events.filter(({ role }) => role === 'note').map(({ text }) => text),
  };
}
