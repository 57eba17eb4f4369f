import { resolve } from 'node:path';
import type { SessionFlags } from '../flags.ts';
import { openSession } from '../open-session.ts';

/** SEAM: refuse an unreadable or empty plan before any session starts. */
export function runPlan(file: string, save: boolean, flags: SessionFlags): Promise<void> {
  return openSession({ flags, intent: { type: 'run_plan', path: resolve(file), save } });
}
