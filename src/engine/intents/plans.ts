import type { Handlers } from './handlers.ts';

// Loaded on first use, since they bring in the Markdown parser.
export const planHandlers: Handlers<'run_plan' | 'tick'> = {
  async run_plan(engine, { path, save }) {
    const { openPlanFile, runPlanFile } = await import('../../agent/plans/run.ts');
    const file = openPlanFile(engine, path);
    engine.turns.start(`run ${file.name}`, (turn) => runPlanFile(turn, file, save));
  },

  async tick(engine, { id }) {
    const { itemToTick, needsCheck, tickChecked, toggle } = await import('../../agent/plans/tick.ts');
    const item = itemToTick(engine, id);
    if (needsCheck(item)) engine.turns.join(`check ${id} ${item.step.description}`, (turn) => tickChecked(turn, item));
    else toggle(engine, item);
  },
};
