import type { Handlers } from './handlers.ts';

/** SEAM */
export const undoHandlers: Handlers<'undo' | 'redo' | 'diff'> = { undo() {}, redo() {}, diff() {} };
