import type { Handlers } from './handlers.ts';

/** SEAM */
export const planHandlers: Handlers<'run_plan' | 'tick'> = { run_plan() {}, tick() {} };
