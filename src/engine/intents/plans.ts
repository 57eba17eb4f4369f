import type { Handlers } from './handlers.ts';

// Loaded on first use, since they bring in the Markdown parser.
export const planHandlers: Handlers<'run_plan' | 'tick'> = {
  async run_plan(engine, { path, save }) {
    const { prepareRun } = await import('../../run/start.ts');
    const { title, work } = prepareRun(engine, path, save);
    engine.turns.start(title, work);
  },

  async tick(engine, { id }) {
    const { itemToTick, needsCheck, tickChecked, toggle } = await import('../../run/tick.ts');
    const item = itemToTick(engine, id);
    if (needsCheck(item)) engine.turns.join(`check ${id} ${item.step.description}`, (turn) => tickChecked(turn, item));
    else toggle(engine, item);
  },
};
