import type { Handlers } from './handlers.ts';

/** SEAM */
export const modelHandlers: Handlers<'list_models' | 'use_model'> = { list_models() {}, use_model() {} };
